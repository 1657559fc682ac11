"""A Scrapy developer's own parts, and Scrapy's optional ones, beside hivecrawl's."""

import json
import os

import psutil
import pytest
from scrapy import Request, signals
from scrapy.exceptions import DropItem, IgnoreRequest

from hivecrawl.spiders.web import WebSpider
from tests.support.runs import ROOT, finish, scrapy_command, wait_until
from tests.support.sites import Reply, page, redirect, text

pytestmark = pytest.mark.slow

HERE = "tests.crawl.test_components"
OURS = "hivecrawl.middlewares"


def parts(setting, *names, at=500):
    return {setting: json.dumps({f"{HERE}.{name}": at for name in names})}


def off(setting, path):
    return {setting: json.dumps({path: None})}


class TellStats:
    @classmethod
    def from_crawler(cls, crawler):
        def tell():
            print(json.dumps(crawler.stats.get_stats(), default=str))

        crawler.signals.connect(tell, signals.engine_stopped, weak=False)
        return cls()


STATS = parts("EXTENSIONS", "TellStats")


class RetryOnce:
    def process_exception(self, request, exception):
        if not request.meta.get("again"):
            return request.replace(meta=request.meta | {"again": True})
        return None


class Ignore:
    def process_request(self, request):
        if request.url.endswith("/a"):
            raise IgnoreRequest("not for me")


class Biscuits:
    def process_request(self, request):
        request.cookies = {"flavour": "ginger"}


class DataLinks:
    async def process_spider_output(self, response, result):
        async for item in result:
            yield item
        for href in response.css("[data-href]::attr(data-href)").getall():
            yield response.follow(href, meta=response.meta)


class StartHeader:
    async def process_start(self, start):
        async for item in start:
            if isinstance(item, Request):
                item.headers["X-Team"] = "harbour"
            yield item


class Pictures:
    def process_item(self, item):
        return item | {"file_urls": [item["url"] + "picture.png", "http://127.0.0.2:1/p.png"]}


class Redact:
    def process_item(self, item):
        if item["title"] == "Unwanted":
            raise DropItem("unwanted")
        item["markdown"] = item["markdown"].replace("0117 496", "[phone]")
        return item


class Mine(WebSpider):
    name = "mine"
    start_urls = os.environ.get("MINE", "").split()


def hang_up_once(site):
    return lambda handler: page("A") if site.paths.count(handler.path) > 1 else None


def test_a_users_retry_saves_the_page(serve, crawl):
    site = serve({"/": page("Start", "/a")})
    site.pages["/a"] = hang_up_once(site)
    run = crawl(
        site.url, {"RETRY_ENABLED": 0} | parts("DOWNLOADER_MIDDLEWARES", "RetryOnce", at=30)
    )
    assert run.paths == ["/", "/a"]


def test_a_users_middleware_sees_every_request_at_the_start(serve, crawl):
    site = serve({"/": page("Start", "/a"), "/a": page("A")})
    crawl(site.url, parts("SPIDER_MIDDLEWARES", "StartHeader"), robots=False)
    assert [request.headers["X-Team"] for request in site.requests] == ["harbour"] * 2


def test_an_ignored_request_is_skipped_and_no_failure(serve, crawl):
    run = crawl(serve({"/": page("Start", "/a")}).url, parts("DOWNLOADER_MIDDLEWARES", "Ignore"))
    assert "0 failed" in run.stderr
    assert "1 dropped by a component" in run.stderr


def test_scrapys_cache_keeps_pages_and_no_failure(serve, crawl, tmp_path):
    site = serve({"/": page("Start", "/a")})
    site.pages["/a"] = hang_up_once(site)
    settings = {"HTTPCACHE_ENABLED": 1, "HTTPCACHE_DIR": tmp_path / "cache", "RETRY_ENABLED": 0}
    assert [crawl(site.url, settings).paths for _ in range(2)] == [["/"], ["/", "/a"]]
    assert site.paths == ["/robots.txt", "/", "/a", "/a"]


