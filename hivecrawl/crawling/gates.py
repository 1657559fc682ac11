"""Every request to a host passes its gate, which keeps the delay and counts the connections."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable
from math import ceil
from pathlib import Path

from hivecrawl.core.policy.pace import Pace
from hivecrawl.core.reasons import Reason
from hivecrawl.crawling.board import Notice

_LONGEST_NAP = 0.25  # so that a crawl that is stopping is noticed
_SHORT_NAP = 0.02
_GATES_KEPT = 4096


class RefusedError(Exception):
    """A request is given up while it waits."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(str(reason))
        self.reason = reason


class Gate:
    def __init__(self, pace: Pace, connections: int) -> None:
        self.pace = pace
        self.connections = asyncio.Semaphore(connections)
        self.turn = asyncio.Lock()
        self.users = 0


class Passage:
    """One request's way through a gate."""

    def __init__(self, gate: Gate, clock: Callable[[], float], notice: Notice | None) -> None:
        self._gate, self._clock, self._notice = gate, clock, notice
        self._has_turn = True
        self.is_held = False  # its URL was put off
        self._sent_at: float | None = None

    def sent(self) -> None:
        """The delay counts from here, however long it took to connect."""
        self._sent_at = self._clock()
        self._gate.pace.sent(self._sent_at)
        self._post()
        self.yield_turn()

    def yield_turn(self) -> None:
        if self._has_turn:
            self._has_turn = False
            self._gate.turn.release()

    def answered(self, status: int | None, retry_after: float = 0) -> None:
        self._gate.pace.answered(status, retry_after, self._clock(), self.is_held)

    def leave(self) -> None:
        pace, now = self._gate.pace, self._clock()
        if self._sent_at is None:  # it failed to connect, or its handler does not tell
            pace.last_sent, pace.margin = now, 0
        else:
            pace.ended(self._sent_at, now)
        self._post()
        self.yield_turn()
        self._gate.connections.release()
        self._gate.users -= 1

    def _post(self) -> None:
        if self._notice:
            self._notice.post(self._gate.pace)


class Gates:
    def __init__(
        self,
        delay: float,
        connections: int,
        clock: Callable[[], float] = time.monotonic,
        sleep: Callable[[float], Awaitable[None]] = asyncio.sleep,
    ) -> None:
        self._delay, self._connections, self._clock, self._sleep = delay, connections, clock, sleep
        self._gates: dict[str, Gate] = {}
        self._all_rest_until = float("-inf")
        self.board: Path | None = None  # a folder through which processes share the delays

    def pace(self, host: str) -> Pace:
        return self._gate(host).pace

    def rest(self, queue: str, seconds: float) -> None:
        """A queue is a host or, with no name, all hosts."""
        if queue:
            self.pace(queue).pause(seconds, self._clock())
        else:
            self._all_rest_until = self._clock() + seconds

    def rests(self, queues: Iterable[str]) -> dict[str, float]:
        """How long another node would have to leave each queue alone."""
        return {q: max(map(self._rest_of, [q] if q else [q, *self._gates])) for q in queues}

    def _rest_of(self, host: str) -> float:
        pace = self.pace(host)
        return max(pace.delay, ceil(max(0, pace.paused_until - self._clock())))

    async def enter(self, host: str, may_send: Callable[[], bool]) -> Passage:
        """Wait until a request may go. `may_send` can hold it back, or raise to give it up."""
        gate = self._gate(host)
        gate.pace.pause(0, self._all_rest_until)
        gate.users += 1
        await gate.connections.acquire()
        await gate.turn.acquire()
        notice = Notice(self.board, host) if self.board and gate.pace.delay else None
        passage = Passage(gate, self._clock, notice)
        try:
            await self._wait(gate.pace, may_send)
            while notice and not notice.take_turn(gate.pace.delay, self._clock()):
                await self._sleep(_SHORT_NAP)
                await self._wait(gate.pace, may_send)
        except BaseException:
            passage.leave()
            raise
        if not gate.pace.delay:
            passage.yield_turn()
        return passage

    async def _wait(self, pace: Pace, may_send: Callable[[], bool]) -> None:
        while not pace.given_up:
            wait = pace.wait(self._clock())
            if not may_send():
                await self._sleep(_SHORT_NAP)
            elif wait > 0:  # waking early lets an answer take the margin back
                await self._sleep(min(max(wait - pace.margin, _SHORT_NAP), wait, _LONGEST_NAP))
            else:
                return
        raise RefusedError(pace.given_up)

    def _gate(self, host: str) -> Gate:
        gate = self._gates.pop(host, None) or Gate(Pace(self._delay), self._connections)
        self._gates[host] = gate
        if len(self._gates) > _GATES_KEPT:
            name, oldest = next(iter(self._gates.items()))
            if not oldest.users and not oldest.pace.wait(self._clock()):
                del self._gates[name]
        return gate
