import asyncio
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psutil
import pytest

from hivecrawl import Crawler, CrawlError, Fetcher, FetchError, OptionError
from tests.support.runs import is_alive, wait_until
from tests.support.sites import Reply, page, redirect

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def fetcher():
    with Fetcher(delay_ms=0) as shared:
        yield shared


def cause(fetcher, url, **options):
    with pytest.raises(FetchError) as raised:
        fetcher.fetch(url, **options)
    return raised.value.cause


def test_it_gives_what_a_crawl_gives(serve, fetcher, tmp_path):
    site = serve({"/old": redirect("/new#top"), "/new": page("New", "/other")})
    site.pages["/a.csv"] = Reply("port,tide\nLeith,4.2\n", type="text/csv")
    (tmp_path / "notes.md").write_text("# Notes\n\nThe ferry leaves at noon.")
    urls = [f"{site.url}/old", f"{site.url}/a.csv", tmp_path / "notes.md"]
    crawled = {d.url: d for d in Crawler(max_depth=0, delay_ms=0).start(*urls).crawl()}
    for document in map(fetcher.fetch, urls):
        assert replace(document, fetched_at="") == replace(crawled[document.url], fetched_at="")
    assert len(crawled) == 3


def test_each_of_a_crawls_rules_holds(serve, fetcher):
    inner = serve({"/": page("Inner")}, "127.0.0.2")
    site = serve({"/robots.txt": "User-agent: *\nDisallow: /shut", "/shut": page("Shut")})
    site.pages |= {
        "/hidden": page("Hidden", head="<meta name=robots content=noindex>"),
        "/soft": "<title>Page not found</title><h1>Page not found</h1>",
        "/inward": redirect(inner.url),
        "/to-shut": redirect("/shut"),
        "/loop": redirect("/loop"),
        "/acts": redirect("/logout"),
        "/huge": "a" * (2**20 + 1),
        "/film": Reply(bytes(100), type="video/mp4"),
        "/slow": Reply(seconds=5),
    }
    expected = {
        "/shut": "robots.txt",
        "/to-shut": "robots.txt",
        "/hidden": "noindex",
        "/soft": "says not found",
        "/missing": "not found",
        "/inward": "private address",
        "/loop": "redirect error",
        "/acts": "acts on the site",
        "/huge": "too large",
        "/film": "not text",
    }
    assert {path: cause(fetcher, site.url + path, max_mb=1) for path in expected} == expected
    assert site.paths.count("/robots.txt") == 1
    assert (inner.paths, {"/shut", "/logout"} & set(site.paths)) == ([], set())
    assert cause(fetcher, f"{site.url}/slow", timeout=0.2) == "timeout"
    assert fetcher.fetch(f"{site.url}/shut", robots=False).title == "Shut"


def test_calls_share_no_headers_cookies_or_trust(serve, fetcher):
    site = serve({"/": Reply(page("Home"), headers={"Set-Cookie": "visitor=1"})})
    fetcher.fetch(site.url, headers={"Authorization": "Bearer madeup"}, user_agent="first/1")
    first = len(site.requests)
    fetcher.fetch(site.url)
    assert {asked.headers["User-Agent"] for asked in site.requests[:first]} == {"first/1"}
    for asked in site.requests[first:]:
        assert not {"Authorization", "Cookie"} & set(asked.headers)
    site.requests.clear()  # its connection is still open, and its robots.txt known
    assert cause(fetcher, site.url, private="never") == "private address"
    other = serve({"/": redirect(site.url)}, "127.0.0.3")
    assert (cause(fetcher, other.url), site.paths) == ("private address", [])


def test_a_cookie_may_end_a_redirect_loop(serve, fetcher):
    gate = Reply(status=302, headers={"Location": "/", "Set-Cookie": "seen=1"})
    site = serve({"/": lambda asked: page("Home") if "Cookie" in asked.headers else gate})
    assert fetcher.fetch(site.url).title == "Home"


def test_threads_share_the_delay_to_a_host(serve, fetcher):
    site = serve({f"/{n}": page(f"Page {n}") for n in range(4)})
    with ThreadPoolExecutor(4) as threads:
        found = threads.map(lambda path: fetcher.fetch(site.url + path, delay_ms=150), site.pages)
    assert [document.title for document in found] == [f"Page {n}" for n in range(4)]
    assert min(site.gaps) > 0.14


def test_a_hundred_hosts_at_once_beside_slow_and_cancelled_calls(serve, fetcher):
    sites = [serve({"/": page(f"Site {n}")}, f"127.0.1.{n + 1}") for n in range(100)]
    slow = serve({"/": page("Home"), "/slow": Reply(seconds=600)})

    async def run():
        stuck = [asyncio.create_task(fetcher.afetch(f"{slow.url}/slow")) for _ in range(3)]
        found = await asyncio.gather(*(fetcher.afetch(site.url) for site in sites))
        await asyncio.to_thread(wait_until, lambda: slow.paths.count("/slow") == 3)
        for task in stuck:  # they hold all of that host's connections
            task.cancel()
        return [*found, await asyncio.wait_for(fetcher.afetch(slow.url), 20)]

    titles = [document.title for document in asyncio.run(run())]
    assert titles == [*(f"Site {n}" for n in range(100)), "Home"]


def test_a_failure_of_robots_txt_is_not_kept_for_the_next_call(serve, fetcher):
    site = serve({"/robots.txt": Reply(status=503), "/": page("Home")})
    assert cause(fetcher, site.url) == "robots.txt unreachable"
    del site.pages["/robots.txt"]
    assert fetcher.fetch(site.url).title == "Home"


def test_bad_input_is_named_before_any_request(fetcher, tmp_path):
    for url, options, words in [
        ("not a url", {}, "is not a URL"),
        ("http://a.test/", {"max_pages": 3}, "max_pages is an option of a crawl"),
        ("http://a.test/", {"connections": 3}, "holds for all calls"),
        ("http://a.test/", {"timeout": -1}, "timeout=-1"),
        (tmp_path.as_uri(), {"private": "never"}, "a local file is not read"),
    ]:
        with pytest.raises(OptionError, match=words):
            fetcher.fetch(url, **options)


def test_after_its_engine_dies_the_next_call_works_and_nothing_outlives_it(serve):
    site, me = serve({"/": page("Home"), "/slow": Reply(seconds=600)}), psutil.Process()
    others = set(me.children(recursive=True))
    with Fetcher(delay_ms=0) as own, ThreadPoolExecutor(1) as thread:
        doomed = thread.submit(own.fetch, f"{site.url}/slow")
        wait_until(lambda: "/slow" in site.paths)
        family = set(me.children(recursive=True)) - others
        (engine,) = set(me.children()) - others
        engine.kill()
        with pytest.raises(CrawlError, match="engine died"):
            doomed.result()
        assert own.fetch(site.url).title == "Home"
        family |= set(me.children(recursive=True)) - others
    wait_until(lambda: not any(map(is_alive, family)), 10)
    with pytest.raises(CrawlError, match="closed"):
        own.fetch(site.url)
