"""Open a store: in PostgreSQL, in a project's folder, or a temporary one."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection, Engine, StaticPool, create_engine, event, select

from hivecrawl.core.errors import NoCrawlError, StoreError
from hivecrawl.core.urls.files import file_url
from hivecrawl.store import schema
from hivecrawl.store.database import Database
from hivecrawl.store.folder import LOCK_FILE, STORE_FILE
from hivecrawl.store.journals import is_on_network, journal_pragmas
from hivecrawl.store.postgres import Postgres

DATABASE_VARIABLE = "HIVECRAWL_DATABASE"


def database_for(project: str | None, database: str | None) -> str | None:
    return database or (os.environ.get(DATABASE_VARIABLE) if project else None) or None


def open_store(project: str | None, database: str | None = None, *, write: bool) -> Database:
    if database:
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
    address = file_url(path.absolute())
    if not write and _is_frozen(path):
        address += "?immutable=1"
    pragmas = journal_pragmas(path) if write else ("query_only=1",)
    store = Database(_sqlite(address, *pragmas), name)
    if write:
        from filelock import lock_descriptor

        try:
            folder.mkdir(parents=True, exist_ok=True)
            store.lock = (folder / LOCK_FILE).open("ab")
            if not lock_descriptor(store.lock.fileno(), blocking=False):
                raise BlockingIOError
        except OSError as error:
            store.close()
            in_use = isinstance(error, BlockingIOError)
            cause = "it is in use by another crawl" if in_use else error.strerror
            raise StoreError(f"cannot use {name}: {cause}") from None
    return store


def _is_frozen(path: Path) -> bool:
    """Reading in WAL mode needs to make a file, unless SQLite is told that nobody writes."""
    if os.access(path.parent, os.W_OK) or Path(f"{path}-wal").exists():
        return False
    if not is_on_network(path):
        return True
    try:  # another machine may be writing, with a rollback journal
        with closing(sqlite3.connect(file_url(path.absolute()), uri=True, timeout=0)) as probe:
            probe.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        return error.sqlite_errorcode != sqlite3.SQLITE_BUSY
    return False


def _sqlite(address: str, *pragmas: str) -> Engine:
    def connect() -> sqlite3.Connection:
        connection = sqlite3.connect(
            address, timeout=30, isolation_level=None, check_same_thread=False, uri=True
        )
        for pragma in ("synchronous=NORMAL", "cache_size=-8192", *pragmas):
            connection.execute(f"PRAGMA {pragma}")
        return connection

    engine = create_engine("sqlite://", creator=connect, poolclass=StaticPool)
    # Left to itself, sqlite3 would run reads and CREATE TABLE outside the transaction.
    event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN"))
    return engine


class StoredCrawl(NamedTuple):
    """A crawl, for those who only read it."""

    project: str  # a folder, or a crawl's name in the database
    database: str | None = None

    @property
    def folder(self) -> Path | None:
        return None if database_for(*self) else Path(self.project).expanduser()

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """One consistent view, even while a crawl writes."""
        store = open_store(self.project, database_for(*self), write=False)
        with store, store.snapshot() as connection:
            yield connection
