"""The tickets that are out. Visits end in any order, but leave here in their queue's order.

That makes ranks, the page cap and the choice among duplicates the same in every run.
"""

from bisect import insort
from collections.abc import Iterable

from hivecrawl.core.visits import Ticket, Visit


class Window:
    def __init__(self) -> None:
        self._queues: dict[str, list[Ticket]] = {}
        self._tickets: dict[str, Ticket] = {}
        self._visits: dict[str, Visit] = {}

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

    def report(self, visit: Visit) -> bool:
        """Returns whether its queue is running out of work, so that settling should not wait."""
        if visit.ticket not in self or visit.ticket.url in self._visits:
            return False
        self._visits[visit.ticket.url] = visit
        return self._is_pressing(self._queues[visit.ticket.queue])

    @property
    def is_pressing(self) -> bool:
        return any(map(self._is_pressing, self._queues.values()))

    def unreported(self) -> list[Ticket]:
        return [ticket for url, ticket in self._tickets.items() if url not in self._visits]

    def take_ready(self) -> list[Visit]:
        ready = []
        for name, queue in list(self._queues.items()):
            while queue and queue[0].url in self._visits:
                visit = self._visits[queue[0].url]
                ready.append(visit)
                self._forget(queue.pop(0))
                if visit.redirect and not visit.redirect.refusal:
                    break  # its target comes next
            if not queue:
                del self._queues[name]
        return ready

    def _is_pressing(self, queue: list[Ticket]) -> bool:
        head = self._visits.get(queue[0].url)
        if head is None:
            return False
        return bool(head.redirect) or 2 * sum(t.url in self._visits for t in queue) >= len(queue)

    def _forget(self, ticket: Ticket) -> None:
        del self._tickets[ticket.url]
        self._visits.pop(ticket.url, None)
