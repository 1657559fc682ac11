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

from sqlalchemy import Connection, Row, bindparam, func, select, update

from hivecrawl.core.options.model import Options
from hivecrawl.core.pages import Hop, Record
from hivecrawl.core.policy.duplicates import ShortPage, is_short
from hivecrawl.core.policy.http_rules import is_for_us
from hivecrawl.core.progress import Counts
from hivecrawl.core.seen_links import SeenLinks
from hivecrawl.core.site_template import Template
from hivecrawl.core.urls.parts import split
from hivecrawl.core.visits import AddedSeed, HttpResponse, Outlink, Stored, Visit
from hivecrawl.store import documents, locks, responses, schema, site_templates
from hivecrawl.store.database import Database, Step, crawl_row, now_in
from hivecrawl.store.frontier import (
    counting,
    duplicates,
    editions,
    fingerprints,
    finishing,
    lastmods,
    leases,
    rechecks,
    runs,
)
from hivecrawl.store.frontier.claims import Bounds, Claims
from hivecrawl.store.frontier.commit import Commit
from hivecrawl.store.frontier.entries import Entry
from hivecrawl.store.frontier.removal import ScopeRefusal
from hivecrawl.store.frontier.unit_of_work import UnitOfWork
from hivecrawl.store.frontier.url_patterns import UrlPatterns
from hivecrawl.store.publishing import Run

SEEDS_AT_A_TIME = 10_000
_RECORDS_AT_A_TIME = 100
_TRIES_SIDE_BY_SIDE = 4  # then the other nodes wait, so that no batch collides for ever
_SECONDS_BETWEEN_LOOKS = 1
_UPDATE_CRAWL = update(schema.crawl)
_COUNT_WAITING = select(func.count()).where(schema.urls.c.state == schema.State.WAITING)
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
    short_pages: list[ShortPage] = field(default_factory=list)  # also of visits that come later
    robots_responses: list[tuple[str, HttpResponse]] = field(default_factory=list)
    seed_batch: SeedBatch | None = None
    added_seeds: list[AddedSeed] = field(default_factory=list)
    added_outlinks: list[Outlink] = field(default_factory=list)
    rests: dict[str, float] = field(default_factory=dict)  # by queue

    def is_empty(self) -> bool:
        seeds = self.seed_batch or self.added_seeds
        return not (
            self.visits or self.arrivals or self.short_pages or self.robots_responses or seeds
        )


