"""Playwright starts a process, which Scrapy's event loop on Windows cannot. So it has its own."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from functools import partial
from typing import Any, TypeVar

from hivecrawl.browser.resources import Asked, Fetch
from hivecrawl.core.reasons import Reason
from hivecrawl.core.visits import HttpResponse

Result = TypeVar("Result")

_Loop = getattr(asyncio, "ProactorEventLoop", asyncio.SelectorEventLoop)


class BrowserThread:
    def __init__(self) -> None:
        self._is_over = asyncio.Event()
        made = Future[asyncio.AbstractEventLoop]()
        threading.Thread(target=self._serve, args=(made,), name="browser", daemon=True).start()
        self._loop = made.result()

    def submit(self, work: Coroutine[Any, Any, Result]) -> Future[Result]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    async def run(self, work: Coroutine[Any, Any, Result]) -> Result:
        return await asyncio.wrap_future(self.submit(work))

    def calling_back(self, fetch: Fetch) -> Fetch:
        """For the browser to call. `fetch` itself runs on the loop that is running now."""
        home = asyncio.get_running_loop()

        async def at_home(asked: Asked, on_turn: Callable[[], None]) -> HttpResponse | Reason:
            return await fetch(asked, partial(self._call, on_turn))

        return lambda asked, on_turn: asyncio.wrap_future(
            asyncio.run_coroutine_threadsafe(at_home(asked, on_turn), home)
        )

    def close(self) -> None:
        self._call(self._is_over.set)

    def _call(self, function: Callable[[], None]) -> None:
        if not self._is_over.is_set():
            self._loop.call_soon_threadsafe(function)

    def _serve(self, made: Future[asyncio.AbstractEventLoop]) -> None:
        # Made on the main thread, the loop would take over the waking for signals.
        with asyncio.Runner(loop_factory=_Loop) as runner:
            made.set_result(runner.get_loop())
            runner.run(self._is_over.wait())
