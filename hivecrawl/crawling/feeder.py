"""The loop between the window and the frontier. All database work is on one other thread."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TypeVar

from hivecrawl.core.errors import CrawlError, StoreError, StoreUnavailableError
from hivecrawl.core.pages import Hop
from hivecrawl.core.reasons import Reason, Rule, describe, printable
from hivecrawl.core.summary import Tally
from hivecrawl.core.versions import Record
from hivecrawl.core.visits import Ticket, Visit
from hivecrawl.crawling.order import Postorder
from hivecrawl.crawling.session import Session
from hivecrawl.profiles.provided import load_entry_points, provided_rules
from hivecrawl.store import tally
from hivecrawl.store.config_file import write_config
from hivecrawl.store.database import open_store
from hivecrawl.store.frontier.claims import Bounds
from hivecrawl.store.frontier.node import Asker, Delivery, Frontier, Turn
from hivecrawl.store.schema import State

T = TypeVar("T")
logger = logging.getLogger("hivecrawl")

_LONGEST_WAIT = 0.25  # between two turns
_OUTAGE_SECONDS = 600
_LOST = Reason(Rule.INTERNAL, "another Scrapy component dropped its request or item")


class Feeder:
    def __init__(self, session: Session, bounds: Bounds, is_idle: Callable[[], bool]) -> None:
        self._session, self._bounds, self._is_idle = session, bounds, is_idle
        self._thread = ThreadPoolExecutor(1, "hivecrawl-store")
        self._frontier: Frontier | None = None
        self._has_begun = False
        self._held: dict[str, tuple[float, Ticket]] = {}  # by URL, with when each is due

    async def open(self) -> None:
        try:
            load_entry_points()
        except RuntimeError as error:
            raise CrawlError(str(error)) from error
        await self._in_thread(self._open)

    def _open(self) -> None:
        session, options = self._session, self._session.options
        asker = Asker(
            session.plan.reader,
            session.default_headers,
            session.seeding.trust.secrets_for,
        )
        store = open_store(options.project, options.database, write=True)
        self._frontier = Frontier(store, options, self._bounds, asker)

    async def run(self, wants_records: bool) -> AsyncIterator[Ticket | Record]:
        session, frontier = self._session, self._frontier
        assert frontier
        frontier.wants_records = wants_records
        frontier.reuses_readings = not provided_rules()  # a provider's parser may need the body
        await self._begin(frontier)
        postorder = Postorder(session.options.traversal == "DEPTH_FIRST_POSTORDER")
        while not session.is_stopping:
            turn = await self._turn(frontier)
            for ticket in self._due(turn.tickets):
                yield ticket
            for record in postorder.arrange(
                turn.records, turn.is_complete and not turn.has_more_records
            ):
                yield record
            if turn.wants_seeds:
                session.delivery.seed_batch = session.seeding.next_batch()
            elif turn.has_more_records:
                await session.hold(False)
            else:
                await session.hold(turn.is_complete)
                has_new_seeds = bool(session.delivery.added_seeds)
                if turn.is_complete and not has_new_seeds and not session.is_stopping:
                    await self._finish(frontier)
                    return
                await self._wait()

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

    async def _begin(self, frontier: Frontier) -> None:
        plan = self._session.plan
        if plan.folder:
            write_config(plan.folder, plan.given)
        begin = partial(frontier.begin, plan.terms, plan.given, plan.job)
        self._session.summary.start = await self._persistently(begin)
        self._has_begun = True
        await self._session.pool.warm_up()

    async def _turn(self, frontier: Frontier) -> Turn:
        session, turn = self._session, Turn()
        session.wake.clear()
        delivery, session.delivery = session.delivery, Delivery()
        delivery.visits, delivery.rests = session.window.take_ready(), self._rests(frontier)
        await self._persistently(partial(frontier.exchange, delivery, turn))
        session.seeding.skip_to(turn.seeds_loaded)
        for seed in turn.added_seeds:
            session.seeding.add(seed)
        for queue in turn.lost_queues:
            session.window.drop(queue)
        for queue, seconds in turn.rests.items():
            session.gates.rest(queue, seconds)
        if frontier.store.is_shared:
            session.leased_until = turn.leased_until
        session.window.add(turn.tickets)
        session.summary.taken = turn.taken
        _log(turn)
        return turn

    def _due(self, tickets: list[Ticket]) -> list[Ticket]:
        """A URL that was put off waits here, so that it keeps nothing else waiting."""
        now, pauses = asyncio.get_running_loop().time(), self._session.hold_seconds
        for ticket in tickets:
            if ticket.holds:
                self._held[ticket.url] = now + sum(pauses[ticket.holds - 1 : ticket.holds]), ticket
        due = [self._held.pop(url)[1] for url, (at, _) in list(self._held.items()) if at <= now]
        return [ticket for ticket in tickets if not ticket.holds] + due

    async def _finish(self, frontier: Frontier) -> None:
        session = self._session
        while not (self._is_idle() or session.window or session.is_stopping):
            await asyncio.sleep(0.005)  # the last records may yet fail in a pipeline or a feed
        if not session.is_stopping:
            decide = partial(session.seeding.scope.decide, hops=Hop.LINK)
            error = session.summary.error
            await self._persistently(partial(frontier.finish, lambda u: decide(u).refusal, error))
            session.summary.is_complete = True

    def _rests(self, frontier: Frontier) -> dict[str, float]:
        return self._session.gates.rests(frontier.queues) if frontier.store.is_durable else {}

    async def _wait(self) -> None:
        """Let visits gather, since one transaction for many costs little more than for one."""
        session = self._session
        if session.window.is_pressing:
            return
        was_idle = self._is_idle()
        try:
            async with asyncio.timeout(_LONGEST_WAIT):
                await session.wake.wait()
        except TimeoutError:
            if was_idle and self._is_idle():
                for ticket in session.window.unreported():
                    if ticket.url not in self._held:
                        session.report(Visit(ticket, reason=_LOST))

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
        return tally.count(connection)


def _log(turn: Turn) -> None:
    if logger.isEnabledFor(logging.INFO):
        for entry in turn.entries:
            if entry.state != State.WAITING:
                why = describe(entry.rule, entry.detail) if entry.rule else entry.detail
                verb = State.SKIPPED if entry.state == State.PASSED else entry.state
                logger.info("%s %s%s", verb, printable(entry.url), f" ({why})" if why else "")
