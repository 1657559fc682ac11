"""A stored crawl, from Python."""

from __future__ import annotations

from collections.abc import Generator
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING

from hivecrawl.core.errors import OptionError
from hivecrawl.core.pages import Document, Record
from hivecrawl.core.urls.seeds import locate, make_seed
from hivecrawl.store import documents, status
from hivecrawl.store.changes import Change, Since, changes_since, versions_since
from hivecrawl.store.opening import StoredCrawl
from hivecrawl.store.status import Explanation, Status

if TYPE_CHECKING:  # chunks and search are imported when they are used
    from hivecrawl.search.chunks import Chunk
    from hivecrawl.search.chunks.changes import ChunkChange
    from hivecrawl.search.chunks.sizing import Tokenizer
    from hivecrawl.search.index import Hit


class Project:
    """Reads a project's folder or, with `database`, a crawl of that name in PostgreSQL.

    It holds nothing open. Each iterator streams one consistent view, even while a crawl writes,
    and lets go of the store when it ends, is closed or is dropped.
    """

    def __init__(self, project: str | PathLike[str], database: str | None = None) -> None:
        if not fspath(project):
            raise OptionError("a project needs a folder, or a name in the database")
        self._stored = StoredCrawl(fspath(project), database)

    def documents(self) -> Generator[Document, None, None]:
        return (Document.from_record(record) for record in self.records())

    def records(self) -> Generator[Record, None, None]:
        """The documents as dicts, as `export jsonl` writes them."""
        with self._stored.snapshot() as connection:
            yield from documents.current(connection)

    def chunks(
        self, *, size: int | None = None, tokenizer: Tokenizer | None = None, min_size: int = 0
    ) -> Generator[Chunk, None, None]:
        """`size` is 2,000 characters of `markdown` or, with a tokenizer, 256 tokens of `text`."""
        from hivecrawl.search.chunks import chunks_of
        from hivecrawl.search.chunks.sizing import Sizing

        return chunks_of(self.records(), Sizing.of(size, tokenizer, min_size))

    def changes(self, since: Since = None) -> Generator[Change, None, None]:
        """The pages that changed since a cursor or run; by default, the good run before."""
        with self._stored.snapshot() as connection:
            yield from changes_since(connection, since)

    def chunk_changes(
        self,
        since: Since = None,
        *,
        size: int | None = None,
        tokenizer: Tokenizer | None = None,
        min_size: int = 0,
    ) -> Generator[ChunkChange, None, None]:
        """The chunks to add and to remove. Give the sizes that the index was built with."""
        from hivecrawl.search.chunks.changes import chunk_changes
        from hivecrawl.search.chunks.sizing import Sizing

        sizing = Sizing.of(size, tokenizer, min_size)
        with self._stored.snapshot() as connection:
            for earlier, now in versions_since(connection, since):
                yield from chunk_changes(earlier, now, sizing)

    def search(self, words: str, limit: int = 10) -> list[Hit]:
        """The sections that match best, best first."""
        from hivecrawl.search.project import search_crawls

        if limit < 1:
            raise OptionError(f"limit must be at least 1, not {limit}")
        return search_crawls([self._stored], words, limit)

    def status(self) -> Status:
        """Read its `cursor` before the changes, and give it as `since` the next time."""
        with self._stored.snapshot() as connection:
            return status.status(connection)

    def why(self, url: str) -> Explanation:
        """The way from a seed to a URL, and what became of it."""
        with self._stored.snapshot() as connection:
            if not status.way_to(connection, url):
                url = make_seed(locate(url, Path.cwd())).url
            return status.explain(connection, url)

    def __repr__(self) -> str:
        return f"Project({self._stored.project!r})"  # the database's URL may hold a password
