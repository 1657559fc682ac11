"""The loop between the frontier and Scrapy: it hands out visits, and commits those that end."""

import asyncio
import logging
from collections.abc import AsyncIterator, Container, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple, Protocol

from hivecrawl.core import limits, weights
from hivecrawl.core.errors import CrawlError, StoreError
from hivecrawl.core.pages import Hop, Record
from hivecrawl.core.policy.duplicates import short_page_of
from hivecrawl.core.policy.http_rules import give_up
from hivecrawl.core.progress import Counts
from hivecrawl.core.reasons import Cause, Reason, describe
from hivecrawl.core.summary import Summary, Tally
from hivecrawl.core.text import safe_line
from hivecrawl.core.urls.parts import host_key
from hivecrawl.core.urls.seeds import Seed
from hivecrawl.core.visits import AddedSeed, HttpResponse, Stored, Visit
from hivecrawl.crawling.control import Control
from hivecrawl.crawling.host_limiter import HostLimiters
from hivecrawl.crawling.memory import Memory
from hivecrawl.crawling.plan import Plan
from hivecrawl.crawling.postorder import Postorder
from hivecrawl.crawling.reorder_buffer import ReorderBuffer
from hivecrawl.crawling.seeding import Seeding
from hivecrawl.crawling.store_thread import StoreThread
from hivecrawl.profiles.rules import provided_rules
from hivecrawl.store import status
from hivecrawl.store.folder import write_config
from hivecrawl.store.frontier.claims import Bounds
from hivecrawl.store.frontier.node import Batch, CacheIdentity, Frontier, Results
from hivecrawl.store.opening import open_store
from hivecrawl.store.schema import State

logger = logging.getLogger("hivecrawl")

_GATHERING_SECONDS = 0.25  # for visits to commit together; also between two looks at other nodes
_IDLE_SECONDS = 2  # between two looks at what is timed, while no visit ends
_LOST = Reason(Cause.INTERNAL, "another Scrapy component dropped its request or item")


class Engine(Protocol):
    """What the feeder asks of Scrapy, through the spider."""

    def is_idle(self) -> bool: ...

    def is_writing(self) -> bool:
        """Whether records are still on their way through item pipelines."""

    def visits_in_flight(self) -> Container[Visit | None]: ...

    async def make_document(self, visit: Visit) -> None: ...

    async def wait_for_reader(self, to_the_last: bool) -> None:
        """Let a consumer of the records slow the crawl, and add seeds before it ends."""


class FeederSettings(NamedTuple):
    bounds: Bounds
    retry_seconds: Sequence[float] = limits.RETRY_SECONDS
    default_headers: dict[str, str] = {}  # noqa: RUF012 (it is never changed)
    wants_records: bool = True
    needs_bodies: bool = False  # even of the stored responses whose page can be reused


