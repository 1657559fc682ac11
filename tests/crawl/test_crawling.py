"""The main job, through `scrapy crawl web`."""

import re

import pytest

from tests.support.sites import Reply, page, redirect, text

pytestmark = pytest.mark.slow


def test_a_page_and_what_it_cites(serve, crawl):
    other = serve(address="127.0.0.2")
    cited = ["/b#part", "/b?utm_source=x", other.url, "mailto:desk@example.org", "/film", "/gone"]
    site = serve({"/a": page("Café A", *cited), "/b": page("B")})
    site.pages["/film"] = Reply(type="video/mp4", headers={"Content-Length": 10**10})
    run = crawl(f"{site.url}/a")
    assert (run.status, run.stdout, run.paths) == (0, "", ["/a", "/b"])
    assert sorted(site.paths) == ["/a", "/b", "/film", "/gone", "/robots.txt"]
    assert other.requests == []
    record = run["/b"]
    assert record.pop("markdown").startswith("# B\n\nB is about the ")
    assert re.fullmatch(r"[-\d]{10}T[:\d]{8}Z", record.pop("fetched_at"))
    assert len(record.pop("content_hash")) == 64
    assert set(record.pop("metadata")) >= {"author", "published", "language", "canonical"}
    assert record == {
        "url": f"{site.url}/b",
        "title": "B",
        "profile": "html",
        "format": "html",
        "content_kind": "page",
        "depth": 1,
        "referrer": f"{site.url}/a",
        "status": 200,
        "content_type": "text/html; charset=utf-8",
        "links": [],
    }
    assert run.stderr.splitlines()[:3] == [
        "2 documents, 1 failed, 5 skipped.",
        "Failed: 1 not found.",
        f"  {site.url}/gone: not found: HTTP 404 Not Found",
    ]
    for skip in ("2 not in content", "1 out of scope", "1 not http(s)", "1 not text"):
        assert skip in run.stderr


def test_urls_are_requested_exactly_as_linked(serve, crawl):
    paths = ["/q?a=1&a=2", "/q?a=2&a=1", "/q?a[]=1|2", "/x%2fy", "/100%", "/a//b"]
    site = serve({path: page(path) for path in paths})
    site.pages["/"] = page("Start", *(site.url + path for path in paths))
    assert [record["url"] for record in crawl(site.url).records[1:]] == [
        site.url + path for path in paths
    ]


def test_order_and_cap_do_not_depend_on_who_answers_first(serve, crawl):
    site = serve({f"/{name}": page(name) for name in ("b1", "c1", "d1", "d2")})
    site.pages |= {
        "/": page("Start", "/old", "/gone", "/c", "/copy", "/d"),
        "/old": Reply(status=301, headers={"Location": "/b"}, seconds=0.3),
        "/b": page("B", "/b1"),
        "/c": Reply(page("C", "/c1"), seconds=0.3),
        "/copy": page("C", "/c1"),
        "/d": page("D", "/d1", "/d2"),
    }
    run = crawl(site.url, max_pages=6)
    assert run.paths == ["/", "/b", "/c", "/d", "/b1", "/c1"]
    assert run["/b"]["referrer"] == f"{site.url}/"
    assert "/d1" not in site.paths
    assert "Ended by max_pages=6 with 2 URLs unread." in run.stderr
    assert "1 duplicate" in run.stderr


def test_a_shorter_way_through_a_slow_host_loses_no_page(serve, crawl):
    fast = serve({"/": page("Start", "/a"), "/a": page("A", "/b"), "/b": page("B", "/c")})
    fast.pages["/c"] = page("C")
    slow = serve({"/s": Reply(page("Slow", f"{fast.url}/b"), seconds=2)}, "127.0.0.2")
    run = crawl(f"{fast.url} {slow.url}/s")
    assert run.paths == ["/", "/a", "/b", "/s", "/c"]
    assert run["/c"]["depth"] == 2


@pytest.mark.parametrize(
    ("traversal", "order"),
    [
        ("BREADTH_FIRST", "/ /a /b /a1 /a2 /b1"),
        ("DEPTH_FIRST_PREORDER", "/ /a /a1 /a2 /b /b1"),
        ("DEPTH_FIRST_POSTORDER", "/a1 /a2 /a /b1 /b /"),
    ],
)
def test_traversals(serve, crawl, traversal, order):
    links = {"": ["/a", "/b"], "a": ["/a1", "/a2"], "b": ["/b1", "/"], "a1": [], "a2": [], "b1": []}
    site = serve(
        {f"/{name}": Reply(page(f"N{name}", *to), seconds=0.05) for name, to in links.items()}
    )
    assert crawl(site.url, traversal=traversal).paths == order.split()
    assert min(site.gaps[1:]) >= 0.05  # one request at a time


