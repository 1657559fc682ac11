"""The `web-crawl` source, and the add-on that mounts it."""

import os
import re
import sys
import weakref
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile, gettempdir
from typing import Any, Self

from hivecrawl.api.builder import Crawler
from hivecrawl.api.crawls import AsyncCrawl
from hivecrawl.core.errors import CrawlError, OptionError
from hivecrawl.core.pages import Document
from hivecrawl.core.reasons import Cause
from hivecrawl.core.registry import Registry
from hivecrawl.core.urls.seeds import looks_like_url, masked, split_urls
from hivecrawl.core.version import VERSION
from hivecrawl.exports.atomic import scratch_folder
from hivecrawl.source.hosting import Health, Schema, Source
from hivecrawl.source.parameters import OPTION_NAMES, options_from, parameter_schemas
from hivecrawl.source.policy import Policy, RefusalError, is_local, unless

KEY, OWNER = "web-crawl", "hivecrawl"

_DEFAULT_PAGES = 25
_RESPONSES_A_PAGE = 5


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
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._defaults = {"max_pages": min(_DEFAULT_PAGES, policy.page_ceiling)}
        self._delays: Path | None = None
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

    def ingest(self, url: str, parameters: Mapping[str, Any]) -> "_Ingestion":
        policy = self._policy
        urls = split_urls(url) if policy.allow_files else list(map(_as_web, split_urls(url)))
        # The operator's HIVECRAWL_HEADERS are not for hosts that a caller names.
        fixed = {
            "url": urls,
            "headers": (),
            "private": "typed" if policy.allow_private else "never",
        }
        try:
            crawler = Crawler(**self._defaults | options_from(parameters) | fixed)
        except OptionError as error:
            raise OptionError(_in_callers_words(str(error))) from None
        if refusal := policy.refusal(crawler.options):
            raise RefusalError(refusal)
        handlers = {} if policy.allow_files else {"file": None}
        shared = {"HIVECRAWL_DELAY_FOLDER": self._delay_folder(), "DOWNLOAD_HANDLERS": handlers}
        budget = _RESPONSES_A_PAGE * policy.page_ceiling  # dead links give no pages to count
        crawl = crawler.with_settings(HIVECRAWL_MOST_VISITS=budget, **shared).acrawl()
        return _Ingestion(crawl, crawler.options.max_pages, policy)

    def close(self) -> None:
        self._delays = None
        self._cleanup.close()

    def _delay_folder(self) -> str:
        if self._delays is None:
            self._delays = self._cleanup.enter_context(scratch_folder(Path(gettempdir())))
        return str(self._delays)


class _Ingestion:
    def __init__(self, crawl: AsyncCrawl, expected: int | None, policy: Policy) -> None:
        self._crawl, self.expected, self._policy = crawl, expected, policy

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Document:
        try:
            return await anext(self._crawl)
        except CrawlError as error:
            tally = self._crawl.summary and self._crawl.summary.tally
            if tally and Cause.PRIVATE in tally.skips and not self._policy.allow_private:
                message = unless("private addresses are refused", "--allow-private")
                raise RefusalError(f"{message} ({error})") from None
            raise

    def summary(self) -> str:
        lines = self._crawl.summary.lines() if self._crawl.summary else []
        return _in_callers_words("\n".join(lines))

    async def aclose(self) -> None:
        await self._crawl.aclose()


def _as_web(typed: str) -> str:
    """So that `notes.md` is never looked for on the operator's disk."""
    if "://" in typed or is_local(typed):
        return typed
    if not looks_like_url(typed):
        raise OptionError(f"{masked(typed)!r} is not a URL")
    return f"https://{typed}"


def _in_callers_words(text: str) -> str:
    for parameter, name in OPTION_NAMES.items():
        text = re.sub(rf"(^|by ){name}=", rf"\1{parameter}=", text)
    return text
