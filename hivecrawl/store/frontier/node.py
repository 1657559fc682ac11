"""One node's dealings with the frontier: hand in what it has visited, take what comes next.

A claim is not written down. The node's lease on a queue keeps others out, so after a crash every
uncommitted URL is simply still waiting.
"""

import hashlib
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import takewhile
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, bindparam, select, update

from hivecrawl.core.options.model import Options
from hivecrawl.core.pages import Hop, Record
from hivecrawl.core.policy.duplicates import Sighting, is_short
from hivecrawl.core.policy.http_rules import is_for_us
from hivecrawl.core.reasons import Cause
from hivecrawl.core.site_template import Template
from hivecrawl.core.urls.parts import split
from hivecrawl.core.visits import AddedSeed, HttpResponse, Outlink, Stored, Visit
from hivecrawl.store import documents, locks, responses, schema, site_templates
from hivecrawl.store.database import Database, Step, crawl_row, now_in
from hivecrawl.store.frontier import (
    counting,
    duplicates,
    editions,
    finishing,
    leases,
    rechecks,
    runs,
)
from hivecrawl.store.frontier.claims import Bounds, Claims
from hivecrawl.store.frontier.commit import Admitted, Commit, admit_links, commit
from hivecrawl.store.frontier.duplicates import Originals
from hivecrawl.store.frontier.entries import Entry
from hivecrawl.store.frontier.removal import ScopeRefusal
from hivecrawl.store.frontier.unit_of_work import UnitOfWork
from hivecrawl.store.frontier.url_patterns import UrlPatterns
from hivecrawl.store.publishing import Run

SEEDS_AT_A_TIME = 10_000
_RECORDS_AT_A_TIME = 100
_LINKS_REMEMBERED = 8192
_TRIES_SIDE_BY_SIDE = 4  # then the other nodes wait, so that no batch collides for ever
_SECONDS_BETWEEN_LOOKS = 1
_UPDATE_CRAWL = update(schema.crawl)
_SEEDS_SINCE = (
    select(schema.added_seeds)
    .where(schema.added_seeds.c.id > bindparam("last"))
    .order_by(schema.added_seeds.c.id)
)


class SeedBatch(NamedTuple):
    start: int
    size: int
    outlinks: list[Outlink]


class CacheIdentity(NamedTuple):
    """All that decides whether a stored response, or what was read from it, is for this crawl."""

    reader: str
    headers: Mapping[str, str] = {}
    secrets_for: Callable[[str], str] = lambda _: ""


@dataclass
class Results:
    """What a node hands in."""

    visits: list[Visit] = field(default_factory=list)
    arrivals: list[Visit] = field(default_factory=list)  # in order, with those that are held
    templates: dict[str, Template] = field(default_factory=dict)  # by origin
    sightings: list[Sighting] = field(default_factory=list)  # also of visits that come later
    robots_responses: list[tuple[str, HttpResponse]] = field(default_factory=list)
    seed_batch: SeedBatch | None = None
    added_seeds: list[AddedSeed] = field(default_factory=list)
    added_outlinks: list[Outlink] = field(default_factory=list)
    rests: dict[str, float] = field(default_factory=dict)  # by queue

    def is_empty(self) -> bool:
        seeds = self.seed_batch or self.added_seeds
        return not (
            self.visits or self.arrivals or self.sightings or self.robots_responses or seeds
        )


@dataclass
class Batch:
    """What it gets back."""

    records: list[Record] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)  # those that changed
    visits: list[Visit] = field(default_factory=list)
    added_seeds: list[AddedSeed] = field(default_factory=list)
    lost_queues: set[str] = field(default_factory=set)
    rests: dict[str, float] = field(default_factory=dict)
    leased_until: float = 0  # on time.monotonic
    taken: int = 0
    seeds_loaded: int = 0
    wants_seeds: bool = False
    has_more_records: bool = False
    is_complete: bool = False
    has_handed_in: bool = False


