"""Crawls whose every large body is over its share of the budget."""

import asyncio
import gzip
import random

import brotli
import pytest

from hivecrawl.core.limits import MIB
from hivecrawl.core.reasons import Cause
from hivecrawl.core.visits import Visit
from hivecrawl.crawling.memory import Memory
from hivecrawl.handlers.web import WebHandler
from hivecrawl.messages import plain_request, reason_for
from hivecrawl.workers.pool import how_many_may_stay
from tests.support.downloads import crawler_for
from tests.support.sites import Reply, page

pytestmark = pytest.mark.slow

PADDING = f"<script>{'var a=1;' * 150_000}</script>"
CODECS = {None: bytes, "gzip": gzip.compress, "br": lambda body: brotli.compress(body, quality=1)}


def contents(run):
    assert run.status == 0, run.stderr
    return [(record["url"], record["markdown"]) for record in run.records]


def test_a_tiny_budget_gives_the_same_records_in_a_crawl_and_a_refresh(serve, crawl, tmp_path):
    names = [f"/{number}" for number in range(12)]
    site = serve({"/": page("Home", *names, "/notes.txt")})
    for name, codec in zip(names, [*CODECS] * 4, strict=True):
        body = CODECS[codec]((page(name) + PADDING).encode())
        headers = {"Content-Encoding": codec, "ETag": '"a"'}
        site.pages[name] = Reply(body, headers=headers, seconds=0.3 * (name == "/0"))
    notes = random.Random(0).randbytes(150_000).hex("\n", 30)
    site.pages["/notes.txt"] = Reply(notes, type="text/plain", headers={"ETag": '"a"'})
    expected = contents(crawl(site.url))
    assert len(expected) == 14
    tight = {"settings": {"HIVECRAWL_MEMORY_MB": 1}, "project": tmp_path / "p"}
    assert contents(crawl(site.url, **tight)) == expected
    site.requests.clear()
    assert contents(crawl(site.url, **tight)) == expected
    assert [r.headers["If-None-Match"] for r in site.requests if r.path == "/notes.txt"] == ['"a"']


def test_waiting_for_room_is_no_timeout_and_ends_when_the_crawl_stops(serve):
    body = random.Random(0).randbytes(2 * MIB)
    site = serve({"/": Reply(body), "/endless": Reply(body * 2, headers={"Content-Length": None})})
    crawler = crawler_for(site.url)
    spider = crawler.spider
    spider.memory = memory = Memory(MIB)
    spider.control.on_stop.append(memory.refuse_waiters)

    async def download(handler, path="/", **meta):
        visit = Visit(site.url + path)
        request = plain_request(visit.url, spider.context, visit=visit, **meta)
        try:
            return (await handler.download_request(request)).body
        except Exception as error:
            return reason_for(error, request, crawler).cause

    async def once_it_waits(download):
        task = asyncio.create_task(download)
        while not (memory.bodies.has_waiters or task.done()):
            await asyncio.sleep(0.01)
        return task

    async def run():
        handler = WebHandler(crawler)
        assert await download(handler, "/endless", download_maxsize=3 * MIB) == Cause.TOO_LARGE
        await memory.bodies.take("another", MIB)
        patient = await once_it_waits(download(handler, download_timeout=1))
        await asyncio.sleep(1.05)
        memory.bodies.release("another")
        assert await patient == body
        stopped = await once_it_waits(download(handler))
        spider.control.stop()
        assert await stopped == Cause.GIVEN_UP
        await handler.close()

    asyncio.run(run())
    assert memory.idle.used == 0


def test_workers_that_together_outgrow_their_room_give_way():
    assert how_many_may_stay([-MIB, 30 * MIB, 40 * MIB], 80 * MIB) == 3
    assert how_many_may_stay([-MIB, 30 * MIB, 60 * MIB, 70 * MIB], 80 * MIB) == 2
