"""The spider `web`: it requests what the frontier hands out, and has each response read.

It also builds a crawl's parts. Each Scrapy component takes those that it uses when it is made.
"""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import replace
from functools import partial
from typing import Any, Self

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from scrapy.settings import BaseSettings
from twisted.python.failure import Failure

from hivecrawl.addon import Addon
from hivecrawl.core.advice import SCRAPYD, SPIDER
from hivecrawl.core.errors import CrawlError, HivecrawlError
from hivecrawl.core.policy import http_rules
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.summary import Summary
from hivecrawl.core.urls.seeds import expand_seeds
from hivecrawl.core.visits import AddedSeed, HttpResponse, Visit
from hivecrawl.crawling.context import RequestContext
from hivecrawl.crawling.control import Control
from hivecrawl.crawling.feeder import Feeder, FeederSettings
from hivecrawl.crawling.host_limiter import HostLimiters
from hivecrawl.crawling.plan import Plan, make_plan
from hivecrawl.crawling.seeding import Seeding
from hivecrawl.crawling.visiting import Visitor
from hivecrawl.extensions.feeds import claim_feeds, has_feeds, open_feeds
from hivecrawl.extensions.rendering import Rendering
from hivecrawl.messages import outcome_of, reason_for, request_for, visit_of
from hivecrawl.middlewares.links import FragmentsMiddleware
from hivecrawl.pipelines import BeforeTheStore
from hivecrawl.profiles.rules import load_entry_points
from hivecrawl.signals import seed_added
from hivecrawl.spiders import arguments
from hivecrawl.workers.pool import Pool, usable_cores

_KNOWN_PACKAGES = ("hivecrawl.", "scrapy.")  # any other part may want to read a response


