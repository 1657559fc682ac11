"""The `web-crawl` source, and the add-on that mounts it."""

import os
import sys
import weakref
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile, gettempdir
from typing import Any, Self

from hivecrawl.api.builder import Crawler
from hivecrawl.core.errors import CrawlError, OptionError
from hivecrawl.core.options.model import NO_CREDENTIALS
from hivecrawl.core.pages import Document
from hivecrawl.core.reasons import Cause
from hivecrawl.core.registry import Registry
from hivecrawl.core.summary import Summary
from hivecrawl.core.urls.seeds import looks_like_url, masked, split_urls
from hivecrawl.core.version import VERSION
from hivecrawl.exports.atomic import scratch_folder
from hivecrawl.source.hosting import Health, Schema, Source
from hivecrawl.source.parameters import Parameters, options_from, parameter_schemas
from hivecrawl.source.policy import Policy, RefusalError, is_local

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

    def ingest(self, url: str, parameters: Mapping[str, Any]) -> "WebIngestion":
        return WebIngestion(self.crawler(url, parameters), self._policy)

    def crawler(self, url: str, parameters: Mapping[str, Any]) -> Crawler:
        """The crawl that a caller asks for, if the operator allows it."""
        policy = self._policy
        urls = split_urls(url) if policy.allow_files else list(map(_as_web, split_urls(url)))
        # The operator's credentials are not for hosts that a caller names.
        fixed = {
            "url": urls,
            **NO_CREDENTIALS,
            "private": "typed" if policy.allow_private else "never",
        }
        asked = options_from(parameters)
        try:
            has_preset = Crawler(**asked).options.preset is not None
            defaults = {"max_pages": policy.page_ceiling} if has_preset else self._defaults
            crawler = Crawler(**defaults | asked | fixed)
        except OptionError as error:
            raise OptionError(Parameters(policy).naming(str(error))) from None
        if refusal := policy.refusal(crawler.options):
            raise refusal
        handlers = {} if policy.allow_files else {"file": None}
        shared = {"HIVECRAWL_DELAY_FOLDER": self._delay_folder(), "DOWNLOAD_HANDLERS": handlers}
        budget = _RESPONSES_A_PAGE * policy.page_ceiling  # dead links give no pages to count
        return crawler.with_settings(HIVECRAWL_MOST_VISITS=budget, **shared)

    def close(self) -> None:
        self._delays = None
        self._cleanup.close()

    def _delay_folder(self) -> str:
        if self._delays is None:
            self._delays = self._cleanup.enter_context(scratch_folder(Path(gettempdir())))
        return str(self._delays)


class WebIngestion:
    def __init__(self, crawler: Crawler, policy: Policy) -> None:
        self._crawl, self._policy = crawler.acrawl(), policy
        self.expected = crawler.options.max_pages
        self._dialect = Parameters(policy, self.expected)

    @property
    def ending(self) -> Summary | None:
        summary = self._crawl.summary
        return replace(summary, dialect=self._dialect) if summary else None

    @property
    def is_cut_short(self) -> bool:
        """Whether a limit on pages or responses left URLs waiting."""
        tally = self.ending and self.ending.tally
        return bool(tally and (tally.waiting or tally.seeds_unread))

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Document:
        try:
            return await anext(self._crawl)
        except CrawlError as error:
            told = (self.ending and self.ending.failure) or str(error)
            tally = self.ending and self.ending.tally
            if tally and Cause.PRIVATE in tally.skips and not self._policy.allow_private:
                told = f"private addresses are not allowed here ({told})"
                raise RefusalError(told, "--allow-private") from None
            raise CrawlError(told) from None

    def summary(self) -> str:
        lines = self.ending.lines() if self.ending else []
        if self.is_cut_short and self.expected == self._policy.page_ceiling:
            lines.append(
                f"Pages are missing: no crawl here may take more than {self.expected:,}."
                " Narrow it with crawl-exclude, or ingest each part from its own URL."
            )
        return "\n".join(lines)

    async def aclose(self) -> None:
        await self._crawl.aclose()


def _as_web(typed: str) -> str:
    """So that `notes.md` is never looked for on the operator's disk."""
    if "://" in typed or is_local(typed):
        return typed
    if not looks_like_url(typed):
        raise OptionError(f"{masked(typed)!r} is not a URL")
    return f"https://{typed}"
