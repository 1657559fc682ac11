"""A visit is one URL on its way from the frontier to a server and back."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from hivecrawl.core.pages import Document, Hop, Page
from hivecrawl.core.reasons import Reason
from hivecrawl.core.seen_links import SeenLinks
from hivecrawl.core.site_template import Template

HeaderPairs = list[tuple[str, str]]

# Where a visit's response came from.
Source = Literal["network", "cache", "revalidated", "stale"]


class HttpResponse(NamedTuple):
    """An HTTP response, as plain data."""

    status: int
    headers: HeaderPairs
    body: bytes
    fetched_at: float
    request_headers: HeaderPairs  # without the user's own
    whole: bool = True  # False if the body was refused at its headers
    # Where its status does not tell: it is not the page, it says that there is none, or we made it.
    kept_as: Literal["", "failure", "absent", "made"] = ""

    def values(self, name: str) -> list[str]:
        return [value for key, value in self.headers if key.lower() == name]

    def header(self, name: str) -> str | None:
        return next(reversed(self.values(name)), None)


class AddedSeed(NamedTuple):
    """A seed that joined during the crawl."""

    url: str
    moved_from: str | None = None
    typed: bool = False  # given by the user, not by a site


class Stored(NamedTuple):
    """What a project last knew to be at a URL."""

    response: HttpResponse  # has its body only when there is no page to reuse
    page: Page | None
    checked_at: float
    is_stale: bool = False  # the last attempt to check it failed
    credentials: str = ""  # stands for the user's secrets that were sent for it
    left_out: int = 0  # in an outline, the weight of the whole, which is loaded when it is needed
    lastmod: float | None = None  # its date in a sitemap when the server last confirmed it
    packed_page: bytes = b""  # these two as the store has them, so as not to pack them again
    packed_links: bytes = b""


@dataclass(slots=True)
class Outlink:
    """A link on its way to a verdict."""

    url: str
    hop: Hop
    in_content: bool | None = None
    hops: str = ""
    refusal: Reason | None = None
    taken_by: str = ""  # the scope's rule that let it in
    is_seen: bool = False  # the frontier already follows its URL, so no rule need be asked


@dataclass(slots=True, repr=False, eq=False)
class Visit:
    # From the frontier
    url: str
    queue: str = ""
    level: int = 0
    rank: int = 0
    depth: int = 0
    hops: str = ""  # from the last ordinary link on; empty for a seed
    referrer: str | None = None
    returned: bool = False  # a redirect has led back to it
    retries: int = 0  # times that it has been tried again later
    stored: Stored | None = None
    lastmod: float | None = None  # its date in this run's sitemaps, with revalidate=sitemap
    template: Template | None = None  # its site's, once this run has learnt it
    seen: SeenLinks | None = None
    is_claimed: bool = True  # until it is committed, or its host goes to another node
    has_ended: bool = False
    # From the server
    response: HttpResponse | None = None
    source: Source = "network"
    failure: Reason | None = None  # why a stale response stands in
    other_response: HttpResponse | None = None  # to store: it failed, or was then rendered
    # From the worker, the pipelines and the middlewares
    page: Page | None = None
    outlinks: list[Outlink] = field(default_factory=list)
    nofollow: Reason | None = None
    new_seed: AddedSeed | None = None
    document: Document | None = None
    reason: Reason | None = None  # why there is no document
    is_withheld: bool = False  # a pipeline took text out of it, which its response still has
    is_draft: bool = False  # its document was made before its site's template was known
    is_retried_later: bool = False  # its failure may pass, so it is to be tried again later

    @property
    def is_awaited(self) -> bool:
        return self.is_claimed and not self.has_ended

    @property
    def redirect(self) -> Outlink | None:
        return self.outlinks[0] if self.outlinks and self.outlinks[0].hop == Hop.REDIRECT else None

    @property
    def has_stored_page(self) -> bool:
        """Whether its page is the stored reading itself, and so its body the stored body."""
        return bool(self.page and self.stored and self.page is self.stored.page)

    @property
    def is_stale(self) -> bool:
        stored = self.stored
        return self.source == "stale" or bool(self.source == "cache" and stored and stored.is_stale)

    def __repr__(self) -> str:
        return f"<Visit {self.url}>"
