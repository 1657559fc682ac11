"""End a run: judge its health and, if it is to be believed, publish it."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from sqlalchemy import Connection, delete, exists, func, insert, select, update

from hivecrawl.core.pages import Hop
from hivecrawl.core.policy import health
from hivecrawl.core.policy.fates import Fate, Removal
from hivecrawl.core.policy.health import Outcome, Setback
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import host_key
from hivecrawl.store import documents as stored
from hivecrawl.store import queries
from hivecrawl.store.database import batches, crawl_row, now_in
from hivecrawl.store.frontier.ending import IS_GUESS, ending_of, entries
from hivecrawl.store.frontier.removal import ScopeRefusal, fates
from hivecrawl.store.obstacles import Obstacles
from hivecrawl.store.publishing import Run, is_published, publish
from hivecrawl.store.schema import State, crawl, dead_ends, documents, readings, urls

_IS_PAGE = ~urls.c.hops.contains(Hop.EMBED)
_IS_KEPT = urls.c.state.in_([State.WRITTEN, State.SAVED])
_IS_STALE = urls.c.source == "stale"


class Judge(NamedTuple):
    """What the store cannot know of a run."""

    max_loss: float
    scope_refusal: ScopeRefusal
    has_credentials: Callable[[str], bool]
    has_assets: bool
    error: str | None  # of this node's own


def finish(connection: Connection, judge: Judge) -> None:
    row = crawl_row(connection, lock=True)
    if row.finished_at is not None:
        return
    run, accepts_all = Run.of(row), judge.max_loss == 1
    left: dict[str, Fate] = {}
    if not run.is_published:
        left = fates(connection, run, row.seeds_done, judge.scope_refusal, accepts_all)
    were_dead = {row.url: row.accepted for row in connection.execute(select(dead_ends))}
    failures = dict(_failures(connection, judge))
    stale = [
        Setback(entry.url, Reason(Cause.STALE, entry.detail or ""))
        for entry in entries(connection, _IS_PAGE, _IS_KEPT, _IS_STALE)
    ]
    fresh = select(func.count()).where(_IS_PAGE, _IS_KEPT, ~_IS_STALE)
    outcome = Outcome(connection.execute(fresh).scalar_one(), stale[:])
    outcome.failed += [s for s, counts in failures.items() if counts and s.url not in were_dead]
    if not run.is_published:
        earlier = select(func.count()).where(is_published(documents))
        surplus = sum(fate.is_surplus for fate in left.values())
        outcome.earlier = connection.execute(earlier).scalar_one() - surplus
        outcome.harmed = [*stale, *_lost(connection, left)]
        if judge.has_assets:
            _add_files(connection, row.good_run, outcome)
    accepted = {url for url, is_accepted in were_dead.items() if is_accepted}
    note = queries.count(connection).no_documents
    note = note or health.failure(
        outcome, judge.max_loss, accepted, Obstacles(connection).advice_on
    )
    failure = judge.error or (note.packed() if note else None)
    connection.execute(update(crawl).values(finished_at=now_in(connection), failure=failure))
    if failure:  # a first crawl keeps what it got, but `expire` must not vouch for it
        connection.execute(
            update(readings).where(readings.c.run == run.number).values(checked_at=0)
        )
        return
    removals = {u: Removal(f.reason.cause, f.moved_to) for u, f in left.items() if f.is_removed}
    stored.remove(connection, run, removals)
    publish(connection, run.number)
    connection.execute(update(crawl).values(good_run=run.number))
    in_doubt = [url for url, fate in left.items() if fate.reason.cause == Cause.REDIRECTS]
    dead = dict.fromkeys([*in_doubt, *(setback.url for setback in failures)], False)
    dead |= {s.url: True for s in outcome.harmed if accepts_all or s.url in accepted}
    connection.execute(delete(dead_ends))
    for batch in batches(dead):
        connection.execute(insert(dead_ends), [{"url": u, "accepted": dead[u]} for u in batch])


def _failures(connection: Connection, judge: Judge) -> Iterator[tuple[Setback, bool]]:
    """Each link or seed that gave no page of its own, and whether that counts against the run."""
    may_fail = urls.c.state.in_([State.FAILED, State.REDIRECTED]) | (urls.c.cause == Cause.EMPTY)
    found = entries(connection, _IS_PAGE, ~IS_GUESS, ~urls.c.hops.endswith(Hop.REDIRECT), may_fail)
    endings = [(entry, ending_of(connection, entry)) for entry in found]
    targets = Counter(end.url.partition("?")[0] for _, end in endings if end.is_temporary)
    for entry, ending in endings:
        sharing = targets[ending.url.partition("?")[0]] if ending.is_temporary else 0
        has_credentials = judge.has_credentials(entry.url)
        if reason := health.trouble(ending, sharing, has_credentials):
            is_elsewhere = bool(entry.via and host_key(entry.via) != host_key(ending.url))
            counts = health.counts_against(reason, ending.url, has_credentials, is_elsewhere)
            yield Setback(entry.url, reason), counts


def _lost(connection: Connection, left: dict[str, Fate]) -> Iterator[Setback]:
    """A move loses nothing, if it leads to a new document that no other page moved to."""
    targets: set[str] = set()
    was_there = exists().where(documents.c.url == urls.c.url, is_published(documents))
    for batch in batches({fate.moved_to for fate in left.values() if fate.moved_to}):
        new = (urls.c.url.in_(batch), urls.c.state == State.WRITTEN, ~was_there)
        targets.update(connection.execute(select(urls.c.url).where(*new)).scalars())
    for url, fate in left.items():
        if fate.moved_to in targets:
            targets.remove(fate.moved_to)
        elif fate.is_harm:
            yield Setback(url, fate.reason)


def _add_files(connection: Connection, good_run: int, outcome: Outcome) -> None:
    """A mirror's files count as its documents do. Embeds are renamed too often to count."""
    is_document = exists().where(documents.c.url == readings.c.url)
    files = select(readings.c.url).where(
        readings.c.run == good_run, readings.c.is_file, ~is_document
    )
    outcome.earlier += len(connection.execute(files).all())
    is_cut = (urls.c.state == State.WAITING) | (urls.c.cause == Cause.MAX_DEPTH)
    if connection.execute(select(urls.c.url).where(is_cut).limit(1)).first() is None:
        is_there = exists().where(urls.c.url == readings.c.url, urls.c.state != State.FAILED)
        missing = connection.execute(files.where(~is_there)).scalars()
        outcome.harmed += [Setback(url, Reason(Cause.UNLINKED, "or failed")) for url in missing]
