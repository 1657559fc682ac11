"""What the parts of one running crawl share."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence

from hivecrawl.core import limits
from hivecrawl.core.policy.repeats import sighting_in
from hivecrawl.core.reasons import Reason, Rule, printable
from hivecrawl.core.summary import Summary
from hivecrawl.core.urls.parts import host_key
from hivecrawl.core.urls.seeds import Seed
from hivecrawl.core.visits import AddedSeed, Answer, Ticket, Visit
from hivecrawl.crawling.deadlines import Deadlines
from hivecrawl.crawling.gates import Gates, RefusedError
from hivecrawl.crawling.plan import Plan
from hivecrawl.crawling.seeding import Seeding
from hivecrawl.crawling.window import Window
from hivecrawl.store.frontier.node import Delivery
from hivecrawl.workers.pool import Pool

ABANDONED = Reason(Rule.GIVEN_UP, "this process no longer crawls it")


async def _never_hold(is_complete: bool) -> None:
    pass


class Session:
    def __init__(self, plan: Plan, workers: int, announce: Callable[[AddedSeed], object]) -> None:
        self.plan, self.options = plan, plan.options
        self.seeding = Seeding(plan, announce)
        self.gates = Gates(self.options.delay_ms / 1000, self.options.connections)
        self.deadlines = Deadlines()
        self.pool = Pool(workers, deadline=self.deadlines.after)
        self.window = Window()
        self.summary = Summary(self.options)
        self.delivery = Delivery()  # gathers what the frontier gets next, besides visits
        self.wake = asyncio.Event()
        self.leased_until = float("inf")
        self.is_stopping = False
        self.hold_seconds: Sequence[float] = limits.HOLD_SECONDS
        self.default_headers: dict[str, str] = {}
        self.downloading: set[str] = set()
        # Lets a consumer of the records slow the crawl, and add seeds before it ends.
        self.hold: Callable[[bool], Awaitable[None]] = _never_hold

    def report(self, visit: Visit) -> None:
        if self.is_stopping:
            return  # it may have been cut short, so it stays waiting for the next run
        if visit.reading:
            visit.reading.page.body = b""
        if visit.answer and not self.options.project:
            visit.answer = visit.answer._replace(body=b"")
        if (
            (failure := visit.failure or visit.reason)
            and failure.leaves_doubt
            and self.hold_seconds
        ):
            pace, failed = self.gates.pace(host_key(visit.ticket.url)), visit.other_answer
            holds_left = len(self.hold_seconds) - visit.ticket.holds
            visit.is_put_off = pace.puts_off(failure, failed.status if failed else None, holds_left)
        if sighting := sighting_in(visit):
            self.delivery.sightings.append(sighting)
        if self.window.report(visit, is_short=bool(sighting)):
            self.wake.set()

    def keep_robots_answer(self, url: str, answer: Answer) -> None:
        if self.options.project:
            self.delivery.robots_answers.append((url, answer))

    def add_seed(self, seed: Seed) -> None:
        seed = self.seeding.named(seed)
        added = AddedSeed(seed.url, typed=True)
        self.seeding.add(added, seed)
        self.delivery.added_seeds.append(added)
        self.delivery.added_leads += self.seeding.leads([seed.url])
        self.wake.set()

    def may_send(self, ticket: Ticket) -> bool:
        if self.is_stopping or ticket not in self.window:
            raise RefusedError(ABANDONED)
        blocker = self.window.blocker(ticket)
        if blocker and blocker.url in self.downloading:  # if not, it may be waiting behind us
            return False
        return time.monotonic() < self.leased_until and not self.pool.is_behind

    def fail(self, message: str) -> None:
        """The crawl will not count as a success, and the first cause is the one to tell."""
        self.summary.error = self.summary.error or printable(message)

    def stop(self) -> None:
        if not self.is_stopping:
            self.is_stopping = True
            self.wake.set()
            self.deadlines.end_all()
