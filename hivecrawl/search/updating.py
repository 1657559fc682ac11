"""Bring an index up to date with a crawl, by its change feed."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from hivecrawl.core.pages import Record
from hivecrawl.search.index import Index
from hivecrawl.store import documents as stored
from hivecrawl.store.database import STREAMED, batches, crawl_row
from hivecrawl.store.publishing import is_published
from hivecrawl.store.schema import changes, documents, unpack


class _Mark(NamedTuple):
    """The published changes up to some id."""

    last: int
    total: int
    last_url: str | None


class _Position(NamedTuple):
    salt: str  # a crawl that is made again under the same name has another
    run: int
    started_at: float | None
    published: int
    mark: _Mark


def catch_up(index: Index, connection: Connection) -> None:
    crawl, kept = crawl_row(connection), index.position()
    now = _Position(crawl.salt, crawl.run, crawl.started_at, crawl.published, _mark(connection))
    then = _Position(*kept)._replace(mark=_Mark(*kept[-1])) if kept else None
    if then == now:
        return
    with index.moving_to(now):
        if then and _leads_to(connection, then, now):
            news = select(changes.c.url).where(changes.c.id > then.mark.last, is_published(changes))
            urls = set(connection.execute(news).scalars())
            if now.published != then.published:
                urls |= index.pages(only_unsettled=True)
            records = _records(connection, urls)
        else:
            urls, records = index.pages(), stored.current(connection)
        for record in records:
            # An older release's record may gain this field with no change in the feed.
            index.put(record, unsettled="version" not in record["metadata"])
            urls.discard(record["url"])
        for url in urls:
            index.remove(url)


def _leads_to(connection: Connection, then: _Position, now: _Position) -> bool:
    """Not if a backup was restored, or a change with a lower id was committed late."""
    is_later = now.run > then.run or (now.run, now.started_at) == (then.run, then.started_at)
    return now.salt == then.salt and is_later and _mark(connection, then.mark.last) == then.mark


def _mark(connection: Connection, up_to: int | None = None) -> _Mark:
    query = select(func.max(changes.c.id), func.count()).where(is_published(changes))
    if up_to is not None:
        query = query.where(changes.c.id + 0 <= up_to)  # the sum keeps SQLite on the small index
    last, total = connection.execute(query).one()
    url = connection.execute(select(changes.c.url).where(changes.c.id == last)).scalar()
    return _Mark(last or 0, total, url)


def _records(connection: Connection, urls: set[str]) -> Iterator[Record]:
    for batch in batches(sorted(urls)):
        query = select(documents.c.record).where(
            documents.c.url.in_(batch), is_published(documents)
        )
        yield from map(unpack, connection.execute(query, execution_options=STREAMED).scalars())
