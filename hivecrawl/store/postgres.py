"""What differs when the store is a PostgreSQL database that nodes share."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, cast
from urllib.parse import quote, unquote

from sqlalchemy import Connection, create_engine, event, text
from sqlalchemy.exc import DBAPIError, OperationalError

from hivecrawl.core.errors import OptionError, StoreError, StoreUnavailableError
from hivecrawl.store.database import Database, Step
from hivecrawl.store.locks import CollisionError

_STALL_SECONDS = 5
_LOCK_NOT_AVAILABLE = "55P03"
_DISK_FULL = "53100"
# A key that is taken, a condition of frontier/counting.py, a deadlock, or no room for more locks.
_COLLISIONS = ("23505", "23502", "40P01", "53200")
_CONNECTION = {"connect_timeout": 10, "keepalives_idle": 30, "tcp_user_timeout": 60_000}
# Without an encoding, an SQL_ASCII database would give its text as bytes.
_ALWAYS = {"prepare_threshold": None, "client_encoding": "utf8"}
_ENCODINGS_FOR_ANY_TEXT = ("UTF8", "SQL_ASCII")
# The password is taken apart, as people leave the / of a generated one unescaped.
_URL_START = re.compile(
    r"postgres(?:ql)?(?:\+\w+)?://((?P<user>[^:/@?]*):(?P<password>[^@?]*|[^@/]*)@)?"
)

# A node that is paused in mid-transaction would keep its locks, and all others waiting.
_END_STALLED = text(f"""
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND application_name = :name AND usename = current_user
      AND backend_xid IS NOT NULL AND wait_event_type = 'Client'
      AND state_change < clock_timestamp() - interval '{_STALL_SECONDS} seconds'
""")


def schema_name(project: str) -> str:
    if re.fullmatch(r"[a-z0-9_]{1,40}", project):
        return f"hivecrawl_{project}"
    slug = re.sub(r"[^a-z0-9]+", "_", project.lower())[:40]
    return f"hivecrawl_{slug}_{hashlib.sha256(project.encode()).hexdigest()[:10]}"


def connection_settings(address: str) -> dict[str, Any]:
    """As libpq reads the URL. No error repeats any of it, since it may hold a password."""
    try:
        from psycopg import ProgrammingError
        from psycopg.conninfo import conninfo_to_dict
    except ImportError:
        raise OptionError("database needs the extra `postgres`") from None
    if start := _URL_START.match(address):
        login = f"{start['user']}:{quote(unquote(start['password']), '')}@" if start[1] else ""
        with suppress(ProgrammingError):
            settings = conninfo_to_dict(f"postgresql://{login}{address[start.end() :]}")
            host, port = (str(settings.get(name, "")) for name in ("host", "port"))
            if "@" not in host[1:] and re.fullmatch(r"[\d,]*", port):
                return settings
    raise OptionError(
        "database must be a URL such as postgresql://user:password@host/name,"
        " with any @ or / in the password percent-encoded"
    )


class Postgres(Database):
    """Each crawl has a schema of its own.

    Nothing outlives a transaction, since a pooler may give the next one another connection.
    """

    is_shared = True

    def __init__(self, address: str, project: str | None) -> None:
        if not project:
            raise OptionError("database needs project, which names the crawl in it")
        settings = _CONNECTION | connection_settings(address) | _ALWAYS
        engine = create_engine("postgresql+psycopg://", connect_args=settings, pool_size=1)
        super().__init__(engine, f"the crawl {project!r} in PostgreSQL")
        self._schema = schema_name(project)
        event.listen(engine, "begin", self._configure)

    def _configure(self, connection: Connection) -> None:
        # Unlike a call of set_config, SET is no query, so the isolation level may still change.
        connection.exec_driver_sql(
            # Whatever the server's default: after a wait for a lock, we must see what it guarded.
            "SET TRANSACTION ISOLATION LEVEL READ COMMITTED;"
            f" SET LOCAL search_path = {self._schema}; SET LOCAL application_name = {self._schema};"
            f" SET LOCAL lock_timeout = '{_STALL_SECONDS}s'; SET LOCAL jit = off"
        )

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        with self.transaction() as connection:
            connection.execute(text("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY"))
            yield connection

    def end_with(self, connection: Connection, steps: list[Step]) -> None:
        """One message holds them and the commit, so no lock of theirs waits for the network."""
        from psycopg import ClientCursor

        script = []
        with ClientCursor(cast(Any, connection.connection.driver_connection)) as cursor:
            for statement, parameters in steps:
                filled = statement.compile(connection).construct_expanded_state(parameters)
                script.append(cursor.mogrify(filled.statement, filled.parameters))
        as_it_is = {"no_parameters": True}
        connection.exec_driver_sql("; ".join([*script, "COMMIT"]), execution_options=as_it_is)

    def end_stalled(self, connection: Connection) -> None:
        connection.execute(_END_STALLED, {"name": self._schema})

    def explain(self, error: DBAPIError) -> StoreError:
        code = getattr(error.orig, "sqlstate", None)
        if code == _LOCK_NOT_AVAILABLE:
            with suppress(DBAPIError), self.engine.begin() as connection:
                self.end_stalled(connection)
        message = f"cannot use {self.name}: {str(error.orig).strip().splitlines()[0]}"
        if code in _COLLISIONS:
            return CollisionError(message)
        may_pass = isinstance(error, OperationalError) or error.connection_invalidated
        return (StoreUnavailableError if may_pass and code != _DISK_FULL else StoreError)(message)

    def prepare(self, connection: Connection, create: bool) -> None:
        if create:  # nodes that start together must not both make the tables
            named = {"name": self._schema}
            connection.execute(text("SET LOCAL lock_timeout = 0"))
            connection.execute(text("SELECT pg_advisory_xact_lock(hashtext(:name))"), named)
            if not connection.execute(text("SELECT to_regnamespace(:name)"), named).scalar():
                self._check_encoding(connection)
                connection.execute(text(f"CREATE SCHEMA {self._schema}"))
        super().prepare(connection, create)

    def _check_encoding(self, connection: Connection) -> None:
        encoding = connection.execute(text("SHOW server_encoding")).scalar()
        if encoding not in _ENCODINGS_FOR_ANY_TEXT:
            raise StoreError(
                f"cannot use {self.name}: the database's encoding {encoding} cannot hold every"
                " page's text; make one with `createdb --encoding UTF8 --template template0`"
            )
