"""A store's connection and transactions."""

import fcntl
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import IO, Any, Self, TypeVar

from sqlalchemy import (
    Connection,
    Engine,
    Row,
    StaticPool,
    create_engine,
    event,
    insert,
    inspect,
    select,
    text,
)
from sqlalchemy.exc import DBAPIError

from hivecrawl.core.errors import NoCrawlError, StoreError
from hivecrawl.store import schema
from hivecrawl.store.folder import LOCK_FILE, STORE_FILE

T = TypeVar("T")

DATABASE_VARIABLE = "HIVECRAWL_DATABASE"
_CLOCKS = {
    "sqlite": text("SELECT (julianday('now') - 2440587.5) * 86400"),
    "postgresql": text("SELECT extract(epoch FROM clock_timestamp())"),
}
_CRAWL = select(schema.crawl)
_LOCKED_CRAWL = _CRAWL.with_for_update()
_PARAMETERS_A_STATEMENT = 900
STREAMED = {"yield_per": 50}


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
    return connection.execute(_LOCKED_CRAWL if lock else _CRAWL).one()


def now_in(connection: Connection) -> float:
    """Leases go by the database's clock, on which all nodes agree."""
    return float(connection.execute(_CLOCKS[connection.dialect.name]).scalar_one())


def database_for(project: str | None, database: str | None) -> str | None:
    return database or (os.environ.get(DATABASE_VARIABLE) if project else None) or None


def open_store(project: str | None, database: str | None = None, *, write: bool) -> Database:
    """A crawl in PostgreSQL, a project's folder or, with neither, a temporary store."""
    if database:
        from hivecrawl.store.postgres import Postgres

        store: Database = Postgres(database, project)
    elif project:
        store = _open_folder(Path(project).expanduser(), write)
        if not write and _is_outdated(store):
            store = _upgraded(store, project)
    else:
        # SQLite keeps a nameless database on disk, and it is gone however the process ends.
        store = Database(_sqlite("", "journal_mode=MEMORY"), "the temporary store", durable=False)
    try:
        with store.transaction() as connection:
            store.prepare(connection, create=write)
    except StoreError:
        store.close()
        raise
    return store


def _is_outdated(store: Database) -> bool:
    with suppress(StoreError), store.transaction() as connection:  # `prepare` will tell
        return bool(connection.execute(select(schema.crawl.c.format)).scalar_one() < schema.FORMAT)
    return False


def _upgraded(store: Database, project: str) -> Database:
    """A reader upgrades the project or, if it is read-only or in use, a temporary copy."""
    with suppress(StoreError):
        open_store(project, write=True).close()
        return store
    with store:
        copy = Database(_sqlite("", "journal_mode=MEMORY"), store.name)
        source, target = (each.engine.raw_connection() for each in (store, copy))
        source.backup(target.driver_connection)
    return copy


def _open_folder(folder: Path, write: bool) -> Database:
    name, path = f"the project {folder}", folder / STORE_FILE
    if not write and not path.is_file():
        raise NoCrawlError(f"{folder} is not a project: it has no {STORE_FILE}")
    # Reading in WAL mode needs to make a file, unless SQLite is told that nobody writes.
    is_frozen = not (write or os.access(folder, os.W_OK) or Path(f"{path}-wal").exists())
    address = path.absolute().as_uri() + ("?immutable=1" if is_frozen else "")
    store = Database(_sqlite(address, "journal_mode=WAL" if write else "query_only=1"), name)
    if write:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            store.lock = (folder / LOCK_FILE).open("ab")
            fcntl.flock(store.lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            store.close()
            in_use = isinstance(error, BlockingIOError)
            cause = "it is in use by another crawl" if in_use else error.strerror
            raise StoreError(f"cannot use {name}: {cause}") from None
    return store


def _sqlite(address: str, mode: str) -> Engine:
    def connect() -> sqlite3.Connection:
        connection = sqlite3.connect(
            address, timeout=30, isolation_level=None, check_same_thread=False, uri=True
        )
        for pragma in (mode, "synchronous=NORMAL", "cache_size=-8192"):
            connection.execute(f"PRAGMA {pragma}")
        return connection

    engine = create_engine("sqlite://", creator=connect, poolclass=StaticPool)
    # Left to itself, sqlite3 would run reads and CREATE TABLE outside the transaction.
    event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN"))
    return engine
