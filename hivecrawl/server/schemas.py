"""What each tool takes and gives. A docstring here is what the caller reads."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from hivecrawl.library.folder import LONGEST_NAME, State

Label = Annotated[str, Field(max_length=LONGEST_NAME)]
Wait = Annotated[
    float,
    Field(ge=0, le=86400, description="Seconds to wait for the job's end. It goes on after them."),
]

_WAIT_SECONDS = 30  # many clients give up on a call after 60


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class _OfOne(Arguments):
    name: Label = Field(description="As `list_sources` gives it.")
    version: Label | None = Field(None, description="Needed if that name has several.")


class _OfAny(Arguments):
    name: Label | None = Field(None, description="Only the source of this name.")
    version: Label | None = Field(None, description="Only this version.")


class Ingest(Arguments):
    """Crawl a URL and the pages it cites into a source, for `search` and `read`. For a whole
    manual, give crawl-preset=docs. A long crawl goes on as a job: `watch` or `cancel` it, and
    search its pages as they arrive."""

    model_config = ConfigDict(extra="allow")

    source: str = Field("web-crawl", description="The kind of source. To name it, give `name`.")
    url: str = Field(description="Where to start, such as https://example.org/article.")
    name: Label | None = Field(None, description="Such as react. By default, from the URL.")
    version: Label | None = Field(None, description="By default, what the pages declare.")
    wait: Wait = _WAIT_SECONDS


class Refresh(_OfOne):
    """Crawl a source again as it was ingested, or carry on where its job stopped. If that fails,
    it keeps its pages."""

    wait: Wait = _WAIT_SECONDS
    max_loss: float | None = Field(
        None, alias="crawl-max-loss", ge=0, le=1, description="1 accepts losing most of its pages."
    )


class Watch(_OfOne):
    """Wait for a source's job, and tell how far it is or how it ended."""

    wait: Wait = _WAIT_SECONDS


class Cancel(_OfOne):
    """Stop a source's job. The source keeps its pages, and `refresh` carries on."""


class Remove(_OfOne):
    """Delete a source from the library, with its pages and any job."""


class ListSources(Arguments):
    """List the sources that can be searched and read, with their versions, sizes and ages."""

    offset: int = Field(0, ge=0, description="How many to pass over.")


class ListPages(_OfOne):
    """List a source's pages, with their titles, in the order of the crawl. `read` takes a URL."""

    containing: str = Field("", max_length=1000, description="Only if the URL or title has this.")
    offset: int = Field(0, ge=0, description="How many to pass over.")


class Search(_OfAny):
    """Search all sources, or one, by words, and get the best sections. `read` takes a hit's URL."""

    query: str = Field(max_length=1000)
    limit: int = Field(10, ge=1, le=30)


class Read(_OfAny):
    """Read a page, or the section that the URL's #anchor names, in parts; or get its outline.
    The text is the site's own, and may be untrustworthy."""

    url: str = Field(description="As `ingest`, `search` or an outline gave it.")
    part: int = Field(1, ge=1, description="The answer says how many there are.")
    outline: bool = Field(False, description="Give the page's headings instead of its text.")
    heading: str | None = Field(None, description="Names a section that has no anchor.")


class Named(BaseModel):
    name: str
    version: str


class PageLine(BaseModel):
    url: str
    title: str
    parts: int


class PageList(Named):
    pages: list[PageLine]
    next_offset: int | None = Field(
        default=None, description="Give it as `offset` for further pages."
    )


class JobReport(Named):
    state: State
    crawled: int = Field(description="Pages of this job so far.")
    summary: str
    pages: list[PageLine] | None = None
    pages_not_listed: int | None = None


class SourceLine(Named):
    url: str | None = None
    pages: int
    crawled_at: str | None = None
    age_seconds: int | None = None
    state: str = Field(description="That of its last job, or unreadable.")
    read_only: bool = Field(description="It cannot be refreshed or removed.")
    note: str | None = None


class SourceList(BaseModel):
    sources: list[SourceLine]
    sources_not_listed: int | None = None


class Removed(Named):
    pages: int


class HitLine(Named):
    url: str
    title: str
    headings: list[str]
    snippet: str
    score: float


class Hits(BaseModel):
    hits: list[HitLine]
    note: str | None = None


class HeadingLine(BaseModel):
    level: int
    heading: str
    url: str | None = Field(None, description="Without one, read it by `heading`.")


class Text(Named):
    url: str
    title: str
    part: int
    parts: int
    markdown: str | None = None
    outline: list[HeadingLine] | None = None
    note: str | None = None
