"""A file that records which chunks a vector store holds.

No transaction spans the file and the store. So a chunk is marked as in doubt before the store is
touched, and confirmed afterwards. After a kill, only those in doubt need to be written again.
"""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from hivecrawl.core.errors import StoreError

_TABLES = """
CREATE TABLE IF NOT EXISTS chunks (id TEXT PRIMARY KEY, source TEXT NOT NULL, digest TEXT);
CREATE INDEX IF NOT EXISTS chunks_by_source ON chunks (source);
"""


class SyncState:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def sources(self) -> list[str]:
        return [name for (name,) in self._db.execute("SELECT DISTINCT source FROM chunks")]

    def digests(self, source: str) -> dict[str, str | None]:
        """By id. A chunk that is in doubt has none."""
        return dict(self._db.execute("SELECT id, digest FROM chunks WHERE source = ?", (source,)))

    def some_confirmed(self, most: int) -> list[str]:
        query = "SELECT id FROM chunks WHERE digest IS NOT NULL ORDER BY id LIMIT ?"
        return [name for (name,) in self._db.execute(query, (most,))]

    def doubt(self, source: str, ids: Iterable[str]) -> None:
        with self._db:
            rows = ((name, source) for name in ids)
            self._db.executemany("INSERT OR REPLACE INTO chunks VALUES (?, ?, NULL)", rows)

    def doubt_all(self) -> None:
        with self._db:
            self._db.execute("UPDATE chunks SET digest = NULL")

    def confirm(self, digests: Mapping[str, str | None]) -> None:
        """The store now holds these versions. None stands for a chunk that it has deleted."""
        with self._db:
            for name, digest in digests.items():
                if digest:
                    self._db.execute("UPDATE chunks SET digest = ? WHERE id = ?", (digest, name))
                else:
                    self._db.execute("DELETE FROM chunks WHERE id = ?", (name,))


@contextmanager
def open_state(path: Path) -> Iterator[SyncState]:
    """For one user at a time. The system frees the lock if that one is killed."""
    lock = FileLock(f"{path}.lock", timeout=0)
    with ExitStack() as stack:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(lock)
            db = stack.enter_context(closing(sqlite3.connect(path)))
            tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
            if tables not in ([], [("chunks",)]):
                raise StoreError(f"{path} is another database; give state a file of its own")
            db.executescript(_TABLES)
        except Timeout:
            raise StoreError(f"another sync is using {path}; wait for it to end") from None
        except (OSError, sqlite3.Error) as error:
            raise StoreError(f"cannot keep the state in {path}: {error}") from None
        yield SyncState(db)