class Feeder:
    def __init__(
        self,
        plan: Plan,
        settings: FeederSettings,
        engine: Engine,
        seeding: Seeding,
        control: Control,
        summary: Summary,
        memory: Memory,
        limiters: HostLimiters,
    ) -> None:
        self._plan, self._settings, self._engine, self._seeding = plan, settings, engine, seeding
        self._control, self._summary = control, summary
        self._memory, self._limiters = memory, limiters
        self.buffer = ReorderBuffer(
            memory, settings.retry_seconds, lambda url: limiters.backoff(host_key(url)).delay
        )
        self.visited = 0
        self.is_refresh = False  # known once it is open
        self._store = StoreThread(control)
        self._frontier: Frontier | None = None
        self._has_begun = False
        self._results = Results()  # gathers what the frontier gets next, besides visits
        self._wake = asyncio.Event()
        self._wakes_at_any_end = False
        self._unwritten_bytes = 0  # at most
        control.on_stop.append(self._wake.set)

    # What the crawl's other parts hand in

    def report(self, visit: Visit) -> None:
        """Take a visit that has ended."""
        self._memory.bodies.release(visit)
        if self._control.is_stopping or not visit.is_awaited:
            return  # it may have been cut short, so it stays waiting for the next run
        self.visited += 1
        if visit.response and not (self._plan.options.project or visit.is_draft):
            visit.response = visit.response._replace(body=b"")
        visit.is_retried_later = self._deserves_retry(visit)
        if short := short_page_of(visit):
            self._results.short_pages.append(short)
        try:
            if self.buffer.end(visit, is_short=bool(short)) or self._wakes_at_any_end:
                self._wake.set()
        except CrawlError as error:
            self._control.abort(error)

    def keep_robots_response(self, url: str, response: HttpResponse) -> None:
        self._results.robots_responses.append((url, response))
        if len(response.body) > limits.ROBOTS_BYTES // 8:
            self._wake.set()

    def add_seed(self, seed: Seed) -> None:
        seed = self._seeding.named(seed)
        added = AddedSeed(seed.url, typed=True)
        self._seeding.add(added, seed)
        self._results.added_seeds.append(added)
        self._results.added_outlinks += self._seeding.outlinks([seed.url])
        self._wake.set()

    async def load_stored(self, url: str) -> Stored | None:
        """The whole of a stored response that was too large to come with its visit."""
        assert self._frontier
        try:
            return await self._store.retrying(partial(self._frontier.stored, url))
        except StoreError as error:
            self._control.abort(error)
            return None

    async def date_sample(self, queue: str) -> list[str]:
        assert self._frontier
        try:
            return await self._store.retrying(partial(self._frontier.date_sample, queue))
        except StoreError as error:
            self._control.abort(error)
            return []

    def counts(self) -> Counts | None:
        """For a progress display, on any thread. The frontier is counted only once this is used."""
        if not self._frontier:
            return None
        self._frontier.is_watched = True
        return self._frontier.counts

    def _deserves_retry(self, visit: Visit) -> bool:
        failure, pauses = visit.failure or visit.reason, self._settings.retry_seconds
        if not (failure and failure.leaves_doubt and pauses):
            return False
        status = visit.other_response.status if visit.other_response else None
        is_list = visit.hops.endswith((Hop.NEXT_PAGE, Hop.LIST))  # the rest of it is at stake
        backoff = self._limiters.backoff(host_key(visit.url))
        return backoff.retries_later(failure, status, len(pauses) - visit.retries, is_list)

    # The loop

    async def open(self) -> None:
        await self._store.run(self._open)

    async def run(self) -> AsyncIterator[Visit | Record]:
        """Yields visits to request, and records that are committed."""
        frontier, control, engine = self._frontier, self._control, self._engine
        assert frontier
        await self._begin(frontier)
        is_postorder = self._plan.options.traversal == "DEPTH_FIRST_POSTORDER"
        postorder = Postorder(self._memory.idle) if is_postorder else None
        while not control.is_stopping:
            is_last = self.buffer.is_draining
            batch = await self._exchange(frontier)
            for visit in self.buffer.add(batch.visits):
                if visit.reason:  # the frontier has no use for its answer
                    self.report(visit)
                else:
                    yield visit
            records: Iterable[Record] = batch.records
            if postorder:
                is_whole = batch.is_complete and not batch.has_more_records
                records = postorder.arrange(records, is_whole)
            for record in records:
                self._unwritten_bytes += (weight := weights.of_record(record))
                self._memory.idle.note_garbage(weight)
                yield record
                del record  # or it would stay until the next one comes
                if self._unwritten_bytes > self._memory.batch_bytes:
                    await self._let_records_drain()
            batch.records.clear()
            if is_last and not (batch.has_more_records or self.buffer.is_cut_short):
                return
            if batch.wants_seeds:
                self._results.seed_batch = self._seeding.next_batch()
            elif batch.has_more_records:
                await engine.wait_for_reader(False)
            elif not batch.is_complete:
                await engine.wait_for_reader(False)
                await self._wait(frontier.store.is_shared)
            else:
                await self._let_records_drain()  # the last may yet fail the run, or bring a seed
                goes_on = self._results.added_seeds or control.is_stopping
                if not goes_on and await self._finish(frontier):
                    return

    def wind_down(self) -> None:
        """End `run` once the pages that were read are committed."""
        self.buffer.is_draining = True
        self._wake.set()

    async def close(self) -> None:
        if frontier := self._frontier:
            if self._has_begun:
                with suppress(StoreError):  # a lease that is not given up runs out
                    await self._store.run(partial(frontier.leave, self._rests(frontier)))
                try:
                    self._summary.tally = await self._store.run(partial(_count, frontier))
                except StoreError as error:
                    self._control.fail(str(error))
            await self._store.run(frontier.store.close)
        self._store.close()

    def _open(self) -> None:
        plan, settings, options = self._plan, self._settings, self._plan.options
        secrets_for = self._seeding.trust.secrets_for
        identity = CacheIdentity(plan.reader, settings.default_headers, secrets_for)
        store = open_store(options.project, options.database, write=True)
        self._frontier = Frontier(
            store,
            options,
            settings.bounds,
            identity,
            wants_records=settings.wants_records,
            reuses_readings=not (settings.needs_bodies or provided_rules()),
            room_for_records=self._memory.batch_bytes,
        )
        self.is_refresh = store.is_durable and self._frontier.has_had_a_good_run()

    async def _begin(self, frontier: Frontier) -> None:
        plan = self._plan
        if plan.folder:
            write_config(plan.folder, plan.given)
        begin = partial(frontier.begin, plan.terms, plan.given, plan.job)
        self._summary.start = await self._store.retrying(begin)
        self._has_begun = True

    async def _exchange(self, frontier: Frontier) -> Batch:
        """Commit the visits that are ready, and claim the next."""
        self._wake.clear()
        batch, results, self._results = Batch(), self._results, Results()
        ready = self.buffer.take_ready()
        results.arrivals, results.visits = ready.arrivals, ready.visits
        results.templates = ready.templates
        await asyncio.gather(*(self._finish_draft(v, results) for v in ready.visits if v.is_draft))
        if self._control.is_stopping:  # a pipeline may have been cut short
            return batch
        results.rests, idle = self._rests(frontier), self._memory.idle
        frontier.room_for_stored = (idle.limit - idle.used) // 2  # downloads go on meanwhile
        await self._store.retrying(partial(frontier.exchange, results, batch))
        self._seeding.skip_to(batch.seeds_loaded)
        for seed in batch.added_seeds:
            self._seeding.add(seed)
        for queue in batch.lost_queues:
            self.buffer.drop(queue)
        self.buffer.release(ready, batch.queued_again)
        for queue, seconds in batch.rests.items():
            self._limiters.rest(queue, seconds)
        if frontier.store.is_shared:
            self._control.leased_until = batch.leased_until
        self._summary.taken = batch.taken
        _log(batch)
        return batch

    async def _finish_draft(self, visit: Visit, results: Results) -> None:
        """Make its document anew, by its site's template. That changes no link's verdict."""
        outlinks, visit.outlinks, visit.is_draft = visit.outlinks, [], False
        if draft := visit.document:
            await self._engine.make_document(visit)
            if (short := short_page_of(visit)) and short.hash != draft.content_hash:
                results.short_pages.append(short)
        visit.outlinks = outlinks

    async def _finish(self, frontier: Frontier) -> bool:
        decide = partial(self._seeding.scope.decide, hops=Hop.LINK)
        finish = partial(frontier.finish, lambda url: decide(url).refusal, self._summary.error)
        self._summary.is_complete = await self._store.retrying(finish)
        return self._summary.is_complete

    async def _let_records_drain(self) -> None:
        """Item pipelines, or a caller of the library, may be slower than the crawl."""
        while self._engine.is_writing() and not self._control.is_stopping:
            await asyncio.sleep(0.005)
        await self._engine.wait_for_reader(True)
        self._unwritten_bytes = 0

    def _rests(self, frontier: Frontier) -> dict[str, float]:
        return self._limiters.rests(frontier.queues) if frontier.store.is_durable else {}

    async def _wait(self, is_shared: bool) -> None:
        """Let visits gather, since one transaction for many costs little more than for one."""
        if self.buffer.is_pressing:
            return
        was_idle = self._engine.is_idle()
        is_quiet = not (was_idle or is_shared or self._wake.is_set() or self.buffer.has_ready)
        if is_quiet:
            self._wakes_at_any_end = True
            await self._sleep(_IDLE_SECONDS)
            self._wakes_at_any_end = False
            if self._results.added_seeds or self._control.is_stopping or self.buffer.is_pressing:
                return
            self._wake.clear()
        if not await self._sleep(_GATHERING_SECONDS):
            self._recover_dropped_visits(was_idle)

    async def _sleep(self, seconds: float) -> bool:
        """Returns whether it was woken."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._wake.wait()
        return self._wake.is_set()

    def _recover_dropped_visits(self, was_idle: bool) -> None:
        """Another component may drop a request or an item, and Scrapy tells nobody."""
        if self._memory.bodies.has_waiters:
            self._memory.bodies.release_all_but(self._engine.visits_in_flight())
        elif was_idle and self._engine.is_idle():
            for visit in self.buffer.requested():
                give_up(visit, _LOST)
                self.report(visit)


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
