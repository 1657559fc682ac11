"""A semaphore that counts bytes."""

import asyncio
from collections.abc import Container, Hashable
from typing import NamedTuple


class _Waiter(NamedTuple):
    size: int
    answer: asyncio.Future[bool]


class ByteSemaphore:
    """First come, first served, but an eighth is a lane in which small holders pass large ones.

    A size over the other seven eighths counts as all of those, so such a holder goes alone.
    """

    def __init__(self, limit: int) -> None:
        self.limit, self._lane = limit, limit // 8
        self.used = self._used_in_lane = 0
        self._held: dict[Hashable, int] = {}
        self._in_lane: set[Hashable] = set()
        self._waiters: dict[Hashable, _Waiter] = {}
        self._is_closed = False

    def __contains__(self, holder: Hashable) -> bool:
        return holder in self._held or holder in self._waiters

    @property
    def has_waiters(self) -> bool:
        return bool(self._waiters)

    async def take(self, holder: Hashable, size: int) -> bool:
        """Wait for `size` bytes, in place of what the holder had.

        False if the semaphore was closed, or the holder released, before there was room.
        """
        if self._is_closed:
            return False
        self.release(holder)
        if self._grant(holder, size, is_passing=bool(self._waiters)):
            return True
        answer = asyncio.get_running_loop().create_future()
        self._waiters[holder] = _Waiter(size, answer)
        try:
            return bool(await answer)
        except asyncio.CancelledError:
            self.release(holder)
            raise

    def shrink(self, holder: Hashable, size: int) -> None:
        if freed := max(0, self._held.get(holder, 0) - size):
            self._held[holder] -= freed
            self.used -= freed
            self._used_in_lane -= freed if holder in self._in_lane else 0
            self._serve_waiters()

    def release(self, holder: Hashable) -> None:
        if holder not in self:
            return
        self._answer(holder, False)
        size = self._held.pop(holder, 0)
        self.used -= size
        if holder in self._in_lane:
            self._in_lane.remove(holder)
            self._used_in_lane -= size
        self._serve_waiters()

    def release_all_but(self, holders: Container[Hashable]) -> None:
        for holder in [holder for holder in self._held if holder not in holders]:
            self.release(holder)

    def close(self) -> None:
        self._is_closed = True
        for holder in list(self._waiters):
            self._answer(holder, False)

    def _serve_waiters(self) -> None:
        is_passing = False
        for holder, waiter in list(self._waiters.items()):
            if self._grant(holder, waiter.size, is_passing):
                self._answer(holder, True)
            else:
                is_passing = True

    def _grant(self, holder: Hashable, size: int, is_passing: bool) -> bool:
        size = min(size, self.limit - self._lane)
        if self.used + size > self.limit or (is_passing and self._used_in_lane + size > self._lane):
            return False
        self._held[holder] = size
        self.used += size
        if is_passing:
            self._in_lane.add(holder)
            self._used_in_lane += size
        return True

    def _answer(self, holder: Hashable, is_granted: bool) -> None:
        if (waiter := self._waiters.pop(holder, None)) and not waiter.answer.done():
            waiter.answer.set_result(is_granted)
