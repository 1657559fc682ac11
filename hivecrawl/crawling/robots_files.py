"""Each origin's robots.txt, fetched once for all who wait for it."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from hivecrawl.core import limits, weights
from hivecrawl.core.policy import http_rules
from hivecrawl.core.policy.robots import Robots, robots_from
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import clean, is_web, split
from hivecrawl.core.visits import HttpResponse
from hivecrawl.crawling.shelf import Shelf
from hivecrawl.workers.share import Share

Fetch = Callable[[str], Awaitable[HttpResponse | Reason]]

_ORIGINS_KEPT = 1024
_SECONDS_KEPT = 24 * 3600
_SECONDS_KEPT_IF_UNREACHABLE = 300


@dataclass(eq=False)
class _Known:
    robots: Robots | None  # None while it is on disk
    unreachable: Reason | None
    until: float
    retries: int  # of the URL for which it was asked


class RobotsFiles:
    """The rules of those used last are in memory, as far as `share` has room."""

    def __init__(
        self, token: str, share: Share, shelf: Shelf, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._token, self._share, self._clock = token, share, clock
        self._shelf, self._disk = shelf, shelf.disk
        self._known: dict[str, asyncio.Task[_Known]] = {}
        self._in_memory: dict[_Known, None] = {}

    async def for_url(self, url: str, fetch: Fetch, retries: int = 0) -> Robots:
        origin = split(url).origin
        task = self._known.pop(origin, None)
        if task is None or (task.done() and self._is_outdated(task.result(), retries)):
            self._drop(task)
            task = asyncio.create_task(self._load(origin, fetch, retries))
        self._known[origin] = task
        if len(self._known) > _ORIGINS_KEPT:
            self._drop(self._known.pop(next(iter(self._known))))
        return self._recall(await task)

    def forget(self, url: str, robots: Robots) -> None:
        task = self._known.get(origin := split(url).origin)
        if task and task.done() and task.result().robots is robots:
            del self._known[origin]

    def _recall(self, known: _Known) -> Robots:
        robots = known.robots = known.robots or self._disk.pop(known)
        if known not in self._in_memory and (robots.rules or robots.sitemaps):
            while not self._share.try_take(known, weights.of_robots(robots)):
                self._put_away(next(iter(self._in_memory)))
        if known in self._share:
            self._in_memory.pop(known, None)
            self._in_memory[known] = None
        return robots

    def _put_away(self, known: _Known) -> None:
        assert known.robots
        robots, known.robots = replace(known.robots), None  # a copy without its matchers
        del self._in_memory[known]
        self._share.release(known)
        self._disk.put(known, robots)
        self._shelf.note_garbage(weights.of_robots(robots))

    def _drop(self, task: asyncio.Task[_Known] | None) -> None:
        if task and task.done():
            self._in_memory.pop(known := task.result(), None)
            self._share.release(known)
            if known in self._disk:  # somebody may be about to use it
                known.robots = self._disk.pop(known)

    def _is_outdated(self, known: _Known, retries: int) -> bool:
        """A URL that was put off for want of robots.txt asks for it again."""
        return bool(known.unreachable and retries > known.retries) or known.until < self._clock()

    async def _load(self, origin: str, fetch: Fetch, retries: int) -> _Known:
        outcome = await _past_redirects(f"{origin}/robots.txt", fetch)
        if isinstance(outcome, HttpResponse):
            robots = robots_from(outcome.status, outcome.body, self._token, origin)
        elif outcome.cause in (Cause.PRIVATE, Cause.GIVEN_UP):
            robots = Robots(unreachable=outcome)
        else:
            robots = Robots(unreachable=Reason(Cause.NO_ROBOTS, outcome.detail))
        kept = _SECONDS_KEPT_IF_UNREACHABLE if robots.unreachable else _SECONDS_KEPT
        known = _Known(robots, robots.unreachable, self._clock() + kept, retries)
        self._recall(known)  # now, as many files may arrive before any is used
        return known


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
