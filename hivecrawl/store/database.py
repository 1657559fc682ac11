"""A store's connection and transactions."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any, Self, TypeVar

from sqlalchemy import (
    ColumnElement,
    Connection,
    Engine,
    Insert,
    Row,
    Update,
    case,
    func,
    insert,
    inspect,
    select,
    text,
)
from sqlalchemy.exc import DBAPIError

from hivecrawl.core.errors import NoCrawlError, StoreError
from hivecrawl.store import locks, schema

T = TypeVar("T")
Step = tuple[Insert | Update, dict[str, Any]]  # a statement and its parameters

_CLOCKS = {
    "sqlite": text("SELECT (julianday('now') - 2440587.5) * 86400"),
    "postgresql": text("SELECT extract(epoch FROM clock_timestamp())"),
}
_CRAWL = select(schema.crawl)
_LOCKED_CRAWL = _CRAWL.with_for_update()
_PARAMETERS_A_STATEMENT = 900
_SMALL_BYTES = 2**16
STREAMED = {"yield_per": 4}  # few, as one row may hold many megabytes


def if_small(blob: ColumnElement[Any]) -> ColumnElement[Any]:
    """For a query of many rows. A large blob comes as NULL, and is to be fetched alone."""
    return case((func.length(blob) <= _SMALL_BYTES, blob))


def batches(items: Iterable[T], size: int = _PARAMETERS_A_STATEMENT) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


class Database:
    """SQLite as it stands; PostgreSQL overrides what differs."""

    is_shared = False  # other nodes may write at the same time

    def __init__(self, engine: Engine, name: str, *, durable: bool = True) -> None:
        self.engine, self.name, self.is_durable = engine, name, durable
        self.lock: IO[bytes] | None = None

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        try:
            with self.engine.begin() as connection:
                yield connection
        except DBAPIError as error:
            raise self.explain(error) from error

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """For reading: one consistent view, even while a crawl writes."""
        with self.transaction() as connection:
            yield connection

    def end_with(self, connection: Connection, steps: list[Step]) -> None:
        """The last statements of a transaction. Nothing may follow them in it."""
        for statement, parameters in steps:
            connection.execute(statement, parameters)

    def end_stalled(self, connection: Connection) -> None:
        """Disconnect any other node that has stalled inside a transaction."""

    def explain(self, error: DBAPIError) -> StoreError:
        return StoreError(f"cannot use {self.name}: {error.orig}")

    def prepare(self, connection: Connection, create: bool) -> None:
        """Make the tables, or check that this version can read them."""
        if not inspect(connection).has_table(schema.crawl.name):
            if not create:
                raise NoCrawlError(f"{self.name} does not exist")
            schema.tables.create_all(connection, checkfirst=False)
            connection.execute(insert(schema.crawl).values(format=schema.FORMAT))
        found = connection.execute(select(schema.crawl.c.format)).scalar_one()
        if found > schema.FORMAT:
            raise StoreError(
                f"{self.name} has format {found}, and this version reads up to {schema.FORMAT};"
                " upgrade hivecrawl"
            )
        if found < schema.FORMAT:
            self.upgrade(connection)

    def upgrade(self, connection: Connection) -> None:
        from hivecrawl.store.migrations import migrate  # slow to import

        # Another node may have done it while we waited for the lock.
        found = connection.execute(select(schema.crawl.c.format).with_for_update()).scalar_one()
        alive = select(schema.nodes.c.name).where(schema.nodes.c.alive_until > now_in(connection))
        if found < schema.FORMAT and self.is_shared and connection.execute(alive).first():
            raise StoreError(
                f"{self.name} is in use by an older hivecrawl; let its nodes end first"
            )
        migrate(connection, found, schema.FORMAT)

    def shrink(self) -> None:
        """Give freed space back to the disk. PostgreSQL reuses it by itself."""
        if not self.is_shared:
            self.engine.raw_connection().execute("VACUUM")

    def close(self) -> None:
        self.engine.dispose()
        if self.lock:
            self.lock.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def crawl_row(connection: Connection, *, lock: bool = False) -> Row[Any]:
    """With `lock`, no node commits until this transaction ends."""
    if lock:
        locks.take_turn(connection, alone=True)
    return connection.execute(_LOCKED_CRAWL if lock else _CRAWL).one()


def now_in(connection: Connection) -> float:
    """Leases go by the database's clock, on which all nodes agree."""
    return float(connection.execute(_CLOCKS[connection.dialect.name]).scalar_one())