class Frontier:
    """Its methods block, and each may be tried again if the database fails."""

    def __init__(
        self, store: Database, options: Options, bounds: Bounds, identity: CacheIdentity
    ) -> None:
        self.store, self._options, self._identity = store, options, identity
        self.node = leases.new_node_name()
        self._claims = Claims(self.node, bounds, options.max_pages)
        self._lease_seconds = bounds.lease_seconds
        self._known: Admitted = {}
        self._last_place = self._last_seed = self._settled = 0
        self._looked_at = 0.0
        self._awaits_end = self._has_judged_copies = self._is_rechecking = False
        self.reuses_readings = True
        self.wants_records = True
        self.room_for_stored = self.room_for_records = sys.maxsize  # bytes, in one batch

    def begin(self, terms: runs.Terms, given: dict[str, Any], job: str | None = None) -> runs.Start:
        with self.store.transaction() as connection:
            start = runs.begin(self.store, connection, self.node, terms, given, job)
            runs.enrol(connection, self.node, now_in(connection) + self._lease_seconds)
            row = crawl_row(connection)
            self._run, self._salt = Run.of(row), row.salt
        return start

    def exchange(self, results: Results, batch: Batch) -> None:
        """Fills in `batch`. After a failure, call it again with the same two."""
        if not batch.has_handed_in:
            self.hand_in(results, batch)
            batch.has_handed_in = True
        self._take_next(results.rests, batch)
        if not batch.is_complete:
            self._has_judged_copies = False
        elif self.store.is_durable and not self._has_judged_copies:
            self._judge_copies()
            self._has_judged_copies = batch.has_more_records = True

    def hand_in(self, results: Results, batch: Batch) -> None:
        idle = self._claims.idle_after(results.visits)
        if results.is_empty() and not idle:
            return
        for _ in range(_TRIES_SIDE_BY_SIDE if self.store.is_shared else 0):
            with suppress(locks.CollisionError):
                self._hand_in(results, batch, idle, alone=False)
                return
        self._hand_in(results, batch, idle, alone=True)

    def _hand_in(self, results: Results, batch: Batch, idle: set[str], *, alone: bool) -> None:
        handed = results.visits
        with self.store.transaction() as connection:
            locks.take_turn(connection, alone=alone)
            crawl, mine = crawl_row(connection), leases.held(connection, self.node)
            # The run may have ended, and another begun, while we were paused.
            if crawl.run != self._run.number:
                results = Results()
            visits = [visit for visit in results.visits if visit.queue in mine]
            held = {visit for visit in results.arrivals if visit.queue in mine} - {*visits}
            unit = UnitOfWork(connection, self._options, crawl.next_rank, alone)
            done = Commit(crawl.taken)
            originals = Originals(connection, unit, visits, self._options.preset == "docs")
            duplicates.note(connection, results.sightings)
            if self._options.editions == "one":
                arrived = [v for v in results.arrivals if v.queue in mine]
                editions.judge(connection, unit, arrived, self._options)
            commit(
                connection,
                unit,
                originals,
                self._run,
                done,
                visits,
                self._options,
                self._has_credentials,
            )
            self._keep(connection, results, done)
            # Links come last, since other nodes may meet the same ones and wait for this one.
            admit_links(unit, done, held, results.arrivals, self._known)
            seed_steps = _add_seeds(unit, crawl, results, done)
            woken = unit.write()
            originals.write()
            released = self._claims.release(connection, idle & mine, results.rests)
            steps = [counting.count(crawl, done, unit.next_rank, self._options.max_pages)]
            steps += [] if alone else counting.move_back(crawl, done)
            self.store.end_with(connection, steps + seed_steps)
        self._claims.handed_in(handed, held, woken, released)
        self._settled += len(done.visits)
        if len(self._known) + len(done.admitted) > _LINKS_REMEMBERED:
            self._known.clear()
        if len(done.admitted) <= _LINKS_REMEMBERED:
            self._known.update(done.admitted)
        batch.entries = list(unit.changed.values())
        if not self.store.is_durable:
            batch.records = list(done.placed.values())

    def _take_next(self, rests: dict[str, float], batch: Batch) -> None:
        asked_at = time.monotonic()
        with self.store.transaction() as connection:
            # Read first: if nothing is pending now, all that is read below is final.
            pending = self._claims.is_busy or leases.any_pending(connection)
            crawl, now = crawl_row(connection), now_in(connection)
            pending = pending or leases.any_pending(connection)  # the last seeds came in between
            most = self._options.max_pages
            claims = self._claims.copy()
            has_parts = self._options.assets != "none" or self._is_rechecking
            claims.is_full = most is not None and crawl.taken >= most
            is_over = crawl.run != self._run.number or (
                claims.is_full and not (has_parts and leases.any_parts_waiting(connection))
            )
            if not is_over:
                self._free_stuck_queues(connection, now)
                batch.lost_queues, batch.rests = claims.tend_leases(connection, now, rests)
                visits = claims.claim_parts(connection) if has_parts else []
                visits += claims.claim(connection, crawl.taken, now)
                batch.visits = self._with_stored(connection, visits)
                shapes = UrlPatterns(connection, batch.visits, self._options)
                shapes.spare_requests(batch.visits, crawl.taken)
            alive = {"alive_until": now + self._lease_seconds, "in_flight": claims.in_flight}
            leases.report(connection, self.node, settled=self._settled, **alive)
            seeds = self._seeds_added_since(connection)
            is_complete = is_over or (crawl.seeds_done and not pending and not claims.is_busy)
            written, has_more = self._written_since(
                connection, crawl, is_complete and self._has_judged_copies
            )
        self._claims = claims
        self._last_seed = max(seeds, default=self._last_seed)
        self._last_place = max(written, default=self._last_place)
        batch.added_seeds = list(seeds.values())
        batch.records += written.values()
        batch.has_more_records = has_more
        batch.leased_until = asked_at + self._lease_seconds / 2
        batch.taken, batch.seeds_loaded = crawl.taken, crawl.seeds_loaded
        running_low = crawl.seeds_loaded - crawl.settled < SEEDS_AT_A_TIME / 2 or not pending
        batch.wants_seeds = running_low and not (crawl.seeds_done or is_over or claims.is_full)
        batch.is_complete = is_complete

    def _free_stuck_queues(self, connection: Connection, now: float) -> None:
        """A node that is paused inside a transaction keeps its queues locked past their lease."""
        if self.store.is_shared and abs(now - self._looked_at) > _SECONDS_BETWEEN_LOOKS:
            self._looked_at = now
            if leases.any_overdue(connection, now):
                self.store.end_stalled(connection)

    def _judge_copies(self) -> None:
        with self.store.transaction() as connection:
            crawl, run = crawl_row(connection, lock=True), self._run
            if crawl.run == run.number and crawl.finished_at is None:
                unit = UnitOfWork(connection, self._options, crawl.next_rank)
                taken = duplicates.call_up(connection, unit, run, crawl.taken, self._options)
                unit.write()
                connection.execute(_UPDATE_CRAWL, {"taken": taken})

    def finish(self, scope_refusal: ScopeRefusal, error: str | None) -> bool:
        """End the run. Returns False if there are pages to ask for again first."""
        judge = finishing.Judge(self._options, scope_refusal, self._has_credentials, error)
        with self.store.transaction() as connection:
            crawl = crawl_row(connection, lock=True)
            if crawl.run != self._run.number or crawl.finished_at is not None:
                return True
            if not error:
                finishing.start_rechecks(connection, judge)
                self._is_rechecking = rechecks.any_waiting(connection)
            if error or not self._is_rechecking:
                finishing.finish(connection, judge)
                return True
        self._claims.look_again()
        return False

    def stored(self, url: str) -> Stored | None:
        """The whole of what a visit has in outline."""
        reader = self._identity.reader if self.reuses_readings else None
        with self.store.transaction() as connection:
            return responses.load(connection, [url], reader).get(url)

    def leave(self, rests: dict[str, float]) -> None:
        with self.store.transaction() as connection:
            mine = leases.held(connection, self.node)
            leases.note_rests(connection, {name: rests[name] for name in mine & rests.keys()})
            leases.leave(connection, self.node)

    @property
    def queues(self) -> list[str]:
        return self._claims.queues

    def _keep(self, connection: Connection, results: Results, done: Commit) -> None:
        run, reader, now = self._run, self._identity.reader, time.time()
        documents.save(connection, run, done.placed, self.store.is_durable)
        site_templates.save(connection, run, results.templates)
        responses.save_responses(connection, run, results.robots_responses)  # advice needs them
        if self.store.is_durable:
            responses.save_visits(connection, run, done.visits, reader, self._credentials, now)
            responses.forget(connection, run, done.soft_errors)
            for url in done.withdrawn:
                documents.withdraw(connection, run, url, Cause.REPEATED)

    def _with_stored(self, connection: Connection, visits: list[Visit]) -> list[Visit]:
        if visits and self._options.learn:
            learnt = site_templates.of_run(
                connection, self._run, {split(v.url).origin for v in visits}
            )
            for visit in visits if learnt else ():
                visit.template = learnt.get(split(visit.url).origin)
        if not (visits and self.store.is_durable):
            return visits
        reader = self._identity.reader if self.reuses_readings else None
        found = responses.load(
            connection, (visit.url for visit in visits), reader, self.room_for_stored
        )
        for visit in visits:
            if visit.hops != Hop.SESSION_CHECK and (stored := found.get(visit.url)):
                is_ours = is_for_us(stored, self._credentials(visit.url), self._identity.headers)
                visit.stored = stored if is_ours or self._options.offline else None
        return visits

    def _has_credentials(self, url: str) -> bool:
        return bool(self._identity.secrets_for(url))

    def _credentials(self, url: str) -> str:
        secrets = self._identity.secrets_for(url)
        return secrets and _digest(secrets, self._salt)

    def _seeds_added_since(self, connection: Connection) -> dict[int, AddedSeed]:
        rows = connection.execute(_SEEDS_SINCE, {"last": self._last_seed})
        return {row.id: AddedSeed(row.url, row.moved_from, row.typed) for row in rows}

    def _written_since(
        self, connection: Connection, crawl: Row[Any], is_complete: bool
    ) -> tuple[dict[int, Record], bool]:
        """A refresh gives no short new page before its end, when it is known for a real one."""
        is_read = self.store.is_durable and self.wants_records and crawl.taken > self._last_place
        if not is_read or (self._awaits_end and not is_complete):
            return {}, False
        written, has_more = documents.written_after(
            connection, self._run, self._last_place, _RECORDS_AT_A_TIME, self.room_for_records
        )
        if is_complete or self._run.is_published:
            return written, has_more
        short = [record["url"] for record in written.values() if is_short(record["markdown"])]
        in_doubt = documents.changed_among(connection, self._run, short)
        self._awaits_end = bool(in_doubt)
        sure = takewhile(lambda placed: placed[1]["url"] not in in_doubt, written.items())
        return dict(sure), has_more and not in_doubt


def _add_seeds(unit: UnitOfWork, crawl: Row[Any], results: Results, done: Commit) -> list[Step]:
    """Returns what is left for the end of the transaction."""
    outlinks, seeds = results.added_outlinks, results.seed_batch
    added = [*results.added_seeds, *(visit.new_seed for visit in done.visits if visit.new_seed)]
    steps = counting.announce(added)
    if seeds and seeds.start == crawl.seeds_loaded:  # or another node has loaded them
        outlinks = seeds.outlinks + outlinks
        steps.append(counting.count_seeds(seeds.start, seeds.size, seeds.size < SEEDS_AT_A_TIME))
    unit.load(outlink.url for outlink in outlinks)
    for outlink in outlinks:
        unit.admit(outlink, None)
    return steps


@lru_cache(maxsize=4096)
def _digest(secrets: str, salt: str) -> str:
    """Slow to compute, so that a store gives no cheap way to guess a password."""
    return hashlib.scrypt(secrets.encode(), salt=salt.encode(), n=2**14, r=8, p=1, dklen=16).hex()
