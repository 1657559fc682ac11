"""The `web-crawl` source, and the add-on that mounts it."""

import os
import sys
import weakref
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile, gettempdir
from typing import Any

from hivecrawl.api.builder import Crawler
from hivecrawl.core.errors import OptionError
from hivecrawl.core.registry import Registry
from hivecrawl.core.urls.seeds import split_urls
from hivecrawl.core.version import VERSION
from hivecrawl.exports.atomic import scratch_folder
from hivecrawl.library.ingestion import WebIngestion
from hivecrawl.library.policy import Policy
from hivecrawl.source.hosting import Health, Schema, Source
from hivecrawl.source.parameters import Parameters, options_from, parameter_schemas

KEY, OWNER = "web-crawl", "hivecrawl"

_DEFAULT_PAGES = 25


class WebCrawlAddon:
    """Making one does nothing. Mounting registers the source, and unmounting retracts it."""

    def __init__(self, policy: Policy | None = None) -> None:
        self._source = WebCrawlSource(policy or Policy())

    def mount(self, sources: Registry[Source]) -> None:
        sources.register(KEY, self._source, owner=OWNER)

    def unmount(self, sources: Registry[Source]) -> None:
        if sources.get(KEY) is self._source:
            sources.retract(KEY, owner=OWNER)

    def close(self) -> None:
        """Remove the source's temporary folder now, rather than as the process exits."""
        self._source.close()


class WebCrawlSource:
    def __init__(self, policy: Policy, delays: Path | None = None) -> None:
        """Crawls with the same folder of `delays` share the delay to a host."""
        self._policy = policy
        self._defaults = {"max_pages": min(_DEFAULT_PAGES, policy.page_ceiling)}
        self._delays = delays
        self._cleanup = ExitStack()
        weakref.finalize(self, self._cleanup.close)

    def health(self) -> Health:
        """A crawl needs a Python to run in and a temporary folder to write to."""
        if not os.access(sys.executable, os.X_OK):
            return Health(False, "there is no Python to run crawls in")
        try:
            with TemporaryFile():
                return Health(True, f"hivecrawl {VERSION}")
        except OSError as error:
            return Health(False, f"cannot write a temporary folder: {error}")

    def parameters(self) -> dict[str, Schema]:
        return parameter_schemas(self._defaults)

    def ingest(self, url: str, parameters: Mapping[str, Any]) -> WebIngestion:
        crawler = self.crawler(url, parameters)
        return WebIngestion(crawler, self.dialect(crawler), self._policy)

    def dialect(self, crawler: Crawler) -> Parameters:
        return Parameters(self._policy, crawler.options.max_pages)

    def crawler(self, url: str, parameters: Mapping[str, Any]) -> Crawler:
        """The crawl that a caller asks for, if the operator allows it."""
        policy, dialect = self._policy, Parameters(self._policy)
        urls, asked = list(map(policy.seed, split_urls(url))), options_from(parameters)
        try:
            has_preset = Crawler(**asked).options.preset is not None
            defaults = {"max_pages": policy.page_ceiling} if has_preset else self._defaults
            return policy.crawler(defaults | asked | {"url": urls}, self._delay_folder(), dialect)
        except OptionError as error:
            raise OptionError(dialect.naming(str(error))) from None

    def close(self) -> None:
        self._delays = None
        self._cleanup.close()

    def _delay_folder(self) -> str:
        if self._delays is None:
            self._delays = self._cleanup.enter_context(scratch_folder(Path(gettempdir())))
        return str(self._delays)
