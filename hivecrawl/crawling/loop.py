"""An event loop for systems that have only select(), which on Windows takes 512 sockets."""

import asyncio
import selectors
from collections.abc import Collection
from typing import Any

_MOST_SOCKETS = 512
_TURN_SECONDS = 0.005
_LONGEST_WAIT_SECONDS = 0.25  # on Windows, Ctrl-C does not interrupt a wait


def has_only_select() -> bool:
    return issubclass(selectors.DefaultSelector, selectors.SelectSelector)


class _InTurns(selectors.SelectSelector):
    """Idle connections count too, so no limit on requests would keep a crawl under the limit."""

    def _select(
        self, readers: Collection[int], writers: Collection[int], _: Any, timeout: float | None
    ) -> tuple[list[int], list[int], list[int]]:
        to_read, to_write = list(readers), list(writers)
        starts = range(0, max(len(to_read), len(to_write)), _MOST_SOCKETS)
        longest = _TURN_SECONDS if len(starts) > 1 else _LONGEST_WAIT_SECONDS
        wait = longest if timeout is None else min(timeout, longest)
        readable: list[int] = []
        writable: list[int] = []
        for start in starts:
            part = slice(start, start + _MOST_SOCKETS)
            seconds = wait if start == starts[-1] and not (readable or writable) else 0
            ready = super()._select(to_read[part], to_write[part], [], seconds)  # type: ignore[misc]
            readable += ready[0]
            writable += ready[1]
        return readable, writable, []


class ManySocketsLoop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        super().__init__(_InTurns())
