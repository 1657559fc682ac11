"""One budget in bytes for all that a crawl has in flight, shared out among its stages.

A visit takes its shares in the order of `Budget`'s fields, and no stage waits for an earlier one,
so there is no deadlock. What waits on a server or for its turn never waits for room as well: if
`waiting` is full, it goes to disk. So a slow host holds nothing that another needs.
"""

from collections.abc import Container, Hashable

from hivecrawl.core import limits
from hivecrawl.workers.share import Share


class Budget:
    def __init__(self, total: int = limits.BUDGET_MIB * limits.MIB) -> None:
        part = total // 24
        self.waiting = Share(4 * part)  # for a server, for their turn or for a template
        self.packed = Share(part)  # whole bodies, until they are unpacked
        self.bodies = Share(3 * part)  # from then until their visits end
        self.stored = Share(2 * part)  # what the project has for those visits
        self.extras = Share(part)  # robots.txt, and what a rendered page asks for
        self.workers = Share(10 * part)  # what reading takes
        self.rules = Share(2 * part)  # of robots.txt files; the others are on disk
        self.batch_bytes = part  # of one turn's visits to the store, or records from it
        self._of_requests = (self.packed, self.bodies, self.stored, self.extras)

    def has(self, holder: Hashable) -> bool:
        """Whether its answer has come, and is being read or waits to be."""
        return any(holder in share for share in self._of_requests)

    def release(self, holder: Hashable) -> None:
        for share in self._of_requests:
            share.release(holder)

    @property
    def has_waiters(self) -> bool:
        return any(share.has_waiters for share in self._of_requests)

    def release_visits_but(self, holders: Container[Hashable]) -> None:
        for share in (self.packed, self.bodies, self.stored):
            share.release_all_but(holders)

    def close(self) -> None:
        for share in (*self._of_requests, self.workers):
            share.close()
