"""Every request to a host passes its limiter, which keeps the delay and counts the connections."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from math import ceil
from pathlib import Path

from hivecrawl.core.policy.backoff import Backoff
from hivecrawl.core.reasons import Reason
from hivecrawl.crawling.shared_rate_limit import SharedLimit

_SHORT_NAP = 0.02  # while another process has the turn, or the lease has run out
_HOSTS_KEPT = 4096


class RefusedError(Exception):
    """A request is given up while it waits."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(str(reason))
        self.reason = reason


class HostLimiter:
    def __init__(self, backoff: Backoff, connections: int) -> None:
        self.backoff = backoff
        self.connections = asyncio.Semaphore(connections)
        self.turn = asyncio.Lock()
        self.users = 0
        self.news = asyncio.Event()  # for the request whose turn it is: its wait may have changed


class Permit:
    """One request's way through a limiter."""

    def __init__(
        self, limiter: HostLimiter, clock: Callable[[], float], shared: SharedLimit | None
    ) -> None:
        self._limiter, self._clock, self._shared = limiter, clock, shared
        self._has_turn = self._has_connection = True
        self.is_retry = False
        self._sent_at: float | None = None

    def sent(self) -> None:
        """The delay counts from here, however long it took to connect."""
        self._sent_at = self._clock()
        self._limiter.backoff.sent(self._sent_at)
        self._post()
        self.yield_turn()

    def yield_turn(self) -> None:
        if self._has_turn:
            self._has_turn = False
            self._limiter.turn.release()

    def yield_connection(self) -> None:
        if self._has_connection:
            self._has_connection = False
            self._limiter.connections.release()

    def answered(self, status: int | None, retry_after: float = 0) -> None:
        self._limiter.backoff.answered(status, retry_after, self._clock(), self.is_retry)

    def leave(self) -> None:
        backoff, now = self._limiter.backoff, self._clock()
        if self._sent_at is None:  # it failed to connect, or its handler does not tell
            backoff.last_sent, backoff.margin = now, 0
        else:
            backoff.ended(self._sent_at, now)
        self.give_back()

    def give_back(self) -> None:
        """Leave without counting as a request."""
        self._post()
        self._limiter.news.set()
        self.yield_turn()
        self.yield_connection()
        self._limiter.users -= 1

    def _post(self) -> None:
        if self._shared:
            self._shared.post(self._limiter.backoff)


class HostLimiters:
    def __init__(
        self,
        delay: float,
        connections: int,
        folder: str | Path | None = None,
        clock: Callable[[], float] = time.monotonic,
        sleep: Callable[[float], Awaitable[None]] | None = None,
    ) -> None:
        """Processes that name the same `folder` share the delay to each host."""
        self._delay, self._connections, self._clock, self._sleep = delay, connections, clock, sleep
        self._limiters: dict[str, HostLimiter] = {}
        self._all_rest_until = float("-inf")
        self._folder = Path(folder) if folder else None

    def backoff(self, host: str) -> Backoff:
        return self._limiter(host).backoff

    def forgive(self, host: str) -> None:
        self.backoff(host).forgive(self._clock())

    def wake_all(self) -> None:
        for limiter in self._limiters.values():
            limiter.news.set()

    def rest(self, queue: str, seconds: float) -> None:
        """A queue is a host or, with no name, all hosts."""
        if queue:
            self.backoff(queue).pause(seconds, self._clock())
        else:
            self._all_rest_until = self._clock() + seconds

    def rests(self, queues: Iterable[str]) -> dict[str, float]:
        """How long another node would have to leave each queue alone."""
        return {q: max(map(self._rest_of, [q] if q else [q, *self._limiters])) for q in queues}

    def _rest_of(self, host: str) -> float:
        backoff = self.backoff(host)
        return max(backoff.delay, ceil(max(0, backoff.paused_until - self._clock())))

    async def enter(
        self, host: str, may_send: Callable[[], bool], delay: float | None = None
    ) -> Permit:
        """Wait until a request may go, which may have a `delay` of its own.

        `may_send` can hold it back, or raise to give it up.
        """
        limiter = self._limiter(host)
        limiter.backoff.pause(0, self._all_rest_until)
        limiter.users += 1
        await limiter.connections.acquire()
        await limiter.turn.acquire()
        limiter.backoff.floor = self._delay if delay is None else delay
        shared = SharedLimit(self._folder, host) if self._folder and limiter.backoff.delay else None
        permit = Permit(limiter, self._clock, shared)
        try:
            await self._wait(limiter, may_send)
            while shared and not shared.take_turn(limiter.backoff.delay, self._clock()):
                await self._nap(limiter, _SHORT_NAP)
                await self._wait(limiter, may_send)
        except BaseException:
            permit.give_back()
            raise
        if not limiter.backoff.delay:
            permit.yield_turn()
        return permit

    async def _wait(self, limiter: HostLimiter, may_send: Callable[[], bool]) -> None:
        backoff = limiter.backoff
        while not backoff.given_up:
            wait = backoff.wait(self._clock())
            if not may_send():
                await self._nap(limiter, _SHORT_NAP)
            elif wait > 0:
                await self._nap(limiter, wait)
            else:
                return
        raise RefusedError(backoff.given_up)

    async def _nap(self, limiter: HostLimiter, seconds: float) -> None:
        if self._sleep:  # a test's own clock
            await self._sleep(seconds)
            return
        limiter.news.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await limiter.news.wait()

    def _limiter(self, host: str) -> HostLimiter:
        limiter = self._limiters.pop(host, None) or HostLimiter(
            Backoff(self._delay), self._connections
        )
        self._limiters[host] = limiter
        if len(self._limiters) > _HOSTS_KEPT:
            name, oldest = next(iter(self._limiters.items()))
            if not oldest.users and not oldest.backoff.wait(self._clock()):
                del self._limiters[name]
        return limiter