class WebSpider(Spider):
    name = "web"
    feeder: Feeder  # these two once the spider is open
    pipelines: BeforeTheStore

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
        return cls.with_plan(crawler, replace(plan, job=scrapyd.get("_job")), *args, **scrapyd)

    @classmethod
    def with_plan(cls, crawler: Crawler, plan: Plan, *args: Any, **attributes: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **attributes)
        spider._build(plan)
        crawler.signals.connect(spider._note_ending, signals.spider_closed)
        crawler.signals.connect(spider._note_error, signals.spider_error)
        crawler.signals.connect(spider._note_error, signals.item_error)
        return spider

    def _build(self, plan: Plan) -> None:
        settings, options = self.crawler.settings, plan.options
        self.plan, self.seeding = plan, Seeding(plan, self._announce)
        self.context = RequestContext(options, self.seeding.trust)
        self.summary = Summary(options, dialect=SCRAPYD if plan.job else SPIDER)
        self.control, self.memory = Control(self.summary), arguments.memory(settings)
        self.control.on_stop.append(self.memory.refuse_waiters)
        self.limiters = HostLimiters(
            options.delay_ms / 1000, options.connections, settings["HIVECRAWL_DELAY_FOLDER"]
        )
        self.control.on_stop.append(self.limiters.wake_all)
        workers = settings.getint("HIVECRAWL_WORKERS") or usable_cores()
        self.pool = Pool(workers, self.control.deadlines.after, self.memory.workers)
        self.rendering = Rendering(self.crawler, self.control)
        self.rendering.prepare(options)
        render = partial(self.rendering.render, self.context)
        self._visitor = Visitor(self.context, self.pool.read, render, keeps_fragments=True)

    def add_seed(self, url: str) -> None:
        """Add a URL or template to a running crawl, trusted like one that the user typed."""
        for seed in expand_seeds([url]):
            self.feeder.add_seed(seed)

    def keep_robots_response(self, url: str, response: HttpResponse) -> None:
        self.feeder.keep_robots_response(url, response)

    async def open(self) -> None:
        settings = self.settings
        parts = (*self.crawler.engine.scraper.spidermw.middlewares, type(self).parse)
        has_users_parts = any(not part.__module__.startswith(_KNOWN_PACKAGES) for part in parts)
        self._is_start_watched = has_users_parts or type(self).start is not WebSpider.start
        feeder_settings = FeederSettings(
            arguments.bounds_from(settings, self.plan.options),
            arguments.retry_seconds(settings),
            arguments.default_headers(settings),
            wants_records=has_feeds(self.crawler) or not settings["HIVECRAWL_DEFAULT_FEED"],
            needs_bodies=has_users_parts,
        )
        shared = (self.seeding, self.control, self.summary, self.memory, self.limiters)
        self.feeder = Feeder(self.plan, feeder_settings, self, *shared)
        if any(isinstance(part, FragmentsMiddleware) for part in parts):
            self._visitor.keeps_fragments = False
        self._stop_when_scrapy_closes()
        self.pipelines = BeforeTheStore.from_crawler(self.crawler)
        await self.pipelines.open_spider_async()

    async def start(self) -> AsyncIterator[Any]:
        feeder, summary = self.feeder, self.summary
        most_visits = self.settings.getint("HIVECRAWL_MOST_VISITS")
        try:
            claim_feeds(self.crawler)
            _load_profiles()
            await feeder.open()
            open_feeds(self.crawler)
            if not feeder.is_refresh:  # which may have nothing to read
                await self.pool.warm_up()
            async for work in feeder.run():
                if not isinstance(work, Visit):
                    summary.last_page = work["url"]
                    summary.written += 1
                    yield work
                    del work  # or it would stay in memory until the next one comes
                elif 0 < most_visits <= feeder.visited:
                    feeder.wind_down()
                elif self._is_start_watched:
                    yield self._request(work)
                else:  # as Scrapy does with a yielded one, less three turns of the event loop
                    self.crawler.engine.crawl(self._request(work))
            if 0 < most_visits <= feeder.visited and not summary.is_complete:
                raise CloseSpider(f"the limit of {most_visits:,} URLs")
        except HivecrawlError as error:
            self.control.fail(str(error))
        finally:
            self.control.stop()

    async def parse(self, response: Response, **_: Any) -> AsyncIterator[Visit]:
        visit = visit_of(response.request)
        if visit and visit.is_awaited:
            http_rules.receive(visit, outcome_of(response, self.context))
            await self._visitor.complete(visit)
            yield visit

    async def finish(self) -> None:
        self.control.stop()
        await self.pool.close()
        await self.rendering.close()
        await self.feeder.close()
        self.memory.idle.close()
        await self.pipelines.close_spider_async()

    # What the feeder asks of Scrapy

    def is_idle(self) -> bool:
        engine = self.crawler.engine
        scraper, scheduler = engine.scraper.slot, engine.scheduler
        if scraper is None or scheduler is None or engine.downloader.active:
            return False
        return scraper.is_idle() and not scheduler.has_pending_requests()

    def is_writing(self) -> bool:
        """With no visit out, any other work is a component's own, which the end waits for."""
        scraper = self.crawler.engine.scraper.slot
        return bool(scraper and scraper.itemproc_size) or not (self.feeder.buffer or self.is_idle())

    def visits_in_flight(self) -> set[Visit | None]:
        engine = self.crawler.engine
        scraped = engine.scraper.slot.active if engine.scraper.slot else ()
        return set(map(visit_of, (*engine.downloader.active, *scraped)))

    async def make_document(self, visit: Visit) -> None:
        visit.document = None
        try:
            await self.pipelines.process(visit)
        except Exception as error:  # of a user's pipeline
            self.logger.exception("a pipeline failed on %s", visit.url)
            self.control.fail(f"internal error: {error!r}")
            http_rules.give_up(visit, Reason(Cause.INTERNAL, repr(error)))

    async def wait_for_reader(self, to_the_last: bool) -> None:
        """A feed needs no waiting for."""

    def _request(self, visit: Visit) -> Request:
        request = request_for(visit, self.context)
        request.callback, request.errback = self.parse, self._note_failure
        request.priority = -visit.depth * self.settings.getint("DEPTH_PRIORITY")
        return request

    def _stop_when_scrapy_closes(self) -> None:
        """Scrapy sends no signal when it begins to close, and would wait for every request."""
        engine, close = self.crawler.engine, self.crawler.engine.close_spider_async

        async def stop_and_close(**reason: str) -> None:
            self.control.stop()
            await close(**reason)

        async def end_workers() -> None:
            await self.control.stopped.wait()
            await self.pool.close()

        engine.close_spider_async = stop_and_close  # type: ignore[method-assign]
        self._ending_workers = asyncio.create_task(end_workers())

    def _announce(self, seed: AddedSeed) -> None:
        self.crawler.signals.send_catch_log(seed_added, url=seed.url, spider=self)

    def _note_failure(self, failure: Failure) -> Request | None:
        """An errback's output meets no spider middleware, so a stale copy needs a request."""
        request: Request = failure.request  # type: ignore[attr-defined]
        visit = visit_of(request)
        if not (failure.value and visit and visit.is_awaited):
            return None
        reason = reason_for(failure.value, request, self.crawler)
        if http_rules.stale_copy(visit, reason) and not request.meta.get("is_last_resort"):
            return request.replace(
                meta=request.meta | {"failed_with": reason, "is_last_resort": True}
            )
        http_rules.give_up(visit, reason)
        self.feeder.report(visit)
        return None

    def _note_error(self, failure: Failure, response: Response | None) -> None:
        self.control.fail(f"internal error: {failure.value!r}")
        visit = visit_of(response.request) if isinstance(response, Response) else None
        if visit and visit.is_awaited:
            http_rules.give_up(visit, Reason(Cause.INTERNAL, repr(failure.value)))
            self.feeder.report(visit)

    def _note_ending(self, reason: str) -> None:
        if not self.summary.is_complete:  # "finished" then means that we stopped it
            self.summary.stopped_by = "shutdown" if reason == "finished" else reason


def _load_profiles() -> None:
    try:
        load_entry_points()
    except RuntimeError as error:
        raise CrawlError(str(error)) from error
