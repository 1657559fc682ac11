"""Test a host's sitemap dates on a sample, before they excuse any page from its request.

The sample's visits are not the frontier's, and nothing is stored of them. So if the dates prove
wrong there is nothing to take back, and the run goes on as an ordinary refresh.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable

from hivecrawl.core.pages import Hop
from hivecrawl.core.policy import http_rules, lastmod
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.visits import HttpResponse, Visit
from hivecrawl.crawling.feeder import Feeder
from hivecrawl.crawling.memory import Memory
from hivecrawl.crawling.visiting import Visitor

Download = Callable[[Visit], Awaitable[HttpResponse | Reason | None]]

_AT_A_TIME = 4


class DateChecks:
    def __init__(
        self,
        feeder: Feeder,
        visitor: Visitor,
        download: Download,
        memory: Memory,
        report: lastmod.DateReport,
    ) -> None:
        self._feeder, self._visitor, self._download = feeder, visitor, download
        self._memory, self._report = memory, report
        self._tests: dict[str, asyncio.Task[bool]] = {}  # by queue

    async def excuses(self, visit: Visit) -> bool:
        if not lastmod.is_excused(visit, time.time()):
            return False
        if visit.queue not in self._tests:
            self._tests[visit.queue] = asyncio.create_task(self._holds(visit.queue))
        holds = await asyncio.shield(self._tests[visit.queue])
        self._report.excused += holds
        return holds

    async def _holds(self, queue: str) -> bool:
        sample = await self._feeder.date_sample(queue)
        for start in range(0, len(sample), _AT_A_TIME):
            doubts = await asyncio.gather(*map(self._doubt_at, sample[start : start + _AT_A_TIME]))
            if doubt := next(filter(None, doubts), None):
                self._report.doubts.append(doubt)
                return False
        self._report.sampled += len(sample)
        return bool(sample)

    async def _doubt_at(self, url: str) -> str | None:
        stored = await self._feeder.load_stored(url)
        before, after = (Visit(url, hops=Hop.LISTED, stored=stored) for _ in range(2))
        try:
            http_rules.receive(after, await self._download(after))
            await self._visitor.complete(after)
        finally:
            self._memory.bodies.release(after)
        if after.source == "revalidated" or (after.reason and after.reason.cause == Cause.ROBOTS):
            return None
        http_rules.receive(before, None)
        await self._visitor.complete(before)
        return lastmod.doubt_from(before, after)
