"""What a job has given so far, in files beside its card's project. Any server can read them.

A document is converted once, as it arrives, because clients ask for all of them at every poll.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from hivecrawl.http_api.answers import encoded


class Lines:
    """A file of JSON lines that only grows. Each has a key, by which a job knows what is done."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def append(self, key: str, value: Any) -> None:
        with self._path.open("ab") as file:
            file.write(encoded(key) + b"\t" + encoded(value) + b"\n")

    def recover(self) -> list[str]:
        """The keys so far. A line that a kill cut short is dropped."""
        keys, size = [], 0
        for line in self._whole_lines():
            keys.append(json.loads(line.partition(b"\t")[0]))
            size += len(line)
        with self._path.open("ab") as file:
            file.truncate(size)
        return keys

    def values(self, skip: int = 0) -> Iterator[bytes]:
        """As JSON text."""
        return (line.partition(b"\t")[2][:-1] for line in islice(self._whole_lines(), skip, None))

    def page(self, skip: int, most: int | None, most_bytes: int) -> tuple[list[bytes], int]:
        """Some values, at least one if there is one, and how many the file has in all."""
        found, count = list[bytes](), 0
        for count, line in enumerate(self._whole_lines(), 1):
            if count > skip and len(found) != most and most_bytes >= 0:
                most_bytes -= len(line)
                if most_bytes >= 0 or not found:
                    found.append(line.partition(b"\t")[2][:-1])
        return found, count

    def _whole_lines(self) -> Iterator[bytes]:
        with suppress(FileNotFoundError), self._path.open("rb") as file:
            for line in file:
                if not line.endswith(b"\n"):  # it is being written
                    return
                yield line


class Results:
    def __init__(self, folder: Path) -> None:
        self.request = folder / "request.json"  # without its secrets
        self.documents = Lines(folder / "documents.tsv")
        self.errors = Lines(folder / "errors.tsv")
        self.events = Lines(folder / "events.tsv")  # those that its webhook is done with
        self.webhook_lock = folder / "webhook.lock"
        self.webhook_done = folder / "webhook.done"
