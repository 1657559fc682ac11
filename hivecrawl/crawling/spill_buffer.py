"""Keep values in memory while they fit a limit, and the rest in a temporary file."""

import gc
import pickle
import sqlite3
from collections.abc import Hashable
from functools import cached_property
from itertools import count
from typing import Any

from hivecrawl.core import limits
from hivecrawl.core.errors import CrawlError
from hivecrawl.workers.system import give_back_free_memory

_PIECE_BYTES = limits.MIB
# With no name, SQLite makes one file that no kill leaves behind, and reuses its free space.
_SETUP = """
    PRAGMA temp_store = FILE; PRAGMA page_size = 65536; PRAGMA journal_mode = OFF;
    PRAGMA secure_delete = OFF;
    CREATE TABLE pieces (value INTEGER, data BLOB); CREATE INDEX by_value ON pieces (value);
"""


class SpillBuffer:
    """A key holds one value (`put`, `pop`) or a growing run of bytes (`append`, `read`)."""

    def __init__(self, limit: int) -> None:
        self.limit, self.used = limit, 0
        self._in_memory: dict[Hashable, Any] = {}
        self._on_disk: dict[Hashable, int] = {}  # the number of each key's rows
        self._counted: dict[Hashable, int] = {}  # each key's bytes in memory
        self._sizes: dict[Hashable, int] = {}  # and in all
        self._numbers = count()
        self._uncollected = 0

    def size_of(self, key: Hashable) -> int:
        return self._sizes.get(key, 0)

    def count(self, key: Hashable, size: int) -> bool:
        """Count bytes against the limit until the key is dropped, if they fit."""
        if fits := self.used + size <= self.limit:
            self._counted[key] = self._counted.get(key, 0) + size
            self.used += size
        return fits

    def put(self, key: Hashable, value: object, size: int) -> None:
        self.drop(key)
        self._sizes[key] = size
        if self.count(key, size):
            self._in_memory[key] = value
        else:
            self._write(key, pickle.dumps(value, pickle.HIGHEST_PROTOCOL))

    def pop(self, key: Hashable) -> Any:
        value = self._in_memory[key] if key in self._in_memory else pickle.loads(self.read(key))
        self.drop(key)
        return value

    def append(self, key: Hashable, data: bytes) -> None:
        self._sizes[key] = self.size_of(key) + len(data)
        if key not in self._on_disk and self.count(key, len(data)):
            self._in_memory.setdefault(key, []).append(data)
        else:
            self._write(key, data)

    def read(self, key: Hashable) -> bytes:
        pieces = list(self._in_memory.get(key, ()))
        if key in self._on_disk:
            query = "SELECT data FROM pieces WHERE value = ? ORDER BY rowid"
            pieces += [data for (data,) in self._execute(query, self._on_disk[key])]
        return b"".join(pieces)

    def drop(self, key: Hashable) -> None:
        self._in_memory.pop(key, None)
        self.used -= self._counted.pop(key, 0)
        if key in self._on_disk:
            self._execute("DELETE FROM pieces WHERE value = ?", self._on_disk.pop(key))
        self.note_garbage(self._sizes.pop(key, 0))

    def note_garbage(self, size: int) -> None:
        """Collect after many large bodies. They linger in cycles, and Python counts no bytes."""
        self._uncollected += size if size > _PIECE_BYTES // 4 else 0
        if self._uncollected > max(self.limit, 32 * limits.MIB):
            self._uncollected = 0
            gc.collect()
            give_back_free_memory()

    def close(self) -> None:
        self._on_disk.clear()
        if database := vars(self).pop("_database", None):
            database.close()

    def _write(self, key: Hashable, data: bytes) -> None:
        number = self._on_disk.setdefault(key, next(self._numbers))
        for start in range(0, len(data), _PIECE_BYTES):
            piece = data[start : start + _PIECE_BYTES]
            self._execute("INSERT INTO pieces VALUES (?, ?)", number, piece)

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
