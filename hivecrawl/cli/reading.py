"""Open a stored crawl for a command that only reads it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqlalchemy import Connection


@contextmanager
def stored_crawl(project: str, database: str | None) -> Iterator["Connection"]:
    """One consistent view, even while a crawl writes."""
    from hivecrawl.store.stored import StoredCrawl

    with StoredCrawl(project, database).snapshot() as connection:
        yield connection
