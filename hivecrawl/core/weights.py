"""About how many bytes of memory things take."""

from sys import getsizeof

from hivecrawl.core.pages import Page, Record
from hivecrawl.core.policy.robots import Robots
from hivecrawl.core.visits import Stored, Visit

_A_LINK = 600  # in a page, as an outlink, in a record, and as a row on its way to the store
_A_RULE = 600  # with its matcher
_MANY_LINKS = 500


def of_page(page: Page | None) -> int:
    if page is None:
        return 0
    size = sum(map(getsizeof, (page.title, page.markdown, page.plain_text)))
    if len(page.links) > _MANY_LINKS:
        size += 2 * sum(len(link.url) for link in page.links)
    return size + _A_LINK * len(page.links)


def of_stored(stored: Stored | None) -> int:
    if stored is None:
        return 0
    return len(stored.response.body) + len(stored.packed_page) + of_page(stored.page)


def of_visit(visit: Visit) -> int:
    size = of_page(visit.page) + of_stored(visit.stored)
    size += sum(
        len(response.body) for response in (visit.response, visit.other_response) if response
    )
    return size + (getsizeof(visit.document.markdown) if visit.document else 0)


def of_robots(robots: Robots) -> int:
    texts = (*robots.sitemaps, *(rule.value for rule in robots.rules))
    return sum(_A_RULE + 4 * len(text) for text in texts)


def of_record(record: Record) -> int:
    return getsizeof(record["markdown"]) + _A_LINK * len(record["links"])
