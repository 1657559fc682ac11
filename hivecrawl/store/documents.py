"""Documents, and the changes that writing and removing them make."""

from collections.abc import Iterable, Iterator, Mapping
from operator import itemgetter

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from hivecrawl.core import weights
from hivecrawl.core.fingerprint import is_same_version
from hivecrawl.core.pages import Record
from hivecrawl.core.policy.removal import Removal
from hivecrawl.store.database import STREAMED, batches, if_small
from hivecrawl.store.publishing import Run, is_published
from hivecrawl.store.schema import changes, documents, pack, repack, unpack

_BY_HASH = select(documents.c.hash, documents.c.url, documents.c.first_run).where(
    documents.c.hash.in_(bindparam("hashes", expanding=True))
)
_PUBLISHED = select(documents.c.url, documents.c.record).where(
    documents.c.url.in_(bindparam("urls", expanding=True)), is_published(documents)
)
_RECORD = select(documents.c.record)
_INSERT = insert(documents)
_UPDATE = update(documents).where(documents.c.url == bindparam("key"))


def holders(
    connection: Connection, run: Run, hashes: Iterable[str]
) -> tuple[dict[str, str], dict[str, str]]:
    """The URL that holds each content in this run, and the one that held it before."""
    found = (connection.execute(_BY_HASH, {"hashes": batch}) for batch in batches(hashes))
    rows = [row for part in found for row in part]
    return (
        {row.hash: row.url for row in rows if row.first_run == run.first},
        {row.hash: row.url for row in rows if row.first_run < run.first},
    )


def save(connection: Connection, run: Run, placed: Mapping[int, Record], durable: bool) -> None:
    for batch in batches(placed.items()):
        blobs = _versions(connection, run, [record for _, record in batch]) if durable else {}
        rows = [
            {
                "url": record["url"],
                "run": run.number,
                "first_run": run.first,
                "hash": record["content_hash"],
                "place": place,
                "record": blobs.get(record["url"]),
            }
            for place, record in batch
        ]
        connection.execute(_INSERT, sorted(rows, key=itemgetter("hash")))  # see locks.py


def _versions(connection: Connection, run: Run, records: list[Record]) -> dict[str, bytes]:
    """Note each change, and return the packed records by URL."""
    found = connection.execute(_PUBLISHED, {"urls": [record["url"] for record in records]})
    earlier, blobs, changed = {row.url: row.record for row in found}, {}, []
    for record in records:
        url, before = record["url"], earlier.get(record["url"])
        blobs[url] = repack(record, before)
        if not (before and (blobs[url] is before or is_same_version(unpack(before), record))):
            changed.append({"run": run.number, "url": url, "is_new": not before, "before": before})
    if changed:
        connection.execute(insert(changes), changed)
    return blobs


def remove(connection: Connection, run: Run, removals: Mapping[str, Removal]) -> None:
    for batch in batches(removals, 8):
        gone = delete(documents).where(documents.c.url.in_(batch))
        blobs = {row.url: row.record for row in connection.execute(gone.returning(documents))}
        common = {"run": run.number, "is_new": False}
        rows = [common | removals[u]._asdict() | {"url": u, "before": blobs[u]} for u in batch]
        connection.execute(insert(changes), rows)


def keep(connection: Connection, run: Run, kept: Iterable[tuple[str, Record | None, bool]]) -> None:
    """Bring up to date the earlier documents that stay, though this run did not write them.

    Each URL comes with the record that it gave, if any, and with whether it failed. Readers see
    this at once, so it is for the transaction that publishes the run.
    """
    hashes = []
    for url, record, is_stale in kept:
        before = connection.execute(_RECORD.where(documents.c.url == url)).scalar_one()
        old = unpack(before)
        new = old | (record or {}) | {name: old[name] for name in ("depth", "referrer")}
        new["metadata"] = new["metadata"] | ({"stale": True} if is_stale else {})
        if not is_same_version(old, new):
            change = {"run": run.number, "url": url, "is_new": False, "before": before}
            connection.execute(insert(changes), change)
        if new != old:  # hashes are unique, and two pages may trade theirs, so they come last
            connection.execute(_UPDATE, {"key": url, "record": pack(new), "hash": url})
            hashes.append({"key": url, "hash": new["content_hash"]})
    if hashes:
        connection.execute(_UPDATE, hashes)


def withdraw(connection: Connection, run: Run, url: str, reason: str) -> None:
    """Take back a document that this run wrote."""
    if run.is_published:
        remove(connection, run, {url: Removal(reason)})
    else:
        for table in (documents, changes):
            connection.execute(delete(table).where(table.c.url == url, table.c.run == run.number))


def changed_among(connection: Connection, run: Run, urls: list[str]) -> set[str]:
    query = select(changes.c.url).where(changes.c.url.in_(urls), changes.c.run == run.number)
    return set(connection.execute(query).scalars()) if urls else set()


def written_after(
    connection: Connection, run: Run, place: int, most: int, most_bytes: int
) -> tuple[dict[int, Record], bool]:
    """A part of a run's output, by place, and whether more may follow."""
    of_run, written = documents.c.first_run == run.first, {}
    query = select(documents.c.place, if_small(documents.c.record)).order_by(documents.c.place)
    query = query.where(of_run, documents.c.place > place).limit(most)
    for at, blob in connection.execute(query).all():
        if blob is None:
            blob = connection.scalar(_RECORD.where(of_run, documents.c.place == at))
        if blob:
            written[at] = record = unpack(blob)
            most_bytes -= weights.of_record(record)
        if most_bytes < 0 or not blob:  # another node may have withdrawn it just now
            return written, True
    return written, len(written) == most


def current(connection: Connection) -> Iterator[Record]:
    """The last good run's documents in its order, then earlier ones that it did not reach."""
    # Reading a run at a time lets the index give the order, with no sort of whole records.
    runs = select(documents.c.first_run).distinct().order_by(documents.c.first_run.desc())
    for run in connection.execute(runs).scalars().all():
        query = select(documents.c.record).order_by(documents.c.place)
        query = query.where(documents.c.first_run == run, is_published(documents))
        yield from map(unpack, connection.execute(query, execution_options=STREAMED).scalars())
