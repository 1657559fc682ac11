"""A crawl as an iterator of documents."""

import asyncio
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

from hivecrawl.api.child_process import ChildLink
from hivecrawl.core.pages import Document
from hivecrawl.core.summary import Summary
from hivecrawl.core.urls.seeds import first_seed, locate


class _Base:
    """A crawl stops with its last reference.

    A traceback can be kept for long, as by a cancelled task. So the methods that wait for a
    document delete `self` as they leave.
    """

    def __init__(self, link: ChildLink, stop: Callable[[], None]) -> None:
        self._link = link
        weakref.finalize(self, stop).atexit = False  # the link sees to that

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
    """Raises a HivecrawlError if the crawl fails. Closing or dropping it stops the crawl."""

    def __init__(self, link: ChildLink) -> None:
        super().__init__(link, link.close)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Document:
        try:
            while True:
                upcoming = self._link.upcoming()
                upcoming.exception()  # waits
                if self._link.take(upcoming):
                    break
        finally:
            del self
        if document := upcoming.result():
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

    def __init__(self, link: ChildLink) -> None:
        super().__init__(link, link.close_in_background)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Document:
        try:
            while True:
                upcoming = self._link.upcoming()
                with suppress(Exception):  # it is for the reader that takes it
                    await asyncio.wrap_future(upcoming)
                if self._link.take(upcoming):
                    break
        finally:
            del self
        if document := upcoming.result():
            return document
        raise StopAsyncIteration

    async def aclose(self) -> None:
        self._link.ask_to_stop()  # at once, even if this task is being cancelled
        await asyncio.to_thread(self._link.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
