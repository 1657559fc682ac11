"""What callers send. Clients add options that nobody chose, so unknown ones are ignored."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from hivecrawl.http_api import limits

FORMATS = ("markdown", "html", "rawHtml", "links", "images")

Url = Annotated[str, Field(min_length=1, max_length=limits.URL_LENGTH)]
Pattern = Annotated[str, Field(max_length=limits.PATTERN_LENGTH)]
Patterns = Annotated[list[Pattern], Field(max_length=limits.LIST_LENGTH)]
Headers = Annotated[dict[str, str], Field(max_length=limits.LIST_LENGTH)]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Milliseconds = Annotated[float, Field(ge=0, le=limits.TIMEOUT_MS)]
Sitemap = Literal["include", "skip", "only"]


class Body(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        return {k: v for k, v in given.items() if v is not None} if type(given) is dict else given


class Typed(Body):
    """A format or a parser, in its long form."""

    type: Pattern


class Action(Typed):
    """Only `wait` is supported."""

    selector: Pattern | None = None
    milliseconds: Milliseconds = 0


class Manners(Body):
    headers: Headers = Field(
        default={}, description="Sent only to the origin of a URL that you name."
    )
    timeout: Milliseconds = 60_000
    delay: float | None = Field(
        default=None,
        ge=0,
        le=3600,
        description="Seconds between requests to a host; 0.3 by default.",
    )
    ignore_robots_txt: bool = False


class ScrapeOptions(Manners):
    formats: list[Pattern | Typed] = Field(
        default=["markdown"], max_length=limits.LIST_LENGTH, description=", ".join(FORMATS)
    )
    only_main_content: bool = True
    include_tags: Patterns = []
    exclude_tags: Patterns = []
    wait_for: Milliseconds = Field(default=0, description="How long to run the page in a browser.")
    actions: list[Action] = Field(default=[], max_length=limits.LIST_LENGTH)
    parsers: list[Pattern | Typed] | None = Field(
        default=None,
        max_length=limits.LIST_LENGTH,
        description="With [], a crawl reads no linked files.",
    )
    parse_pdf: bool = Field(default=True, alias="parsePDF")
    # These would change the answer. They are declared so that they can be refused.
    mobile: bool = False
    lockdown: bool = False
    zero_data_retention: bool = False
    redact_pii: Any = Field(default=None, alias="redactPII")
    profile: Any = None
    location: Any = None

    @property
    def format_names(self) -> list[str]:
        return [each if isinstance(each, str) else each.type for each in self.formats] or [
            "markdown"
        ]


class Scrape(ScrapeOptions):
    url: Url


class Webhook(Body):
    url: Url
    headers: Headers = {}
    metadata: dict[str, Any] = {}
    events: Patterns = ["started", "page", "completed", "failed"]


def _as_webhook(given: Any) -> Any:
    return ({"url": given} if given else None) if isinstance(given, str) else given


WebhookField = Annotated[
    Webhook | None, BeforeValidator(_as_webhook, json_schema_input_type=Webhook | str | None)
]


class Batch(ScrapeOptions):
    urls: list[Url] = Field(min_length=1)
    webhook: WebhookField = None
    max_concurrency: Count | None = None
    ignore_invalid_urls: bool = Field(default=True, alias="ignoreInvalidURLs")
    append_to_id: Any = None

    @property
    def scrape_options(self) -> ScrapeOptions:
        return self


class Crawl(Body):
    url: Url
    limit: Count | None = Field(
        default=None, description="By default and at most, the page ceiling."
    )
    max_discovery_depth: Count | None = None
    sitemap: Sitemap = "include"
    include_paths: Patterns = []
    exclude_paths: Patterns = []
    regex_on_full_url: bool = Field(default=False, alias="regexOnFullURL")
    crawl_entire_domain: bool = False
    allow_subdomains: bool = False
    allow_external_links: bool = False
    ignore_query_parameters: bool = False
    ignore_robots_txt: bool = False
    robots_user_agent: Pattern | None = None
    delay: float | None = Field(default=None, ge=0, le=3600, description="Seconds; 0.3 by default.")
    max_concurrency: Count | None = None
    scrape_options: ScrapeOptions = ScrapeOptions()
    webhook: WebhookField = None
    prompt: Any = None
    zero_data_retention: bool = False
    # As /v1 spells them
    max_depth: Count | None = Field(default=None, description="The most segments in a URL's path.")
    ignore_sitemap: bool = False
    allow_backward_links: bool = False


class Map(Manners):
    url: Url
    search: Pattern = Field(
        default="", description="Keep the URLs whose address or title has these words."
    )
    sitemap: Sitemap = "include"
    include_subdomains: bool = True
    ignore_query_parameters: bool = True
    limit: int = Field(default=5000, ge=1, le=limits.MAP_URLS)
    # As /v1 spells them
    ignore_sitemap: bool = False
    sitemap_only: bool = False
