"""Requests at the end of a run: for earlier documents that it did not reach, and for its session.

They go through the frontier, so that they meet the same delay, robots.txt and leases as any page.
Each borrows its URL's row there. The row is put back before the run is judged, so that `why` and a
raised limit find the frontier as the links left it.
"""

from collections.abc import Iterable
from dataclasses import asdict

from sqlalchemy import Connection, delete, insert, select, update

from hivecrawl.core.pages import Hop, Record
from hivecrawl.core.policy.duplicates import OtherPages
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.visits import Outlink, Visit
from hivecrawl.store.database import batches
from hivecrawl.store.frontier.entries import FIRST, Entry, is_recheck
from hivecrawl.store.frontier.unit_of_work import ENTRIES, UnitOfWork
from hivecrawl.store.schema import State, pack, rechecks, unpack, urls

_LIVE = Reason(Cause.UNLINKED, "it still answers")
_BORROWED = ENTRIES.join(rechecks, rechecks.c.url == urls.c.url)


def have_begun(connection: Connection) -> bool:
    return connection.execute(select(rechecks.c.url).limit(1)).first() is not None


def any_waiting(connection: Connection) -> bool:
    query = select(urls.c.url).where(urls.c.state == State.WAITING, urls.c.level == FIRST)
    return connection.execute(query.limit(1)).first() is not None


def queue(
    connection: Connection, unit: UnitOfWork, wanted: Iterable[tuple[Outlink, str | None]]
) -> None:
    """Queue the links ahead of all else. Each comes with the page that last led to its URL."""
    for batch in batches(wanted):
        unit.load(link.url for link, _ in batch)
        rows = []
        for link, referrer in batch:
            old, new = unit.get(link.url), unit.new_entry(link)
            new.level, new.referrer = FIRST, referrer
            rows.append({"url": link.url, "entry": pack(asdict(old)) if old else None})
            unit.put(new)
        connection.execute(insert(rechecks), rows)


def note_answer(
    connection: Connection, unit: UnitOfWork, entry: Entry, visit: Visit, others: OtherPages
) -> None:
    """Keep what the URL gave until the run is judged. No link is followed but a redirect."""
    document, link = visit.document, visit.redirect
    if visit.failure:
        entry.mark(State.FAILED, visit.failure)
    elif document and (soft_error := others.soft_error(document.content_hash)):
        entry.mark(State.FAILED, soft_error.reason)
    elif document and entry.state == State.WRITTEN:
        entry.mark(State.SKIPPED, _LIVE)
        row = update(rechecks).where(rechecks.c.url == entry.url)
        connection.execute(row.values(record=pack(document.record())))
    unit.put(entry)
    if link and entry.state == State.REDIRECTED:
        target = unit.get(link.url)
        is_unasked = target and target.state in (State.WAITING, State.PASSED)
        if target is None or (is_unasked and not (link.refusal or is_recheck(target.hops))):
            link.hops = entry.hops + Hop.REDIRECT
            queue(connection, unit, [(link, entry.referrer)])


def put_back(connection: Connection) -> dict[str, Entry]:
    """Give the frontier its rows back, and return those that the answers made."""
    answers: dict[str, Entry] = {}
    saved: dict[str, bytes | None] = {}
    for *values, blob in connection.execute(_BORROWED.add_columns(rechecks.c.entry)):
        if is_recheck((entry := Entry(*values)).hops):  # or a late seed has led to it
            answers[entry.url], saved[entry.url] = entry, blob
    for batch in batches(saved):
        connection.execute(delete(urls).where(urls.c.url.in_(batch)))
        if rows := [unpack(blob) for url in batch if (blob := saved[url])]:
            connection.execute(insert(urls), rows)
    return answers


def record_of(connection: Connection, url: str) -> Record | None:
    blob = connection.execute(select(rechecks.c.record).where(rechecks.c.url == url)).scalar()
    return unpack(blob) if blob else None


def forget(connection: Connection) -> None:
    connection.execute(delete(rechecks))
