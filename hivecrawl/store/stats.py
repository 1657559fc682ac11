"""What a stored crawl holds: one document, or a few figures for all."""

from collections import Counter
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, case, func, select

from hivecrawl.core.pages import Record
from hivecrawl.store.database import crawl_row
from hivecrawl.store.publishing import is_published
from hivecrawl.store.schema import changes, documents, unpack

_PAGES_ASKED_FOR_A_VERSION = 5


class Stats(NamedTuple):
    pages: int = 0
    url: str | None = None  # of the first page
    version: str | None = None  # as the pages declare it
    crawled_at: float | None = None


def stats(connection: Connection) -> Stats:
    first = first_records(connection, _PAGES_ASKED_FOR_A_VERSION)
    if not first:
        return Stats()
    pages = connection.execute(select(func.count()).where(is_published(documents))).scalar_one()
    versions = Counter(filter(None, (r.get("metadata", {}).get("version") for r in first)))
    version = str(versions.most_common(1)[0][0]) if versions else None
    crawl = crawl_row(connection)
    crawled_at = crawl.finished_at or crawl.started_at
    if crawl.published < crawl.run:  # those times are of a run that changed nothing
        crawled_at = datetime.fromisoformat(first[0]["fetched_at"]).timestamp()
    return Stats(pages, first[0]["url"], version, crawled_at)


def first_records(connection: Connection, most: int) -> list[Record]:
    """Of the last good run, in its order."""
    last = select(func.max(documents.c.first_run)).where(is_published(documents))
    query = select(documents.c.record).order_by(documents.c.place).limit(most)
    run = connection.execute(last).scalar()
    query = query.where(documents.c.first_run == run, is_published(documents))
    return list(map(unpack, connection.execute(query).scalars()))


def record_at(connection: Connection, url: str) -> Record | None:
    query = select(documents.c.record).where(documents.c.url == url, is_published(documents))
    packed = connection.execute(query).scalar()
    return unpack(packed) if packed else None


def last_changes(connection: Connection) -> Counter[str]:
    """How many pages the last run added, changed and removed."""
    kind = case((changes.c.reason.is_not(None), "removed"), (changes.c.is_new, "added"))
    query = select(kind).where(changes.c.run == crawl_row(connection).run)
    return Counter(found or "changed" for found in connection.execute(query).scalars())
