"""The fluent builder."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any, Generic, Literal, TypeVar

from hivecrawl.api.child_process import ChildLink
from hivecrawl.api.crawls import AsyncCrawl, Crawl
from hivecrawl.core.options import model
from hivecrawl.core.options.model import Options, canonical, make_options
from hivecrawl.core.urls.seeds import without_secret

T = TypeVar("T")
PathText = str | PathLike[str]
Texts = str | Sequence[str]
_SECRETS = ("headers", "database", "login_password")


class _Option(Generic[T]):
    """A method that sets the option of its own name."""

    def __set_name__(self, _: type, name: str) -> None:
        self._name = name
        self.__doc__ = model.ABOUT[name].help

    def __get__(self, crawler: "Crawler", _: type) -> Callable[[T], "Crawler"]:
        def set_option(value: T) -> Crawler:
            return crawler.with_options(**{self._name: value})

        set_option.__doc__ = self.__doc__
        return set_option


class Crawler:
    """Describes a crawl. Each method gives a new Crawler, and checks its value at once.

    for document in Crawler().start("https://example.org/").max_pages(5).crawl():
        print(document.url)
    """

    __slots__ = ("_given", "_options", "_settings")

    def __init__(self, **given: Any) -> None:
        self._options = make_options(given)
        self._given = self._options.model_dump(include=set(canonical(given)))
        self._settings: Mapping[str, Any] = {}

    seeds = _Option[PathText]()
    sitemaps = _Option[bool]()
    preset = _Option[Literal["docs", "site"]]()
    max_depth = _Option[int | None]()
    max_pages = _Option[int | None]()
    max_pagination = _Option[int | None]()
    max_loss = _Option[float]()
    max_mb = _Option[int]()
    timeout = _Option[float]()
    links = _Option[model.Links]()
    link_pattern = _Option[str | None]()
    drop_query = _Option[Texts]()
    follow_only = _Option[Texts]()
    listings = _Option[model.Listings]()
    views = _Option[model.Views]()
    traversal = _Option[model.Traversal]()
    editions = _Option[model.Editions]()
    assets = _Option[model.Assets]()
    scope = _Option[model.ScopeName]()
    accept = _Option[Texts]()
    accept_hostname = _Option[str]()
    focus = _Option[Texts]()
    exclude = _Option[Texts]()
    transitive_hops = _Option[int]()
    private = _Option[model.Private]()
    delay_ms = _Option[int]()
    connections = _Option[int]()
    robots = _Option[bool]()
    robots_tags = _Option[bool | None]()
    user_agent = _Option[str]()
    headers = _Option[Mapping[str, str] | Texts]()
    login = _Option[str | None]()
    login_user = _Option[str | None]()
    login_password = _Option[str | None]()
    cookies = _Option[PathText | None]()
    protocol = _Option[model.Protocol | Sequence[model.Protocol]]()
    extractor = _Option[model.Extractor]()
    render = _Option[model.Render]()
    wait_for = _Option[str | None]()
    wait_ms = _Option[int]()
    attachments = _Option[bool]()
    ocr = _Option[str]()
    ocr_data = _Option[PathText | None]()
    learn = _Option[bool]()
    content_selector = _Option[str | None]()
    drop_selector = _Option[str | None]()
    project = _Option[PathText]()
    database = _Option[str]()
    expire = _Option[str | None]()
    revalidate = _Option[model.Revalidate]()
    offline = _Option[bool]()

    @property
    def options(self) -> Options:
        return self._options

    def start(self, *urls: PathText) -> "Crawler":
        """Add URLs, templates, or local files and folders to start from."""
        return self.with_options(url=[*self._options.url, *urls])

    def with_options(self, **given: Any) -> "Crawler":
        crawler = Crawler(**self._given | canonical(given))
        crawler._settings = self._settings
        return crawler

    def with_settings(self, **settings: Any) -> "Crawler":
        """Add Scrapy settings, such as HIVECRAWL_WORKERS or RETRY_TIMES."""
        crawler = self.with_options()
        crawler._settings = {**self._settings, **settings}
        return crawler

    def crawl(self) -> Crawl:
        """The documents, fetched as they are asked for."""
        return Crawl(ChildLink(self._given, self._settings))

    def acrawl(self) -> AsyncCrawl:
        """The same, for `async for`."""
        return AsyncCrawl(ChildLink(self._given, self._settings))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Crawler):
            return NotImplemented
        return (self._given, self._settings) == (other._given, other._settings)

    def __hash__(self) -> int:
        return hash(self._options)

    def __repr__(self) -> str:
        shown = {n: v for n, v in self._given.items() if n not in _SECRETS}
        if "url" in shown:
            shown["url"] = tuple(map(without_secret, shown["url"]))
        return f"Crawler({', '.join(f'{name}={value!r}' for name, value in shown.items())})"
