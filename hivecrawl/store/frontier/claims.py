"""The queues that a node holds, and the bounded window of URLs that it has out."""

from collections import Counter
from collections.abc import Iterable, Mapping
from copy import copy
from math import ceil
from typing import NamedTuple, Self

from sqlalchemy import Connection, bindparam, select

from hivecrawl.core.policy.url_patterns import DOUBTED_AFTER
from hivecrawl.core.visits import Visit
from hivecrawl.store.frontier import leases
from hivecrawl.store.frontier.entries import FIRST
from hivecrawl.store.schema import State, urls

_WAITING = (
    select(
        *urls.c["url", "queue", "level", "rank", "depth", "hops", "referrer", "returned", "retries"]
    )
    .where(urls.c.state == State.WAITING, urls.c.queue == bindparam("queue"))
    .order_by(urls.c.level, urls.c.rank)
    .limit(bindparam("most"))
)
_SECONDS_BETWEEN_RENEWALS = 0.25
_SECONDS_RESERVED = 2  # for which a slow host keeps its places under max_pages from others


class Bounds(NamedTuple):
    queues: int  # held at once
    window: int  # URLs out in all
    queue_window: int  # URLs out from one queue
    lease_seconds: float


class Claims:
    def __init__(self, node: str, bounds: Bounds, max_pages: int | None) -> None:
        self._node, self._bounds, self._max_pages = node, bounds, max_pages
        self._out: dict[str, dict[str, int]] = {}  # by queue held: each URL's level
        self._held: dict[str, set[str]] = {}  # visited, but waiting for their site's template
        self._taken_at: dict[str, int] = {}  # by queue: its level when it was leased
        self._claimed_at: dict[str, float] = {}
        self._dry: set[str] = set()  # queues with nothing more to give at their level
        self._samples: dict[tuple[str, str], str] = {}  # by queue and URL: its unjudged pattern
        self._rests: dict[str, float] = {}
        self._census = leases.Census(1, 0)
        self._renewed_at = 0.0
        self.is_full = False  # max_pages is reached, so only the parts of saved pages are left

    def copy(self) -> Self:
        """Make a copy to change during a transaction, and to keep only if that commits."""
        other = copy(self)
        other._out = {name: dict(out) for name, out in self._out.items()}
        other._held = {name: set(held) for name, held in self._held.items()}
        other._taken_at, other._rests = dict(self._taken_at), dict(self._rests)
        other._dry, other._claimed_at = set(self._dry), dict(self._claimed_at)
        return other

    @property
    def queues(self) -> list[str]:
        return list(self._out)

    @property
    def in_flight(self) -> int:
        return sum(map(len, self._out.values()))

    @property
    def is_busy(self) -> bool:
        return bool(self._out)

    @property
    def _share(self) -> int:
        return min(self._bounds.queues, ceil(self._census.pending_queues / self._census.nodes))

    @property
    def _surplus(self) -> set[str]:
        """Queues to drain and give up, so that a node that has joined gets its share."""
        if self._census.nodes <= 1:
            return set()
        return {name for name in self.queues[self._share :] if not self._held.get(name)}

    def idle_after(self, handed: list[Visit]) -> set[str]:
        returning = {visit.url for visit in handed}
        idle = (name for name, out in self._out.items() if returning.issuperset(out))
        return {name for name in idle if returning.issuperset(self._held.get(name, ()))}

    def release(
        self, connection: Connection, idle: set[str], rests: Mapping[str, float]
    ) -> set[str]:
        # With more hosts than can be held, each gives way after a level, so seeds come first.
        is_crowded = self._census.pending_queues > self._bounds.queues * self._census.nodes
        up_to = self._taken_at if is_crowded else {}
        up_to = dict.fromkeys(idle, FIRST) if self.is_full else up_to
        released = leases.release(connection, idle, self._surplus, up_to)
        leases.note_rests(connection, {name: rests[name] for name in released & rests.keys()})
        return released

    def handed_in(
        self, handed: list[Visit], held: set[Visit], woken: set[str], released: set[str]
    ) -> None:
        for visit in handed:
            self._held.get(visit.queue, set()).discard(visit.url)
        for visit in held:
            self._held.setdefault(visit.queue, set()).add(visit.url)
        for visit in (*handed, *held):
            self._out.get(visit.queue, {}).pop(visit.url, None)
            if not self._out.get(visit.queue):
                self._dry.discard(visit.queue)
        self._dry -= woken
        self._forget(released)
        if released or not woken.issubset(self._out):
            self._renewed_at = 0

    def look_again(self) -> None:
        """Look for queues at once, as URLs were queued by other means than handing in visits."""
        self._renewed_at = 0

    def tend_leases(
        self, connection: Connection, now: float, rests: Mapping[str, float]
    ) -> tuple[set[str], dict[str, float]]:
        """Renew and take leases. Returns the queues lost, and how long new ones must rest."""
        if 0 <= now - self._renewed_at < _SECONDS_BETWEEN_RENEWALS:
            return set(), {}
        until = now + self._bounds.lease_seconds
        mine = leases.renew(connection, self._node, until)
        lost = self._out.keys() - mine
        self._forget(lost)
        changed = {q: r for q, r in rests.items() if q in mine and r != self._rests.get(q)}
        leases.note_rests(connection, changed)
        self._rests |= changed
        self._census = leases.census(connection, self._node, now, self._bounds.queues)
        wanted = self._share - len(mine)
        taken = (
            leases.take(connection, self._node, wanted, now, until, self.is_full)
            if wanted > 0
            else {}
        )
        # A lease from a commit that we never heard back from is ours too.
        taken |= leases.found_again(connection, mine - self._out.keys())
        for name, lease in taken.items():
            self._out[name], self._taken_at[name] = {}, lease.level
        self._dry.clear()  # other nodes may have added to our queues
        self._renewed_at = now
        return lost, {name: lease.rest for name, lease in taken.items() if lease.rest}

    @property
    def _each(self) -> int:
        return min(self._bounds.queue_window, self._bounds.window // max(1, len(self._out)))

    def claim_parts(self, connection: Connection) -> list[Visit]:
        """Claim what saved pages embed, for which max_pages always has room."""
        visits: list[Visit] = []
        closed = self._dry | self._surplus
        for name, out in self._out.items():
            wanted = min(max(self._each, 1) - len(out), self._bounds.window - self.in_flight)
            if wanted > 0 and name not in closed:
                held = self._held.get(name, set())
                found = _next_at_level(connection, name, out, held, wanted, FIRST)
                out.update((visit.url, visit.level) for visit in found)
                visits += found
        return visits

    def claim(self, connection: Connection, taken: int, now: float) -> list[Visit]:
        room, each = self._bounds.window - self.in_flight, self._each
        free = float("inf")  # places under max_pages
        if self._max_pages is not None:  # so that nothing is fetched only to be turned away
            left = self._max_pages - taken
            lively = (q for q, at in self._claimed_at.items() if now - at < _SECONDS_RESERVED)
            reserved = sum(level != FIRST for name in lively for level in self._out[name].values())
            free = left - reserved - sum(map(len, self._held.values()))
            room = min(room, int(free))
            each = min(each, left // max(1, self._census.pending_queues))
        visits: list[Visit] = []
        closed = self._dry | self._surplus
        for name, out in self._out.items():
            wanted = min(max(each, 1) - len(out), room - len(visits))
            if self._held.get(name) and not out and free > len(visits):
                wanted = max(wanted, 1)  # other hosts must not cut its sample short
            if wanted > 0 and name not in closed:
                found = _next_at_level(connection, name, out, self._held.get(name, set()), wanted)
                out.update((visit.url, visit.level) for visit in found)
                visits += found
                self._claimed_at |= {name: now} if found else {}
                if len(found) < wanted:
                    self._dry.add(name)
        return visits

    def limit_samples(self, claimed: list[Visit], patterns: Mapping[str, str]) -> list[Visit]:
        """Give back a queue's visits from the first that its pattern's sample has no room for.

        `patterns` has, by URL, those that are not yet judged, and so may prove needless to request.
        """
        samples = {
            at: key for at, key in self._samples.items() if at[1] in self._out.get(at[0], ())
        }
        counts, full, kept = Counter(samples.values()), set(), []
        for visit in claimed:
            pattern = patterns.get(visit.url)
            if visit.queue in full or (pattern and counts[pattern] >= DOUBTED_AFTER):
                full.add(visit.queue)
                del self._out[visit.queue][visit.url]
                continue
            if pattern:
                samples[visit.queue, visit.url] = pattern
                counts[pattern] += 1
            kept.append(visit)
        self._samples, self._dry = samples, self._dry - full
        return kept

    def _forget(self, names: Iterable[str]) -> None:
        for name in names:
            for by_queue in (self._out, self._held, self._taken_at, self._claimed_at, self._rests):
                by_queue.pop(name, None)
            self._dry.discard(name)


def _next_at_level(
    connection: Connection,
    queue: str,
    out: dict[str, int],
    held: set[str],
    wanted: int,
    level: int | None = None,
) -> list[Visit]:
    """A queue's next URLs, from the level that is under way.

    No level starts before the one above it is committed, so every depth is the true one.
    """
    found = connection.execute(_WAITING, {"queue": queue, "most": len(out) + len(held) + wanted})
    rows = [row for row in found.all() if row.url not in held]
    if level is None:
        level = min(out.values(), default=rows[0].level if rows else 0)
    return [Visit(*row) for row in rows if row.url not in out and row.level <= level][:wanted]
