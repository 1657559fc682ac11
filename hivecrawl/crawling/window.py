"""The visits that are out. They end in any order, but leave here in their queue's order.

That makes ranks, the page cap and the choice among duplicates the same in every run.
"""

import time
from bisect import insort
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import inf

from hivecrawl.core import weights
from hivecrawl.core.pages import Record
from hivecrawl.core.visits import Visit
from hivecrawl.crawling.shelf import Shelf

# A short page waits for those that follow it, which may show that it stands in for them all.
_PAGES_AHEAD, _SECONDS_AHEAD = 8, 3


class Window:
    def __init__(self, shelf: Shelf, clock: Callable[[], float] = time.monotonic) -> None:
        self._shelf, self._clock = shelf, clock
        self._queues: dict[str, list[Visit]] = {}
        self._visits: dict[str, Visit] = {}
        self._ended: set[str] = set()
        self.is_cut_short = False  # the last batch had no room for more
        self._short: dict[str, float] = {}  # until when each may wait
        self._held: dict[str, float] = {}  # those that were put off, and when each is due

    def __contains__(self, visit: Visit) -> bool:
        return self._visits.get(visit.url) is visit

    def __len__(self) -> int:
        return len(self._visits)

    def add(self, visits: list[Visit], retry_seconds: Sequence[float]) -> list[Visit]:
        """Returns the visits to request now. A retry waits here, not at its limiter."""
        now = self._clock()
        for visit in visits:
            self._visits[visit.url] = visit
            if visit.stored and not visit.stored.left_out:
                self._shelf.share.add(visit, weights.of_stored(visit.stored))
            insort(self._queues.setdefault(visit.queue, []), visit, key=lambda v: (v.level, v.rank))
            if visit.retries:
                self._held[visit.url] = now + sum(retry_seconds[visit.retries - 1 : visit.retries])
        due = [self._visits[url] for url, at in self._held.items() if at <= now]
        self._held = {url: at for url, at in self._held.items() if at > now}
        return [visit for visit in visits if not visit.retries] + due

    def drop(self, queue: str) -> None:
        for visit in self._queues.pop(queue, []):
            self._shelf.drop(visit)
            self._forget(visit)

    def of_queue(self, queue: str) -> list[Visit]:
        return self._queues.get(queue, [])

    def awaits(self, visit: Visit) -> bool:
        return visit in self and visit.url not in self._ended

    def report(self, visit: Visit, is_short: bool = False) -> bool:
        """Returns whether its queue is running out of work, so that committing should not wait."""
        self._ended.add(visit.url)
        if is_short:
            self._short[visit.url] = self._clock() + _SECONDS_AHEAD
        return self._is_pressing(self._queues[visit.queue])

    @property
    def is_pressing(self) -> bool:
        return self.is_cut_short or any(map(self._is_pressing, self._queues.values()))

    def has_ended(self, visit: Visit) -> bool:
        return visit.url in self._ended

    def requested(self) -> list[Visit]:
        """Those that have not ended."""
        return [v for v in self._visits.values() if self.awaits(v) and v.url not in self._held]

    def take_ready(
        self, room: float = inf, burden: Callable[[str], int] = lambda _: 0
    ) -> list[Visit]:
        """Up to the first that exceeds `room` bytes. A queue that gives any also costs `burden`."""
        ready: list[Visit] = []
        for name, queue in list(self._queues.items()):
            before = len(ready)
            while queue and room > 0 and self._is_ready(queue):
                ready.append(visit := queue.pop(0))
                room -= self._shelf.weight(visit)
                self._shelf.take(visit)
                self._forget(visit)
                if visit.redirect and not visit.redirect.refusal:
                    break  # its target comes next
            room -= burden(name) if len(ready) > before else 0
            if not queue:
                del self._queues[name]
            elif room <= 0 and len(ready) > before:
                self._queues[name] = self._queues.pop(name)  # the others come first next time
        self.is_cut_short = room <= 0
        return ready

    def _is_ready(self, queue: list[Visit]) -> bool:
        if (head := queue[0].url) not in self._ended:
            return False
        is_waiting = head in self._short and self._clock() < self._short[head]
        return not is_waiting or all(v.url in self._ended for v in queue[1 : 1 + _PAGES_AHEAD])

    def _is_pressing(self, queue: list[Visit]) -> bool:
        if not self._is_ready(queue):
            return False
        return bool(queue[0].redirect) or 2 * sum(v.url in self._ended for v in queue) >= len(queue)

    def _forget(self, visit: Visit) -> None:
        self._ended.discard(visit.url)
        for by_url in (self._visits, self._short, self._held):
            by_url.pop(visit.url, None)


class Postorder:
    """Holds each record of a depth-first crawl back until its descendants have passed."""

    def __init__(self, is_wanted: bool, shelf: Shelf) -> None:
        self._is_wanted, self._share, self._disk = is_wanted, shelf.share, shelf.disk
        self._ancestors: list[tuple[int, Record | None]] = []  # with depths; None is on disk

    def arrange(self, records: Iterable[Record], is_last: bool) -> Iterator[Record]:
        for record in records:
            while self._ancestors and self._ancestors[-1][0] >= record["depth"]:
                yield self._pop()
            if self._is_wanted:
                self._push(record)
            else:
                yield record
        while is_last and self._ancestors:
            yield self._pop()

    def _push(self, record: Record) -> None:
        holder = (self, len(self._ancestors))
        if not (fits := self._share.add(holder, weights.of_record(record))):
            self._disk.put(holder, record)
        self._ancestors.append((record["depth"], record if fits else None))

    def _pop(self) -> Record:
        _, record = self._ancestors.pop()
        self._share.release(holder := (self, len(self._ancestors)))
        return record or self._disk.pop(holder)
