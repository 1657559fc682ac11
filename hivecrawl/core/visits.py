"""The plain data that travels from the frontier to a server and back."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from hivecrawl.core.pages import Choice, Document, Hop, Page
from hivecrawl.core.reasons import Reason

HeaderPairs = list[tuple[str, str]]

# Where a visit's answer came from.
Source = Literal["network", "cache", "revalidated", "stale"]


class Answer(NamedTuple):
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


class Job(NamedTuple):
    """A body for a worker to read."""

    body: bytes
    url: str
    content_type: str | None
    choice: Choice
    hops: str
    assets: bool


class Reading(NamedTuple):
    """What a worker made of a body. A list only names URLs, and an asset is only stored."""

    kind: Literal["page", "list", "asset"]
    page: Page


class Stored(NamedTuple):
    answer: Answer  # has its body only when there is no reading to reuse
    reading: Reading | None
    checked_at: float
    is_stale: bool = False  # the last attempt to check it failed
    credentials: str = ""  # stands for the user's secrets that were sent for it


class Ticket(NamedTuple):
    """A URL that the frontier has handed out."""

    url: str
    queue: str = ""
    level: int = 0
    rank: int = 0
    depth: int = 0
    hops: str = ""  # from the last ordinary link on; empty for a seed
    referrer: str | None = None
    returned: bool = False  # a redirect has led back to it
    holds: int = 0  # times that it was put off
    stored: Stored | None = None


@dataclass(slots=True)
class Lead:
    """A link on its way to a verdict."""

    url: str
    hop: Hop
    in_content: bool | None = None
    hops: str = ""
    refusal: Reason | None = None
    taken_by: str = ""  # the scope's rule that let it in


@dataclass(slots=True, repr=False)
class Visit:
    """All that came of one ticket."""

    ticket: Ticket
    answer: Answer | None = None
    source: Source = "network"
    reading: Reading | None = None
    leads: list[Lead] = field(default_factory=list)
    new_seed: AddedSeed | None = None
    document: Document | None = None
    reason: Reason | None = None  # why there is no document
    failure: Reason | None = None  # why a stale answer stands in
    other_answer: Answer | None = None  # to store: one that failed, or that was then rendered
    is_put_off: bool = False  # its failure may pass, so it is to be tried again later

    @property
    def redirect(self) -> Lead | None:
        return self.leads[0] if self.leads and self.leads[0].hop == Hop.REDIRECT else None

    @property
    def is_stale(self) -> bool:
        stored = self.ticket.stored
        return self.source == "stale" or bool(self.source == "cache" and stored and stored.is_stale)

    def __repr__(self) -> str:
        return f"<Visit {self.ticket.url}>"
