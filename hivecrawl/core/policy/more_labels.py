"""The labels and names by which a button says that it loads more of a list."""

import re

_MORE = (
    r"more|older|additional|remaining|mehr|weitere\w*|ältere\w*|plus|davantage|suite|más|mas|mais"
    r"|altr[ieo]|più|meer|fler[ea]?|mer[e]?|lisää|więcej|více|další|viac|több\w*|további|multe?"
    r"|fazla\w*|ещ[её]|больше|більше|ще|още|περισσότερ\w*|lebih|lainnya|thêm|المزيد|עוד|بیشتر"
)
_LOAD = (
    r"load|loading|show|view|see|display|fetch|get|laden|anzeigen|zeigen?|ansehen|charger|voir|afficher"
    r"|cargar|ver|mostrar|carregar|carica|mostra|vedi|laad|toon|tonen|bekijk|ladda|visa|vis|last"
    r"|näytä|lataa|pokaż|załaduj|wczytaj|zobacz|načíst|zobrazit|göster|yükle|показать|загрузить"
    r"|показати|завантажити|muat|tampilkan|xem|عرض|تحميل|טען|הצג"
)
_SAYS_MORE = re.compile(rf"\b(?:{_MORE})\b")
_SAYS_LOAD = re.compile(rf"\b(?:{_LOAD})\b")
_SAYS_REST = re.compile(r"\b(?:all|alle|tout|tous|tod[oa]s?|tutt[ie]|next|previous|earlier)\b")
# Written without spaces, or in a script whose vowels end a word for `re`.
_PHRASE = re.compile(
    r"更多|もっと(?:見る|みる|読み込|表示)|さらに(?:表示|読み込)|더 ?보기|เพิ่มเติม|और देखें"
)
_NAME = re.compile(r"(?:load|show|view|see)[-_]?more", re.IGNORECASE)
_ASIDE = re.compile(
    r"\b(?:learn|read|info\w*|options?|actions?|filters?|images|photos|erfahren|savoir|saber)\b"
)
_MOST_WORDS = 7


def asks_for_more(label: str, names: str = "") -> bool:
    """Whether a button says "load more", in its label or in `names`: its class and id."""
    label = label.lower()
    if len(label.split()) > _MOST_WORDS or _ASIDE.search(label):
        return False
    if _PHRASE.search(label) or _NAME.search(names):
        return True
    if _SAYS_LOAD.search(label):
        return bool(_SAYS_MORE.search(label) or _SAYS_REST.search(label))
    return bool(_SAYS_MORE.match(label.lstrip("+0123456789 ")))  # "More posts", not "Buy more"
