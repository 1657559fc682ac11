"""Open a stored crawl for a command that only reads it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqlalchemy import Connection


@contextmanager
def stored_crawl(project: str, database: str | None) -> Iterator["Connection"]:
    """One consistent view, even while a crawl writes."""
    from hivecrawl.store.opening import database_for, open_store

    address = database_for(project, database)
    with open_store(project, address, write=False) as store, store.snapshot() as connection:
        yield connection
