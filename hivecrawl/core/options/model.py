"""Every option, declared once. The spider, command line, library and schemas all read this."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from os import PathLike, fspath
from typing import Annotated, Any, Literal, get_origin

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from hivecrawl.core.errors import OptionError
from hivecrawl.core.ocr import data_folder
from hivecrawl.core.options import checks
from hivecrawl.core.options.presets import PRESETS
from hivecrawl.core.pages import ExtractOptions
from hivecrawl.core.urls.seeds import split_urls
from hivecrawl.core.version import VERSION

Traversal = Literal[
    "PARALLEL_BREADTH_FIRST", "BREADTH_FIRST", "DEPTH_FIRST_PREORDER", "DEPTH_FIRST_POSTORDER"
]
Links = Literal["content", "all"]
Listings = Literal["write", "follow"]
Views = Literal["follow", "skip"]
Assets = Literal["none", "site", "all"]
ScopeName = Literal["host", "path", "manual", "domain", "surt", "broad"]
Editions = Literal["one", "all"]
Private = Literal["typed", "never", "any"]
Extractor = Literal["hivecrawl", "trafilatura"]
Render = Literal["never", "auto", "always"]
Revalidate = Literal["all", "sitemap"]
Protocol = Literal["HTTP11", "H2", "H2C"]

# What a change of the option does to a project's crawl:
# shape starts it again, limit continues it, manner leaves it be, and local is never saved.
Role = Literal["shape", "limit", "manner", "local"]

HEADERS_VARIABLE = "HIVECRAWL_HEADERS"
PASSWORD_VARIABLE = "HIVECRAWL_LOGIN_PASSWORD"
# For a crawl that a server's caller asks for. They override the environment and saved options.
NO_CREDENTIALS = {"headers": (), "login": None, "login_password": None, "cookies": None}
MOST_MB = 900  # a database holds no value over 1 GB
MOST_SECONDS = 86400


@dataclass(frozen=True)
class About:
    group: str
    help: str
    role: Role = "shape"
    flags: tuple[str, ...] = ()  # further spellings on the command line
    source_name: str | None = None  # its name among the web-crawl source's parameters
    has_flag: bool = True  # False for a secret, which `ps` would show


def _list_of(split: Callable[[str], list[str]]) -> BeforeValidator:
    def listed(value: Any) -> Any:
        if isinstance(value, str) and re.match(r'\s*\[\s*["\]]', value):
            value = json.loads(value)
        items = value if isinstance(value, list | tuple) else [] if value is None else [value]
        items = [fspath(item) if isinstance(item, PathLike) else item for item in items]
        return [p for item in items for p in (split(item) if isinstance(item, str) else [item])]

    return BeforeValidator(listed)


def _none(value: Any) -> Any:
    return None if isinstance(value, str) and value.strip().lower() == "none" else value


def _none_is(most: int) -> BeforeValidator:
    return BeforeValidator(lambda value: most if _none(value) is None else value)


def _text(value: Any) -> Any:
    return fspath(value) if isinstance(value, PathLike) else _none(value) or None


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _constant(value: Any) -> Any:
    return value.strip().upper().replace("-", "_") if isinstance(value, str) else value


Lower = BeforeValidator(_lower)
Text = Annotated[str | None, BeforeValidator(_text)]
Limit = Annotated[Annotated[int, Field(ge=0, lt=2**31)] | None, BeforeValidator(_none)]
Urls = Annotated[tuple[str, ...], _list_of(split_urls)]
Patterns = Annotated[
    tuple[Annotated[str, AfterValidator(checks.pattern)], ...],
    _list_of(lambda text: [text] if _text(text) else []),
]
Selector = Annotated[Text, AfterValidator(checks.selector)]


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    url: Annotated[
        Urls,
        Field(repr=False),
        About("Seeds", "URLs, templates such as /p/{1-9}, or local files and folders."),
    ] = ()
    seeds: Annotated[Text, About("Seeds", "A file of seeds, a CSV file, or - for stdin.")] = None
    sitemaps: Annotated[bool, About("Seeds", "Also take URLs from sitemaps and feeds.")] = False
    preset: Annotated[
        Literal["docs", "site"] | None,
        BeforeValidator(_text),
        About(
            "Seeds",
            "docs: a whole manual. site: every real page of a site.",
            "manner",
            source_name="crawl-preset",
        ),
    ] = None

    max_depth: Annotated[
        Limit,
        About("Limits", "Link hops from a seed, or none.", "limit", ("--level",), "crawl-depth"),
    ] = 2
    max_pages: Annotated[
        Annotated[int, Field(ge=1, lt=2**31)] | None,
        BeforeValidator(_none),
        About(
            "Limits", "Documents to write, or none.", "limit", ("-d", "--maxDocs"), "crawl-pages"
        ),
    ] = 1000
    max_pagination: Annotated[
        Limit, About("Limits", "Further pages of one list or article, or none.")
    ] = 100
    max_loss: Annotated[
        float,
        Field(ge=0, le=1),
        _none_is(1),
        About(
            "Limits",
            "The share of its documents that a run may fail on or lose.",
            "local",
            source_name="crawl-max-loss",
        ),
    ] = 0.5
    max_mb: Annotated[
        int,
        Field(ge=1, le=MOST_MB),
        _none_is(MOST_MB),
        About("Limits", "Largest body in MiB, also after decompression.", "manner"),
    ] = 32
    timeout: Annotated[
        float,
        Field(gt=0, le=MOST_SECONDS),
        _none_is(MOST_SECONDS),
        About("Limits", "Seconds for one whole response.", "manner"),
    ] = 30

    links: Annotated[
        Links,
        Lower,
        About("Links", "Follow links in the content, or all.", source_name="crawl-all-links"),
    ] = "content"
    link_pattern: Annotated[
        Text,
        AfterValidator(checks.pattern),
        About(
            "Links",
            "Follow only links in which this regular expression is found.",
            source_name="crawl-link-pattern",
        ),
    ] = None
    drop_query: Annotated[
        tuple[str, ...],
        BeforeValidator(checks.parameter_names),
        _list_of(_words),
        About("Links", "Query parameters to drop from links: their names, or all."),
    ] = ()
    follow_only: Annotated[
        Patterns, About("Links", "Follow, but do not write, pages whose URL matches a pattern.")
    ] = ()
    listings: Annotated[
        Listings, Lower, About("Links", "Write archives and other listings, or only follow them.")
    ] = "write"
    views: Annotated[
        Views, Lower, About("Links", "Follow or skip views of a page: edit, history, print.")
    ] = "follow"
    traversal: Annotated[
        Traversal,
        BeforeValidator(_constant),
        About("Links", "The order of the crawl.", flags=("-t",)),
    ] = "PARALLEL_BREADTH_FIRST"
    assets: Annotated[
        Assets,
        Lower,
        About("Links", "Also store binaries and what pages embed: from the site, or any host."),
    ] = "none"

    scope: Annotated[
        ScopeName,
        Lower,
        About("Scope", "How far from the seeds the crawl may go.", source_name="crawl-scope"),
    ] = "host"
    accept: Annotated[
        Urls,
        AfterValidator(checks.prefixes),
        About("Scope", "Also take these hosts or URL prefixes."),
    ] = ()
    accept_hostname: Annotated[
        str,
        AfterValidator(checks.hostname_template),
        About("Scope", "What scope=host takes for a seed's host, %s.", flags=("--acceptHostname",)),
    ] = "{http|https}://{www.|}%s"
    focus: Annotated[Patterns, About("Scope", "Also take URLs that match a pattern.")] = ()
    exclude: Annotated[
        Patterns,
        About("Scope", "Never take URLs that match a pattern.", source_name="crawl-exclude"),
    ] = ()
    transitive_hops: Annotated[
        int, Field(ge=0), About("Scope", "Redirects and embeds to follow past the scope's edge.")
    ] = 0
    editions: Annotated[
        Editions, Lower, About("Scope", "A manual's versions and languages: the seed's, or all.")
    ] = "all"
    private: Annotated[
        Private,
        Lower,
        About("Scope", "Which hosts may have a private address: those you typed, none or any."),
    ] = "typed"

    delay_ms: Annotated[
        int,
        Field(ge=0, le=86_400_000),
        About(
            "Requests",
            "Least time between two requests to a host; a longer Crawl-delay wins.",
            "manner",
            source_name="crawl-delay-ms",
        ),
    ] = 300
    connections: Annotated[
        int,
        Field(ge=1, le=256),
        About("Requests", "Requests in flight to a host.", "manner", ("-c", "--maxConnections")),
    ] = 3
    robots: Annotated[
        bool,
        About("Requests", "Obey robots.txt; see also robots_tags.", source_name="crawl-robots"),
    ] = True
    robots_tags: Annotated[
        bool | None,
        BeforeValidator(_none),
        About("Requests", "Obey meta robots and X-Robots-Tag. Default: as robots."),
    ] = None
    user_agent: Annotated[
        str,
        AfterValidator(checks.user_agent),
        About(
            "Requests",
            "Its product token picks the robots.txt group.",
            "manner",
            source_name="crawl-user-agent",
        ),
    ] = f"hivecrawl/{VERSION}"
    headers: Annotated[
        tuple[Annotated[str, AfterValidator(checks.header)], ...],
        _list_of(lambda text: [line for line in text.splitlines() if line.strip()]),
        BeforeValidator(checks.header_lines),
        Field(repr=False),
        About("Requests", "'Name: value', sent only to the seeds' origins.", "local", ("-H",)),
    ] = ()
    protocol: Annotated[
        tuple[Protocol, ...],
        AfterValidator(checks.protocols),
        _list_of(lambda text: _words(text.upper())),
        About("Requests", "The HTTP versions allowed: HTTP11, H2, H2C.", "manner"),
    ] = ("HTTP11",)

    login: Annotated[
        Text,
        AfterValidator(checks.sign_in_url),
        About("Signing in", f"A page with a sign-in form; set {PASSWORD_VARIABLE}.", "manner"),
    ] = None
    login_user: Annotated[
        Annotated[str, Field(coerce_numbers_to_str=True)] | None,
        BeforeValidator(_text),
        About("Signing in", "The user's name or email address.", "manner"),
    ] = None
    login_password: Annotated[
        str | None,
        Field(repr=False),
        About("Signing in", f"In place of {PASSWORD_VARIABLE}.", "local", has_flag=False),
    ] = None
    cookies: Annotated[
        Text,
        AfterValidator(checks.absolute_path),
        About("Signing in", "A cookies.txt file, or Playwright's storage state.", "manner"),
    ] = None

    attachments: Annotated[
        bool, About("Content", "Also read linked PDF, Office, EPUB and CSV files, and notebooks.")
    ] = False
    ocr: Annotated[
        str,
        BeforeValidator(checks.languages),
        About("Content", "Read scanned PDF pages in these languages, such as eng+deu, or off."),
    ] = "off"
    ocr_data: Annotated[
        Text,
        AfterValidator(checks.folder),
        About("Content", "The folder of Tesseract's language data.", "manner"),
    ] = None
    extractor: Annotated[Extractor, Lower, About("Content", "Who chooses the content.")] = (
        "hivecrawl"
    )
    render: Annotated[
        Render, Lower, About("Content", "Run pages in a browser; auto runs only empty shells.")
    ] = "never"
    wait_for: Annotated[
        Selector, About("Content", "CSS for what a rendered page must show before it is read.")
    ] = None
    wait_ms: Annotated[
        int,
        Field(ge=0, le=86_400_000),
        About("Content", "The least time for which a rendered page runs before it is read."),
    ] = 0
    learn: Annotated[bool, About("Content", "Learn each site's template from its first pages.")] = (
        True
    )
    content_selector: Annotated[
        Selector, About("Content", "CSS for the content.", source_name="crawl-content-selector")
    ] = None
    drop_selector: Annotated[
        Selector, About("Content", "CSS for parts to leave out.", source_name="crawl-drop-selector")
    ] = None

    project: Annotated[
        Text, About("Project", "A folder that makes the crawl durable.", "local", ("-p",))
    ] = None
    database: Annotated[
        Text,
        Field(repr=False),
        About("Project", "A postgresql:// URL; project then names the crawl in it.", "local"),
    ] = None
    expire: Annotated[
        Annotated[str, Field(coerce_numbers_to_str=True), AfterValidator(checks.duration)] | None,
        BeforeValidator(_none),
        About("Project", "How long a stored response is used unasked: 12h, P1D.", "manner"),
    ] = "0"
    revalidate: Annotated[
        Revalidate,
        Lower,
        About("Project", "A refresh asks for all pages, or goes by a sitemap's dates.", "manner"),
    ] = "all"
    offline: Annotated[
        bool, About("Project", "Extract again from stored responses, with no network.", "local")
    ] = False

    @property
    def extract_options(self) -> ExtractOptions:
        """Raises OptionError if OCR lacks its data. A crawl asks before its first request."""
        if self.ocr != "off":
            data_folder(self.ocr, self.ocr_data)
        selectors = (self.content_selector, self.drop_selector)
        tells_listings = self.listings == "follow" or self.views == "skip"
        in_manual = self.preset == "docs" or self.editions == "one"
        options = ExtractOptions(self.extractor, *selectors, False, tells_listings, in_manual)
        return options._replace(ocr=self.ocr, ocr_data=self.ocr_data)

    @property
    def waits(self) -> str:
        """Names what a rendering waits for, on which a stored one depends."""
        return f"{self.wait_for or ''}{f' +{self.wait_ms}ms' if self.wait_ms else ''}"

    @property
    def obeys_robots_tags(self) -> bool:
        return self.robots if self.robots_tags is None else self.robots_tags

    def is_in_focus(self, url: str) -> bool:
        return any(re.search(pattern, url) for pattern in self.focus)

    @property
    def header_values(self) -> dict[str, str]:
        values: dict[str, list[str]] = {}
        for name, _, value in (line.partition(":") for line in self.headers):
            values.setdefault(name.strip().title(), []).append(value.strip())
        return {n: ("; " if n == "Cookie" else ", ").join(parts) for n, parts in values.items()}

    @property
    def expire_seconds(self) -> float:
        return float("inf") if self.expire is None else checks.seconds_in(self.expire)

    def values(self, *roles: Role) -> dict[str, Any]:
        """The options in these roles, as JSON data."""
        names = {name for name, about in ABOUT.items() if about.role in roles}
        return self.model_dump(mode="json", include=names)


ABOUT: dict[str, About] = {
    name: next(item for item in field.metadata if isinstance(item, About))
    for name, field in Options.model_fields.items()
}


_MAY_HOLD_SECRETS = ("url", "accept", "headers", "database", "login", "login_password", "cookies")


def is_list(name: str) -> bool:
    return name in ABOUT and get_origin(Options.model_fields[name].annotation) is tuple


def canonical(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The same arguments under their declared names."""
    named = {}
    for typed, value in arguments.items():
        name = str(typed).strip().replace("-", "_")
        if name not in ABOUT:
            nearest = get_close_matches(name.lower(), ABOUT, n=1, cutoff=0.5)
            hint = f"did you mean {nearest[0]}?" if nearest else f"there are {', '.join(ABOUT)}"
            raise OptionError(f"unknown option {typed!r}; {hint}")
        named[name] = value
    return named


def make_options(arguments: Mapping[str, Any], defaults: Mapping[str, Any] = {}) -> Options:
    """What the user gave wins over a preset, and a preset over a command's `defaults`."""
    given = canonical(arguments)
    preset = PRESETS.get(str(given.get("preset")), {})
    try:
        options = Options.model_validate({**defaults, **preset, **given})
    except UnicodeError:
        raise OptionError("an option holds bytes that are not UTF-8") from None
    except ValidationError as error:
        fault = error.errors()[0]
        name, message = str(fault["loc"][0]), fault["msg"].removeprefix("Value error, ")
        shown = "" if name in _MAY_HOLD_SECRETS else f"={given.get(name)!r}"
        raise OptionError(f"{name}{shown}: {message[0].lower()}{message[1:]}") from None
    if options.waits and options.render == "never":
        name = "wait_for" if options.wait_for else "wait_ms"
        raise OptionError(f"{name} needs a browser: set render to auto or always")
    if agent := options.header_values.get("User-Agent"):  # robots.txt speaks to the name we send
        return options.model_copy(update={"user_agent": agent})
    return options
