"""The caller's end of a crawl that runs in a child process."""

import pickle
import subprocess
import threading
import weakref
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

import cloudpickle

from hivecrawl.core.advice import LIBRARY
from hivecrawl.core.errors import CrawlError, HivecrawlError
from hivecrawl.core.pages import Document
from hivecrawl.core.summary import Summary
from hivecrawl.profiles.rules import providers
from hivecrawl.workers.pipes import start_child

NEXT = None  # the message that asks for another document; any other is a seed to add

_SECONDS_TO_STOP = 10


class ChildLink:
    def __init__(self, given: Mapping[str, Any], settings: Mapping[str, Any]) -> None:
        # cloudpickle can send rules that a script or notebook defined.
        self._unsent = [cloudpickle.dumps((given, settings, providers.entries()))]
        self._child: subprocess.Popen[bytes] | None = None
        self._sending = threading.RLock()
        self._has_document_out = False
        self._upcoming: Future[Document | None] | None = None
        self.is_closed = False
        self.summary: Summary | None = None
        self.added_seeds: list[str] = []

    def add_seed(self, url: str) -> None:
        if self.is_closed:
            raise CrawlError("the crawl has ended, so it takes no more seeds")
        self._send(url)

    def upcoming(self) -> Future[Document | None]:
        """The next document, or None at a good end. It stays the next until it is taken."""
        with self._sending:
            if self._upcoming is None:
                self._upcoming = future = Future[Document | None]()
                future.set_running_or_notify_cancel()  # so that a waiter cannot cancel it
                threading.Thread(target=self._fulfil, args=(future,), daemon=True).start()
            return self._upcoming

    def take(self, future: Future[Document | None]) -> bool:
        """False if another reader was first, or the crawl has been stopped meanwhile."""
        with self._sending:
            is_ours = self._upcoming is future
            if is_ours:
                self._upcoming = None
            return is_ours

    def _fulfil(self, future: Future[Document | None]) -> None:
        try:
            future.set_result(self._read())
        except Exception as error:
            future.set_exception(error)

    def _read(self) -> Document | None:
        child = self._started()
        if child is None or child.stdout is None:
            return None
        if self._has_document_out:
            self._send(NEXT)
        try:
            while isinstance(message := pickle.load(child.stdout), str):
                self.added_seeds.append(message)
        except (EOFError, ValueError, pickle.UnpicklingError):
            message = None if self.is_closed else CrawlError("the crawl's process died")
        if isinstance(message, dict):
            self._has_document_out = True
            return Document(**message)
        self._shut()
        end_child(child)
        if isinstance(message, Summary):
            self.summary, message.dialect = message, LIBRARY
            if not message.succeeded:
                raise CrawlError(message.failure or "the crawl was interrupted")
        if isinstance(message, HivecrawlError):
            raise message
        return None

    def ask_to_stop(self) -> None:
        with self._sending:
            self._upcoming = None
            self._shut()

    def close(self) -> None:
        self.ask_to_stop()
        if self._child:
            end_child(self._child)

    def close_in_background(self) -> None:
        self.ask_to_stop()
        threading.Thread(target=self.close, daemon=True).start()

    def _shut(self) -> None:
        with self._sending:
            self.is_closed = True
            if self._child:
                _hang_up(self._child)

    def _started(self) -> subprocess.Popen[bytes] | None:
        with self._sending:
            if self._child is None and not self.is_closed:
                pipe = subprocess.PIPE
                self._child = start_child("hivecrawl.api.crawl_engine", stdin=pipe, stdout=pipe)
                weakref.finalize(self, end_child, self._child)
                self._flush()
            return None if self.is_closed else self._child

    def _send(self, message: str | None) -> None:
        with self._sending:
            self._unsent.append(pickle.dumps(message))
            self._flush()

    def _flush(self) -> None:
        if self._child and self._child.stdin and not self.is_closed:
            with suppress(OSError):  # reading will tell why
                self._child.stdin.write(b"".join(self._unsent))
                self._child.stdin.flush()
            self._unsent.clear()


def _hang_up(child: subprocess.Popen[bytes]) -> None:
    """The child stops when its input ends, which also covers the death of this process."""
    if child.stdin:
        with suppress(OSError):
            child.stdin.close()


def end_child(child: subprocess.Popen[bytes], keeps_output: bool = False) -> None:
    """`keeps_output` leaves that pipe to the thread that reads it."""
    _hang_up(child)
    try:
        child.wait(_SECONDS_TO_STOP)
    except subprocess.TimeoutExpired:
        child.kill()
        child.wait()
    if child.stdout and not keeps_output:
        child.stdout.close()
