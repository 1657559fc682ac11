"""A child process's end of the pipes to its caller."""

import asyncio
import os
import pickle
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, NoReturn

_NAP_SECONDS = 0.01


class Channel:
    """It takes over standard input and output, so that no stray `print` can spoil a message.

    Threads do the reading and writing, so a slow caller never blocks the event loop.
    """

    def __init__(self) -> None:
        self.inward, self._outward = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._writer = ThreadPoolExecutor(1)
        self._has_hung_up = False

    def listen(self, on_message: Callable[[Any], None], on_hang_up: Callable[[], None]) -> None:
        """Both are called on the running event loop."""
        call = asyncio.get_running_loop().call_soon_threadsafe

        def read() -> None:
            with suppress(RuntimeError):  # the loop has ended
                with suppress(EOFError, pickle.UnpicklingError):
                    while True:
                        call(on_message, pickle.load(self.inward))
                self._has_hung_up = True
                call(on_hang_up)

        threading.Thread(target=read, daemon=True).start()

    def send(self, message: object) -> None:
        self._writer.submit(self._write, message)

    def end_with(self, message: object) -> NoReturn:
        last = self._writer.submit(self._write, message)
        while not (last.done() or self._has_hung_up):  # a caller that has left reads no more
            wait([last], _NAP_SECONDS)
        sys.stderr.flush()
        os._exit(0)  # a thread may still be blocked on the caller's pipes

    def _write(self, message: object) -> None:
        with suppress(OSError):  # on Windows, a closed pipe is not always a BrokenPipeError
            self._outward.write(pickle.dumps(message))
            self._outward.flush()
