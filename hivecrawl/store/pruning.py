"""Delete what only earlier runs needed, so that a site of steady size keeps a steady store."""

from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, delete, exists, func, select, update

from hivecrawl.store.database import STREAMED, batches, crawl_row
from hivecrawl.store.publishing import is_published
from hivecrawl.store.schema import changes, documents, readings, responses, unpack


class Pruned(NamedTuple):
    versions: int
    responses: int


def prune(connection: Connection, runs_kept: int) -> Pruned:
    """Delete old versions and responses, except those that the last `runs_kept` runs replaced.

    The documents and the list of changes always stay.
    """
    oldest_kept = crawl_row(connection, lock=True).published - runs_kept + 1
    versions = update(changes).where(changes.c.run < oldest_kept, changes.c.before.is_not(None))
    last_began = select(func.max(documents.c.first_run)).where(is_published(documents))
    in_use_from = min(oldest_kept, connection.execute(last_began).scalar() or 0)

    def is_old(table: Table) -> ColumnElement[bool]:
        is_document = exists().where(documents.c.url == table.c.url)
        has_just_left = exists().where(changes.c.url == table.c.url, changes.c.run >= oldest_kept)
        return (table.c.run < in_use_from) & ~is_document & ~has_just_left

    for batch in batches(_unused(connection, is_old(readings))):
        connection.execute(delete(readings).where(readings.c.url.in_(batch), is_old(readings)))
    # What the browser made of a page is read, and a mirror saves what the server sent.
    is_read = exists().where(
        readings.c.url == responses.c.url,
        (readings.c.kind == responses.c.kind) | (readings.c.kind == "made"),
    )
    return Pruned(
        connection.execute(versions.values(before=None)).rowcount,
        connection.execute(delete(responses).where(is_old(responses), ~is_read)).rowcount,
    )


def _unused(connection: Connection, is_old: ColumnElement[bool]) -> set[str]:
    """Of the old readings, those that were removed, or to which no page that stays links.

    The rest lie behind a limit or a failure, as the images of a page that max_pages cut off do.
    """
    was_removed = exists().where(changes.c.url == readings.c.url)
    old = dict(connection.execute(select(readings.c.url, was_removed).where(is_old)).all())
    unused = {url for url, is_removed in old.items() if not is_removed}
    sources = [select(readings.c.links).where(~is_old)] if unused else []
    while sources:
        linked: set[str] = set()
        for blob in connection.execute(sources.pop(), execution_options=STREAMED).scalars():
            linked |= unused.intersection(unpack(blob))
        unused -= linked
        sources += (select(readings.c.links).where(readings.c.url.in_(b)) for b in batches(linked))
    return unused | {url for url, is_removed in old.items() if is_removed}
