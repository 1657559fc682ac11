"""The author and the dates that a page shows its readers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice, pairwise

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.extraction.html.dom import Classes, Nesting
from hivecrawl.extraction.html.metadata import byline_words
from hivecrawl.extraction.html.metadata.bounded_search import ancestry, short_texts, texts_beside
from hivecrawl.extraction.html.metadata.dates import HAS_YEAR, date_of, dates_in
from hivecrawl.extraction.html.metadata.people import after_label, names_in
from hivecrawl.extraction.html.patterns import lazy_pattern
from hivecrawl.extraction.html.tags import BLOCKS, CODE_BLOCKS, HEADINGS, names

_MARKED = (
    "time, relative-time, [rel~=author], [itemprop=author], [itemprop^=date], [class*=uthor],"
    " [class*=yline], [class*=date], [class*=Date], [class*=ublish], [class*=posted],"
    " [class*=-meta], .meta, .username, .docInfo, .last-updated, #footer-info-lastmod"
)
_AWAY = "a[href]:not([href*='#'])"
_TEASERS = "h2, h3, h4"
_AUTHOR = re.compile(r"author(?!i[tsz])|byline|username")
_DATE = re.compile(r"(?<!vali)(?<!candi)(?<!up)date|publish|posted|time|meta|byline")
_MODIFIED = re.compile(r"modif|updated|lastmod|docinfo|edited")
_PUBLISHED = re.compile(r"publish|created")
_ELSEWHERE = lazy_pattern(
    r"comment|related|sidebar|recent|popular|testimonial|review(?!ed)|quote|carousel|caption|event"
    r"|(?<![a-z])(?:menu|nav|topbar|top-bar)|masthead|joined|calendar|hours|signature|site-header|site-footer"
)
_NO_BYLINE = CODE_BLOCKS | names("code nav blockquote figcaption select button dialog dt")
_VERSION = re.compile(r"\d\.\d")
_WORD = re.compile(r"[^\W\d_]+")
_VERBS = byline_words.PUBLISHED | byline_words.MODIFIED
_LABELS = _VERBS | byline_words.FILLERS | byline_words.BY
_MOST_MARKED = 40
_CARD_HEIGHT = 6  # elements from a teaser's link up to its box
_LIST = 3  # dates
_LONGEST_LINE = 200
_PROSE = 200  # characters in one text node
_AFTER_HEADLINE, _BEFORE_HEADLINE = 20, 5  # text nodes


@dataclass(slots=True)
class Byline:
    author: str | None = None
    published: str | None = None
    modified: str | None = None
    nodes: list[LexborNode] = field(default_factory=list)  # those that show an author or a date
    beside_headline: tuple[str | None, ...] = ()  # those of the dates that stand there
    is_repeated: bool = False  # as over each post of a thread


def read_byline(
    tree: LexborHTMLParser, classes: Classes, headline: LexborNode | None, language: str
) -> Byline:
    """What stands beside the headline counts first, then what the markup names."""
    marked = classes.css(_MARKED)
    beside = list(_lines_beside(headline)) if headline else []
    byline = Byline()
    if not (marked or beside):
        return byline
    places = _Places(tree, headline)
    ranked = [(rank, node) for node in marked[: 5 * _MOST_MARKED] if (rank := places.rank(node))]
    ranked.sort(key=lambda pair: -pair[0])
    others = [node for _, node in ranked[:_MOST_MARKED]]
    byline.is_repeated = _is_repeated(others)
    listed = _listed_dates(beside, language)
    for node in beside:
        if places.rank(node) and _marks(node) not in listed:
            _read(node, byline, language)
    byline.beside_headline = (byline.published, byline.modified)
    listed = set() if byline.is_repeated else _listed_dates(others, language)
    for node in others:
        if _marks(node) not in listed:
            _read(node, byline, language)
    return byline


class _Places:
    """How near to the headline a node stands; 0 if it is about something other than the page."""

    def __init__(self, tree: LexborHTMLParser, headline: LexborNode | None) -> None:
        around = list(ancestry(headline))[::-1] if headline else []
        self._ranks = {node.mem_id: rank for rank, node in enumerate(around, 2)}
        in_link = Nesting(lambda node: node.tag == "a" and "#" not in node.attrs.sget("href", "#"))
        own = {node.mem_id for node in headline.css("*")} if headline else set()
        # A heading's link to another page, or the heading if it stands in one.
        teasers = (h if in_link.of(h) else h.css_first(_AWAY) for h in tree.css(_TEASERS))
        for link in islice(filter(None, teasers), 200):
            if link.mem_id in own:
                continue
            for node in islice(ancestry(link), _CARD_HEIGHT):
                if node.mem_id in self._ranks:
                    break
                self._ranks[node.mem_id] = 0

    def rank(self, start: LexborNode) -> int:
        path, rank = [], 1
        for node in ancestry(start):
            if node.mem_id in self._ranks:
                rank = self._ranks[node.mem_id]
                break
            path.append(node.mem_id)
            if node.tag in _NO_BYLINE or _is_elsewhere(_marks(node)):
                rank = 0
                break
        self._ranks |= dict.fromkeys(path, rank)
        return rank if path or start.tag not in ("body", "html") else 0


@lru_cache(maxsize=1024)  # the items of a list have the same marks
def _is_elsewhere(marks: str) -> bool:
    return bool(_ELSEWHERE.search(marks))


def _lines_beside(headline: LexborNode) -> Iterator[LexborNode]:
    """The elements next to the headline that hold a year or begin with "By"."""
    for backwards, most in ((False, _AFTER_HEADLINE), (True, _BEFORE_HEADLINE)):
        paragraphs = 0
        for at, (node, text) in enumerate(islice(texts_beside(headline, backwards), most)):
            parent = node.parent
            paragraphs += len(text) > _PROSE
            if paragraphs > 1 or parent is None:  # one may be the standfirst
                break
            if parent.tag in ("h2", "th") and (at or parent.tag == "th" or _VERSION.search(text)):
                break  # a section or a table has begun; a first <h2> may be a subtitle
            rest = after_label(text)
            if rest == "" and len(short_texts(parent, _LONGEST_LINE) or ()) == 1:
                yield parent.parent or parent  # the label has an element of its own
            elif rest is not None or HAS_YEAR.search(text):
                yield parent


def _read(node: LexborNode, byline: Byline, language: str) -> None:
    found = short_texts(node, _LONGEST_LINE)
    if found is None or node.tag in HEADINGS - {"h4", "h5", "h6"}:
        return
    texts, marks = [text for _, text in found], _marks(node)
    line = " ".join(texts)
    dates = list(_dates(node, line, marks, language))
    for day, is_modified in dates:
        if is_modified:
            byline.modified = byline.modified or day
        else:
            byline.published = byline.published or day
    is_edit = bool(_MODIFIED.search(marks))  # "last modified by" names no author
    people = [] if is_edit else _people(node, texts, marks, language)
    if people and not byline.author:
        byline.author = "; ".join(dict.fromkeys(people))
    is_bare_date = not _DATE.search(marks) and not set(_words(line)) & _LABELS
    if people or (dates and not is_bare_date):
        byline.nodes.append(node)


def _dates(node: LexborNode, line: str, marks: str, language: str) -> Iterator[tuple[str, bool]]:
    """Each date, and whether it is that of a change."""
    attributes = node.attributes
    stamp = date_of(attributes.get("datetime") or attributes.get("content"), language)
    shown = dates_in(line, language)
    if not (stamp or shown):
        return
    says_modified = bool(_MODIFIED.search(marks)) and not _PUBLISHED.search(marks)
    is_marked = stamp or says_modified or _DATE.search(marks)
    lead = line[: shown[0].start] if shown else line
    if _AUTHOR.search(marks) and names_in(lead, is_marked=False) == [lead.strip()]:
        is_marked = True  # a name, then a date
    if not _words(lead):
        lead = _text_before(node)
    elif not is_marked and not _is_label(lead, line[shown[0].end :]):
        return
    if _is_in_sentence(node):
        return
    if not is_marked and not _is_label("", line[shown[-1].end :]) and not _is_label(lead, ""):
        return
    leads = [lead, *(line[a.end : b.start] for a, b in pairwise(shown))]
    days = [dated.day for dated in shown] or [stamp or ""]
    for day, before in zip(days, leads, strict=True):
        kinds = [word for word in _words(before) if word in _VERBS]
        yield day, kinds[-1] in byline_words.MODIFIED if kinds else says_modified


def _is_label(before: str, after: str) -> bool:
    """Whether the words around a date make it a byline's, and not a sentence's."""
    lead = _words(before)
    if after_label(before) or before.rstrip().endswith(("|", "•", "·", "»")):
        return True
    if lead:
        is_named = len(lead) <= 4 and before.rstrip().endswith(":") and lead[-1] in _VERBS
        return is_named or set(lead) <= _LABELS
    rest = _words(after)
    return (
        not rest
        or rest[0] in byline_words.BY
        or set(rest) <= _LABELS
        or after.lstrip()[0] in "|•·/"
    )


def _people(node: LexborNode, texts: list[str], marks: str, language: str) -> list[str]:
    pieces = [piece for text in texts for piece in _without_dates(text, language)]
    is_marked = bool(_AUTHOR.search(marks))
    for at, piece in enumerate(pieces):
        rest = after_label(piece)
        if rest is None:
            continue
        if at and _words(pieces[at - 1])[-1:] in (["reviewed"], ["edited"], ["photo"]):
            continue
        following = _joined(([rest] if rest else []) + pieces[at + 1 :])
        people = names_in(following, is_marked or not rest)
        # "By Design" is a phrase, and "Di Maria" a name.
        is_sure = is_marked or not rest or len(pieces) > 1 or ":" in piece or _DATE.search(marks)
        if people and (is_sure or " " in people[0]) and not _is_in_sentence(node):
            return people
    if not is_marked or not pieces or _is_in_sentence(node):
        return []
    if {"reviewed", "edited", "photo"} & set(_words(_text_before(node))):
        return []
    return names_in(_joined(pieces), is_marked=True)


def _without_dates(text: str, language: str) -> list[str]:
    pieces, start = [], 0
    for dated in dates_in(text, language):
        pieces += [text[start : dated.start], "|"]
        start = dated.end
    parts = (part for piece in (*pieces, text[start:]) for part in re.split("([|•·])", piece))
    return [stripped for part in parts if (stripped := part.strip())]


def _joined(pieces: list[str]) -> str:
    """The first piece, and those that "and" or a comma ties to it."""
    ties = byline_words.AND | {",", "&", ", and"}
    is_split = len(pieces) > 1 and all(one.isalpha() and one.istitle() for one in pieces[:2])
    count = 2 if is_split else 1  # a first name and a surname, each in its element
    while count + 1 < len(pieces) and pieces[count] in ties:
        count += 2
    return " ".join(pieces[:count]).replace(" ,", ",")


def _is_in_sentence(start: LexborNode) -> bool:
    if start.tag in BLOCKS:
        return False
    block = next((node for node in islice(ancestry(start), 4) if node.tag in BLOCKS), None)
    if block is None or block.tag not in ("p", "li", "td", "dd"):
        return False
    texts = (child.text_content or "" for child in islice(block.iter(include_text=True), 50))
    own = _words(" ".join(text[:_LONGEST_LINE] for text in texts), lower=False)
    return sum(word.islower() and word not in _LABELS for word in own) > 2


def _is_repeated(nodes: list[LexborNode]) -> bool:
    """Whether like elements name an author in different boxes, as the posts of a thread do."""
    boxes: dict[str, int] = {}
    for node in nodes:
        marks = _marks(node)
        if _AUTHOR.search(marks) and _line(node):
            above = next((up for up in islice(ancestry(node), 1, None) if up.tag in BLOCKS), node)
            if boxes.setdefault(marks, above.mem_id) != above.mem_id:
                return True
    return False


def _listed_dates(nodes: list[LexborNode], language: str) -> set[str]:
    """The marks of like elements with many dates: a list of news or a timetable."""
    days: dict[str, set[str]] = {}
    for node in nodes:
        for dated in dates_in(_line(node), language)[:1]:
            days.setdefault(_marks(node), set()).add(dated.day)
    return {marks for marks, found in days.items() if len(found) >= _LIST}


def _line(node: LexborNode) -> str:
    return " ".join(text for _, text in short_texts(node, _LONGEST_LINE) or ())


def _text_before(node: LexborNode) -> str:
    """A label in an element of its own, as "Updated" before a <time>."""
    text = next(texts_beside(node, backwards=True), (None, ""))[1]
    return text if len(text) <= 40 else ""


def _marks(node: LexborNode) -> str:
    attributes = node.attributes
    values = (attributes.get(name) or "" for name in ("class", "id", "itemprop", "rel"))
    return f"{node.tag} {' '.join(values)[:500]}".lower()


def _words(text: str, lower: bool = True) -> list[str]:
    return _WORD.findall(text.lower() if lower else text)
