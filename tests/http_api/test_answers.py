"""Errors, limits, paging and webhooks, as they are on the wire."""

import hmac
import http.client
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.runs import wait_until
from tests.support.sites import Reply, page, redirect

pytestmark = pytest.mark.slow

WALL = "<title>Just a moment...</title><h1>Verify you are human</h1>"
SIGN_IN = (
    "<title>Log in</title><h1>Log in</h1>"
    "<form method=post><input name=user><input type=password name=word>"
    "<button>Log in</button></form>"
)


@pytest.mark.parametrize("options", [{}, {"onlyMainContent": False}, {"includeTags": ["h1"]}])
def test_what_is_not_the_page_is_never_content(api, serve, options):
    site = serve({"/wall": WALL, "/private": redirect("/login"), "/login": SIGN_IN})
    for path, reason in {
        "/wall": "bot check",
        "/private": "sign-in form",
        "/x": "not found",
    }.items():
        status, answer = api("/v2/scrape", {"url": site.url + path, "delay": 0, **options})
        assert (status, answer["details"]["reason"], "data" in answer) == (422, reason, False)
        assert reason in answer["error"] and "--" not in answer["error"]


@pytest.mark.parametrize(
    ("path", "body", "words"),
    [
        ("scrape", {"formats": ["markdown", {"type": "json"}]}, "the format json"),
        ("scrape", {"formats": ["screenshot"]}, "the format screenshot"),
        ("scrape", {"actions": [{"type": "click", "selector": "a"}]}, "actions of type click"),
        ("scrape", {"mobile": True}, "mobile"),
        ("scrape", {"excludeTags": ["p["]}, "excludeTags='p[': not a CSS selector"),
        ("scrape", {"headers": {"A": "secret\r\nB: 1"}}, "headers"),
        ("scrape", {"timeout": 10**9}, "timeout"),
        ("scrape", {"url": "notes"}, "not a URL"),
        ("scrape", {"url": "http://\ud800"}, "url"),
        ("crawl", {"prompt": "only the blog"}, "prompt"),
        ("crawl", {"excludePaths": ["("]}, "excludePaths: '(' is not a regular expression"),
        ("crawl", {"includePaths": ["a"] * 101}, "includePaths"),
        ("crawl", {"webhook": "file:///etc/hosts"}, "webhook"),
        ("crawl", {"scrapeOptions": {"formats": ["summary"]}}, "the format summary"),
        ("batch/scrape", {"urls": ["notes"]}, "not a URL"),
        ("search", {"query": "a"}, "/v2/search"),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(api, serve, path, body, words):
    site = serve()
    status, answer = api(f"/v2/{path}", {"url": site.url} | body)
    assert (status, answer["success"], site.requests) == (400, False, [])
    assert words in answer["error"] and "secret" not in answer["error"]


def test_options_that_nobody_chose_are_ignored_but_certificates_are_checked(api, serve):
    import ssl

    import trustme

    unasked = {"skipTlsVerification": True, "maxAge": 1, "mobile": False, "actions": [], "new": 1}
    unasked |= {"waitFor": 0, "timeout": 0, "headers": None, "location": None, "delay": 0}
    assert api("/v1/scrape", {"url": serve({"/": page("Start")}).url, **unasked})[0] == 200
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    site = serve({"/": page("Start")}, tls=context)
    assert "certificate" in api("/v2/scrape", {"url": site.url, **unasked})[1]["error"]


def test_a_slow_site_is_a_timeout(api, serve):
    site = serve({"/": Reply(page("Start"), seconds=3)})
    status, answer = api("/v2/scrape", {"url": site.url, "timeout": 500, "delay": 0})
    assert (status, answer["code"]) == (408, "SCRAPE_TIMEOUT")


def test_a_large_body_is_refused_whether_or_not_it_says_its_length(api):
    for headers, body in (({"Content-Length": 2**21}, b""), ({}, [b" " * (2**20 + 1)])):
        connection = http.client.HTTPConnection(api.url.removeprefix("http://"))
        connection.request("POST", "/v2/scrape", body, headers | {"Authorization": "Bearer k-1"})
        assert connection.getresponse().status == 413
        connection.close()


def test_calls_past_the_limit_are_turned_away_at_once(api, serve):
    site, release = serve(), threading.Event()
    site.fallback = lambda _: release.wait(60) and page("Start")
    with ThreadPoolExecutor(9) as pool:
        calls = [pool.submit(api, "/v2/map", {"url": site.url, "delay": 0}) for _ in range(9)]
        (first,) = wait_until(lambda: [call for call in calls if call.done()])
        assert first.result()[0] == 429 and api("/health")[0] == 200
        release.set()
    assert 'hivecrawl_requests_total{kind="map",status="429"} 1.0' in api("/metrics")[1]


def test_the_key_and_the_pages_that_need_none(api):
    for path in ("/v2/team/credit-usage", "/metrics"):
        assert [api(path, Authorization=v)[0] for v in ("", "Bearer é", "bearer k-1")] == [
            401,
            401,
            200,
        ]
    html = api("/docs", Authorization="")[1]
    files = re.findall(r'(?:src|href)="([^"]+\.(?:js|css))"', html)
    assert "://" not in html and files
    assert all(api(path, Authorization="")[0] == 200 for path in [*files, "/openapi.json"])


def test_a_crawl_with_paging_errors_and_a_webhook(api, serve, receiver):
    site = serve({f"/{n}": page(f"Note {n}") for n in range(3)})
    site.pages |= {"/": page("Start", "/0", "/1", "/2", "/copy", "/gone", "/wall"), "/wall": WALL}
    site.pages["/copy"], receiver.replies = site.pages["/0"], [redirect(site.url + "/hook", 307)]
    hook = {"url": receiver.url, "headers": {"X-Token": "hook-9f2"}, "metadata": {"a": 1}}
    each = {"formats": ["rawHtml", "links"], "headers": {"Cookie": "sid=9f2c41", "X-Own": "9f2c41"}}
    asked = {"url": site.url, "delay": 0, "webhook": hook, "scrapeOptions": each}
    started = api("/v2/crawl", asked, x_idempotency_key="once")[1]
    assert api("/v2/crawl", asked, x_idempotency_key="once")[0] == 409
    assert started["id"] in [crawl["id"] for crawl in api("/v2/crawl/active")[1]["crawls"]]

    whole = api.ended(started["url"])
    assert (whole["status"], whole["total"], "next" in whole) == ("completed", 4, False)
    assert whole["data"][0]["rawHtml"] == site.pages["/"] and whole["data"][0]["links"]
    first = api(f"{started['url']}?limit=3")[1]
    second = api(first["next"])[1]
    assert first["data"] + second["data"] == whole["data"] and "next" not in second
    errors = api(f"{started['url']}/errors")[1]
    failed = {e["url"].removeprefix(site.url): e["reason"] for e in errors["errors"]}
    assert failed.items() >= {"/gone": "not found", "/wall": "bot check"}.items()
    assert "/sitemap.xml" not in failed
    assert [each["reason"] for each in errors["skipped"]] == ["duplicate"]
    assert api(started["url"], method="DELETE")[0] == 409
    assert api(f"/v2/batch/scrape/{started['id']}")[0] == 404

    wait_until(lambda: len(receiver.posts) == 7)
    events = [event for _, _, event in receiver.posts]
    kinds = [event["type"].removeprefix("crawl.") for event in events]
    assert kinds == ["started", "started", *["page"] * 4, "completed"]  # the first was refused
    assert [d for event in events for d in event["data"]] == whole["data"]
    assert "/hook" not in site.paths
    for headers, body, event in receiver.posts:
        signature = "sha256=" + hmac.new(b"sign", body, "sha256").hexdigest()
        assert (headers["X-Firecrawl-Signature"], headers["X-Token"]) == (signature, "hook-9f2")
        assert (event["id"], event["metadata"]) == (started["id"], {"a": 1})
    for path in [api.log, *api.library.rglob("*")]:
        assert path.is_dir() or not re.search(b"9f2c41|hook-9f2", path.read_bytes()), path


def test_a_job_is_cancelled(api, serve):
    site = serve({"/": page("Start")})
    job = api("/v2/batch/scrape", {"urls": [site.url] * 50, "delay": 0.5, "timeout": 2000})[1][
        "url"
    ]
    wait_until(lambda: api(job)[1]["completed"])
    assert api(job, method="DELETE") == (200, {"success": True, "status": "cancelled"})
    status = api(job)[1]
    assert status["status"] == "cancelled" and 0 < len(status["data"]) < 50
