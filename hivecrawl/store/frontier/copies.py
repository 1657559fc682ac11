"""Pages that repeat another: stand-ins, and copies of what another host holds."""

from collections.abc import Iterable

from sqlalchemy import Connection, delete, insert, select

from hivecrawl.core.options.model import Options
from hivecrawl.core.pages import Record
from hivecrawl.core.policy.fates import hinders
from hivecrawl.core.policy.repeats import Sighting, stands_in
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.store import documents
from hivecrawl.store.database import batches
from hivecrawl.store.frontier.ledger import Ledger
from hivecrawl.store.publishing import Run
from hivecrawl.store.schema import State, pack, reserves, sightings, unpack

_URLS_COMPARED = 200


def note(connection: Connection, seen: list[Sighting]) -> None:
    if seen:
        connection.execute(insert(sightings), [sighting._asdict() for sighting in seen])


def stand_ins(connection: Connection, hashes: Iterable[str]) -> dict[str, list[str]]:
    """Those of the contents that only stand in for others, with URLs that gave each."""
    by_hash: dict[str, list[Sighting]] = {}
    for batch in batches(hashes):
        for row in connection.execute(select(sightings).where(sightings.c.hash.in_(batch))):
            by_hash.setdefault(row.hash, []).append(Sighting(*row))
    return {
        content: [sighting.url for sighting in seen]
        for content, seen in by_hash.items()
        if stands_in(seen[:_URLS_COMPARED])
    }


def reserve(connection: Connection, record: Record, holder: str) -> None:
    values = {"url": record["url"], "hash": record["content_hash"], "holder": holder}
    connection.execute(insert(reserves).values(record=pack(record), **values))


def call_up(connection: Connection, ledger: Ledger, run: Run, taken: int, options: Options) -> int:
    """At the end of a run, write the copies whose holder is gone. Returns the new `taken`."""
    for batch in batches(connection.execute(select(reserves.c.url)).scalars().all(), 100):
        rows = connection.execute(select(reserves).where(reserves.c.url.in_(batch))).all()
        held = documents.holders(connection, run, (row.hash for row in rows))[0]
        found: dict[int, Record] = {}
        for row in sorted(rows, key=lambda row: row.url):
            copy, holder = ledger.get(row.url), ledger.get(row.holder)
            may_stay = holder and holder.reason and hinders(holder.reason)
            is_full = options.max_pages is not None and taken >= options.max_pages
            if copy is None or (row.hash not in held and (may_stay or is_full)):
                continue
            if held.setdefault(row.hash, row.url) == row.url:
                taken += 1
                found[taken] = unpack(row.record)
                copy.mark(State.WRITTEN)
            else:
                copy.mark_duplicate(held[row.hash])
            ledger.put(copy)
        documents.save(connection, run, found, durable=True)
    connection.execute(delete(reserves))
    return taken


def repeated(urls: list[str]) -> Reason:
    return Reason(Cause.REPEATED, f"{urls[0]} and others give this same short page")
