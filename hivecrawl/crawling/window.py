"""The visits that are out. They end in any order, but leave here in their queue's order.

That makes ranks, the page cap and the choice among duplicates the same in every run.
"""

import time
from bisect import insort
from collections.abc import Callable, Iterable, Iterator, Sequence

from hivecrawl.core import limits
from hivecrawl.core.pages import Record
from hivecrawl.core.visits import Visit

_MOST_HELD_BYTES = 64 * limits.MIB
# A short page waits for those that follow it, which may show that it stands in for them all.
_PAGES_AHEAD, _SECONDS_AHEAD = 8, 3


class Window:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._queues: dict[str, list[Visit]] = {}
        self._visits: dict[str, Visit] = {}
        self._ended: set[str] = set()
        self._large: dict[str, int] = {}  # the sizes of the visits that have one worth counting
        self._short: dict[str, float] = {}  # until when each may wait
        self._held: dict[str, float] = {}  # those that were put off, and when each is due

    def __contains__(self, visit: Visit) -> bool:
        return self._visits.get(visit.url) is visit

    def __len__(self) -> int:
        return len(self._visits)

    def add(self, visits: list[Visit], hold_seconds: Sequence[float]) -> list[Visit]:
        """Returns the visits to request now. One that was put off waits here, not at its gate."""
        now = self._clock()
        for visit in visits:
            self._visits[visit.url] = visit
            insort(self._queues.setdefault(visit.queue, []), visit, key=lambda v: (v.level, v.rank))
            if visit.holds:
                self._held[visit.url] = now + sum(hold_seconds[visit.holds - 1 : visit.holds])
        due = [self._visits[url] for url, at in self._held.items() if at <= now]
        self._held = {url: at for url, at in self._held.items() if at > now}
        return [visit for visit in visits if not visit.holds] + due

    def drop(self, queue: str) -> None:
        for visit in self._queues.pop(queue, []):
            self._forget(visit)

    def of_queue(self, queue: str) -> list[Visit]:
        return self._queues.get(queue, [])

    def awaits(self, visit: Visit) -> bool:
        return visit in self and visit.url not in self._ended

    def report(self, visit: Visit, is_short: bool = False) -> bool:
        """Returns whether its queue is running out of work, so that settling should not wait."""
        self._ended.add(visit.url)
        if is_short:
            self._short[visit.url] = self._clock() + _SECONDS_AHEAD
        size = len(visit.capture.body) if visit.capture else 0
        size += len(visit.document.markdown) if visit.document else 0
        if size > limits.MIB:
            self._large[visit.url] = size
        return self._is_pressing(self._queues[visit.queue])

    @property
    def is_pressing(self) -> bool:
        return any(map(self._is_pressing, self._queues.values()))

    def blocker(self, visit: Visit) -> Visit | None:
        """The visit at the head of this one's queue, if large bodies are piling up behind it."""
        queue = self._queues[visit.queue]
        if queue[0] is visit or not self._large:
            return None
        held = sum(self._large.get(other.url, 0) for other in queue)
        return queue[0] if held > _MOST_HELD_BYTES else None

    def requested(self) -> list[Visit]:
        """Those that have not ended."""
        return [v for v in self._visits.values() if self.awaits(v) and v.url not in self._held]

    def take_ready(self) -> list[Visit]:
        ready = []
        for name, queue in list(self._queues.items()):
            while queue and self._is_ready(queue):
                ready.append(visit := queue.pop(0))
                self._forget(visit)
                if visit.redirect and not visit.redirect.refusal:
                    break  # its target comes next
            if not queue:
                del self._queues[name]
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
        for by_url in (self._visits, self._large, self._short, self._held):
            by_url.pop(visit.url, None)


class Postorder:
    """Holds each record of a depth-first crawl back until its descendants have passed."""

    def __init__(self, is_wanted: bool) -> None:
        self._is_wanted = is_wanted
        self._ancestors: list[Record] = []

    def arrange(self, records: Iterable[Record], is_last: bool) -> Iterator[Record]:
        for record in records:
            while self._ancestors and self._ancestors[-1]["depth"] >= record["depth"]:
                yield self._ancestors.pop()
            if self._is_wanted:
                self._ancestors.append(record)
            else:
                yield record
        while is_last and self._ancestors:
            yield self._ancestors.pop()
