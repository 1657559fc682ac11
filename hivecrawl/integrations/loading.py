"""What the loaders share: a project or a live crawl, as entries for a vector store."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar
from uuid import NAMESPACE_URL, uuid5

from hivecrawl.api.builder import Crawler
from hivecrawl.api.project import Project
from hivecrawl.core.errors import OptionError
from hivecrawl.core.pages import Record
from hivecrawl.search.chunks import Chunk, chunks_of
from hivecrawl.search.chunks.sizing import Sizing, Tokenizer
from hivecrawl.store.changes import Since
from hivecrawl.store.folder import STORE_FILE

T = TypeVar("T")

_PAGE_METADATA = ("version", "language", "description", "author", "published")


class Entry(NamedTuple):
    id: str  # a UUID, since some stores take nothing else
    text: str
    metadata: dict[str, str]  # no lists or nulls, and the same keys each time, for the same reason


class Loader(ABC, Generic[T]):
    def __init__(
        self,
        source: Project | Crawler | str,
        *,
        chunks: bool = True,
        size: int | None = None,
        tokenizer: Tokenizer | None = None,
        min_size: int = 0,
    ) -> None:
        """A string is a URL to crawl. With `chunks=False`, each page's Markdown stays whole."""
        if not isinstance(source, Project | Crawler):
            if _is_project(source):
                raise OptionError(f"{source} is a project; give Project({str(source)!r})")
            source = Crawler().start(source)
        if not chunks and (size or tokenizer or min_size):
            raise OptionError("size, tokenizer and min_size need chunks=True")
        self._source = source
        self._sizing = Sizing.of(size, tokenizer, min_size) if chunks else None

    def changes(self, since: Since = None) -> tuple[list[T], list[str]]:
        """Of a project: the documents to add or replace, and the ids to delete."""
        if not isinstance(self._source, Project):
            raise OptionError("only a Project has changes; crawl into one with project=DIR")
        found: Iterator[tuple[str, Entry | None]]
        if sizing := self._sizing:
            chunks = self._source.chunk_changes(
                since, size=sizing.size, tokenizer=sizing.count, min_size=sizing.min_size
            )
            found = ((c.id, chunk_entry(c.chunk) if c.chunk else None) for c in chunks)
        else:
            pages = self._source.changes(since)
            found = ((c.url, _page_entry(c.after) if c.after else None) for c in pages)
        added, removed = [], []
        for name, entry in found:
            if entry:
                added.append(self._document(entry))
            else:
                removed.append(_uuid(name))
        return added, removed

    async def achanges(self, since: Since = None) -> tuple[list[T], list[str]]:
        return await asyncio.to_thread(self.changes, since)

    @abstractmethod
    def _document(self, entry: Entry) -> T:
        """As the framework's own type."""

    def _load(self) -> Generator[T, None, None]:
        source = self._source
        with closing(
            source.documents() if isinstance(source, Project) else source.crawl()
        ) as pages:
            for document in pages:
                yield from self._documents(document.record())

    async def _aload(self) -> AsyncIterator[T]:
        if isinstance(self._source, Project):
            # Dropped, not closed: after a cancellation a thread may still be reading from it.
            records = self._source.records()
            while record := await asyncio.to_thread(next, records, None):
                for each in await asyncio.to_thread(self._documents, record):
                    yield each
        else:
            async with self._source.acrawl() as crawl:
                async for document in crawl:
                    for each in await asyncio.to_thread(self._documents, document.record()):
                        yield each

    def _documents(self, record: Record) -> list[T]:
        if not self._sizing:
            return [self._document(_page_entry(record))]
        return [self._document(chunk_entry(c)) for c in chunks_of([record], self._sizing)]


def _is_project(source: str) -> bool:
    return "://" not in str(source) and (Path(source).expanduser() / STORE_FILE).is_file()


def chunk_entry(chunk: Chunk, source_name: str = "") -> Entry:
    """Without `position`, which shifts with no change to tell of it."""
    metadata = {
        "source": chunk.page,  # LangChain's indexing finds a page's outdated chunks by it
        "url": chunk.url,
        "page": chunk.page,
        "title": chunk.title,
        "headings": " > ".join(chunk.headings),
        "version": chunk.version,
        "chunk_id": chunk.id,
    }
    if not source_name:
        return Entry(_uuid(chunk.id), chunk.text, _flat(metadata))
    metadata["source_name"] = source_name  # and in the id, as two sources may hold the same page
    return Entry(_uuid(f"{source_name}\n{chunk.id}"), chunk.text, _flat(metadata))


def _page_entry(record: Record) -> Entry:
    metadata = dict.fromkeys(("source", "url", "page"), record["url"]) | {"title": record["title"]}
    metadata |= {key: record["metadata"].get(key) for key in _PAGE_METADATA}
    return Entry(_uuid(record["url"]), record["markdown"], _flat(metadata))


def _flat(metadata: dict[str, Any]) -> dict[str, str]:
    return {key: str(value or "") for key, value in metadata.items()}


def _uuid(name: str) -> str:
    return str(uuid5(NAMESPACE_URL, name))
