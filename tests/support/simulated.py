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
from hivecrawl.core.visits import HttpResponse, Visit
from hivecrawl.crawling.feeder import Feeder
from hivecrawl.crawling.plan import make_plan
from hivecrawl.crawling.session import Session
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


def visit_steps(session, off=()):
    """What the add-on's spider middlewares do to a visit, in their order, less those in `off`."""
    crawler = SimpleNamespace(spider=SimpleNamespace(session=session))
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
    session = Session(make_plan({"url": visit.url} | options), 1, lambda _: None)
    for step in visit_steps(session, off):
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
        plan = make_plan({"url": f"{ORIGIN}/", "max_depth": None} | where | options)
        return asyncio.run(self._run(Session(plan, 1, lambda _: None), kill_after))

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

    async def _run(self, session, kill_after):
        async def read(job):
            return jobs.run(job)

        async def make_document(visit):
            apply_profile(visit)

        session.pool.warm_up, session.retry_seconds = lambda: asyncio.sleep(0), [0, 0]
        session.visitor = Visitor(session.options, read)
        bounds = Bounds(8, 64, 16, 0.01 if kill_after else 600)
        feeder = Feeder(session, bounds, lambda: True, bool, make_document)
        visitor, steps = session.visitor, visit_steps(session)
        records, asked = [], []
        await feeder.open()
        try:
            async for work in feeder.run(wants_records=True):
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
                session.report(work)
        finally:
            await feeder.close()
        return Result(session.summary.failure, records, asked)

    def _response(self, visit):
        reply = self.pages.get(path_of(visit.url)) or Reply(status=404)
        reply = reply() if callable(reply) else reply
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        headers = [("Content-Type", reply.type), *reply.headers.items()]
        etag = reply.headers.get("ETag")
        if etag and visit.stored and visit.stored.response.header("etag") == etag:
            return HttpResponse(304, headers, b"", time.time(), [])
        return HttpResponse(reply.status, headers, reply.body.encode(), time.time(), [])
