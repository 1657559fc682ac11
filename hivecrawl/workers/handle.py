"""The crawl's end of one worker. Scrapy's event loop on Windows can watch only sockets."""

import asyncio
import pickle
import socket
from contextlib import suppress
from subprocess import DEVNULL, Popen
from typing import Self

from hivecrawl.workers.pipes import LENGTH, start_child

_NAP_SECONDS = 0.002


class Worker:
    def __init__(
        self, process: Popen[bytes], reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self._process, self._reader, self._writer = process, reader, writer
        self._pid: int | None = None  # its own word: on Windows, `process` may be a venv's launcher
        self.is_busy = self._is_too_large = False
        self.size = 0  # in bytes, when it was last measured
        self.gives_way = False  # it was killed for the size of all, and not for its own

    @classmethod
    async def start(cls) -> Self:
        ours, theirs = _socket_pair()
        with theirs:
            reader, writer = await asyncio.open_connection(sock=ours)
            theirs.set_inheritable(True)
            quiet = dict.fromkeys(("stdin", "stdout", "stderr"), DEVNULL)
            module, number = "hivecrawl.workers.worker", str(theirs.fileno())
            return cls(start_child(module, number, close_fds=False, **quiet), reader, writer)

    async def ask(self, job: object) -> bytes:
        """Gives a pickle. Raises MemoryError if killed for its size, or EOFError or OSError."""
        self._pid = self._pid or pickle.loads(await self._receive())
        self.is_busy = True
        try:
            self._writer.write(pickle.dumps(job, pickle.HIGHEST_PROTOCOL))
            return await self._receive()
        except (EOFError, OSError):
            if self._is_too_large:
                raise MemoryError from None
            raise
        finally:
            self.is_busy = False

    def measure(self) -> int:
        """Any thread may call it, as it may `kill_as_too_large`."""
        import psutil

        with suppress(psutil.Error):
            self.size = psutil.Process(self._pid).memory_info().rss if self._pid else 0
        return self.size

    def kill_as_too_large(self) -> None:
        if self.is_busy:
            self._is_too_large = True
            self._process.kill()

    async def end(self) -> None:
        self._process.kill()
        self._writer.transport.abort()
        while self._process.poll() is None:
            await asyncio.sleep(_NAP_SECONDS)

    async def _receive(self) -> bytes:
        (size,) = LENGTH.unpack(await self._reader.readexactly(LENGTH.size))
        return await self._reader.readexactly(size)


def _socket_pair() -> tuple[socket.socket, socket.socket]:
    """Windows makes it over loopback, where older Pythons take whoever connects first."""
    ours, theirs = socket.socketpair()
    if (ours.getpeername(), theirs.getpeername()) != (theirs.getsockname(), ours.getsockname()):
        raise ConnectionError("another program connected in the place of a worker")
    for end in (ours, theirs):
        with suppress(OSError):  # elsewhere it is not TCP
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return ours, theirs
