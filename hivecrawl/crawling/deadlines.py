"""Time limits that do not run while this process cannot, and that end when the crawl stops."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

_TICK_SECONDS = 0.1
_STALL_SECONDS = 0.25


class Deadlines:
    """A full output pipe or Ctrl-Z holds up the event loop, which is no fault of any server."""

    def __init__(self) -> None:
        self._running: set[asyncio.Timeout] = set()
        self._is_ticking = self._has_ended = False

    @asynccontextmanager
    async def after(self, seconds: float | None) -> AsyncIterator[asyncio.Timeout]:
        """Like asyncio.timeout."""
        if self._has_ended:
            raise TimeoutError
        async with asyncio.timeout(seconds) as deadline:
            self._running.add(deadline)
            if not self._is_ticking:
                self._tick(asyncio.get_running_loop().time())
            try:
                yield deadline
            finally:
                self._running.discard(deadline)

    def end_all(self) -> None:
        self._has_ended = True
        for deadline in self._running:
            if not deadline.expired():
                deadline.reschedule(0)

    def _tick(self, due: float) -> None:
        loop = asyncio.get_running_loop()
        now = loop.time()
        if now - due > _STALL_SECONDS and not self._has_ended:
            for deadline in self._running:
                if (when := deadline.when()) and not deadline.expired():
                    deadline.reschedule(when + now - due)
        self._is_ticking = bool(self._running)
        if self._is_ticking:
            loop.call_at(now + _TICK_SECONDS, self._tick, now + _TICK_SECONDS)
