"""End a run: judge its health and, if it is to be believed, publish it."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from sqlalchemy import Connection, delete, exists, func, insert, select, update

from hivecrawl.core.advice import Note
from hivecrawl.core.options.model import Options
from hivecrawl.core.pages import Hop
from hivecrawl.core.policy import health
from hivecrawl.core.policy.duplicates import suspected_soft_errors
from hivecrawl.core.policy.health import Outcome, Problem
from hivecrawl.core.policy.removal import Disposition, Removal
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import host_key
from hivecrawl.core.visits import Outlink
from hivecrawl.store import documents as stored
from hivecrawl.store import status
from hivecrawl.store.database import STREAMED, batches, crawl_row, now_in
from hivecrawl.store.frontier import logins, rechecks
from hivecrawl.store.frontier.fingerprints import SHORT_URLS
from hivecrawl.store.frontier.redirects import IS_GUESS, destination_of, entries, find_entry
from hivecrawl.store.frontier.removal import Removals, ScopeRefusal, referrers
from hivecrawl.store.frontier.unit_of_work import UnitOfWork
from hivecrawl.store.publishing import Run, is_published, publish
from hivecrawl.store.schema import (
    State,
    changes,
    crawl,
    dead_ends,
    documents,
    readings,
    unpack,
    urls,
)
from hivecrawl.store.skip_reasons import SkipReasons

_IS_PAGE = ~urls.c.hops.contains(Hop.EMBED)
_IS_KEPT = urls.c.state.in_([State.WRITTEN, State.SAVED])
_IS_STALE = urls.c.source == "stale"
_FRESH = select(func.count()).where(_IS_PAGE, _IS_KEPT, ~_IS_STALE)


class RunContext(NamedTuple):
    """What the store cannot know of a run."""

    options: Options
    scope_refusal: ScopeRefusal
    has_credentials: Callable[[str], bool]
    error: str | None  # of this node's own


def start_rechecks(connection: Connection, context: RunContext) -> None:
    """Queue the earlier documents that the run did not reach, and then its session checks."""
    if rechecks.have_begun(connection) or not connection.execute(_FRESH).scalar_one():
        return  # a run that got nothing fails anyway
    row, left = crawl_row(connection), Removals(connection, ())
    checks = logins.pages_to_check(connection, left.hashes)
    checks = [
        url for url in checks if context.has_credentials(url) and not context.scope_refusal(url)
    ]
    unreached = [url for url in left.unreached if not (context.scope_refusal(url) or url in checks)]
    wanted = [
        (Outlink(url, Hop.RECHECK, hops=Hop.RECHECK), referrer)
        for url, referrer in referrers(connection, unreached)
    ]
    for url in checks:
        entry, link = find_entry(connection, url), Outlink(url, Hop.RECHECK, hops=Hop.SESSION_CHECK)
        wanted.append((link, entry.referrer if entry else None))
    if wanted:
        unit = UnitOfWork(connection, context.options, row.next_rank)
        rechecks.queue(connection, unit, wanted)
        unit.write()
        connection.execute(update(crawl).values(next_rank=unit.next_rank))


def finish(connection: Connection, context: RunContext) -> None:
    """Mark the run as finished, and either publish it or store why it failed."""
    row, rechecked = crawl_row(connection), rechecks.put_back(connection)
    run, accepts_all = Run.of(row), context.options.max_loss == 1
    were_dead = {row.url: row.accepted for row in connection.execute(select(dead_ends))}
    accepted = {url for url, is_accepted in were_dead.items() if is_accepted}
    left = Removals(connection, were_dead).dispositions(
        run, rechecked, context.scope_refusal, row.seeds_done, accepts_all
    )
    failures = dict(_failures(connection, context))
    outcome = _outcome(connection, context, left)
    outcome.failed += [p for p, counts in failures.items() if counts and p.url not in were_dead]
    expiry = logins.expired(connection, rechecked, context.has_credentials, were_dead)
    note: Note | None = health.expired(expiry) if expiry and not accepts_all else None
    note = note or status.count(connection).no_documents
    note = note or health.failure(
        outcome, context.options.max_loss, accepted, SkipReasons(connection).advice_on
    )
    failure = context.error or (note.packed() if note else None)
    connection.execute(update(crawl).values(finished_at=now_in(connection), failure=failure))
    if failure:  # a first crawl keeps what it got, but `expire` must not vouch for it
        connection.execute(
            update(readings).where(readings.c.run == run.number).values(checked_at=0)
        )
    else:
        _publish(connection, run, left)
        logins.remember(connection, context.has_credentials, forgets=bool(expiry))
        in_doubt = [
            url for url, disposition in left.items() if disposition.reason.cause == Cause.REDIRECTS
        ]
        dead = dict.fromkeys([*in_doubt, *(problem.url for problem in failures)], False)
        dead |= {p.url: True for p in outcome.harmed if accepts_all or p.url in accepted}
        connection.execute(delete(dead_ends))
        for batch in batches(dead):
            connection.execute(insert(dead_ends), [{"url": u, "accepted": dead[u]} for u in batch])
    rechecks.forget(connection)


def _outcome(connection: Connection, context: RunContext, left: dict[str, Disposition]) -> Outcome:
    row = crawl_row(connection)
    stale = [
        Problem(entry.url, Reason(Cause.STALE, entry.detail or ""))
        for entry in entries(connection, _IS_PAGE, _IS_KEPT, _IS_STALE)
    ]
    outcome = Outcome(connection.execute(_FRESH).scalar_one(), stale[:])
    if row.published < row.run:
        earlier = select(func.count()).where(is_published(documents))
        surplus = sum(disposition.is_surplus for disposition in left.values())
        outcome.earlier = connection.execute(earlier).scalar_one() - surplus
        suspected = _suspected_soft_errors(connection, row.run)
        outcome.harmed = [*stale, *_lost(connection, left), *suspected]
        if context.options.assets != "none":
            _add_files(connection, row.good_run, outcome)
    return outcome


def _publish(connection: Connection, run: Run, left: dict[str, Disposition]) -> None:
    removals = {u: Removal(d.reason.cause, d.moved_to) for u, d in left.items() if d.is_removed}
    stored.remove(connection, run, removals)
    publish(connection, run.number)
    kept = [url for url in left if url not in removals]
    answers = ((url, rechecks.record_of(connection, url), left[url].is_stale) for url in kept)
    stored.keep(connection, run, answers)
    connection.execute(update(crawl).values(good_run=run.number))


def _suspected_soft_errors(connection: Connection, run: int) -> list[Problem]:
    """The documents that have become short pages under one title, as they do in an outage."""
    is_short = changes.c.url.in_(SHORT_URLS)
    query = select(changes.c.before, documents.c.record)
    query = query.join(documents, (documents.c.url == changes.c.url) & (documents.c.run == run))
    query = query.where(changes.c.run == run, ~changes.c.is_new, is_short)
    rows = connection.execute(query, execution_options=STREAMED)
    reason = Reason(Cause.REPEATED, "short pages under one title have replaced unlike ones")
    changed = ((unpack(before), unpack(after)) for before, after in rows)
    return [Problem(url, reason) for url in suspected_soft_errors(changed)]


def _failures(connection: Connection, context: RunContext) -> Iterator[tuple[Problem, bool]]:
    """Each link or seed that gave no page of its own, and whether that counts against the run."""
    may_fail = urls.c.state.in_([State.FAILED, State.REDIRECTED]) | (urls.c.cause == Cause.EMPTY)
    found = entries(connection, _IS_PAGE, ~IS_GUESS, ~urls.c.hops.endswith(Hop.REDIRECT), may_fail)
    destinations = [(entry, destination_of(connection, entry)) for entry in found]
    targets = Counter(end.url.partition("?")[0] for _, end in destinations if end.is_temporary)
    for entry, destination in destinations:
        sharing = targets[destination.url.partition("?")[0]] if destination.is_temporary else 0
        has_credentials = context.has_credentials(entry.url)
        if reason := health.problem_with(destination, sharing, has_credentials):
            is_elsewhere = bool(entry.via and host_key(entry.via) != host_key(destination.url))
            counts = health.counts_against(reason, destination.url, has_credentials, is_elsewhere)
            yield Problem(entry.url, reason), counts


def _lost(connection: Connection, left: dict[str, Disposition]) -> Iterator[Problem]:
    """The earlier documents whose loss counts against the run.

    A move loses nothing, if it leads to a new document that no other page moved to.
    """
    targets: set[str] = set()
    was_there = exists().where(documents.c.url == urls.c.url, is_published(documents))
    for batch in batches(
        {disposition.moved_to for disposition in left.values() if disposition.moved_to}
    ):
        new = (urls.c.url.in_(batch), urls.c.state == State.WRITTEN, ~was_there)
        targets.update(connection.execute(select(urls.c.url).where(*new)).scalars())
    for url, disposition in left.items():
        if disposition.moved_to in targets:
            targets.remove(disposition.moved_to)
        elif disposition.is_harm:
            yield Problem(url, disposition.reason)


def _add_files(connection: Connection, good_run: int, outcome: Outcome) -> None:
    """Count a mirror's files as its documents are. Embeds are renamed too often to count."""
    is_document = exists().where(documents.c.url == readings.c.url)
    files = select(readings.c.url).where(
        readings.c.run == good_run, readings.c.is_file, ~is_document
    )
    outcome.earlier += len(connection.execute(files).all())
    is_cut = (urls.c.state == State.WAITING) | (urls.c.cause == Cause.MAX_DEPTH)
    if connection.execute(select(urls.c.url).where(is_cut).limit(1)).first() is None:
        is_there = exists().where(urls.c.url == readings.c.url, urls.c.state != State.FAILED)
        missing = connection.execute(files.where(~is_there)).scalars()
        outcome.harmed += [Problem(url, Reason(Cause.UNLINKED, "or failed")) for url in missing]
