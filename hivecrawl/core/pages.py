"""The plain data that travels from extraction to the output."""

from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import Any, Literal, NamedTuple

Format = Literal[
    "html", "text", "markdown", "pdf", "docx", "pptx", "xlsx", "odt", "epub", "csv", "notebook",
    "ods", "odp", "doc", "xls", "ppt", "rtf", "openapi",
]  # fmt: skip
ContentKind = Literal["specification", "article", "page"]
Record = dict[str, Any]  # a Document as JSON data

METADATA_KEYS = (
    "author",
    "published",
    "modified",
    "language",
    "description",
    "site",
    "canonical",
    "data",
    "version",
)


class Hop(StrEnum):
    """How one URL leads to another."""

    LINK = "L"
    CALENDAR = "C"  # a link from one date of a calendar to another
    REDIRECT = "R"  # a Location header or an instant meta refresh
    FRAME = "F"
    NEXT_PAGE = "N"  # a further page of the same list or article
    EMBED = "E"  # an image, script or stylesheet
    LIST = "S"  # to a sitemap or feed
    LISTED = "I"  # from a sitemap, feed, llms.txt or folder to what it names
    LATE = "Z"  # leads the hops of a URL that waits for the rest of its host
    # Requests at the end of a run, to which no link leads.
    RECHECK = "K"  # for an earlier document that the run did not reach
    SESSION_CHECK = "W"  # for a page that offered to sign out, to see whether it still does
    # What a link's markup says of it. These are judged, and never followed.
    SENT = "P"  # a script would send it as POST or DELETE
    CONFIRMED = "Q"  # it asks "are you sure?"
    SIGN_OUT = "O"  # by its label or icon; the ordinary link comes with it
    REMOVAL = "D"  # likewise
    NOFOLLOW = "U"  # rel=nofollow, within its page's host; likewise


GUESSED_LIST = Hop.LATE + Hop.LIST  # the hops of a place where a manual may have a sitemap


class Link(NamedTuple):
    url: str  # absolute, of any scheme, with its fragment
    hop: Hop = Hop.LINK
    in_content: bool | None = None  # None: the extractor has no opinion


class Alternate(NamedTuple):
    """A link that may lead to another version or translation of a manual."""

    url: str
    kind: str  # language or version
    name: str
    is_marked: bool  # as rel=alternate, or as part of a version switcher


class ExtractOptions(NamedTuple):
    """The user's say in which part of a page is its content."""

    extractor: Literal["hivecrawl", "trafilatura"] = "hivecrawl"
    content_selector: str | None = None
    drop_selector: str | None = None
    finds_edges: bool = False  # whether to fill in Page.above and Page.below
    tells_listings: bool = False  # whether to fill in Page.listing and Page.platform
    in_manual: bool = False  # also look for its editions and views
    only_cited: bool = False  # no link will be followed, so Page.links may lack the others
    ocr: str = "off"  # or Tesseract's names of the languages in which to read scans
    ocr_data: str | None = None  # the folder of their data


@dataclass(slots=True)
class Page:
    """A response, read once. All but `body` is JSON data."""

    url: str
    format: Format
    content_type: str | None = None
    body: bytes = b""
    title: str = ""
    markdown: str = ""
    plain_text: str = ""  # the source text of a text file, or of HTML that only wraps one
    links: list[Link] = field(default_factory=list)
    metadata: dict[str, Any] = field(default_factory=dict)
    robots_tags: list[tuple[str, str]] = field(default_factory=list)  # meta name and content
    alternates: list[Alternate] = field(default_factory=list)
    views: list[str] = field(default_factory=list)  # a manual's pages for printing and searching
    lastmods: dict[str, float] = field(default_factory=dict)  # in a sitemap; when each date ends
    is_article: bool = False
    is_guessed: bool = False  # no selector or generator named its content, so a template may help
    above: list[str] = field(default_factory=list)  # the Markdown of each box before its text
    below: list[str] = field(default_factory=list)  # and after it; a template may drop these
    size: int = 0  # of the body in bytes, which a stored reading comes without
    digest: str = ""  # in a project, of the body and of how it was read
    content_hash: str = ""  # its document's, unless a template or a profile changes it
    platform: str = ""  # the software that made it, if core/platforms.py knows that
    listing: str = ""  # what shows that it only lists other pages
    tool_labels: dict[str, list[str]] = field(default_factory=dict)  # of links, by their URL
    emptiness: str = ""  # what shows that it is only a form, or an empty list
    has_scripted_menu: bool = False  # so its links may be missing until JavaScript runs
    needs_scripts: bool = False  # an empty shell until JavaScript runs
    reason: str = ""  # why `markdown` is empty
    stands_in: str = ""  # the Cause for a page that only takes another's place, as a sign-in form
    kind: Literal["page", "list", "asset"] = "page"  # a list only names URLs; an asset is stored

    @property
    def is_blank(self) -> bool:
        return self.kind == "page" and not (self.markdown or self.links)


@dataclass(frozen=True, slots=True)
class Document:
    """One line of the output."""

    url: str
    title: str
    markdown: str
    profile: str
    format: Format
    content_kind: ContentKind
    depth: int = 0
    referrer: str | None = None
    status: int = 200
    content_type: str | None = None
    fetched_at: str | None = None
    content_hash: str = ""
    links: list[str] = field(default_factory=list)
    metadata: dict[str, Any] = field(default_factory=dict)
    reason: str = ""  # why `markdown` is empty; a crawl never writes such a document

    @classmethod
    def from_record(cls, record: Record) -> "Document":
        return cls(**{f.name: record[f.name] for f in fields(cls) if f.name in record})

    def record(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self) if f.name != "reason"}