def test_autothrottle_slows_the_crawl(serve, crawl):
    site = serve({"/": page("Start", "/a", "/b"), "/a": page("A"), "/b": page("B")})
    site.pages = {path: Reply(body, seconds=0.3) for path, body in site.pages.items()}
    throttle = {"AUTOTHROTTLE_ENABLED": 1, "AUTOTHROTTLE_START_DELAY": 0.3}
    run = crawl(site.url, throttle | {"RANDOMIZE_DOWNLOAD_DELAY": 0}, robots="no")
    assert run.paths == ["/", "/a", "/b"]
    assert min(site.gaps) > 0.1  # without it, /a and /b go together


def test_a_requests_own_cookies_are_sent(serve, crawl):
    site = serve({"/": page("Start")})
    crawl(site.url, parts("DOWNLOADER_MIDDLEWARES", "Biscuits"), headers="Cookie: sid=1")
    assert site.requests[-1].headers["Cookie"] == "sid=1; flavour=ginger"


def test_a_middlewares_request_is_a_link_also_when_the_page_is_unchanged(serve, crawl, tmp_path):
    marks = '<i data-href="/a#top"></i><i data-href="http://127.0.0.2:1/"></i>'
    site = serve({"/": Reply(page("Start", extra=marks), headers={"ETag": '"1"'})})
    site.pages |= {"/a": page("A", extra='<i data-href="/deep"></i>'), "/deep": page("Deep")}
    for _ in range(2):
        settings = parts("SPIDER_MIDDLEWARES", "DataLinks")
        run = crawl(site.url, settings, project=tmp_path / "p", max_depth=1)
        assert (run.paths, run["/a"]["depth"]) == (["/", "/a"], 1)
        assert "1 out of scope" in run.stderr
    assert "1 unchanged" in run.stderr


def test_a_media_pipeline_works_under_the_delay_and_the_address_rule(serve, crawl, tmp_path):
    site = serve({"/": page("Start"), "/picture.png": redirect("/real.png")})
    site.pages["/real.png"] = text("PNG", "image/png")
    pipelines = {f"{HERE}.Pictures": 1, "scrapy.pipelines.files.FilesPipeline": 2}
    settings = {"ITEM_PIPELINES": json.dumps(pipelines), "FILES_STORE": tmp_path / "files"}
    run = crawl(
        site.url, settings | {"MEDIA_ALLOW_REDIRECTS": 1, "LOG_LEVEL": "DEBUG"}, delay_ms=100
    )
    (saved,) = run["/"]["files"]
    assert (tmp_path / "files" / saved["path"]).read_text() == "PNG"
    assert min(site.gaps) >= 0.1
    assert "private address: 127.0.0.2" in run.stderr


def test_the_stats_are_true(serve, crawl):
    site = serve({"/": page("Start", "/a", "/gone", "/moved"), "/a": page("A")})
    site.pages |= {"/moved": redirect("/b"), "/b": page("B")}
    stats = json.loads(crawl(site.url, STATS).stdout)
    assert "item_dropped_count" not in stats
    assert stats["downloader/request_count"] == len(site.requests) == 6
    assert stats["item_scraped_count"] == stats["hivecrawl/documents"] == 3
    assert stats["hivecrawl/failed/not found"] == 1
    assert stats["hivecrawl/skipped/not in content"] == 2


def test_the_summary_counts_what_was_written(serve, crawl):
    site = serve({"/": page("Start", "/a"), "/a": page("Unwanted")})
    assert "\n1 document, " in crawl(site.url, parts("ITEM_PIPELINES", "Redact")).stderr


def test_a_step_before_the_store_reaches_every_export(serve, crawl, cli, tmp_path):
    site = serve({"/": page("Start", "/a", "/b"), "/a": page("Unwanted", "/c"), "/c": page("C")})
    site.pages["/b"] = page("B", extra="<p>Ring the keeper on 0117 496 at any hour.</p>")
    crawl(site.url, project=tmp_path / "p")
    run = crawl(site.url, parts("HIVECRAWL_PIPELINES", "Redact"), project=tmp_path / "p")
    assert run.paths == ["/", "/b", "/c"]
    for kind in ("jsonl", "chunks", "warc"):
        exported = cli("export", kind, "-p", "p", "-o", "-").stdout
        assert "C is about" in exported
        assert "0117" not in exported and "Unwanted" not in exported


