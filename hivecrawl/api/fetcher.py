"""One URL at a time, from an engine that stays warm."""

import asyncio
import os
import pickle
import subprocess
import threading
import weakref
from collections.abc import Mapping
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any, Self

import cloudpickle

from hivecrawl.api.child_process import end_child
from hivecrawl.core.errors import CrawlError, FetchError, OptionError
from hivecrawl.core.fetches import Call, Fetched
from hivecrawl.core.options.model import ABOUT, HEADERS_VARIABLE, canonical, make_options
from hivecrawl.core.pages import Document
from hivecrawl.core.urls.parts import is_web
from hivecrawl.core.urls.seeds import locate, make_seed
from hivecrawl.profiles.rules import providers
from hivecrawl.workers.pipes import start_child

_OPTIONS = {"max_mb", "timeout", "private", "accept", "exclude", "cookies"} | {
    name for name, about in ABOUT.items() if about.group in ("Requests", "Content")
}
_OF_THE_ENGINE = ("connections",)


class Fetcher:
    """Gives the `Document` of one URL, as a crawl with `max_depth=0` would.

        with Fetcher() as fetcher:
            print(fetcher.fetch("https://example.org/").markdown)

    `options` are defaults for every call, and `settings` are Scrapy's. Any thread or task may call
    it. Calls share the delay to a host, and nothing else.
    """

    def __init__(self, settings: Mapping[str, Any] | None = None, **options: Any) -> None:
        self._given = _checked(options)
        make_options(self._given)
        self._settings = dict(settings or {})
        self._engine: _Engine | None = None
        self._lock, self._is_closed = threading.Lock(), False

    def fetch(self, url: str | PathLike[str], **options: Any) -> Document:
        """Raises FetchError, with the reason, if the URL gives no document."""
        future = self.submit(self.call(url, **options))
        try:
            return _document_of(future.result())
        finally:
            future.cancel()  # as after Ctrl-C

    async def afetch(self, url: str | PathLike[str], **options: Any) -> Document:
        """Like `fetch`. Cancelling it ends its request."""
        return _document_of(await asyncio.wrap_future(self.submit(self.call(url, **options))))

    def call(self, url: str | PathLike[str], **options: Any) -> Call:
        """Check a call's URL and options, for `submit`."""
        given = _checked(options)
        if own := next((name for name in _OF_THE_ENGINE if name in given), None):
            raise OptionError(f"{own} holds for all calls; give it to Fetcher({own}=...)")
        fixed = {"learn": False, "max_depth": 0}
        checked = make_options(
            {"headers": os.getenv(HEADERS_VARIABLE)} | self._given | given | fixed
        )
        typed = os.fspath(url).strip()
        if checked.private != "never":
            typed = locate(typed, Path.cwd())
        if not is_web(make_seed(typed).url) and checked.private == "never":
            raise OptionError("with private=never, a local file is not read")
        return Call(typed.replace("{", "%7B").replace("}", "%7D"), checked)

    def submit(self, call: Call) -> Future[Fetched]:
        """For hivecrawl's own servers, which need more than the document."""
        return self._running_engine().submit(call)

    def close(self) -> None:
        """End the engine and its workers. Calls that are under way fail."""
        with self._lock:
            engine, self._engine, self._is_closed = self._engine, None, True
        if engine:
            engine.close()

    def __enter__(self) -> Self:
        self._running_engine()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self.__enter__()

    async def __aexit__(self, *_: object) -> None:
        await asyncio.to_thread(self.close)

    def _running_engine(self) -> "_Engine":
        with self._lock:
            if self._is_closed:
                raise CrawlError("the Fetcher is closed")
            if self._engine is None or not self._engine.is_usable:
                given = {name: self._given[name] for name in _OF_THE_ENGINE if name in self._given}
                self._engine = _Engine(self, given, self._settings)
            return self._engine


class _Engine:
    """The caller's end of api/fetch_engine.py."""

    def __init__(
        self, fetcher: Fetcher, given: Mapping[str, Any], settings: Mapping[str, Any]
    ) -> None:
        pipe = subprocess.PIPE
        self._child = start_child("hivecrawl.api.fetch_engine", stdin=pipe, stdout=pipe)
        self._owner, self._numbers = os.getpid(), count()
        self._waiting: dict[int, Future[Fetched]] = {}
        self._sending = threading.Lock()
        self._failure: str | None = None  # why it has ended
        self._finalizer = weakref.finalize(fetcher, self.close)
        # cloudpickle can send rules that a script or notebook defined.
        self._send(cloudpickle.dumps((given, settings, providers.entries())))
        self._reader = threading.Thread(target=self._read, name="hivecrawl-fetcher", daemon=True)
        self._reader.start()

    @property
    def is_usable(self) -> bool:
        """A forked process must not share the pipes."""
        return self._failure is None and self._owner == os.getpid() and self._child.poll() is None

    def submit(self, call: Call) -> Future[Fetched]:
        number, future = next(self._numbers), Future[Fetched]()
        self._waiting[number] = future
        future.add_done_callback(lambda _: self._forget(number))
        self._send(pickle.dumps((number, call)))
        if self._failure:
            self._fail_all()
        return future

    def close(self) -> None:
        self._finalizer.detach()
        if self._owner == os.getpid():
            self._failure = self._failure or "the Fetcher was closed"
            end_child(self._child, keeps_output=True)
            if self._reader is not threading.current_thread():
                self._reader.join()

    def _forget(self, number: int) -> None:
        if self._waiting.pop(number).cancelled():
            self._send(pickle.dumps((number, None)))

    def _send(self, data: bytes) -> None:
        with self._sending, suppress(OSError, ValueError):  # reading will tell why
            assert self._child.stdin
            self._child.stdin.write(data)
            self._child.stdin.flush()

    def _read(self) -> None:
        assert self._child.stdout
        message = None
        with self._child.stdout, suppress(EOFError, pickle.UnpicklingError):
            while isinstance(message := pickle.load(self._child.stdout), tuple):
                self._answer(*message)
                message = None
        self._failure = self._failure or message or "the Fetcher's engine died; call again"
        self._fail_all()
        self.close()

    def _answer(self, number: int, result: Fetched | Exception) -> None:
        if future := self._waiting.get(number):
            with suppress(InvalidStateError):  # it was cancelled just now
                if isinstance(result, Exception):
                    future.set_exception(result)
                else:
                    future.set_result(result)

    def _fail_all(self) -> None:
        for number in list(self._waiting):
            self._answer(number, CrawlError(self._failure))


def _checked(options: Mapping[str, Any]) -> dict[str, Any]:
    given = canonical(options)
    if other := next((name for name in given if name not in _OPTIONS), None):
        raise OptionError(f"{other} is an option of a crawl, and not of one URL; use Crawler")
    return given


def _document_of(fetched: Fetched) -> Document:
    if fetched.document:
        return fetched.document
    assert fetched.reason
    raise FetchError(fetched.url, *fetched.reason, fetched.status)
