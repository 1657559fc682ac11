"""The spider `web`: it requests what the frontier hands out, and has each response read."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from scrapy.settings import BaseSettings
from twisted.python.failure import Failure

from hivecrawl.addon import Addon
from hivecrawl.core.advice import SCRAPYD, SPIDER
from hivecrawl.core.errors import HivecrawlError
from hivecrawl.core.policy import http_rules
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.seeds import expand_seeds
from hivecrawl.core.visits import AddedSeed, Visit
from hivecrawl.crawling.feeder import Feeder
from hivecrawl.crawling.plan import make_plan
from hivecrawl.crawling.session import Session
from hivecrawl.extensions.feeds import claim_feeds, has_feeds, open_feeds
from hivecrawl.extensions.rendering import Rendering
from hivecrawl.messages import outcome_of, reason_for, request_for, visit_of
from hivecrawl.pipelines import BeforeTheStore
from hivecrawl.signals import seed_added
from hivecrawl.spiders import arguments
from hivecrawl.workers.pool import usable_cores

_WATCH_SECONDS = 0.05
_KNOWN_PACKAGES = ("hivecrawl.", "scrapy.")  # any other part may want to read a response


class WebSpider(Spider):
    name = "web"
    session: Session
    pipelines: BeforeTheStore
    _rendering: Rendering
    _feeder: Feeder | None = None

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        settings.setdefault_in_component_priority_dict("ADDONS", Addon, 0)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **given: Any) -> Self:
        ours, scrapyd = arguments.split_arguments(given, crawler.settings)
        if (urls := getattr(cls, "start_urls", None)) and not ours.keys() & {"url", "seeds"}:
            ours["url"] = urls
        plan = make_plan(ours, arguments.option_defaults(crawler.settings))
        spider = super().from_crawler(crawler, *args, **scrapyd)
        workers = crawler.settings.getint("HIVECRAWL_WORKERS") or usable_cores()
        plan, budget = replace(plan, job=scrapyd.get("_job")), arguments.budget(crawler.settings)
        spider.session = Session(plan, workers, spider._announce, budget)
        spider.session.summary.dialect = SCRAPYD if plan.job else SPIDER
        if board := crawler.settings["HIVECRAWL_DELAY_FOLDER"]:
            spider.session.limiters.board = Path(board)
        spider._rendering = Rendering(crawler, spider.session)
        spider.session.visitor.render = spider._rendering.render
        crawler.signals.connect(spider._note_ending, signals.spider_closed)
        crawler.signals.connect(spider._note_error, signals.spider_error)
        crawler.signals.connect(spider._note_error, signals.item_error)
        return spider

    def add_seed(self, url: str) -> None:
        """Add a URL or template to a running crawl, trusted like one that the user typed."""
        for seed in expand_seeds([url]):
            self.session.add_seed(seed)

    async def open(self) -> None:
        session, settings = self.session, self.settings
        session.retry_seconds = arguments.retry_seconds(settings)
        session.default_headers = arguments.default_headers(settings)
        parts = (*self.crawler.engine.scraper.spidermw.middlewares, type(self).parse)
        session.needs_bodies = any(not p.__module__.startswith(_KNOWN_PACKAGES) for p in parts)
        self.pipelines = BeforeTheStore.from_crawler(self.crawler)
        await self.pipelines.open_spider_async()

    async def start(self) -> AsyncIterator[Any]:
        session, bounds = self.session, arguments.bounds_from(self.settings, self.session.options)
        self._feeder = Feeder(session, bounds, self._is_idle, self._is_writing, self._finish_draft)
        self._watcher = asyncio.create_task(self._watch_for_stop())
        most_visits = self.settings.getint("HIVECRAWL_MOST_VISITS")
        try:
            claim_feeds(self.crawler)
            await self._feeder.open()
            open_feeds(self.crawler)
            is_read = has_feeds(self.crawler) or not self.settings["HIVECRAWL_DEFAULT_FEED"]
            async for work in self._feeder.run(wants_records=is_read):
                if not isinstance(work, Visit):
                    session.summary.last_page = work["url"]
                    session.summary.written += 1
                    yield work
                    del work  # or it would stay in memory until the next one comes
                elif 0 < most_visits <= session.visited:
                    self._feeder.wind_down()
                else:
                    yield self._request(work)
            if 0 < most_visits <= session.visited and not session.summary.is_complete:
                raise CloseSpider(f"the limit of {most_visits:,} URLs")
        except HivecrawlError as error:
            session.fail(str(error))
        finally:
            session.stop()

    async def parse(self, response: Response, **_: Any) -> AsyncIterator[Visit]:
        visit = visit_of(response.request)
        if visit and self.session.window.awaits(visit):
            http_rules.receive(visit, outcome_of(response, self.session))
            await self.session.visitor.complete(visit)
            yield visit

    async def finish(self) -> None:
        self.session.stop()
        await self.session.pool.close()
        await self._rendering.close()
        if self._feeder:
            await self._feeder.close()
            await self.pipelines.close_spider_async()

    async def _finish_draft(self, visit: Visit) -> None:
        visit.document = None
        try:
            await self.pipelines.process(visit)
        except Exception as error:  # of a user's pipeline
            self.logger.exception("a pipeline failed on %s", visit.url)
            self.session.fail(f"internal error: {error!r}")
            http_rules.give_up(visit, Reason(Cause.INTERNAL, repr(error)))

    def _request(self, visit: Visit) -> Request:
        request = request_for(visit, self.session)
        request.callback, request.errback = self.parse, self._note_failure
        request.priority = -visit.depth * self.settings.getint("DEPTH_PRIORITY")
        return request

    async def _watch_for_stop(self) -> None:
        # Scrapy sends no signal when it begins to close, and would wait for every request.
        while not self.session.is_stopping:
            slot = self.crawler.engine._slot
            if not self.crawler.crawling or slot is None or slot.closing is not None:
                self.session.stop()
            elif self.session.budget.has_waiters:  # another component may have dropped a visit
                self.session.budget.release_visits_but(set(map(visit_of, slot.inprogress)))
            await asyncio.sleep(_WATCH_SECONDS)
        await self.session.pool.close()

    def _is_idle(self) -> bool:
        engine = self.crawler.engine
        scraper, scheduler = engine.scraper.slot, engine.scheduler
        if scraper is None or scheduler is None or engine.downloader.active:
            return False
        return scraper.is_idle() and not scheduler.has_pending_requests()

    def _is_writing(self) -> bool:
        """With no visit out, any other work is a component's own, which the end waits for."""
        scraper = self.crawler.engine.scraper.slot
        return bool(scraper and scraper.itemproc_size) or not (
            self.session.window or self._is_idle()
        )

    def _announce(self, seed: AddedSeed) -> None:
        self.crawler.signals.send_catch_log(seed_added, url=seed.url, spider=self)

    def _note_failure(self, failure: Failure) -> Request | None:
        """An errback's output meets no spider middleware, so a stale copy needs a request."""
        request: Request = failure.request  # type: ignore[attr-defined]
        visit = visit_of(request)
        if not (failure.value and visit and self.session.window.awaits(visit)):
            return None
        reason = reason_for(failure.value, request, self.crawler)
        if http_rules.stale_copy(visit, reason) and not request.meta.get("is_last_resort"):
            return request.replace(
                meta=request.meta | {"failed_with": reason, "is_last_resort": True}
            )
        http_rules.give_up(visit, reason)
        self.session.report(visit)
        return None

    def _note_error(self, failure: Failure, response: Response | None) -> None:
        self.session.fail(f"internal error: {failure.value!r}")
        visit = visit_of(response.request) if isinstance(response, Response) else None
        if visit and self.session.window.awaits(visit):
            http_rules.give_up(visit, Reason(Cause.INTERNAL, repr(failure.value)))
            self.session.report(visit)

    def _note_ending(self, reason: str) -> None:
        if not self.session.summary.is_complete:  # "finished" then means that we stopped it
            self.session.summary.stopped_by = "shutdown" if reason == "finished" else reason
