"""The change feed, the older versions that it keeps, and its readers' cursors."""

import hashlib
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, func, select

from hivecrawl.core.errors import OptionError, StoreError
from hivecrawl.core.fingerprint import is_same_version
from hivecrawl.core.pages import Record
from hivecrawl.store.database import STREAMED, crawl_row
from hivecrawl.store.publishing import is_published
from hivecrawl.store.schema import changes, documents, unpack

Since = int | str | None  # a run's number, a cursor, or None for the good run before the last

_SINCE = re.compile(r"([0-9]{1,18})(?:-([0-9a-f]{8}))?")


class Change(NamedTuple):
    kind: str  # added, changed or removed
    url: str
    before: Record | None  # None also once it is pruned
    after: Record | None
    reason: str | None
    moved_to: str | None

    def record(self) -> Record:
        removal = {"url": self.url, "reason": self.reason, "moved_to": self.moved_to}
        return {"change": self.kind, **(self.after or removal)}


def changes_since(connection: Connection, since: Since = None) -> Iterator[Change]:
    """The net change of each page since the end of a run.

    Unless that is given by its number, a reader may have seen any state in between, so a change
    that was undone is told too.
    """
    start = start_of(crawl_row(connection), since)
    spans = (
        select(func.min(changes.c.id).label("first"), func.max(changes.c.id).label("last"))
        .where(changes.c.run > start.run, is_published(changes))
        .group_by(changes.c.url)
        .subquery()
    )
    first, last = changes.alias(), changes.alias()
    query = (
        select(first.c.url, first.c.is_new, first.c.before, documents.c.record)
        .add_columns(last.c.reason, last.c.moved_to)
        .join_from(spans, first, first.c.id == spans.c.first)
        .join(last, last.c.id == spans.c.last)
        .outerjoin(documents, (documents.c.url == first.c.url) & is_published(documents))
        .order_by(first.c.id)
    )
    for row in connection.execute(query, execution_options=STREAMED):
        before, after = (unpack(blob) if blob else None for blob in (row.before, row.record))
        is_undone = row.is_new and not after
        if before and after:
            is_undone = is_same_version(before, after)
        if not (start.is_exact and is_undone):
            kind = "removed" if after is None else "added" if row.is_new else "changed"
            yield Change(kind, row.url, before, after, row.reason, row.moved_to)


def versions_since(
    connection: Connection, since: Since = None
) -> Iterator[tuple[list[Record | None], Record | None]]:
    """For each page that changed: the versions that a reader may hold, and today's.

    None stands for no page. If a version was pruned, this fails before it gives anything.
    """
    start = start_of(crawl_row(connection), since)
    is_needed: ColumnElement[bool] = (changes.c.run > start.run) & is_published(changes)
    if start.is_exact:
        firsts = select(func.min(changes.c.id)).where(is_needed).group_by(changes.c.url)
        is_needed = changes.c.id.in_(firsts.correlate(None))
    pruned = select(changes.c.url).where(is_needed, ~changes.c.is_new, changes.c.before.is_(None))
    if url := connection.execute(pruned.limit(1)).scalar():
        raise StoreError(
            f"cannot tell which chunks changed since run {start.run}, as an older version of {url}"
            " was pruned; empty your index, and fill it with the changes since 0"
        )
    query = (
        select(changes.c.url, changes.c.before, documents.c.record)
        .select_from(changes)
        .outerjoin(documents, (documents.c.url == changes.c.url) & is_published(documents))
        .where(is_needed)
        .order_by(changes.c.url, changes.c.id)
    )
    found = connection.execute(query, execution_options=STREAMED)
    for _, group in groupby(found, lambda row: row.url):
        rows = list(group)
        earlier = [unpack(row.before) if row.before else None for row in rows]
        yield earlier, unpack(rows[0].record) if rows[0].record else None


def older_versions(connection: Connection) -> Iterator[Record]:
    """Each version that a change or a removal replaced, oldest first."""
    query = select(changes.c.run, changes.c.before).order_by(changes.c.id)
    query = query.where(changes.c.before.is_not(None), is_published(changes))
    for run, blob in connection.execute(query, execution_options=STREAMED):
        yield {"replaced_in_run": run, **unpack(blob)}


# Where a reader of the change feed stands.


class Start(NamedTuple):
    run: int
    is_exact: bool  # otherwise the reader may also have seen any later state


def cursor_of(crawl: Row[Any]) -> str:
    """Names the last run that can show no more changes. A first crawl shows them as it goes."""
    is_open = crawl.published == crawl.run and crawl.finished_at is None
    return f"{max(crawl.published - is_open, 0)}-{_identity(crawl)}"


def start_of(crawl: Row[Any], since: Since) -> Start:
    """The run that `since` names.

    A run may end between reading a cursor and reading the changes, so no cursor is exact.
    """
    if since is None:
        return Start(crawl.base_run, is_exact=False)
    if not (found := _SINCE.fullmatch(str(since).strip())):
        raise OptionError(f"since must be a run's number or the cursor from status, not {since!r}")
    run, identity = int(found[1]), found[2]
    advice = "empty your index, and fill it with the changes since 0"
    if identity and identity != _identity(crawl):
        raise OptionError(f"the cursor is from another project, or one that was deleted; {advice}")
    if run > crawl.run:
        raise OptionError(f"the project has no run {run}, as its last is {crawl.run}; {advice}")
    return Start(run, is_exact=not identity)


def _identity(crawl: Row[Any]) -> str:
    return hashlib.sha256(f"cursor {crawl.salt}".encode()).hexdigest()[:8]
