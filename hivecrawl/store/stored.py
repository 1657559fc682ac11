"""A stored crawl, for those who only read it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection

from hivecrawl.store.opening import database_for, open_store


class StoredCrawl(NamedTuple):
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