def test_without_the_fragments_middleware_only_fragments_count(serve, crawl):
    site = serve({"/": page("Start", "/a#x", "/a#y", "http://127.0.0.2:1/"), "/b": page("B")})
    site.pages["/a"] = page("A", "/b")
    run = crawl(
        site.url, off("SPIDER_MIDDLEWARES", f"{OURS}.links.FragmentsMiddleware"), max_depth=1
    )
    assert site.paths == ["/robots.txt", "/", "/a", "/a"]
    assert "1 out of scope" in run.stderr


def test_without_the_content_links_middleware_only_menus_are_added(serve, crawl):
    site = serve({"/": page("Start", "/a"), "/menu-a": page("Menu")})
    settings = off("SPIDER_MIDDLEWARES", f"{OURS}.links.ContentLinksMiddleware")
    assert crawl(site.url, settings, link_pattern="menu-a").paths == ["/", "/menu-a"]
    assert "/a" not in site.paths


def test_without_the_textual_middleware_max_mb_still_holds(serve, crawl):
    site = serve({"/": page("Start", "/film", "/icon"), "/icon": text("GIF89a", "image/gif")})
    site.pages["/film"] = text(bytes(2 * 2**20), "video/mp4")
    run = crawl(
        site.url, off("DOWNLOADER_MIDDLEWARES", f"{OURS}.textual.TextualMiddleware"), max_mb=1
    )
    assert (run.paths, "1 too large" in run.stderr, "1 not text" in run.stderr) == (
        ["/"],
        True,
        True,
    )


def test_without_the_robots_middleware_the_delay_still_holds(serve, crawl):
    site = serve({"/robots.txt": text("User-agent: *\nDisallow: /"), "/": page("Start", "/a")})
    settings = off("DOWNLOADER_MIDDLEWARES", f"{OURS}.robots.RobotsMiddleware")
    assert crawl(site.url, settings, delay_ms=100).paths == ["/"]
    assert site.paths == ["/", "/a"] and site.gaps[0] >= 0.1


def test_a_part_that_the_crawl_needs_cannot_be_switched_off(crawl):
    run = crawl("http://127.0.0.1:1/", off("SPIDER_MIDDLEWARES", f"{OURS}.links.HopsMiddleware"))
    assert (run.status, run.stderr.endswith("cannot be switched off\n")) == (2, True)


def test_scrapys_redirect_middlewares_do_not_pass_the_scope(serve, crawl):
    other = serve({"/": page("Other")})
    refresh = f'<meta http-equiv=refresh content="0; url={other.url}/">'
    site = serve({"/": page("Start", "/a", "/b"), "/a": redirect(other.url), "/b": refresh})
    stock = {
        f"scrapy.downloadermiddlewares.redirect.{n}Middleware": 600
        for n in ("Redirect", "MetaRefresh")
    }
    run = crawl(site.url, {"DOWNLOADER_MIDDLEWARES": json.dumps(stock)})
    assert (run.paths, other.requests) == (["/"], [])


@pytest.mark.parametrize(("path", "status", "paths"), [("/", 0, ["/"]), ("/gone", 1, [])])
def test_a_subclass_under_another_name_is_the_same_spider(serve, tmp_path, path, status, paths):
    site, output = serve({"/": page("Start")}), tmp_path / "out.jsonl"
    command = scrapy_command(output, {"SPIDER_MODULES": HERE})
    command[command.index("web")] = "mine"
    run = finish(command, output, {"MINE": site.url + path}, cwd=ROOT)
    assert (run.status, run.paths) == (status, paths)


def test_a_crawl_listens_on_no_port(serve, tmp_path):
    site = serve({"/": Reply(seconds=600)})
    with psutil.Popen(scrapy_command(tmp_path / "out.jsonl", url=site.url), cwd=ROOT) as process:
        wait_until(lambda: "/" in site.paths)
        family = (process, *process.children())
        states = [found.status for member in family for found in member.net_connections()]
        process.kill()
    assert states == [psutil.CONN_ESTABLISHED]
