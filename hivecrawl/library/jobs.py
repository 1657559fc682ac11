"""Work that goes on after the call that started it. Its card tells every server of it."""

import asyncio
import logging
import time
from contextlib import aclosing, suppress

from filelock import BaseFileLock

from hivecrawl.api.builder import Crawler
from hivecrawl.core.advice import Dialect
from hivecrawl.core.errors import HivecrawlError, NoCrawlError, StoreError
from hivecrawl.core.pages import Document
from hivecrawl.library.folder import Card, Library
from hivecrawl.library.ingestion import WebIngestion
from hivecrawl.library.policy import Policy, RefusalError
from hivecrawl.store.folder import CONFIG_FILE
from hivecrawl.store.opening import StoredCrawl
from hivecrawl.store.stats import last_changes, stats

POLL_SECONDS = 0.1
MOST_JOBS = 32  # of one server, with those that wait for a turn

_log = logging.getLogger(__name__)


class BusyError(HivecrawlError):
    """The same call may succeed later."""


def tell_operator(error: HivecrawlError) -> None:
    if isinstance(error, RefusalError):
        _log.warning("Refused a call, which %s would allow.", error.flag)


class Job:
    """It waits for a turn, keeps its card up to date, and stops when it is asked to."""

    def __init__(self, library: Library, card: Card) -> None:
        self.library, self.card = library, card
        self.folder = library.folder(card.key)
        self.urls: list[str] = []  # of the pages so far
        self.must_end = self.has_ended = False

    async def work(self) -> None:
        """Do the job, and set the card's state and summary. It is cancelled to stop it."""
        raise NotImplementedError

    async def clean_up(self) -> None:
        """Called however the job has ended, before its card says so."""

    async def run(self, lock: BaseFileLock) -> None:
        card, turn = self.card, None
        try:
            while not self._is_stopped() and not (turn := self.library.claim_turn()):
                await asyncio.sleep(POLL_SECONDS)
            await asyncio.to_thread(self.library.await_project, card.key)
            await self._work_until_stopped()
        except HivecrawlError as error:
            tell_operator(error)
            card.state, card.summary = "failed", str(error)
        except Exception as error:  # nobody awaits a job, so its card must tell
            _log.exception("the job for %s failed", card.name)
            card.state, card.summary = "failed", f"internal error: {error!r}"
        finally:
            await self.clean_up()
            if turn:
                turn.release()
            self.has_ended = True
            self.library.finish(card, lock)

    def _is_stopped(self) -> bool:
        return self.must_end or self.library.is_asked_to_stop(self.card.key)

    async def _work_until_stopped(self) -> None:
        card, working = self.card, asyncio.create_task(self.work())
        card.state, told = "running", None
        try:
            while not working.done() and not self._is_stopped():
                if told != len(self.urls):
                    told = card.crawled = len(self.urls)
                    self.library.save(card.model_copy(update={"state": "running"}))
                await asyncio.wait([working], timeout=POLL_SECONDS)
        finally:
            working.cancel()
            await asyncio.wait([working])
            card.crawled = len(self.urls)
        if working.cancelled():
            card.state = "interrupted" if self.must_end else "cancelled"
            card.summary = "Stopped before its end. A refresh carries on."
        else:
            working.result()


class CrawlJob(Job):
    """Crawls into the card's project."""

    def __init__(
        self,
        library: Library,
        card: Card,
        crawler: Crawler,
        dialect: Dialect,
        policy: Policy | None,
    ) -> None:
        super().__init__(library, card)
        self.stored = StoredCrawl(str(self.folder))
        self.ingestion = WebIngestion(crawler.project(self.folder), dialect, policy)
        self._earlier = library.card(card.key)

    async def take(self, document: Document) -> None:
        self.urls.append(document.url)

    async def work(self) -> None:
        card, ingestion = self.card, self.ingestion
        # These options are the ones that were checked. No saved one may add to them.
        (self.folder / CONFIG_FILE).unlink(missing_ok=True)
        async with aclosing(ingestion):
            async for document in ingestion:
                await self.take(document)
        card.summary, card.is_cut_short = ingestion.summary(), ingestion.is_cut_short
        if ingestion.ending and ingestion.ending.is_complete:
            if card.crawled_at:
                card.summary += await asyncio.to_thread(self._changes)
            card.state, card.crawled_at = "finished", time.time()
        else:
            card.state = "interrupted"

    async def clean_up(self) -> None:
        await asyncio.to_thread(self._drop_if_empty)
        card = self.card
        if card.state == "failed" and card.crawled_at and self._earlier:
            card.parameters = self._earlier.parameters  # those that gave the pages it keeps

    def _changes(self) -> str:
        with self.stored.snapshot() as connection:
            counts = last_changes(connection)
        told = ", ".join(f"{counts[kind]:,} {kind}" for kind in ("added", "changed", "removed"))
        return f"\nPages: {told}."

    def _drop_if_empty(self) -> None:
        card = self.card
        with suppress(StoreError):  # what cannot be read may yet hold pages
            pages = 0
            with suppress(NoCrawlError), self.stored.snapshot() as connection:
                pages = stats(connection).pages
            if pages and card.state == "failed":
                card.summary += f"\nThe source keeps its pages ({pages:,})."
            elif not pages and not card.crawled_at:
                self.library.drop_project(card.key)
                if card.state != "failed":
                    card.summary = "Stopped before its first page, so there is no source."


class Jobs:
    """The jobs of this process."""

    def __init__(self) -> None:
        self._running: dict[asyncio.Task[None], Job] = {}

    def __len__(self) -> int:
        return len(self._running)

    def start(self, job: Job) -> asyncio.Task[None] | None:
        """None if its card has a job already, here or in another process."""
        if len(self) >= MOST_JOBS:
            raise BusyError(f"{MOST_JOBS} jobs are under way; wait for one, or cancel one")
        if not (lock := job.library.claim(job.card)):
            return None
        task = asyncio.create_task(job.run(lock))
        self._running[task] = job
        task.add_done_callback(self._running.pop)
        return task

    def stop_all(self) -> None:
        for job in self._running.values():
            job.must_end = True

    async def end_all(self) -> None:
        self.stop_all()
        await asyncio.gather(*self._running, return_exceptions=True)
