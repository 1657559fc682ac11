"""The names that a mirror has given out, so that a URL keeps its file whatever joins it later."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from filelock import lock_descriptor

from hivecrawl.exports.names import Names
from hivecrawl.store.folder import STORE_FILE

REGISTER_FILE = ".mirror-names.jsonl"
META = ".meta"


class Register:
    def __init__(self, file: BinaryIO) -> None:
        self._file, self._names = file, Names(META)
        self._given: dict[tuple[str, str], str] = {}
        for ending in ("", "-wal", "-shm", "-journal"):  # a host could bear any of these names
            self._names.reserve(STORE_FILE + ending)
        file.seek(0)
        line = b"\n"
        for line in file:
            with suppress(ValueError):  # a kill can tear the last line, before its file is made
                url, wanted, path = json.loads(line)
                self._given[url, wanted] = path
                self._names.reserve(path)
        if not line.endswith(b"\n"):
            file.write(b"\n")

    def path_for(self, url: str, wanted: str) -> str:
        if (url, wanted) not in self._given:
            path = self._given[url, wanted] = self._names.claim(wanted, url)
            self._file.write(f"{json.dumps([url, wanted, path])}\n".encode())
            self._file.flush()
        return self._given[url, wanted]


@contextmanager
def open_register(folder: Path) -> Iterator[Register]:
    """One process at a time holds it, and with it the right to write the mirror's files."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / REGISTER_FILE).open("a+b") as file:
        lock_descriptor(file.fileno())
        yield Register(file)
