"""The process behind a `Fetcher`: a Scrapy engine that stays open, and has no frontier."""

import asyncio
import logging
import pickle
from collections.abc import AsyncIterator
from functools import partial
from typing import Any, Self

from scrapy.crawler import Crawler

from hivecrawl.api.child_channel import Channel
from hivecrawl.commands.runner import own_process, run
from hivecrawl.core.errors import TRACEBACKS, CrawlError, HivecrawlError
from hivecrawl.core.fetches import Call
from hivecrawl.core.options.model import make_options
from hivecrawl.core.policy import http_rules
from hivecrawl.core.reasons import Reason
from hivecrawl.core.urls.parts import host_key
from hivecrawl.core.visits import HttpResponse, Visit
from hivecrawl.crawling.context import RequestContext
from hivecrawl.crawling.plan import Plan
from hivecrawl.crawling.single_fetch import SingleFetch
from hivecrawl.crawling.site_mapper import SiteMapper
from hivecrawl.crawling.visiting import Visitor
from hivecrawl.messages import Refused, http_response_of, reason_for, request_for
from hivecrawl.middlewares.robots import RobotsMiddleware, apply_robots_tags
from hivecrawl.profiles.rules import register
from hivecrawl.spiders.web import WebSpider


class _FetchSpider(WebSpider):
    """A message is a call's number with the call, or with None to cancel it."""

    channel: Channel

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **given: Any) -> Self:
        return cls.with_plan(crawler, Plan(make_options(given), {}, [], []))

    async def start(self) -> AsyncIterator[Any]:
        self._calls: dict[int, tuple[SingleFetch | SiteMapper, asyncio.Task[None]]] = {}
        await self.pool.warm_up()
        self.channel.listen(self._receive, self.control.stop)
        await self.control.stopped.wait()
        await asyncio.gather(*(task for _, task in self._calls.values()))
        return
        yield

    def keep_robots_response(self, url: str, response: HttpResponse) -> None:
        """There is no store."""

    def _receive(self, message: tuple[int, Call | None]) -> None:
        number, call = message
        if call is None:
            if number in self._calls:
                self._calls[number][0].abandon()
        elif not self.control.is_stopping:
            try:
                self.rendering.prepare(call.options)
                fetch = (
                    SiteMapper(call, call.maps, self._robots_refusal, self.limiters)
                    if call.maps
                    else SingleFetch(call)
                )
            except HivecrawlError as error:
                self.channel.send((number, error))
            else:
                self._calls[number] = fetch, asyncio.create_task(self._answer(number, fetch))

    async def _answer(self, number: int, fetch: SingleFetch | SiteMapper) -> None:
        try:
            result: object = await fetch.run(self._process)
        except Exception as error:  # it costs only this call
            logging.getLogger(TRACEBACKS).debug("in a fetch", exc_info=True)
            result = CrawlError(f"internal error: {error!r}")
        del self._calls[number]
        if not self.control.is_stopping:  # or the caller hears why the engine has ended
            self.channel.send((number, result))

    async def _process(
        self, visit: Visit, context: RequestContext, given: HttpResponse | None
    ) -> None:
        try:
            http_rules.receive(visit, given or await self._download(visit, context))
            render = None if given else partial(self.rendering.render, context)
            await Visitor(context, self.pool.read, render).complete(visit)
            if context.options.obeys_robots_tags and not given:
                apply_robots_tags(visit, context.options)
            await self.pipelines.process(visit)
        finally:
            self.memory.bodies.release(visit)

    async def _download(self, visit: Visit, context: RequestContext) -> HttpResponse | Reason:
        self.limiters.forgive(host_key(visit.url))
        request = request_for(visit, context)
        try:
            response = await self.crawler.engine.download_async(request)
            return http_response_of(response, response.request or request, context)
        except Exception as error:
            return reason_for(error, request, self.crawler)

    async def _robots_refusal(self, visit: Visit, context: RequestContext) -> Reason | None:
        try:
            if robots := self.crawler.get_downloader_middleware(RobotsMiddleware):
                await robots.process_request(request_for(visit, context))
        except Refused as refused:
            return refused.reason
        return None


def main() -> None:
    channel = _FetchSpider.channel = Channel()
    given, settings, rules = pickle.load(channel.inward)
    for _, rule, owner in rules:
        register(rule, owner=owner)
    process = own_process({"HIVECRAWL_DEFAULT_FEED": False, "HIVECRAWL_SUMMARY": False, **settings})
    try:
        channel.end_with(run(process, process.create_crawler(_FetchSpider), given).error)
    except HivecrawlError as error:
        channel.end_with(str(error))