def test_a_redirect_may_return_once_to_set_a_cookie(serve, crawl):
    def limiter(handler):
        has_cookie = "seen=1" in (handler.headers["Cookie"] or "")
        return page("Inside", "/loop") if has_cookie else redirect("/consent")

    site = serve({"/": limiter, "/loop": redirect("/pool"), "/pool": redirect("/loop")})
    site.pages["/consent"] = redirect("/", **{"Set-Cookie": "seen=1"})
    run = crawl(site.url, headers="Cookie: mine=2")
    assert run.paths == ["/"]
    assert site.requests[3].headers["Cookie"] == "mine=2; seen=1"
    assert "/loop: redirect error: a loop through" in run.stderr


def test_further_pages_cost_no_depth_up_to_their_limit(serve, crawl):
    def listing(handler):
        number = int(handler.path.partition("=")[2] or 1)
        return page(f"List {number}", extra=f'<a rel="next" href="/?page={number + 1}">Next</a>')

    site = serve()
    site.fallback = listing
    run = crawl(site.url, max_depth=0, max_pagination=3)
    assert run.paths == ["/", "/?page=2", "/?page=3", "/?page=4"]
    assert "1 max_pagination" in run.stderr


def test_the_delay_holds_with_robots_off_and_after_a_retry_after(serve, crawl):
    answers = iter([Reply(status=429, headers={"Retry-After": "1"}), page("A")])
    site = serve({"/": page("Start", "/a"), "/a": lambda _: next(answers)})
    site.pages["/robots.txt"] = text("User-agent: *\nDisallow: /")
    assert crawl(site.url, robots="false", delay_ms=400).paths == ["/", "/a"]
    assert site.paths == ["/", "/a", "/a"]
    assert site.gaps[0] >= 0.4
    assert site.gaps[1] >= 1


def test_connections_bound_the_requests_in_flight(serve, crawl):
    site = serve({f"/{n}": Reply(page(f"N{n}"), seconds=0.3) for n in range(6)})
    crawl(f"{site.url}/{{0-5}}", connections=2, robots="no")
    times = sorted(request.at for request in site.requests)
    assert all(later - earlier >= 0.3 for earlier, later in zip(times, times[2:], strict=False))


def test_robots_txt_is_read_through_redirects_for_the_users_agent(serve, crawl):
    site = serve({"/": page("Start", "/a", "/b"), "/a": page("A"), "/b": page("B")})
    site.pages["/robots.txt"] = redirect("/rules")
    site.pages["/rules"] = text("User-agent: mybot\nDisallow: /a\nUser-agent: *\nDisallow: /", None)
    assert crawl(site.url, user_agent="MyBot/2").paths == ["/", "/b"]
    assert {request.headers["User-Agent"] for request in site.requests} == {"MyBot/2"}


def test_a_seeds_redirect_widens_the_scope(serve, crawl):
    new = serve({"/": page("New", "/a"), "/a": page("A")})
    old = serve({"/": redirect(new.url, 301)})
    run = crawl(old.url)
    assert [(r["url"], r["depth"]) for r in run.records] == [
        (f"{new.url}/", 0),
        (f"{new.url}/a", 1),
    ]


def test_a_site_that_insists_on_its_session_id_is_still_read(serve, crawl):
    target = "/?sid=" + "a" * 32
    site = serve({"/": redirect(target), target: page("Start")})
    assert crawl(site.url).paths == [target]
    assert "Content-Length" not in site.requests[-1].headers


def test_a_page_with_text_and_a_slow_refresh_is_kept(serve, crawl):
    refresh = '<meta http-equiv="refresh" content="4; url=/b">'
    site = serve({"/": page("Start", head=refresh), "/b": page("B")})
    assert crawl(site.url).paths == ["/", "/b"]


@pytest.mark.parametrize("path", ["/robots.txt", "/list?page=2"])
def test_a_blip_costs_nothing(serve, crawl, path):
    more = '<a rel=next href="/list?page={}">Next</a>'
    pages = {f"/list?page={n}": page(f"L{n}", extra=more.format(n + 1)) for n in (1, 2, 3)}
    site = serve(pages)
    good = pages.get(path, text(""))
    site.pages[path] = lambda _: Reply(status=503) if site.paths.count(path) < 5 else good
    run = crawl(f"{site.url}/list?page=1", {"HIVECRAWL_HOLD_SECONDS": "0,0"})
    assert run.paths == list(pages)
