"""What the parts of one running crawl share."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence

from hivecrawl.core import limits
from hivecrawl.core.errors import CrawlError, HivecrawlError
from hivecrawl.core.pages import Hop
from hivecrawl.core.policy.duplicates import sighting_in
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.summary import Summary
from hivecrawl.core.text import safe_line
from hivecrawl.core.urls.parts import host_key
from hivecrawl.core.urls.seeds import Seed
from hivecrawl.core.visits import AddedSeed, HttpResponse, Stored, Visit
from hivecrawl.crawling.budget import Budget
from hivecrawl.crawling.cookie_jars import CookieJars
from hivecrawl.crawling.deadlines import Deadlines
from hivecrawl.crawling.host_limiter import HostLimiters, RefusedError
from hivecrawl.crawling.plan import Plan
from hivecrawl.crawling.seeding import Seeding
from hivecrawl.crawling.shelf import Shelf
from hivecrawl.crawling.visiting import Visitor
from hivecrawl.crawling.window import Window
from hivecrawl.store.frontier.node import Results
from hivecrawl.workers.pool import Pool

ABANDONED = Reason(Cause.GIVEN_UP, "this process no longer crawls it")


async def _never_hold(is_complete: bool) -> None:
    pass


class Session:
    def __init__(
        self,
        plan: Plan,
        workers: int,
        announce: Callable[[AddedSeed], object],
        budget: Budget | None = None,
    ) -> None:
        self.plan, self.options = plan, plan.options
        self.seeding = Seeding(plan, announce)
        self.cookies = CookieJars(self.seeding.trust)
        self.limiters = HostLimiters(self.options.delay_ms / 1000, self.options.connections)
        self.deadlines = Deadlines()
        self.budget = budget or Budget()
        self.shelf = Shelf(self.budget.waiting)
        self.pool = Pool(workers, self.deadlines.after, self.budget.workers)
        self.visitor = Visitor(self.options, self.pool.read)
        self.visitor.secrets_for = self.seeding.trust.secrets_for
        self.window = Window(self.shelf)
        self.visited = 0
        self.summary = Summary(self.options)
        self.results = Results()  # gathers what the frontier gets next, besides visits
        self.wake = asyncio.Event()
        self.leased_until = float("inf")
        self.is_stopping = False
        self.retry_seconds: Sequence[float] = limits.RETRY_SECONDS
        self.default_headers: dict[str, str] = {}
        self.needs_bodies = False  # even of the stored responses whose page can be reused
        self.load_stored: Callable[[str], Awaitable[Stored | None]]  # the feeder's
        # Lets a consumer of the records slow the crawl, and add seeds before it ends.
        self.hold: Callable[[bool], Awaitable[None]] = _never_hold

    def report(self, visit: Visit) -> None:
        self.budget.release(visit)
        if self.is_stopping or not self.window.awaits(visit):
            return  # it may have been cut short, so it stays waiting for the next run
        self.visited += 1
        if visit.response and not (self.options.project or visit.is_draft):
            visit.response = visit.response._replace(body=b"")
        failure = visit.failure or visit.reason
        if failure and failure.leaves_doubt and self.retry_seconds:
            backoff, failed = self.limiters.backoff(host_key(visit.url)), visit.other_response
            retries_left = len(self.retry_seconds) - visit.retries
            is_list = visit.hops.endswith((Hop.NEXT_PAGE, Hop.LIST))  # the rest of it is at stake
            visit.is_retried_later = backoff.puts_off(
                failure, failed.status if failed else None, retries_left, is_list
            )
        if sighting := sighting_in(visit):
            self.results.sightings.append(sighting)
        if self.window.report(visit, is_short=bool(sighting)):
            self.wake.set()
        try:
            self.shelf.put(visit)
        except CrawlError as error:
            self.abort(error)

    def keep_robots_response(self, url: str, response: HttpResponse) -> None:
        self.results.robots_responses.append((url, response))
        if len(response.body) > limits.ROBOTS_BYTES // 8:
            self.wake.set()

    def add_seed(self, seed: Seed) -> None:
        seed = self.seeding.named(seed)
        added = AddedSeed(seed.url, typed=True)
        self.seeding.add(added, seed)
        self.results.added_seeds.append(added)
        self.results.added_outlinks += self.seeding.outlinks([seed.url])
        self.wake.set()

    def may_send(self, visit: Visit | None) -> bool:
        """Another component's request has no visit."""
        if self.is_stopping or (visit and visit not in self.window):
            raise RefusedError(ABANDONED)
        return not visit or self.has_lease(visit)

    def has_lease(self, visit: Visit) -> bool:
        return visit in self.window and time.monotonic() < self.leased_until

    def fail(self, message: str) -> None:
        """The crawl will not count as a success, and the first cause is the one to tell."""
        self.summary.error = self.summary.error or safe_line(message)

    def abort(self, error: HivecrawlError) -> None:
        self.fail(str(error))
        self.stop()

    def stop(self) -> None:
        if not self.is_stopping:
            self.is_stopping = True
            self.wake.set()
            self.deadlines.end_all()
            self.budget.close()
