"""The loop between the window and the frontier. All database work is on one other thread."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TypeVar

from hivecrawl.core import weights
from hivecrawl.core.errors import CrawlError, StoreError, StoreUnavailableError
from hivecrawl.core.pages import Hop, Record
from hivecrawl.core.policy.http_rules import give_up
from hivecrawl.core.reasons import Cause, Reason, describe
from hivecrawl.core.summary import Tally
from hivecrawl.core.text import safe_line
from hivecrawl.core.visits import Stored, Visit
from hivecrawl.crawling.session import Session
from hivecrawl.crawling.template_sampling import TemplateSampling
from hivecrawl.crawling.window import Postorder
from hivecrawl.profiles.rules import load_entry_points, provided_rules
from hivecrawl.store import status
from hivecrawl.store.folder import write_config
from hivecrawl.store.frontier.claims import Bounds
from hivecrawl.store.frontier.node import Batch, CacheIdentity, Frontier, Results
from hivecrawl.store.opening import open_store
from hivecrawl.store.schema import State

T = TypeVar("T")
logger = logging.getLogger("hivecrawl")

_LONGEST_WAIT = 0.25  # between two turns
_OUTAGE_SECONDS = 600
_LOST = Reason(Cause.INTERNAL, "another Scrapy component dropped its request or item")


class Feeder:
    def __init__(
        self,
        session: Session,
        bounds: Bounds,
        is_idle: Callable[[], bool],
        is_writing: Callable[[], bool],
        make_document: Callable[[Visit], Awaitable[None]],
    ) -> None:
        """The first two functions tell whether Scrapy has no work, and whether it has records."""
        self._session, self._bounds = session, bounds
        self._is_idle, self._is_writing = is_idle, is_writing
        self._thread = ThreadPoolExecutor(1, "hivecrawl-store")
        self._frontier: Frontier | None = None
        self._has_begun = False
        self._sampling = TemplateSampling(session, make_document)
        self._unwritten_bytes = 0  # at most
        session.load_stored = self._load_stored

    async def open(self) -> None:
        try:
            load_entry_points()
        except RuntimeError as error:
            raise CrawlError(str(error)) from error
        await self._in_thread(self._open)

    def _open(self) -> None:
        session, options = self._session, self._session.options
        identity = CacheIdentity(
            session.plan.reader,
            session.default_headers,
            session.seeding.trust.secrets_for,
        )
        store = open_store(options.project, options.database, write=True)
        self._frontier = Frontier(store, options, self._bounds, identity)

    async def run(self, wants_records: bool) -> AsyncIterator[Visit | Record]:
        session, frontier = self._session, self._frontier
        assert frontier
        frontier.wants_records = wants_records
        frontier.reuses_readings = not (session.needs_bodies or provided_rules())
        frontier.room_for_records = session.budget.batch_bytes
        await self._begin(frontier)
        postorder = Postorder(session.options.traversal == "DEPTH_FIRST_POSTORDER", session.shelf)
        while not session.is_stopping:
            is_last = self._sampling.is_ending
            batch = await self._batch(frontier)
            for visit in session.window.add(batch.visits, session.retry_seconds):
                if visit.reason:  # the frontier has no use for its answer
                    session.report(visit)
                else:
                    yield visit
            for record in postorder.arrange(
                batch.records, batch.is_complete and not batch.has_more_records
            ):
                self._unwritten_bytes += (weight := weights.of_record(record))
                session.shelf.note_garbage(weight)
                yield record
                del record  # or it would stay until the next one comes
                if self._unwritten_bytes > session.budget.batch_bytes:
                    await self._let_records_drain()
            batch.records.clear()
            if is_last and not (batch.has_more_records or session.window.is_cut_short):
                return
            if batch.wants_seeds:
                session.results.seed_batch = session.seeding.next_batch()
            elif batch.has_more_records:
                await session.hold(False)
            else:
                while batch.is_complete and self._is_writing() and not session.is_stopping:
                    await asyncio.sleep(0.005)  # the last records may yet fail the run
                await session.hold(batch.is_complete)
                has_new_seeds = bool(session.results.added_seeds)
                if batch.is_complete and not has_new_seeds and not session.is_stopping:
                    if await self._finish(frontier):
                        return
                else:
                    await self._wait()

    def wind_down(self) -> None:
        """End `run` once the pages that were read have committed."""
        self._sampling.is_ending = True
        self._session.wake.set()

    async def close(self) -> None:
        if frontier := self._frontier:
            if self._has_begun:
                with suppress(StoreError):  # a lease that is not given up runs out
                    await self._in_thread(partial(frontier.leave, self._rests(frontier)))
                try:
                    self._session.summary.tally = await self._in_thread(partial(_count, frontier))
                except StoreError as error:
                    self._session.fail(str(error))
            await self._in_thread(frontier.store.close)
        self._thread.shutdown()
        self._session.shelf.disk.close()

    async def _begin(self, frontier: Frontier) -> None:
        plan = self._session.plan
        if plan.folder:
            write_config(plan.folder, plan.given)
        begin = partial(frontier.begin, plan.terms, plan.given, plan.job)
        self._session.summary.start = await self._persistently(begin)
        self._has_begun = True
        await self._session.pool.warm_up()

    async def _batch(self, frontier: Frontier) -> Batch:
        session, batch = self._session, Batch()
        session.wake.clear()
        results, session.results = session.results, Results()
        await self._sampling.take_ready(results)
        if session.is_stopping:  # the workers are gone, and may have left a page half read
            return batch
        results.rests = self._rests(frontier)
        frontier.room_for_stored = session.budget.waiting.room // 2  # downloads go on meanwhile
        await self._persistently(partial(frontier.exchange, results, batch))
        session.seeding.skip_to(batch.seeds_loaded)
        for seed in batch.added_seeds:
            session.seeding.add(seed)
        for queue in batch.lost_queues:
            session.window.drop(queue)
            self._sampling.drop(queue)
        self._sampling.shelve(results)
        for queue, seconds in batch.rests.items():
            session.limiters.rest(queue, seconds)
        if frontier.store.is_shared:
            session.leased_until = batch.leased_until
        session.summary.taken = batch.taken
        _log(batch)
        return batch

    async def _finish(self, frontier: Frontier) -> bool:
        session = self._session
        decide, error = partial(session.seeding.scope.decide, hops=Hop.LINK), session.summary.error
        finish = partial(frontier.finish, lambda url: decide(url).refusal, error)
        session.summary.is_complete = await self._persistently(finish)
        return session.summary.is_complete

    async def _load_stored(self, url: str) -> Stored | None:
        assert self._frontier
        try:
            return await self._persistently(partial(self._frontier.stored, url))
        except StoreError as error:
            self._session.abort(error)
            return None

    async def _let_records_drain(self) -> None:
        """Item pipelines, or a caller of the library, may be slower than the crawl."""
        while self._is_writing() and not self._session.is_stopping:
            await asyncio.sleep(0.005)
        await self._session.hold(True)
        self._unwritten_bytes = 0

    def _rests(self, frontier: Frontier) -> dict[str, float]:
        return self._session.limiters.rests(frontier.queues) if frontier.store.is_durable else {}

    async def _wait(self) -> None:
        """Let visits gather, since one transaction for many costs little more than for one."""
        session = self._session
        if session.window.is_pressing or self._sampling.due_queues:
            return
        was_idle = self._is_idle()
        try:
            async with asyncio.timeout(_LONGEST_WAIT):
                await session.wake.wait()
        except TimeoutError:
            if was_idle and self._is_idle():
                for visit in session.window.requested():
                    give_up(visit, _LOST)
                    session.report(visit)

    async def _in_thread(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)

    async def _persistently(self, work: Callable[[], T]) -> T:
        """Wait out a database that is restarting."""
        clock = asyncio.get_running_loop().time
        deadline, has_warned = clock() + _OUTAGE_SECONDS, False
        while True:
            try:
                return await self._in_thread(work)
            except StoreUnavailableError as error:
                if clock() > deadline or self._session.is_stopping:
                    raise
                if not has_warned:
                    logger.warning("%s; trying again for up to %d s", error, _OUTAGE_SECONDS)
                has_warned = True
                await asyncio.sleep(_LONGEST_WAIT)


def _count(frontier: Frontier) -> Tally:
    with frontier.store.snapshot() as connection:
        return status.advised_count(connection)


def _log(batch: Batch) -> None:
    if logger.isEnabledFor(logging.INFO):
        for entry in batch.entries:
            if entry.state != State.WAITING:
                why = describe(entry.cause, entry.detail) if entry.cause else entry.detail
                verb = State.SKIPPED if entry.state == State.PASSED else entry.state
                logger.info("%s %s%s", verb, safe_line(entry.url), f" ({why})" if why else "")
