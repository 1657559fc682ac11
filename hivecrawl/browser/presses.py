"""Which controls may be pressed, and what a page may request once one has been.

controls.js finds controls by their place and role. A label can mislead, so the requests that
follow a press are judged as well, and more strictly than those that a page makes by itself.
"""

import re
from typing import Literal, NamedTuple

from hivecrawl.browser.acting import calls_in
from hivecrawl.browser.resources import Asked
from hivecrawl.core.policy import action_words, actions
from hivecrawl.core.policy.more_labels import asks_for_more
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import split

# A guess is a button that only its place marks as "load more".
Verdict = Literal["known", "guess"]


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Neither a tab nor an address is named by one of these, unless it acts.
_DEEDS = action_words.SIGN_OUT | _words("""
    like unlike vote upvote downvote follow unfollow subscribe unsubscribe buy purchase checkout
    addtocart addtobasket donate accept agree kaufen bestellen acheter comprar acquista kopen купить
""")
_BASKETS = _words("""
    cart basket bag wishlist warenkorb panier carrito cesta carrello carrinho winkelwagen koszyka
    корзину
""")
_ACTING = _DEEDS | _BASKETS | action_words.CHANGING_AFTER_ID | action_words.LEAVE
_ACTING |= _words("""
    order book reserve submit apply register signup signin login sign log
    privacy cookie cookies preferences datenschutz einwilligung confidentialité privacidad
    allow consent ok okay yes no share reply report post rate download print export upload
    akzeptieren zustimmen abonnieren senden hinzufügen merken ajouter accepter
    commander envoyer abonner añadir agregar aceptar enviar votar suscribirse
    aggiungi accetta adicionar aceitar toevoegen
""")
_ACTING_PHRASE = re.compile(
    r"购买|购物车|加入|订阅|点赞|提交|同意|删除|購入|カート|登録|送信|削除|いいね|구매|장바구니|구독|삭제"
)
_NO_CONTENT = _words("menu navigation search settings less fewer weniger moins menos meno minder")
_WORDS_IN_COMMAND = 4  # more make the title of a topic, such as "Cancel an order from abroad"

_PLACE_NAME = re.compile(
    r"pg|page(?:d|no|num|number|index|token)?|seite|pagina|offset|skip|start(?:index)?|limit"
    r"|\w*cursor|after|before|maxid|next(?:page)?(?:token)?|continuation(?:token)?"
)
# These go with a place in a list, but alone they may be a garment's size or a product's id.
_BESIDE_A_PLACE = _words("p from count size pagesize perpage take first")
_PAGING_PATH = re.compile(r"(?:page|offset|cursor|more)(?:[/_-]?\d+)?(?:\.\w+|/)?$", re.IGNORECASE)


class Control(NamedTuple):
    kind: Literal["more", "disclosure", "tab"]  # "more" is any button just after a list
    label: str
    names: str = ""  # its id, classes and aria-label
    is_title: bool = False  # it is a heading or a question


def press_verdict(control: Control) -> Verdict | None:
    """How sure it is that the control only shows something. None if it must not be pressed."""
    label = control.label.lower()
    words = re.findall(r"[^\W\d_]+", label)
    said = {*words, "".join(words)}
    if control.kind == "tab":  # "Install" and "Delete" are topics here
        return None if "".join(words) in action_words.SIGN_OUT else "known"
    if control.kind == "disclosure":
        if control.is_title or len(words) > _WORDS_IN_COMMAND:
            return "known"
        if said & _NO_CONTENT or not label:
            return None
        if said & (_DEEDS | _BASKETS) or (len(words) == 1 and said & action_words.DRASTIC):
            return None
        # "Order details" is a section, and "Order now" is none. A guess can send nothing new.
        is_command = bool(_ACTING.intersection(words[:1] + words[-1:]))
        return "guess" if is_command or _ACTING_PHRASE.search(label) else "known"
    if said & (_NO_CONTENT | _DEEDS | action_words.DRASTIC) or _ACTING_PHRASE.search(label):
        return None
    if asks_for_more(label):  # the words for what is listed do not count: "More posts"
        return None if said & action_words.CHANGING else "known"
    if said & _ACTING or _DEEDS.intersection(actions.words_of(control.names)):
        return None
    return "known" if asks_for_more(label, control.names) else "guess"


class PressRules:
    """Judges one page's requests. After a press they must show that they only read."""

    def __init__(self) -> None:
        self.verdict: Verdict | None = None  # of the last press
        self._own: set[tuple[object, ...]] = set()  # the forms of requests that needed no press
        self._refused: set[str] = set()  # a script may try again during a later press

    def judged(self, asked: Asked) -> Asked | Reason:
        """The request, marked if it has to meet the rules for credentials, or why it is refused."""
        if self.verdict is None:
            self._own.add(_form_of(asked))
            return asked
        is_repeat = _form_of(asked) in self._own
        if sign := self._sign(asked, is_repeat):
            self._refused.add(asked.url)
            return Reason(Cause.ACTION, sign)
        # A POST that only moves on in a list is judged as if the page had sent it by itself.
        moves_on = is_paging(asked) and (is_repeat or not _other_fields(asked))
        return asked._replace(follows_press=not (asked.method == "POST" and moves_on))

    def _sign(self, asked: Asked, is_repeat: bool) -> str | None:
        *folders, name = actions.segments_of(split(asked.url).path) or [""]
        if actions.squeezed(name) in _DEEDS | _BASKETS and not actions.is_topic(folders, name):
            return f"a press sent it, and its path says {name[:40]}"
        is_guess = self.verdict == "guess" or asked.url in self._refused
        if is_guess and not (is_repeat or is_paging(asked)):
            return "a press sent it, and it does not ask for more of a list"
        return None


def is_paging(asked: Asked) -> bool:
    """Whether the request names a place in a list, such as a page or a cursor."""
    is_named = any(_PLACE_NAME.fullmatch(name) for name, _ in _fields(asked))
    return is_named or bool(_PAGING_PATH.search(split(asked.url).path))


def _fields(asked: Asked) -> list[tuple[str, str]]:
    """The names and values in the query and the body, those of nested objects included."""
    left: list[tuple[str, object]] = [*actions.pairs_of(split(asked.url).query)]
    left += [pair for call in calls_in(asked.body) for pair in call.items()]
    fields = []
    while left:
        name, value = left.pop()
        if isinstance(value, dict):
            left += value.items()
        else:
            fields.append((actions.squeezed(name.rpartition("[")[2]), str(value)))
    return fields


def _other_fields(asked: Asked) -> frozenset[tuple[str, str]]:
    """The fields that say more than where in a list to read."""
    return frozenset(
        (name, value)
        for name, value in _fields(asked)
        if not (_PLACE_NAME.fullmatch(name) or name in _BESIDE_A_PLACE)
    )


def _form_of(asked: Asked) -> tuple[object, ...]:
    """What stays the same from one page of a list to the next."""
    parts = split(asked.url)
    path = re.sub(r"\d+", "0", parts.path) if asked.method == "GET" else parts.path
    return asked.method, parts.origin, path, _other_fields(asked)
