"""A request for a site's URLs, and its answer."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from hivecrawl.core.reasons import Reason

Sitemaps = Literal["include", "skip", "only"]


class MapTerms(NamedTuple):
    limit: int | None = None
    sitemaps: Sitemaps = "include"
    seconds: float | None = None


class MappedUrl(NamedTuple):
    url: str
    title: str = ""  # empty unless the page was requested


class SiteMap(NamedTuple):
    urls: Sequence[MappedUrl]
    delay_seconds: float  # between two requests to a host, with any Crawl-delay; the longest
    crawl_seconds: float  # that the delays alone add up to, on the host that takes longest
    stopped_by: Literal["limit", "seconds"] | None = None
    failures: Sequence[tuple[str, Reason]] = ()  # pages and sitemaps that may name more URLs

    @property
    def is_complete(self) -> bool:
        return not (self.stopped_by or self.failures)
