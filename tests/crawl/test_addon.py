"""hivecrawl beside a user's own Scrapy settings and components."""

import json

import pytest
from scrapy import signals
from scrapy.exceptions import DropItem

from hivecrawl.signals import seed_added
from tests.support.sites import page, redirect

pytestmark = pytest.mark.slow

HERE = "tests.crawl.test_addon"


class Shout:
    def process_item(self, item):
        if item["title"] == "Unwanted":
            raise DropItem
        return item | {"title": item["title"].upper()}


class Broken:
    def process_item(self, item):
        raise ZeroDivisionError("no good")


class Unwritable:
    def process_item(self, item):
        return item | {"title": object()} if item["title"] == "A" else item


class Swallow:
    async def process_spider_output(self, response, result):
        async for item in result:
            if not response.url.endswith("/a"):
                yield item


class Listener:
    @classmethod
    def from_crawler(cls, crawler):
        listener = cls()
        crawler.signals.connect(listener.tell, seed_added)
        crawler.signals.connect(listener.add, signals.spider_opened)
        return listener

    def add(self, spider):
        spider.add_seed(spider.settings["EXTRA_SEED"])

    def tell(self, url):
        print(url)


def parts(setting, name):
    return {setting: json.dumps({f"{HERE}.{name}": 500})}


def test_a_users_settings_and_pipeline_are_respected(serve, crawl):
    site = serve({"/": page("Start", "/a", "/b"), "/a": page("Unwanted"), "/b": page("B", "/c")})
    settings = {"USER_AGENT": "mine/1", "DEPTH_LIMIT": 1, **parts("ITEM_PIPELINES", "Shout")}
    assert [record["title"] for record in crawl(site.url, settings).records] == ["START", "B"]
    assert {request.headers["User-Agent"] for request in site.requests} == {"mine/1"}
    assert "/c" not in site.paths


def test_an_internal_error_fails_the_run(serve, crawl):
    run = crawl(serve({"/": page("Start")}).url, parts("ITEM_PIPELINES", "Broken"))
    assert run.status == 1
    assert run.stderr.endswith("error: internal error: ZeroDivisionError('no good')\n")


def test_a_record_that_a_feed_cannot_write_fails_the_run(serve, crawl):
    site = serve({"/": page("Start", "/a"), "/a": page("A")})
    run = crawl(site.url, parts("ITEM_PIPELINES", "Unwritable"))
    assert (run.status, run.paths) == (1, ["/"])


def test_jobdir_is_refused_for_a_project(crawl, tmp_path):
    assert "use project" in crawl("http://127.0.0.1:1/", {"JOBDIR": tmp_path}).stderr


def test_a_component_that_swallows_a_page_does_not_hang_the_crawl(serve, crawl):
    site = serve({"/": page("Start", "/a", "/b"), "/a": page("A"), "/b": page("B")})
    run = crawl(site.url, parts("SPIDER_MIDDLEWARES", "Swallow"))
    assert run.paths == ["/", "/b"]
    assert "another Scrapy component dropped" in run.stderr


def test_added_seeds_widen_the_scope_and_are_announced(serve, crawl):
    extra = serve({"/x": page("X", "/y"), "/y": page("Y")}, "127.0.0.2")
    site = serve({"/": redirect("/new"), "/new": page("New")})
    run = crawl(site.url, {"EXTRA_SEED": f"{extra.url}/x", **parts("EXTENSIONS", "Listener")})
    assert sorted(run.paths) == ["/new", "/x", "/y"]
    assert run.stdout.split() == [f"{extra.url}/x", f"{site.url}/new"]
