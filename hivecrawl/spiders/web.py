"""The spider `web`: it requests what the frontier hands out, and has each answer read."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings
from twisted.python.failure import Failure

from hivecrawl.addon import Addon
from hivecrawl.core.errors import HivecrawlError
from hivecrawl.core.reasons import Reason, Rule
from hivecrawl.core.urls.seeds import expand_seeds
from hivecrawl.core.visits import AddedSeed, Ticket, Visit
from hivecrawl.crawling.feeder import Feeder
from hivecrawl.crawling.plan import make_plan
from hivecrawl.crawling.session import Session
from hivecrawl.crawling.visiting import Visitor
from hivecrawl.extensions.feeds import claim_feeds, has_feeds, open_feeds
from hivecrawl.extensions.rendering import Rendering
from hivecrawl.messages import request_for, visit_of
from hivecrawl.signals import seed_added
from hivecrawl.spiders.arguments import split_arguments
from hivecrawl.spiders.tuning import (
    bounds_from,
    default_headers,
    hold_seconds,
    option_defaults,
)
from hivecrawl.workers.pool import usable_cores

_WATCH_SECONDS = 0.05


class WebSpider(Spider):
    name = "web"
    session: Session
    _visitor: Visitor
    _rendering: Rendering
    _feeder: Feeder | None = None

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        settings.setdefault_in_component_priority_dict("ADDONS", Addon, 0)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **arguments: Any) -> Self:
        ours, scrapyd = split_arguments(arguments, crawler.settings)
        plan = replace(make_plan(ours, option_defaults(crawler.settings)), job=scrapyd.get("_job"))
        spider = super().from_crawler(crawler, *args, **scrapyd)
        workers = crawler.settings.getint("HIVECRAWL_WORKERS") or usable_cores()
        spider.session = Session(plan, workers, spider._announce)
        if board := crawler.settings["HIVECRAWL_DELAY_FOLDER"]:
            spider.session.gates.board = Path(board)
        spider._rendering = Rendering(crawler, spider.session)
        spider._visitor = Visitor(plan.options, spider.session.pool.read, spider._rendering.render)
        crawler.signals.connect(spider._note_ending, signals.spider_closed)
        crawler.signals.connect(spider._note_error, signals.spider_error)
        crawler.signals.connect(spider._note_error, signals.item_error)
        return spider

    def add_seed(self, url: str) -> None:
        """Add a URL or template to a running crawl, trusted like one that the user typed."""
        for seed in expand_seeds([url]):
            self.session.add_seed(seed)

    async def start(self) -> AsyncIterator[Any]:
        session = self.session
        self._feeder = Feeder(session, bounds_from(self.settings, session.options), self._is_idle)
        session.hold_seconds = hold_seconds(self.settings)
        session.default_headers = default_headers(self.settings)
        self._watcher = asyncio.create_task(self._watch_for_stop())
        try:
            claim_feeds(self.crawler)
            await self._feeder.open()
            open_feeds(self.crawler)
            is_read = has_feeds(self.crawler) or not self.settings["HIVECRAWL_DEFAULT_FEED"]
            async for work in self._feeder.run(wants_records=is_read):
                if isinstance(work, Ticket):
                    yield self._request(work)
                else:
                    session.summary.last_page = work["url"]
                    session.summary.written += 1
                    yield work
        except HivecrawlError as error:
            session.fail(str(error))
        finally:
            session.stop()

    async def parse(self, response: Response, **_: Any) -> AsyncIterator[Visit]:
        yield await self._visitor.complete(visit_of(response, self.session))

    async def finish(self) -> None:
        """The pipeline calls this as it closes, so that feeds close knowing how the crawl went."""
        self.session.stop()
        await self.session.pool.close()
        await self._rendering.close()
        if self._feeder:
            await self._feeder.close()

    def _request(self, ticket: Ticket) -> Request:
        request = request_for(ticket, self.session)
        request.callback, request.errback = self.parse, self._note_failure
        request.priority = -ticket.depth * self.settings.getint("DEPTH_PRIORITY")
        return request

    async def _watch_for_stop(self) -> None:
        # Scrapy sends no signal when it begins to close, and would wait for every request.
        while not self.session.is_stopping:
            slot = self.crawler.engine._slot
            if not self.crawler.crawling or slot is None or slot.closing is not None:
                self.session.stop()
            await asyncio.sleep(_WATCH_SECONDS)
        await self.session.pool.close()

    def _is_idle(self) -> bool:
        engine = self.crawler.engine
        scraper, scheduler = engine.scraper.slot, engine.scheduler
        if scraper is None or scheduler is None or engine.downloader.active:
            return False
        return scraper.is_idle() and not scheduler.has_pending_requests()

    def _announce(self, seed: AddedSeed) -> None:
        self.crawler.signals.send_catch_log(seed_added, url=seed.url, spider=self)

    def _note_failure(self, failure: Failure) -> None:
        """For what another component raises; our own refusals arrive as responses."""
        ticket = failure.request.meta["ticket"]  # type: ignore[attr-defined]
        self.session.report(Visit(ticket, reason=Reason(Rule.NETWORK, repr(failure.value))))

    def _note_error(self, failure: Failure, response: Response | None) -> None:
        self.session.fail(f"internal error: {failure.value!r}")
        if isinstance(response, Response):
            reason = Reason(Rule.INTERNAL, repr(failure.value))
            self.session.report(Visit(response.meta["ticket"], reason=reason))

    def _note_ending(self, reason: str) -> None:
        if not self.session.summary.is_complete:  # "finished" then means that we stopped it
            self.session.summary.stopped_by = "shutdown" if reason == "finished" else reason
