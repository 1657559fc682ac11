"""The tickets that are out. Visits end in any order, but leave here in their queue's order.

That makes ranks, the page cap and the choice among duplicates the same in every run.
"""

import time
from bisect import insort
from collections.abc import Iterable

from hivecrawl.core import limits
from hivecrawl.core.visits import Ticket, Visit

_MOST_HELD_BYTES = 64 * limits.MIB
# A short page waits for those that follow it, which may show that it stands in for them all.
_PAGES_AHEAD, _SECONDS_AHEAD = 8, 3


class Window:
    def __init__(self) -> None:
        self._queues: dict[str, list[Ticket]] = {}
        self._tickets: dict[str, Ticket] = {}
        self._visits: dict[str, Visit] = {}
        self._large: dict[str, int] = {}  # the sizes of the visits that have one worth counting
        self._short: dict[str, float] = {}  # until when each may wait

    def __contains__(self, ticket: Ticket) -> bool:
        return self._tickets.get(ticket.url) is ticket

    def __len__(self) -> int:
        return len(self._tickets)

    def add(self, tickets: Iterable[Ticket]) -> None:
        for ticket in tickets:
            self._tickets[ticket.url] = ticket
            queue = self._queues.setdefault(ticket.queue, [])
            insort(queue, ticket, key=lambda t: (t.level, t.rank))

    def drop(self, queue: str) -> None:
        for ticket in self._queues.pop(queue, []):
            self._forget(ticket)

    def report(self, visit: Visit, is_short: bool = False) -> bool:
        """Returns whether its queue is running out of work, so that settling should not wait."""
        if visit.ticket not in self or visit.ticket.url in self._visits:
            return False
        self._visits[visit.ticket.url] = visit
        if is_short:
            self._short[visit.ticket.url] = time.monotonic() + _SECONDS_AHEAD
        size = len(visit.answer.body) if visit.answer else 0
        size += len(visit.document.markdown) if visit.document else 0
        if size > limits.MIB:
            self._large[visit.ticket.url] = size
        return self._is_pressing(self._queues[visit.ticket.queue])

    @property
    def is_pressing(self) -> bool:
        return any(map(self._is_pressing, self._queues.values()))

    def blocker(self, ticket: Ticket) -> Ticket | None:
        """The ticket at the head of this one's queue, if large bodies are piling up behind it."""
        queue = self._queues[ticket.queue]
        if queue[0] is ticket or not self._large:
            return None
        held = sum(self._large.get(other.url, 0) for other in queue)
        return queue[0] if held > _MOST_HELD_BYTES else None

    def unreported(self) -> list[Ticket]:
        return [ticket for url, ticket in self._tickets.items() if url not in self._visits]

    def take_ready(self) -> list[Visit]:
        ready = []
        for name, queue in list(self._queues.items()):
            while queue and self._is_ready(queue):
                visit = self._visits[queue[0].url]
                ready.append(visit)
                self._forget(queue.pop(0))
                if visit.redirect and not visit.redirect.refusal:
                    break  # its target comes next
            if not queue:
                del self._queues[name]
        return ready

    def _is_ready(self, queue: list[Ticket]) -> bool:
        until = self._short.get(queue[0].url)
        ahead = _PAGES_AHEAD if until and time.monotonic() < until else 0
        return all(ticket.url in self._visits for ticket in queue[: 1 + ahead])

    def _is_pressing(self, queue: list[Ticket]) -> bool:
        if not self._is_ready(queue):
            return False
        head = self._visits[queue[0].url]
        return bool(head.redirect) or 2 * sum(t.url in self._visits for t in queue) >= len(queue)

    def _forget(self, ticket: Ticket) -> None:
        del self._tickets[ticket.url]
        self._visits.pop(ticket.url, None)
        self._large.pop(ticket.url, None)
        self._short.pop(ticket.url, None)
