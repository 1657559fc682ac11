"""End a run: judge its health and, if it is to be believed, publish it."""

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
from hivecrawl.store.frontier.ending import ending_of, entries
from hivecrawl.store.frontier.removal import ScopeRefusal, fates
from hivecrawl.store.publishing import Run, is_published, publish
from hivecrawl.store.schema import State, crawl, dead_ends, documents, urls

_IS_PAGE = ~urls.c.hops.contains(Hop.EMBED)
_IS_KEPT = urls.c.state.in_([State.WRITTEN, State.SAVED])
_MAY_FAIL = (State.FAILED, State.REDIRECTED)


class Judge(NamedTuple):
    """What the store cannot know of a run."""

    max_loss: float
    scope_refusal: ScopeRefusal
    has_credentials: Callable[[str], bool]
    error: str | None = None  # of this node's own


def finish(connection: Connection, judge: Judge) -> None:
    row = crawl_row(connection, lock=True)
    if row.finished_at is not None:
        return
    run = Run.of(row)
    left = {} if run.is_published else fates(connection, run, row.seeds_done, judge.scope_refusal)
    setbacks = list(_failures(connection))
    outcome = _outcome(connection, run, left, setbacks, judge)
    failure = (
        judge.error
        or queries.count(connection).no_documents
        or health.failure(outcome, judge.max_loss)
    )
    connection.execute(update(crawl).values(finished_at=now_in(connection), failure=failure))
    if not failure:
        removals = {u: Removal(f.reason.cause, f.moved_to) for u, f in left.items() if f.is_removed}
        stored.remove(connection, run, removals)
        publish(connection, run.number)
        connection.execute(update(crawl).values(good_run=run.number))
        in_doubt = {url for url, fate in left.items() if fate.reason.cause == Cause.REDIRECTS}
        connection.execute(delete(dead_ends))
        for batch in batches(in_doubt | {setback.url for setback, _ in setbacks}):
            connection.execute(insert(dead_ends), [{"url": url} for url in batch])


def _failures(connection: Connection) -> Iterator[tuple[Setback, bool]]:
    """Each link or seed that ended in a failure, and whether it leads to another host."""
    is_asked_for = _IS_PAGE & ~urls.c.hops.endswith(Hop.REDIRECT)
    for entry in entries(connection, is_asked_for, urls.c.state.in_(_MAY_FAIL)):
        ending = ending_of(connection, entry)
        if ending.reason and ending.reason.is_failure:
            is_elsewhere = bool(entry.via and host_key(entry.via) != host_key(ending.url))
            yield Setback(entry.url, ending.reason), is_elsewhere


def _outcome(
    connection: Connection,
    run: Run,
    left: dict[str, Fate],
    setbacks: list[tuple[Setback, bool]],
    judge: Judge,
) -> Outcome:
    is_stale = urls.c.source == "stale"
    stale = [
        Setback(entry.url, Reason(Cause.STALE, entry.detail or ""))
        for entry in entries(connection, _IS_PAGE, _IS_KEPT, is_stale)
    ]
    were_dead = set(connection.execute(select(dead_ends.c.url)).scalars())
    failed = [
        Setback(url, reason)
        for (url, reason), is_elsewhere in setbacks
        if url not in were_dead
        and health.counts_against(reason, judge.has_credentials(url), is_elsewhere)
    ]
    fresh = select(func.count()).where(_IS_PAGE, _IS_KEPT, ~is_stale)
    outcome = Outcome(connection.execute(fresh).scalar_one(), stale + failed)
    if not run.is_published:
        earlier = select(func.count()).where(is_published(documents))
        outcome.earlier = connection.execute(earlier).scalar_one()
        outcome.harmed = stale + list(_lost(connection, left))
    return outcome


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
