"""Whether a crawl goes on, and the one way to fail or stop it."""

import asyncio
import time
from collections.abc import Callable

from hivecrawl.core.errors import HivecrawlError
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.summary import Summary
from hivecrawl.core.text import safe_line
from hivecrawl.core.visits import Visit
from hivecrawl.crawling.deadlines import Deadlines
from hivecrawl.crawling.host_limiter import RefusedError

ABANDONED = Reason(Cause.GIVEN_UP, "this process no longer crawls it")


class Control:
    def __init__(self, summary: Summary) -> None:
        self._summary = summary
        self.deadlines = Deadlines()
        self.on_stop: list[Callable[[], object]] = [self.deadlines.end_all]
        self.stopped = asyncio.Event()
        self.leased_until = float("inf")  # when this node's hosts may go to another

    @property
    def is_stopping(self) -> bool:
        return self.stopped.is_set()

    def may_send(self, visit: Visit | None) -> bool:
        """False to wait for the lease; raises to give up. A foreign request has no visit."""
        if self.is_stopping or (visit and not visit.is_claimed):
            raise RefusedError(ABANDONED)
        return not visit or self.has_lease(visit)

    def has_lease(self, visit: Visit) -> bool:
        return visit.is_claimed and time.monotonic() < self.leased_until

    def fail(self, message: str) -> None:
        """Keep the crawl from counting as a success. The first cause is the one to tell."""
        self._summary.error = self._summary.error or safe_line(message)

    def abort(self, error: HivecrawlError) -> None:
        self.fail(str(error))
        self.stop()

    def stop(self) -> None:
        if not self.is_stopping:
            self.stopped.set()
            for callback in self.on_stop:
                callback()
