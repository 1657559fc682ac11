"""Each origin's robots.txt, fetched once for all who wait for it."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass
from typing import NamedTuple

from hivecrawl.core import limits, weights
from hivecrawl.core.policy import http_rules
from hivecrawl.core.policy.robots import Robots, robots_from
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import clean, is_web
from hivecrawl.core.visits import HttpResponse
from hivecrawl.crawling.memory import Memory

Fetch = Callable[[str], Awaitable[HttpResponse | Reason]]

_ORIGINS_KEPT = 1024
_SECONDS_KEPT = 24 * 3600
_SECONDS_KEPT_IF_UNREACHABLE = 300


class RobotsKey(NamedTuple):
    origin: str
    token: str  # of the user agent
    manner: Hashable = None  # whatever else may change the answer


@dataclass(eq=False)
class _File:
    """Its body is in the spill buffer, under itself."""

    key: RobotsKey
    status: int
    unreachable: Reason | None
    until: float
    retries: int  # of the URL for which it was asked


class RobotsFiles:
    """Parsed rules take far more room than their file, so only those used last are kept."""

    def __init__(self, memory: Memory, clock: Callable[[], float] = time.monotonic) -> None:
        self._memory, self._clock = memory, clock
        self._files: dict[RobotsKey, asyncio.Task[_File]] = {}  # the one used longest ago first
        self._parsed: dict[_File, tuple[Robots, int]] = {}  # likewise; with their sizes
        self.parsed_bytes = 0

    async def get(self, key: RobotsKey, fetch: Fetch, retries: int = 0) -> Robots:
        while True:
            task = self._files.pop(key, None)
            if task is None or (task.done() and self._is_outdated(task.result(), retries)):
                self._drop(task)
                task = asyncio.create_task(self._load(key, fetch, retries))
            self._files[key] = task
            if len(self._files) > _ORIGINS_KEPT:
                self._drop(self._files.pop(next(iter(self._files))))
            file = await task
            if file.unreachable:
                return Robots(unreachable=file.unreachable)
            if self._files.get(key) is task:  # or it was dropped meanwhile
                return self._rules_of(file)

    def forget_failure(self, key: RobotsKey) -> None:
        task = self._files.get(key)
        if task and task.done() and task.result().unreachable:
            del self._files[key]

    def _rules_of(self, file: _File) -> Robots:
        if (known := self._parsed.pop(file, None)) is None:
            body = self._memory.idle.read(file)
            robots = robots_from(file.status, body, file.key.token, file.key.origin)
            known = robots, weights.of_robots(robots)
            self.parsed_bytes += known[1]
        while self._parsed and self.parsed_bytes > self._memory.robots_bytes:
            self._drop_rules(next(iter(self._parsed)))
        self._parsed[file] = known
        return known[0]

    def _drop_rules(self, file: _File) -> None:
        _, size = self._parsed.pop(file, (None, 0))
        self.parsed_bytes -= size
        self._memory.idle.note_garbage(size)

    def _drop(self, task: asyncio.Task[_File] | None) -> None:
        def drop(done: asyncio.Task[_File]) -> None:
            if not done.cancelled():
                self._drop_rules(done.result())
                self._memory.idle.drop(done.result())

        if task:
            task.add_done_callback(drop)

    def _is_outdated(self, file: _File, retries: int) -> bool:
        """A URL that is retried for want of robots.txt asks for it again."""
        return bool(file.unreachable and retries > file.retries) or file.until < self._clock()

    async def _load(self, key: RobotsKey, fetch: Fetch, retries: int) -> _File:
        outcome, status, body = await _past_redirects(f"{key.origin}/robots.txt", fetch), 0, b""
        if isinstance(outcome, HttpResponse):
            status, body = outcome.status, outcome.body
            unreachable = robots_from(status, b"", key.token).unreachable
        elif outcome.cause in (Cause.PRIVATE, Cause.GIVEN_UP):
            unreachable = outcome
        else:
            unreachable = Reason(Cause.NO_ROBOTS, outcome.detail)
        kept = _SECONDS_KEPT_IF_UNREACHABLE if unreachable else _SECONDS_KEPT
        file = _File(key, status, unreachable, self._clock() + kept, retries)
        if 200 <= status < 300:
            self._memory.idle.append(file, body)
        return file


async def _past_redirects(url: str, fetch: Fetch) -> HttpResponse | Reason:
    for _ in range(limits.ROBOTS_REDIRECTS + 1):
        outcome = await fetch(url)
        if isinstance(outcome, Reason) or not http_rules.is_redirect(outcome):
            break
        target = http_rules.redirect_target(url, outcome)
        if not (isinstance(target, str) and is_web(target)):
            break
        url = clean(target)[: limits.URL_LENGTH]
    return outcome
