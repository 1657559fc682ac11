"""Whole crawls in this process: the real frontier, store and link rules, with a table for a web."""

import asyncio
import time
from contextlib import suppress
from types import SimpleNamespace
from typing import NamedTuple

from scrapy.exceptions import NotConfigured
from scrapy.utils.misc import load_object

from hivecrawl.addon import PARTS
from hivecrawl.core.policy import http_rules
from hivecrawl.core.summary import Summary
from hivecrawl.core.visits import HttpResponse, Visit
from hivecrawl.crawling.context import RequestContext
from hivecrawl.crawling.control import Control
from hivecrawl.crawling.feeder import Feeder, FeederSettings
from hivecrawl.crawling.host_limiter import HostLimiters
from hivecrawl.crawling.memory import Memory
from hivecrawl.crawling.plan import make_plan
from hivecrawl.crawling.seeding import Seeding
from hivecrawl.crawling.visiting import Visitor
from hivecrawl.extraction import jobs
from hivecrawl.middlewares.base import VisitMiddleware
from hivecrawl.middlewares.visits import PipelinesMiddleware
from hivecrawl.pipelines import apply_profile
from hivecrawl.store import changes, documents
from hivecrawl.store.frontier.claims import Bounds
from hivecrawl.store.opening import open_store
from tests.support.sites import Reply

ORIGIN = "http://a.test"


class Result(NamedTuple):
    failure: str | None
    records: list
    asked: list

    @property
    def paths(self):
        return [path_of(record["url"]) for record in self.records]


def path_of(url):
    return url and url.removeprefix(ORIGIN)


class Spider:
    """A crawl's parts without Scrapy's engine, which is therefore always idle."""

    def __init__(self, options):
        self.plan = plan = make_plan(options)
        self.seeding, self.summary, self.memory = Seeding(plan), Summary(plan.options), Memory()
        self.context = RequestContext(plan.options, self.seeding.trust)
        self.control, self.limiters = Control(self.summary), HostLimiters(0, 1)

    def is_idle(self):
        return True

    def is_writing(self):
        return False

    async def make_document(self, visit):
        apply_profile(visit)

    async def wait_for_reader(self, to_the_last):
        pass


def visit_steps(spider, off=()):
    """What the add-on's spider middlewares do to a visit, in their order, less those in `off`."""
    crawler = SimpleNamespace(spider=spider)
    priorities, steps = PARTS["SPIDER_MIDDLEWARES"], []
    for kind in map(load_object, sorted(priorities, key=priorities.get, reverse=True)):
        if kind is PipelinesMiddleware:
            steps.append(_make_document)
        elif issubclass(kind, VisitMiddleware) and kind.__name__ not in off:
            with suppress(NotConfigured):
                steps.append(kind.from_crawler(crawler).process_visit)
    return steps


def after_middlewares(visit, off=(), **options):
    """Pass one visit through the middlewares of a crawl whose seed is its URL."""
    for step in visit_steps(Spider({"url": visit.url} | options), off):
        step(visit)
    return visit


def _make_document(visit):
    if visit.page and visit.page.kind == "page" and not (visit.reason or visit.redirect):
        apply_profile(visit)


class Simulation:
    """`pages` has replies by path on ORIGIN or by URL, as a Site has."""

    def __init__(self, project, database=None):
        self.project, self.database, self.pages = project and str(project), database, {}

    def crawl(self, kill_after=None, **options):
        """A killed crawl gives None."""
        where = {"project": self.project, "database": self.database}
        spider = Spider({"url": f"{ORIGIN}/", "max_depth": None} | where | options)
        return asyncio.run(self._run(spider, kill_after))

    def read(self, query, *arguments):
        store = open_store(self.project, self.database, write=False)
        with store, store.snapshot() as connection:
            return list(query(connection, *arguments))

    def export(self):
        return {path_of(record["url"]): record for record in self.read(documents.current)}

    def changes(self, since=None):
        found = self.read(changes.changes_since, since)
        return {path_of(change.url): change.record() for change in found}

    def kinds(self):
        return {path: c.get("reason") or c["change"] for path, c in self.changes().items()}

    async def _run(self, spider, kill_after):
        async def read(job):
            return jobs.run(job)

        settings = FeederSettings(Bounds(8, 64, 16, 0.01 if kill_after else 600), [0, 0])
        shared = (spider.seeding, spider.control, spider.summary, spider.memory, spider.limiters)
        feeder = Feeder(spider.plan, settings, spider, *shared)
        visitor, steps = Visitor(spider.context, read), visit_steps(spider)
        records, asked = [], []
        await feeder.open()
        try:
            async for work in feeder.run():
                if not isinstance(work, Visit):
                    records.append(work)
                    continue
                if len(asked) == kill_after:
                    return None
                asked.append(path_of(work.url))
                http_rules.receive(work, self._response(work))
                await visitor.complete(work)
                for step in steps:
                    step(work)
                feeder.report(work)
        finally:
            await feeder.close()
        return Result(spider.summary.failure, records, asked)

    def _response(self, visit):
        reply = self.pages.get(path_of(visit.url)) or Reply(status=404)
        reply = reply() if callable(reply) else reply
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        headers = [("Content-Type", reply.type), *reply.headers.items()]
        etag = reply.headers.get("ETag")
        if etag and visit.stored and visit.stored.response.header("etag") == etag:
            return HttpResponse(304, headers, b"", time.time(), [])
        return HttpResponse(reply.status, headers, reply.body.encode(), time.time(), [])
