"""A crawl as an iterator of documents."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Self

from hivecrawl.api.link import ChildLink
from hivecrawl.core.records import Document
from hivecrawl.core.seeds import first_seed, locate
from hivecrawl.core.summary import Summary


class _Base:
    def __init__(self, link: ChildLink) -> None:
        self._link = link

    @property
    def summary(self) -> Summary | None:
        """Set once the crawl has run to its end."""
        return self._link.summary

    @property
    def added_seeds(self) -> list[str]:
        """The seeds that have joined so far: by redirect or through `add_seed`."""
        return list(self._link.added_seeds)

    def add_seed(self, url: str) -> None:
        """Add a URL or template while the crawl runs. It widens the scope."""
        url = locate(url, Path.cwd())
        first_seed(url)
        self._link.add_seed(url)


class Crawl(_Base):
    """Raises a HivecrawlError if the crawl fails. Leaving a loop over it stops the crawl."""

    def __iter__(self) -> Iterator[Document]:
        try:
            while document := self._link.next_document():
                yield document
        finally:
            self.close()

    def __next__(self) -> Document:
        if document := self._link.next_document():
            return document
        raise StopIteration

    def close(self) -> None:
        self._link.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncCrawl(_Base):
    """The twin of Crawl, for `async for` and `async with`."""

    async def __aiter__(self) -> AsyncIterator[Document]:
        try:
            while document := await self._next():
                yield document
        finally:
            await self.aclose()

    async def __anext__(self) -> Document:
        if document := await self._next():
            return document
        raise StopAsyncIteration

    async def aclose(self) -> None:
        self._link.ask_to_stop()  # at once, even if this task is being cancelled
        await asyncio.to_thread(self._link.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def _next(self) -> Document | None:
        try:
            return await asyncio.to_thread(self._link.next_document)
        except asyncio.CancelledError:
            self._link.ask_to_stop()
            raise
