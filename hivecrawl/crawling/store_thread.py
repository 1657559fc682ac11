"""All database work runs on one thread, so that it never holds up the event loop."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from hivecrawl.core.errors import StoreUnavailableError
from hivecrawl.crawling.control import Control

T = TypeVar("T")
logger = logging.getLogger("hivecrawl")

_OUTAGE_SECONDS = 600
_RETRY_SECONDS = 0.25


class StoreThread:
    def __init__(self, control: Control) -> None:
        self._control, self._thread = control, ThreadPoolExecutor(1, "hivecrawl-store")

    async def run(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)

    async def retrying(self, work: Callable[[], T]) -> T:
        """Like `run`, but waits out a database that is restarting."""
        clock = asyncio.get_running_loop().time
        deadline, has_warned = clock() + _OUTAGE_SECONDS, False
        while True:
            try:
                return await self.run(work)
            except StoreUnavailableError as error:
                if clock() > deadline or self._control.is_stopping:
                    raise
                if not has_warned:
                    logger.warning("%s; trying again for up to %d s", error, _OUTAGE_SECONDS)
                has_warned = True
                await asyncio.sleep(_RETRY_SECONDS)

    def close(self) -> None:
        self._thread.shutdown()