@dataclass
class Batch:
    """What it gets back."""

    records: list[Record] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)  # those that changed
    visits: list[Visit] = field(default_factory=list)
    queued_again: list[Visit] = field(default_factory=list)  # their answers are worth keeping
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
    """One node's view of a run. Its methods block, and each may be tried again if the store fails.

    Without `wants_records`, none are read back from a project. Without `reuses_readings`, a stored
    response comes with its body, to be read again.
    """

    def __init__(
        self,
        store: Database,
        options: Options,
        bounds: Bounds,
        identity: CacheIdentity,
        *,
        wants_records: bool = True,
        reuses_readings: bool = True,
        room_for_records: int = sys.maxsize,
    ) -> None:
        self.store, self._options, self._identity = store, options, identity
        self.wants_records, self.reuses_readings = wants_records, reuses_readings
        self.room_for_records = room_for_records  # bytes, in one batch
        self.room_for_stored = sys.maxsize  # likewise; the caller sets it before each exchange
        self.node = leases.new_node_name()
        self._claims = Claims(self.node, bounds, options.max_pages)
        self._lease_seconds = bounds.lease_seconds
        self._seen = SeenLinks()
        self._waiting: set[str] = set()  # pages that were read, and wait for a plainer one
        self._last_place = self._last_seed = 0  # of the records and added seeds given so far
        self._committed = 0  # visits
        self._looked_at = 0.0  # for stalled nodes
        self._holds_records = False  # until the run is complete; see `_records_since`
        self._has_promoted = False  # the deferred duplicates, since the run became complete
        self._is_rechecking = False
        self.is_watched = False  # whether to keep `counts` up to date
        self.counts: Counts | None = None
        self._counted_at = 0.0

    def begin(self, terms: runs.Terms, given: dict[str, Any], job: str | None = None) -> runs.Start:
        with self.store.transaction() as connection:
            start = runs.begin(self.store, connection, self.node, terms, given, job)
            runs.enrol(connection, self.node, now_in(connection) + self._lease_seconds)
            row = crawl_row(connection)
            self._run, self._salt = Run.of(row), row.salt
        return start

    def has_had_a_good_run(self) -> bool:
        with self.store.transaction() as connection:
            return bool(crawl_row(connection).good_run)

    def exchange(self, results: Results, batch: Batch) -> None:
        """Commit `results` and fill in `batch`. After a failure, call it with the same two."""
        if not batch.has_handed_in:
            self.hand_in(results, batch)
            batch.has_handed_in = True
        self._take_next(results.rests, batch)
        if not batch.is_complete:
            self._has_promoted = False
        elif self.store.is_durable and not self._has_promoted:
            self._promote_deferred()
            self._has_promoted = batch.has_more_records = True

    def hand_in(self, results: Results, batch: Batch) -> None:
        """Commit `results` side by side with other nodes, or alone if that keeps colliding."""
        idle = self._claims.idle_after(results.visits)
        if results.is_empty() and not idle:
            return
        for _ in range(_TRIES_SIDE_BY_SIDE if self.store.is_shared else 0):
            with suppress(locks.CollisionError):
                self._commit(results, batch, idle, alone=False)
                return
        self._commit(results, batch, idle, alone=True)

    def finish(self, scope_refusal: ScopeRefusal, error: str | None) -> bool:
        """End the run. Returns False if there are pages to ask for again first."""
        context = finishing.RunContext(self._options, scope_refusal, self._has_credentials, error)
        with self.store.transaction() as connection:
            crawl = crawl_row(connection, lock=True)
            if crawl.run != self._run.number or crawl.finished_at is not None:
                return True
            if not error:
                finishing.start_rechecks(connection, context)
                self._is_rechecking = rechecks.any_waiting(connection)
            if error or not self._is_rechecking:
                finishing.finish(connection, context)
                return True
        self._claims.look_again()
        return False

    def stored(self, url: str) -> Stored | None:
        """Load all that is stored for a URL, for a visit that got only an outline of it."""
        with self.store.transaction() as connection:
            return responses.load(connection, [url], self._reusable_reader).get(url)

    def date_sample(self, queue: str) -> list[str]:
        """The URLs on which to test the dates that the queue's sitemaps give."""
        with self.store.transaction() as connection:
            return lastmods.sample(connection, queue)

    def leave(self, rests: dict[str, float]) -> None:
        with self.store.transaction() as connection:
            mine = leases.held(connection, self.node)
            leases.note_rests(connection, {name: rests[name] for name in mine & rests.keys()})
            leases.leave(connection, self.node)

    @property
    def queues(self) -> list[str]:
        return self._claims.queues

    # Handing in

    def _commit(self, results: Results, batch: Batch, idle: set[str], *, alone: bool) -> None:
        """Store `results` in one transaction, whose steps follow the order in store/locks.py."""
        handed, options = results.visits, self._options
        with self.store.transaction() as connection:
            locks.take_turn(connection, alone=alone)
            crawl, mine = crawl_row(connection), leases.held(connection, self.node)
            # The run may have ended, and another begun, while we were paused.
            if crawl.run != self._run.number:
                results = Results()
            visits = [visit for visit in results.visits if visit.queue in mine]
            arrived = [visit for visit in results.arrivals if visit.queue in mine]
            held = {*arrived} - {*visits}
            unit = UnitOfWork(connection, options, crawl.next_rank, alone)
            fingerprints.add_short_pages(connection, results.short_pages)
            if options.editions == "one":
                editions.judge(connection, unit, arrived, options)
            commit = Commit(
                connection, unit, self._run, crawl.taken, visits, options, self._waiting
            )
            commit.add_visits(self._has_credentials)
            self._save(connection, results, commit)
            # Links come last, since other nodes may meet the same ones and wait for this one.
            commit.admit_links(held, results.arrivals, self._seen)
            seed_steps = _add_seeds(unit, crawl, results, commit.visits)
            woken = commit.write()
            released = self._claims.release(connection, idle & mine, results.rests)
            steps = [counting.count(crawl, commit, unit.next_rank, options.max_pages)]
            steps += [] if alone else counting.move_back(crawl, commit)
            self.store.end_with(connection, steps + seed_steps)
        self._claims.handed_in(handed, held, woken, released)
        self._committed += len(commit.visits)
        self._seen.add(commit.admitted)
        self._waiting, batch.queued_again = commit.waiting, commit.queued_again
        batch.entries = list(unit.changed.values())
        if not self.store.is_durable:
            batch.records = list(commit.output.placed.values())

    def _save(self, connection: Connection, results: Results, commit: Commit) -> None:
        run, reader, now = self._run, self._identity.reader, time.time()
        site_templates.save(connection, run, results.templates)
        responses.save_responses(connection, run, results.robots_responses)  # advice needs them
        if self.store.is_durable:
            responses.save_visits(connection, run, commit.visits, reader, self._credentials, now)
        if self.store.is_durable and self._options.revalidate == "sitemap":
            lastmods.save(connection, commit.visits, self._options)
        commit.output.save(connection, run, self.store.is_durable)

    def _promote_deferred(self) -> None:
        with self.store.transaction() as connection:
            crawl, run, options = crawl_row(connection, lock=True), self._run, self._options
            if crawl.run == run.number and crawl.finished_at is None:
                unit = UnitOfWork(connection, options, crawl.next_rank)
                taken = duplicates.promote_deferred(connection, unit, run, crawl.taken, options)
                unit.write()
                connection.execute(_UPDATE_CRAWL, {"taken": taken})

    # Taking what comes next

    def _take_next(self, rests: dict[str, float], batch: Batch) -> None:
        """Claim URLs and read the new seeds and records, in one transaction."""
        asked_at, claims, most = time.monotonic(), self._claims.copy(), self._options.max_pages
        with self.store.transaction() as connection:
            # Read first: if nothing is pending now, all that is read below is final.
            pending = claims.is_busy or leases.any_pending(connection)
            crawl, now = crawl_row(connection), now_in(connection)
            pending = pending or leases.any_pending(connection)  # the last seeds came in between
            claims.is_full = most is not None and crawl.taken >= most
            is_over = self._is_over(connection, crawl, claims.is_full)
            if not is_over:
                self._free_stuck_queues(connection, now)
                batch.lost_queues, batch.rests = claims.tend_leases(connection, now, rests)
                batch.visits = self._claim(connection, claims, crawl.taken, now)
            alive = {"alive_until": now + self._lease_seconds, "in_flight": claims.in_flight}
            leases.report(connection, self.node, settled=self._committed, **alive)
            seeds = self._seeds_since(connection)
            if self.is_watched and abs(now - self._counted_at) > _SECONDS_BETWEEN_LOOKS:
                waiting, self._counted_at = connection.execute(_COUNT_WAITING).scalar_one(), now
                self.counts = Counts(crawl.taken, crawl.settled, waiting, crawl.seeds_done)
            is_complete = is_over or (crawl.seeds_done and not pending and not claims.is_busy)
            is_final = is_complete and self._has_promoted
            records, has_more = self._records_since(connection, crawl, is_final)
        self._claims = claims
        self._last_seed = max(seeds, default=self._last_seed)
        self._last_place = max(records, default=self._last_place)
        batch.added_seeds = list(seeds.values())
        batch.records += records.values()
        batch.has_more_records = has_more
        batch.leased_until = asked_at + self._lease_seconds / 2
        batch.taken, batch.seeds_loaded = crawl.taken, crawl.seeds_loaded
        running_low = crawl.seeds_loaded - crawl.settled < SEEDS_AT_A_TIME / 2 or not pending
        batch.wants_seeds = running_low and not (crawl.seeds_done or is_over or claims.is_full)
        batch.is_complete = is_complete

    @property
    def _may_pass_the_cap(self) -> bool:
        """Whether there may be URLs that max_pages does not stop: parts of pages, and rechecks."""
        return self._options.assets != "none" or self._is_rechecking

    def _is_over(self, connection: Connection, crawl: Row[Any], is_full: bool) -> bool:
        """Whether nothing more may be claimed: another run has begun, or max_pages is reached."""
        if crawl.run != self._run.number:
            return True
        return is_full and not (self._may_pass_the_cap and leases.any_parts_waiting(connection))

    def _free_stuck_queues(self, connection: Connection, now: float) -> None:
        """Disconnect any node that is paused in a transaction, and so keeps its queues locked."""
        if self.store.is_shared and abs(now - self._looked_at) > _SECONDS_BETWEEN_LOOKS:
            self._looked_at = now
            if leases.any_overdue(connection, now):
                self.store.end_stalled(connection)

    def _claim(self, connection: Connection, claims: Claims, taken: int, now: float) -> list[Visit]:
        """The next visits, each with its site's template and what is stored for its URL."""
        visits = claims.claim_parts(connection) if self._may_pass_the_cap else []
        visits += claims.claim(connection, taken, now)
        patterns = UrlPatterns(connection, visits, self._options)
        visits = claims.limit_samples(visits, patterns.sampled(visits))
        for visit in visits:
            visit.seen = self._seen
        if visits and self._options.learn:
            self._add_templates(connection, visits)
        if visits and self.store.is_durable:
            self._add_stored(connection, visits)
        patterns.spare_requests(visits, taken)
        return visits

    def _add_templates(self, connection: Connection, visits: list[Visit]) -> None:
        origins = {split(visit.url).origin for visit in visits}
        if learnt := site_templates.of_run(connection, self._run, origins):
            for visit in visits:
                visit.template = learnt.get(split(visit.url).origin)

    def _add_stored(self, connection: Connection, visits: list[Visit]) -> None:
        urls = (visit.url for visit in visits)
        found = responses.load(connection, urls, self._reusable_reader, self.room_for_stored)
        for visit in visits:
            if visit.hops != Hop.SESSION_CHECK and (stored := found.get(visit.url)):
                is_ours = is_for_us(stored, self._credentials(visit.url), self._identity.headers)
                visit.stored = stored if is_ours or self._options.offline else None
        if self._options.revalidate == "sitemap":
            lastmods.add_to(connection, visits)

    def _seeds_since(self, connection: Connection) -> dict[int, AddedSeed]:
        rows = connection.execute(_SEEDS_SINCE, {"last": self._last_seed})
        return {row.id: AddedSeed(row.url, row.moved_from, row.typed) for row in rows}

    def _records_since(
        self, connection: Connection, crawl: Row[Any], is_final: bool
    ) -> tuple[dict[int, Record], bool]:
        """A project's next records by place, and whether more are ready.

        A refresh stops before a short page that has changed, until the run's documents are final,
        since that page may yet prove to be a soft error.
        """
        is_read = self.store.is_durable and self.wants_records and crawl.taken > self._last_place
        if not is_read or (self._holds_records and not is_final):
            return {}, False
        written, has_more = documents.written_after(
            connection, self._run, self._last_place, _RECORDS_AT_A_TIME, self.room_for_records
        )
        if is_final or self._run.is_published:
            return written, has_more
        short = [record["url"] for record in written.values() if is_short(record["markdown"])]
        in_doubt = documents.changed_among(connection, self._run, short)
        self._holds_records = bool(in_doubt)
        sure = takewhile(lambda placed: placed[1]["url"] not in in_doubt, written.items())
        return dict(sure), has_more and not in_doubt

    # Whom a stored response is for

    @property
    def _reusable_reader(self) -> str | None:
        return self._identity.reader if self.reuses_readings else None

    def _has_credentials(self, url: str) -> bool:
        return bool(self._identity.secrets_for(url))

    def _credentials(self, url: str) -> str:
        secrets = self._identity.secrets_for(url)
        return secrets and _digest(secrets, self._salt)


def _add_seeds(
    unit: UnitOfWork, crawl: Row[Any], results: Results, committed: list[Visit]
) -> list[Step]:
    """Queue the new seeds, and return the steps that are left for the end of the transaction."""
    outlinks, seeds = results.added_outlinks, results.seed_batch
    added = [*results.added_seeds, *(visit.new_seed for visit in committed if visit.new_seed)]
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
    """A salted hash of the secrets. It is slow, so a store is no cheap way to guess a password."""
    return hashlib.scrypt(secrets.encode(), salt=salt.encode(), n=2**14, r=8, p=1, dklen=16).hex()
