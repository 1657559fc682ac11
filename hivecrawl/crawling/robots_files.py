"""Each origin's robots.txt, fetched once for all who wait for it."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from hivecrawl.core import limits
from hivecrawl.core.policy import captures
from hivecrawl.core.policy.robots import Robots, robots_from
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import clean, is_web, split
from hivecrawl.core.visits import Capture

Fetch = Callable[[str], Awaitable[Capture | Reason]]

_ORIGINS_KEPT = 1024
_SECONDS_KEPT = 24 * 3600
_SECONDS_KEPT_IF_UNREACHABLE = 300


class _Known(NamedTuple):
    robots: Robots
    until: float
    holds: int  # of the URL for which it was asked


class RobotsFiles:
    def __init__(self, token: str, clock: Callable[[], float] = time.monotonic) -> None:
        self._token, self._clock = token, clock
        self._known: dict[str, asyncio.Task[_Known]] = {}

    async def for_url(self, url: str, fetch: Fetch, holds: int = 0) -> Robots:
        origin = split(url).origin
        task = self._known.pop(origin, None)
        if task is None or (task.done() and self._is_outdated(task.result(), holds)):
            task = asyncio.create_task(self._load(origin, fetch, holds))
        self._known[origin] = task
        if len(self._known) > _ORIGINS_KEPT:
            del self._known[next(iter(self._known))]
        return (await task).robots

    def forget(self, url: str, robots: Robots) -> None:
        task = self._known.get(origin := split(url).origin)
        if task and task.done() and task.result().robots is robots:
            del self._known[origin]

    def _is_outdated(self, known: _Known, holds: int) -> bool:
        """A URL that was put off for want of robots.txt asks for it again."""
        return bool(known.robots.unreachable and holds > known.holds) or known.until < self._clock()

    async def _load(self, origin: str, fetch: Fetch, holds: int) -> _Known:
        outcome = await _past_redirects(f"{origin}/robots.txt", fetch)
        if isinstance(outcome, Capture):
            robots = robots_from(outcome.status, outcome.body, self._token, origin)
        elif outcome.cause in (Cause.PRIVATE, Cause.GIVEN_UP):
            robots = Robots(unreachable=outcome)
        else:
            robots = Robots(unreachable=Reason(Cause.NO_ROBOTS, outcome.detail))
        kept = _SECONDS_KEPT_IF_UNREACHABLE if robots.unreachable else _SECONDS_KEPT
        return _Known(robots, self._clock() + kept, holds)


async def _past_redirects(url: str, fetch: Fetch) -> Capture | Reason:
    for _ in range(limits.ROBOTS_REDIRECTS + 1):
        outcome = await fetch(url)
        if isinstance(outcome, Reason) or not captures.is_redirect(outcome):
            break
        target = captures.redirect_target(url, outcome)
        if not (isinstance(target, str) and is_web(target)):
            break
        url = clean(target)[: limits.URL_LENGTH]
    return outcome
