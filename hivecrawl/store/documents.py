"""Documents, their older versions, and what changed between runs."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from sqlalchemy import (
    Connection,
    Select,
    bindparam,
    delete,
    exists,
    func,
    insert,
    literal,
    select,
    update,
)

from hivecrawl.core.records import Document
from hivecrawl.store.database import batches
from hivecrawl.store.schema import changes, crawl, documents, pack, unpack

Record = dict[str, Any]

_STREAMED = {"yield_per": 50}
_URL_IS_GIVEN = documents.c.url.in_(bindparam("urls", expanding=True))
_HOLDERS = select(documents.c.hash, documents.c.url).where(
    documents.c.run == bindparam("run"), documents.c.hash.in_(bindparam("hashes", expanding=True))
)
_INSERT = insert(documents)


class Change(NamedTuple):
    url: str
    before: Record | None
    after: Record | None

    @property
    def kind(self) -> str:
        return "added" if self.before is None else "changed" if self.after else "removed"


def holders(connection: Connection, run: int, hashes: Iterable[str]) -> dict[str, str]:
    """The URL that holds each content in this run."""
    found = (connection.execute(_HOLDERS, {"run": run, "hashes": b}) for b in batches(hashes))
    return {row.hash: row.url for rows in found for row in rows}


def save(connection: Connection, run: int, placed: dict[int, Document], durable: bool) -> None:
    for batch in batches(placed.items()):
        if durable:
            _keep_older_versions(connection, run, [document for _, document in batch])
        rows = [
            {
                "url": document.url,
                "hash": document.content_hash,
                "run": run,
                "place": place,
                "removed": False,
                "left_out": False,
                "record": pack(document.record()) if durable else None,
            }
            for place, document in batch
        ]
        connection.execute(_INSERT, rows)


def _keep_older_versions(connection: Connection, run: int, new: list[Document]) -> None:
    deleted = delete(documents).where(_URL_IS_GIVEN).returning(documents)
    rows = connection.execute(deleted, {"urls": [document.url for document in new]})
    old = {row.url: row for row in rows if not row.removed}
    changed = [
        {"run": run, "url": d.url, "before": old[d.url].record if d.url in old else None}
        for d in new
        if d.url not in old or old[d.url].hash != d.content_hash
    ]
    if changed:
        connection.execute(insert(changes), changed)


def remove(connection: Connection, run: int, gone: Iterable[str]) -> None:
    for batch in batches(gone):
        present = documents.c.url.in_(batch) & ~documents.c.removed
        last = select(literal(run), documents.c.url, documents.c.record).where(present)
        connection.execute(insert(changes).from_select(["run", "url", "before"], last))
        connection.execute(update(documents).where(present).values(removed=True, record=None))


def leave_out(connection: Connection, unwanted: Iterable[str]) -> None:
    for batch in batches(unwanted):
        connection.execute(
            update(documents).where(documents.c.url.in_(batch)).values(left_out=True)
        )


def written_after(connection: Connection, run: int, place: int, most: int) -> dict[int, Record]:
    """A part of a run's output, by place."""
    query = select(documents.c.place, documents.c.record).where(
        documents.c.run == run, documents.c.place > place, ~documents.c.removed
    )
    rows = connection.execute(query.order_by(documents.c.place).limit(most))
    return {row.place: unpack(row.record) for row in rows}


def _current() -> Select[Any]:
    newer = documents.alias()
    has_moved = exists().where(
        newer.c.run == select(crawl.c.run).scalar_subquery(),
        newer.c.hash == documents.c.hash,
        newer.c.run > documents.c.run,
    )
    return select(documents.c.record).where(~documents.c.removed, ~documents.c.left_out, ~has_moved)


def current(connection: Connection) -> Iterator[Record]:
    """The last run's documents in its order, then earlier ones that it did not reach."""
    # Reading a run at a time lets the index give the order, with no sort of whole records.
    runs = select(documents.c.run).distinct().order_by(documents.c.run.desc())
    for run in connection.execute(runs).scalars().all():
        query = _current().where(documents.c.run == run).order_by(documents.c.place)
        yield from map(unpack, connection.execute(query, execution_options=_STREAMED).scalars())


def older_versions(connection: Connection) -> Iterator[Record]:
    """Each version that a change or a removal replaced, oldest first."""
    query = select(changes.c.run, changes.c.before).where(changes.c.before.is_not(None))
    for run, blob in connection.execute(query.order_by(changes.c.id), execution_options=_STREAMED):
        yield {"replaced_in_run": run, **unpack(blob)}


def changes_since(connection: Connection, run: int) -> Iterator[Change]:
    """The net change of each page from the end of `run` until now."""
    firsts = select(func.min(changes.c.id)).where(changes.c.run > run).group_by(changes.c.url)
    query = (
        select(changes.c.url, changes.c.before, documents.c.record)
        .join(documents, documents.c.url == changes.c.url)
        .where(changes.c.id.in_(firsts))
        .order_by(changes.c.id)
    )
    for url, *blobs in connection.execute(query, execution_options=_STREAMED):
        before, after = (unpack(blob) if blob else None for blob in blobs)
        if (before or {}).get("content_hash") != (after or {}).get("content_hash"):
            yield Change(url, before, after)
