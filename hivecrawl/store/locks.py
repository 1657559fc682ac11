"""How writers keep out of each other's way. SQLite has one writer, so there these lock nothing.

Nodes commit side by side, and lock in one order so that none waits for one that waits for it:
their turn, their own queues, short contents, documents, URLs, other queues and the crawl's row.
"""

from collections.abc import Collection
from operator import itemgetter
from typing import Any
from zlib import crc32

from sqlalchemy import Connection, Table, insert, text

from hivecrawl.core.errors import StoreUnavailableError

# Row locks would let sharers starve a writer; these are granted in the order of asking.
# A transaction is ended for stalling only once it has an id.
_TURN = "SELECT txid_current(), pg_advisory_xact_lock{}(hashtext(current_schema()), 0)"
_ALONE, _SHARED = text(_TURN.format("")), text(_TURN.format("_shared"))
_CONTENTS = text(
    "SELECT pg_advisory_xact_lock(hashtext(current_schema()), key)"
    " FROM unnest(CAST(:keys AS integer[])) AS key"
)


class CollisionError(StoreUnavailableError):
    """Another node changed what this transaction relied on, so it must be made again."""


def take_turn(connection: Connection, *, alone: bool) -> None:
    """Until the transaction ends, keep out all other writers, or only those that work alone."""
    if _has_other_writers(connection):
        connection.execute(_ALONE if alone else _SHARED)


def lock_contents(connection: Connection, hashes: Collection[str]) -> None:
    """Until the transaction ends, keep out any node that commits one of these contents."""
    if hashes and _has_other_writers(connection):
        keys = {crc32(content.encode()) >> 1 | 1 for content in hashes}  # 0 is the turn's
        connection.execute(_CONTENTS, {"keys": sorted(keys)})


def insert_missing(connection: Connection, table: Table, rows: list[dict[str, Any]]) -> bool:
    """Insert the rows that no other node has added meanwhile, and return whether all went in."""
    if not rows:
        return True
    if not _has_other_writers(connection):
        connection.execute(insert(table), rows)
        return True
    from sqlalchemy.dialects import postgresql  # slow to import

    statement = postgresql.insert(table).on_conflict_do_nothing()
    in_order = sorted(rows, key=itemgetter(*table.primary_key.columns.keys()))
    result = connection.execute(statement, in_order, execution_options={"preserve_rowcount": True})
    return result.rowcount == len(rows)


def _has_other_writers(connection: Connection) -> bool:
    return connection.dialect.name == "postgresql"
