"""Whether one URL is the next page of the same list or article as another."""

import re
from urllib.parse import parse_qsl

from hivecrawl.core.urls.parts import clean, split

PAGE_WORD = r"(?:page[sd]?|pagina|pag|pg|seite|strona|strana|stranica|sayfa|sida|side|sivu|trang)"
_PAGE_PARAMETER = re.compile(
    rf"(?:.*[-_.\[]|cur|current|c|comment)?{PAGE_WORD}[-_]?(?:no|nr|num|number|index|idx)?\]?"
    r"|pn|pno|halaman|oldal|pagen_\d+",
    re.IGNORECASE,
)
_OFFSET_PARAMETER = re.compile(
    r"(?:.*[-_.\[])?(?:offset|skip|from|st|(?:limit)?start(?:[-_]?(?:index|at|row))?)\]?",
    re.IGNORECASE,
)
_NAMED_IN_PATH = re.compile(
    rf"(?:[-_/,]{PAGE_WORD}[-_/:=]?|[-_/]p)(\d{{1,5}})(?=/|\.\w+$|$)", re.IGNORECASE
)
_BARE_IN_PATH = re.compile(r"[-_/,](\d{1,3})$")
_ENDING = re.compile(r"(?:\.[a-z]{3,5}|/)$", re.IGNORECASE)
# A number after one of these counts things, not pages.
_COUNTED_THING = re.compile(
    r"(?:\b|_)(?:chapter|chap|ch|part|section|sec|lesson|step|episode|post|item|id|issue|volume"
    r"|vol|day|week|month|kapitel|chapitre|capitulo|(?:19|20)\d\d(?:[-_/]\d\d?)?)s?$",
    re.IGNORECASE,
)
_LARGEST_STEP = 1000  # items on one page
_LAST_UNNAMED_PAGE = 20  # `?p=7` may be a page; `?p=731` is a post


def is_next_page(url: str, target: str, in_pager: bool = False) -> bool:
    """True if `target` differs from `url` only by the following page number.

    A bare number, as in /story-2 and /story-3, may as well name a chapter or a post. It counts
    only after the unnumbered page, or when the link stands among numbered links (`in_pager`).
    """
    here, there = split(clean(url)), split(clean(target))
    if here.authority != there.authority:
        return False
    ours, theirs = dict(parse_qsl(here.query)), dict(parse_qsl(there.query))
    if ours == theirs:
        return _next_in_path(here.path, there.path, in_pager)
    changed = [name for name in ours | theirs if ours.get(name) != theirs.get(name)]
    if len(changed) != 1 or _stem(here.path) != _stem(there.path):
        return False
    name = changed[0]
    return _next_in_query(name, ours.get(name), theirs.get(name, ""), in_pager)


def is_numbered(url: str) -> bool:
    """Whether it names a page by its number, as /page/3/ and ?offset=40 do."""
    path, query = split(url)[3:]
    return bool(_NAMED_IN_PATH.search(path)) or any(is_paging(*pair) for pair in parse_qsl(query))


def is_paging(name: str, value: str) -> bool:
    """Whether a pair of a query is a page's number or offset."""
    is_named = _PAGE_PARAMETER.fullmatch(name) or _OFFSET_PARAMETER.fullmatch(name)
    return bool(is_named) and _is_number(value)


def _next_in_query(name: str, before: str | None, after: str, in_pager: bool) -> bool:
    if not _is_number(after) or not _is_number(before or "0"):
        return False
    if _OFFSET_PARAMETER.fullmatch(name):
        # A step of one is a year or an id, and six digits are a date.
        return 1 < int(after) - int(before or 0) <= _LARGEST_STEP and len(after) < 6
    if not _PAGE_PARAMETER.fullmatch(name) and name.lower() != "p":
        return False
    if before is None:
        return int(after) in (1, 2)  # some sites count from zero
    if name.lower() == "p" and not in_pager and int(after) > _LAST_UNNAMED_PAGE:
        return False
    return int(after) == int(before) + 1


def _next_in_path(before: str, after: str, in_pager: bool) -> bool:
    if _NAMED_IN_PATH.search(after):
        (stem, number), (next_stem, next_number) = _named_number(before), _named_number(after)
        if not _NAMED_IN_PATH.search(before) or stem == next_stem:
            return stem == next_stem and next_number == number + 1
    before, after = _ENDING.sub("", before), _ENDING.sub("", after)
    found = _BARE_IN_PATH.search(after)
    if not found:
        return False
    base = after[: found.start()]
    # The last word of a slug counts nothing: /my-first-post/2/ is that post's second page.
    is_slug = found[0][0] == "/" and "-" in base.rpartition("/")[2] and not before.endswith("/1")
    if _COUNTED_THING.search(base) and not (is_slug and re.search("[a-z][^/]*$", base)):
        return False
    if _stem(base) == _stem(before):
        return found[1] == "2"
    return in_pager and before == f"{after[: found.start(1)]}{int(found[1]) - 1}"


def _named_number(path: str) -> tuple[str, int]:
    found = _NAMED_IN_PATH.search(path)
    if not found:
        return _stem(path), 1
    return _stem(path[: found.start()] + path[found.end() :]), int(found[1])


def _stem(path: str) -> str:
    return _ENDING.sub("", path).removesuffix("/index")


def _is_number(text: str) -> bool:
    return text.isdecimal() and len(text) < 10
