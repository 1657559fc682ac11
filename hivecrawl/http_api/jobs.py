"""The two kinds of job. Each writes its results as they come, and can carry on after a kill."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

from sqlalchemy import func, select

from hivecrawl.core.errors import HivecrawlError, NoCrawlError, StoreError
from hivecrawl.core.pages import Document, Hop, Link
from hivecrawl.core.reasons import Cause
from hivecrawl.core.urls.seeds import without_secret
from hivecrawl.http_api import bodies, options
from hivecrawl.http_api.answers import Json, NoDocumentError
from hivecrawl.http_api.results import Results
from hivecrawl.http_api.scraping import Scraper, needs_body
from hivecrawl.library.folder import Card, Library
from hivecrawl.library.jobs import CrawlJob, Job
from hivecrawl.store import documents, responses
from hivecrawl.store.frontier.redirects import entries
from hivecrawl.store.opening import StoredCrawl
from hivecrawl.store.schema import State, urls
from hivecrawl.store.skip_reasons import SkipReasons

_SCRAPES_AT_ONCE = 8  # of one batch
_ERRORS_LISTED = 10_000


def moment(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%S}.000Z"


def _error(url: str, told: str, cause: str) -> Json:
    return {"url": url, "error": told, "reason": cause, "timestamp": moment(time.time())}


def _error_for(url: str, error: HivecrawlError) -> Json:
    cause = error.cause if isinstance(error, NoDocumentError) else Cause.INTERNAL
    return _error(url, str(error), cause)


class BatchJob(Job):
    """Scrapes each URL by itself, so none is dropped as a duplicate of another."""

    def __init__(self, library: Library, card: Card, asked: bodies.Batch, scraper: Scraper) -> None:
        super().__init__(library, card)
        self._asked, self._scraper, self._results = asked, scraper, Results(self.folder)

    async def work(self) -> None:
        self.urls += await asyncio.to_thread(self._results.documents.recover)
        done = {*self.urls, *await asyncio.to_thread(self._results.errors.recover)}
        left = ((str(n), url) for n, url in enumerate(self._asked.urls) if str(n) not in done)
        at_once = min(self._asked.max_concurrency or _SCRAPES_AT_ONCE, _SCRAPES_AT_ONCE)
        async with asyncio.TaskGroup() as group:
            for _ in range(at_once):
                group.create_task(self._scrape_each(left))
        self.card.state = "finished"

    async def _scrape_each(self, left: Iterator[tuple[str, str]]) -> None:
        for key, url in left:
            try:
                answer = await self._scraper.scrape(url, self._asked, in_batch=True)
            except HivecrawlError as error:
                self._results.errors.append(key, _error_for(without_secret(url), error))
            else:
                answer["metadata"]["sourceURL"] = without_secret(url)
                self._results.documents.append(key, answer)
                self.urls.append(key)


class SiteJob(CrawlJob):
    """Crawls a site into a project, and converts each document as it is committed."""

    def __init__(self, library: Library, card: Card, asked: bodies.Crawl, scraper: Scraper) -> None:
        given = options.crawl_options(asked, scraper.policy, scraper.renders)
        crawler = scraper.crawler([scraper.seed(asked.url)], given)
        super().__init__(library, card, crawler, scraper.dialect, scraper.policy)
        self._each, self._scraper = asked.scrape_options, scraper
        self._results, self._seen = Results(self.folder), set[str]()

    async def work(self) -> None:
        self.urls += await asyncio.to_thread(self._results.documents.recover)
        self._seen = {*self.urls, *await asyncio.to_thread(self._results.errors.recover)}
        for document in await asyncio.to_thread(self._unseen):
            await self.take(document)
        await super().work()
        if self.card.state == "interrupted":  # by its limit on responses, so it would be again
            self.card.state, self.card.is_cut_short = "finished", True

    async def take(self, document: Document) -> None:
        if document.url in self._seen:
            return
        self._seen.add(url := document.url)
        is_plain = not (needs_body(self._each) or "links" in self._each.format_names)
        body, links = (b"", []) if is_plain else await asyncio.to_thread(self._as_read, url)
        asked_url = url if document.referrer else self.card.url
        try:
            answer = await self._scraper.converted(document, asked_url, self._each, body, links)
        except NoDocumentError as error:
            self._results.errors.append(url, _error_for(url, error))
        else:
            self._results.documents.append(url, answer)
            self.urls.append(url)

    async def clean_up(self) -> None:
        """Even with no page, the project stays: it has the errors."""

    def _unseen(self) -> list[Document]:
        """What an earlier server's crawl committed, but did not live to hand over."""
        with suppress(NoCrawlError), self.stored.snapshot() as connection:
            records = documents.current(connection)
            return [Document.from_record(r) for r in records if r["url"] not in self._seen]
        return []

    def _as_read(self, url: str) -> tuple[bytes, list[Link]]:
        with self.stored.snapshot() as connection:
            response, page = (
                responses.as_read(connection, url),
                responses.last_page(connection, url),
            )
        return response.body if response else b"", page.links if page else []


def crawl_errors(crawl: StoredCrawl, dialect: options.Fields) -> Iterator[Json]:
    """The pages that a crawl failed on or skipped, each with its reason as `why` gives it.

    Links that were not followed are left out, and so are sitemaps that were only guessed at.
    """
    with suppress(NoCrawlError), crawl.snapshot() as connection:
        reasons = SkipReasons(connection)
        found = entries(connection, urls.c.state.in_([State.FAILED, State.SKIPPED]))
        for _, entry in zip(range(_ERRORS_LISTED), found, strict=False):
            is_list = entry.hops.rstrip(Hop.REDIRECT).endswith(Hop.LIST)
            if not is_list and (first := next(iter(reasons.of(entry)), None)):
                told = "; ".join(filter(None, (dialect.naming(str(first)), first.said(dialect))))
                yield {"url": entry.url, "error": told, "reason": first.cause}


def waiting_in(crawl: StoredCrawl) -> int:
    """Until its store can be read, a crawl has its seed to do."""
    with suppress(StoreError), crawl.snapshot() as connection:
        query = select(func.count()).where(urls.c.state == State.WAITING)
        return connection.execute(query).scalar_one()
    return 1
