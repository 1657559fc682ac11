"""Crawls that go on after the call that started them. Their cards tell every server of them."""

import asyncio
import logging
import time
from contextlib import aclosing, suppress

from filelock import BaseFileLock

from hivecrawl.api.builder import Crawler
from hivecrawl.core.errors import HivecrawlError, NoCrawlError, StoreError
from hivecrawl.server.library import Card, Library
from hivecrawl.source.policy import Policy, RefusalError
from hivecrawl.source.web_crawl import WebIngestion
from hivecrawl.store.folder import CONFIG_FILE
from hivecrawl.store.opening import StoredCrawl
from hivecrawl.store.stats import last_changes, stats

POLL_SECONDS = 0.1

_MOST_JOBS = 32  # of one server, with those that wait for a turn
_log = logging.getLogger(__name__)


def tell_operator(error: HivecrawlError) -> None:
    if isinstance(error, RefusalError):
        _log.warning("Refused a call, which %s would allow.", error.flag)


class Job:
    def __init__(self, library: Library, card: Card, crawler: Crawler, policy: Policy) -> None:
        self._library, self.card = library, card
        self._folder = library.folder(card.key)
        self._stored = StoredCrawl(str(self._folder))
        self.ingestion = WebIngestion(crawler.project(self._folder), policy)
        self._earlier = library.card(card.key)
        self.urls: list[str] = []
        self.must_end = self.has_ended = False

    async def run(self, lock: BaseFileLock) -> None:
        card, turn = self.card, None
        try:
            while not self._is_stopped() and not (turn := self._library.claim_turn()):
                await asyncio.sleep(POLL_SECONDS)
            await self._crawl()
        except HivecrawlError as error:
            tell_operator(error)
            card.state, card.summary = "failed", str(error)
        except Exception as error:  # nobody awaits a job, so its card must tell
            _log.exception("the job for %s failed", card.name)
            card.state, card.summary = "failed", f"internal error: {error!r}"
        finally:
            await asyncio.to_thread(self._drop_if_empty)
            if card.state == "failed" and card.crawled_at and self._earlier:
                card.parameters = self._earlier.parameters  # those that gave the pages it keeps
            if turn:
                turn.release()
            self.has_ended = True
            self._library.finish(card, lock)

    def _is_stopped(self) -> bool:
        return self.must_end or self._library.is_asked_to_stop(self.card.key)

    async def _crawl(self) -> None:
        card = self.card
        await asyncio.to_thread(self._library.await_project, card.key)
        # The card is what the operator's flags were checked against. Nothing may add to it.
        (self._folder / CONFIG_FILE).unlink(missing_ok=True)
        async with aclosing(self.ingestion):
            reading = asyncio.create_task(self._read())
            try:
                while not reading.done() and not self._is_stopped():
                    if (card.state, card.crawled) != ("running", len(self.urls)):
                        card.state, card.crawled = "running", len(self.urls)
                        self._library.save(card)
                    await asyncio.wait([reading], timeout=POLL_SECONDS)
            finally:
                card.crawled, is_stopped = len(self.urls), reading.cancel()
        if is_stopped:
            card.state = "interrupted" if self.must_end else "cancelled"
            card.summary = "Stopped before its end. A refresh carries on."
            return
        reading.result()
        card.summary, card.is_cut_short = self.ingestion.summary(), self.ingestion.is_cut_short
        if self.ingestion.ending and self.ingestion.ending.is_complete:
            if card.crawled_at:
                card.summary += await asyncio.to_thread(self._changes)
            card.state, card.crawled_at = "finished", time.time()
        else:
            card.state = "interrupted"

    async def _read(self) -> None:
        async for document in self.ingestion:
            self.urls.append(document.url)

    def _changes(self) -> str:
        with self._stored.snapshot() as connection:
            counts = last_changes(connection)
        told = ", ".join(f"{counts[kind]:,} {kind}" for kind in ("added", "changed", "removed"))
        return f"\nPages: {told}."

    def _drop_if_empty(self) -> None:
        card = self.card
        with suppress(StoreError):  # what cannot be read may yet hold pages
            pages = 0
            with suppress(NoCrawlError), self._stored.snapshot() as connection:
                pages = stats(connection).pages
            if pages and card.state == "failed":
                card.summary += f"\nThe source keeps its pages ({pages:,})."
            elif not pages and not card.crawled_at:
                self._library.drop_project(card.key)
                if card.state != "failed":
                    card.summary = "Stopped before its first page, so there is no source."


class Jobs:
    def __init__(self, library: Library, policy: Policy) -> None:
        self._library, self._policy = library, policy
        self._running: dict[asyncio.Task[None], Job] = {}

    def start(self, card: Card, crawler: Crawler) -> Job | None:
        """None if the source has a job already, here or in another server."""
        if len(self._running) >= _MOST_JOBS:
            raise HivecrawlError(f"{_MOST_JOBS} jobs are under way; wait for one, or cancel one")
        job = Job(self._library, card, crawler, self._policy)
        if not (lock := self._library.claim(card)):
            return None
        task = asyncio.create_task(job.run(lock))
        self._running[task] = job
        task.add_done_callback(self._running.pop)
        return job

    async def end_all(self) -> None:
        for job in self._running.values():
            job.must_end = True
        await asyncio.gather(*self._running, return_exceptions=True)
