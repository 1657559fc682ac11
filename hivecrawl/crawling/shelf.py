"""What has to wait stays in memory while the budget has room, and otherwise goes to disk."""

import gc
import pickle
import sqlite3
from collections.abc import Hashable, Iterator
from functools import cached_property
from itertools import count
from typing import Any

from hivecrawl.core import limits, weights
from hivecrawl.core.errors import CrawlError
from hivecrawl.core.visits import Visit
from hivecrawl.workers.share import Share
from hivecrawl.workers.system import give_back_free_memory

_PIECE_BYTES = limits.MIB
_HEAVY_FIELDS = ("stored", "response", "other_response", "page", "document", "outlinks")
# With no name, SQLite makes one file that no kill leaves behind, and reuses its free space.
_SETUP = """
    PRAGMA temp_store = FILE; PRAGMA page_size = 65536; PRAGMA journal_mode = OFF;
    PRAGMA secure_delete = OFF;
    CREATE TABLE pieces (pile INTEGER, data BLOB); CREATE INDEX by_pile ON pieces (pile);
"""


class Disk:
    """Piles of bytes in a temporary file."""

    def __init__(self) -> None:
        self._piles: dict[Hashable, int] = {}
        self._numbers = count()

    def __contains__(self, holder: Hashable) -> bool:
        return holder in self._piles

    def append(self, holder: Hashable, data: bytes) -> None:
        pile = self._piles.setdefault(holder, next(self._numbers))
        for start in range(0, len(data), _PIECE_BYTES):
            piece = data[start : start + _PIECE_BYTES]
            self._execute("INSERT INTO pieces VALUES (?, ?)", pile, piece)

    def read(self, holder: Hashable) -> Iterator[bytes]:
        if holder in self:
            query = "SELECT rowid FROM pieces WHERE pile = ? ORDER BY rowid"
            for (row,) in self._execute(query, self._piles[holder]):
                yield self._execute("SELECT data FROM pieces WHERE rowid = ?", row)[0][0]

    def drop(self, holder: Hashable) -> None:
        if holder in self:
            self._execute("DELETE FROM pieces WHERE pile = ?", self._piles.pop(holder))

    def put(self, holder: Hashable, value: object) -> None:
        self.append(holder, pickle.dumps(value, pickle.HIGHEST_PROTOCOL))

    def pop(self, holder: Hashable) -> Any:
        data = b"".join(self.read(holder))
        self.drop(holder)
        return pickle.loads(data)

    def close(self) -> None:
        self._piles.clear()
        if database := vars(self).pop("_database", None):
            database.close()

    @cached_property
    def _database(self) -> sqlite3.Connection:
        database = sqlite3.connect("", isolation_level=None)
        database.executescript(_SETUP)
        return database

    def _execute(self, statement: str, *values: object) -> list[Any]:
        try:
            return self._database.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            message = f"cannot keep large pages in a temporary file ({error}); set TMPDIR"
            raise CrawlError(f"{message} to a folder with room") from None


class Shelf:
    """Visits that have ended, until their turn comes."""

    def __init__(self, share: Share) -> None:
        self.share, self.disk = share, Disk()
        self._weights: dict[Visit, int] = {}
        self._uncollected = 0

    def weight(self, visit: Visit) -> int:
        return self._weights.get(visit, 0)

    def put(self, visit: Visit) -> None:
        """On disk, it keeps only its first link, which tells whether it redirects."""
        self.share.release(visit)
        self._weights[visit] = weight = weights.of_visit(visit)
        if not self.share.add(visit, weight):
            self.disk.put(visit, [getattr(visit, name) for name in _HEAVY_FIELDS])
            empty(visit)

    def take(self, visit: Visit) -> None:
        if visit in self.disk:
            for name, value in zip(_HEAVY_FIELDS, self.disk.pop(visit), strict=True):
                setattr(visit, name, value)
        self.drop(visit)

    def drop(self, visit: Visit) -> None:
        self.note_garbage(self._weights.pop(visit, 0))
        self.share.release(visit)
        self.disk.drop(visit)

    def note_garbage(self, size: int) -> None:
        """Bodies linger in cycles, as of a traceback, and Python's collector counts no bytes."""
        self._uncollected += size if size > _PIECE_BYTES // 4 else 0  # small ones it sees to
        if self._uncollected > max(self.share.limit, 32 * limits.MIB):
            self._uncollected = 0
            gc.collect()
            give_back_free_memory()


def empty(visit: Visit) -> None:
    """Its request may outlive it."""
    visit.stored = visit.response = visit.other_response = visit.page = visit.document = None
    visit.outlinks = visit.outlinks[:1]
