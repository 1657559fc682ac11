"""URLs that differ only in their query: filtered lists, and pairs in another order.

A list's filters combine without end. Once its filtered forms have stopped leading to new pages,
further combinations of filters that were already read are given up. A filter that was not is still
read, as it may be the only way to some page.
"""

import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl

from hivecrawl.core.policy.texts import key_of
from hivecrawl.core.policy.url_patterns import DOUBTED_AFTER, chooses_action
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.pagination import is_numbered, is_paging
from hivecrawl.core.urls.parts import split
from hivecrawl.core.visits import Visit

_NEW_VALUES_UNTIL = 100  # lists in a row that led to nothing new; a price range has no last value
_MOST_KNOWN = 1000
_ITEM = re.compile(r"/[^/.]*[\d-][^/.]*(?:/|\.html?)?$")
_SCRIPT = re.compile(r"^/$|\.(?:php|aspx?|jsp|cgi|cfm|pl)$", re.IGNORECASE)
_FILTER_NAME = re.compile(r"filter|facet|sort|order|refine", re.IGNORECASE)
_PAGE_NAME = re.compile(r"(?:.*_)?id|p|page|title|name|slug|path", re.IGNORECASE)


@dataclass(slots=True)
class FilteredList:
    """What the filtered forms of one list have led to, so far."""

    fruitless: int = 0  # the latest that led to no new page, in a row
    known: list[int] = field(default_factory=list)  # hashes of their filters, and of their names
    has_had_text: bool = False  # one of them was no listing

    @property
    def is_only_listings(self) -> bool:
        return self.fruitless >= DOUBTED_AFTER and not self.has_had_text

    def note(self, url: str, is_fruitful: bool) -> None:
        self.fruitless = 0 if is_fruitful else self.fruitless + 1
        keys = [key_of(text) for name, value in filters_of(url) for text in (name, name + value)]
        self.known = list(dict.fromkeys(self.known + keys))[:_MOST_KNOWN]

    def holds_back(self, url: str) -> bool:
        if self.fruitless < DOUBTED_AFTER:
            return False
        by_name = self.fruitless >= _NEW_VALUES_UNTIL
        texts = (name if by_name else name + value for name, value in filters_of(url))
        return set(map(key_of, texts)) <= set(self.known)


def filters_of(url: str) -> list[tuple[str, str]]:
    """The pairs of its query, less a page number."""
    pairs = parse_qsl(split(url).query, keep_blank_values=True)
    return [pair for pair in pairs if not is_paging(*pair)]


def list_of(url: str) -> str | None:
    """The address of the list that the URL would filter. None if it has no filter."""
    if "?" not in url or not (filters := filters_of(url)):
        return None
    address = url.partition("?")[0]
    if not _SCRIPT.search(split(url).path):
        return address
    actions = sorted(f"{name}={value}" for name, value in filters if chooses_action(name))
    return f"{address}?{'&'.join(actions)}" if actions else address


def pages_linked_by(visit: Visit) -> set[str]:
    """Where a filtered list leads, less its own other forms and queries outside its content.

    A link to sign in may carry the list's address, and so be new on every page.
    """
    address, own = visit.url.partition("?")[0], (None, list_of(visit.url))
    return {
        link.url
        for link in visit.outlinks
        if not link.refusal and (link.in_content or "?" not in link.url)
        if not (link.url.startswith(f"{address}?") and list_of(link.url) in own)
    }


def is_further_page(url: str, referrer: str | None) -> bool:
    """Whether the URL is a numbered page of the same list as the page that links to it."""
    return is_numbered(url) and filters_of(url) == filters_of(referrer or "")


def looks_filtered(url: str) -> bool:
    """Whether its query seems to narrow or sort a list. That of index.php?id=3 names a page."""
    names = [name for name, _ in filters_of(url)]
    if any(map(_FILTER_NAME.search, names)):
        return True
    return bool(names) and not (
        _SCRIPT.search(split(url).path) or any(map(_PAGE_NAME.fullmatch, names))
    )


def list_refusal(address: str) -> Reason:
    return Reason(Cause.SHAPE, f"the filtered forms of {address} stopped leading to new pages")


def adds_to_a_page(url: str, is_path_linked: bool) -> bool:
    """Whether it is a query on a path that names one page, as in /topics/12?reply=3."""
    path = split(url).path
    is_page = _ITEM.search(path) or (is_path_linked and not _SCRIPT.search(path))
    return bool(is_page and filters_of(url)) and not is_numbered(url)


def sorted_query(url: str) -> str | None:
    """The URL with its pairs sorted, if it has several."""
    address, _, query = url.partition("?")
    return f"{address}?{'&'.join(sorted(query.split('&')))}" if "&" in query else None


def reordering_refusal(url: str, first: str, is_document: bool) -> Reason | None:
    """Refuse a URL that has the pairs of one that was read, in another order.

    The order of one name's values may matter to a document, as in ?stop=Oban&stop=Mull.
    """

    def by_name(each: str) -> list[tuple[str, str]]:
        return sorted(parse_qsl(split(each).query, True), key=lambda pair: pair[0])

    if url == first or (is_document and by_name(url) != by_name(first)):
        return None
    return Reason(Cause.VIEW, f"the query of {first}, in another order")
