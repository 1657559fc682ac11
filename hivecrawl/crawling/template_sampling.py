"""The first documents of a host, from which its sites' templates are learnt.

Visits are sampled in their queue's order, and one that answers 304 has its stored reading. So the
sample is the same in every run, also in a refresh and after a kill.
"""

from collections import defaultdict
from collections.abc import Iterable

from hivecrawl.core.policy.actions import is_embedded
from hivecrawl.core.site_template import SAMPLE_BYTES, SAMPLE_PAGES, Template, template_of
from hivecrawl.core.urls.parts import split
from hivecrawl.core.visits import Visit


class Sample:
    def __init__(self) -> None:
        self.visits: list[Visit] = []
        self.until = 0.0  # when it stops waiting for a page that stalls
        self._documents = self._size = 0

    def add(self, visit: Visit) -> None:
        self.visits.append(visit)
        self._size += visit.page.size if visit.page else 0
        if visit.document:
            self._documents += 1
            self._size += len(visit.document.markdown)

    @property
    def is_full(self) -> bool:
        is_long = self._documents >= SAMPLE_PAGES or len(self.visits) >= 10 * SAMPLE_PAGES
        return is_long or self._size >= SAMPLE_BYTES


def joins_sample(visit: Visit, has_begun: bool) -> bool:
    """A draft does. So does all after it that counts towards max_pages, to keep its place."""
    is_file = visit.page and visit.page.kind == "asset" and not is_embedded(visit.hops)
    if visit.is_retried_later or not (visit.document or is_file):
        return False
    return has_begun or (visit.is_draft and visit.template is None)


def templates_of(visits: Iterable[Visit]) -> dict[str, Template]:
    """By origin, for those that have enough drafts."""
    pages = defaultdict(list)
    for visit in visits:
        if visit.page and visit.is_draft and visit.template is None:
            pages[split(visit.url).origin].append(visit.page)
    return {origin: found for origin in pages if (found := template_of(pages[origin]))}
