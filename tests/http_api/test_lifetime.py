"""A server's defaults, its end, and what the next one finds."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from hivecrawl.library.policy import Policy, RefusalError
from tests.support.api_server import OPEN, ApiServer
from tests.support.runs import wait_until
from tests.support.sites import Reply, page, redirect

pytestmark = pytest.mark.slow


def test_the_defaults_are_safe(tmp_path, serve, receiver, cli):
    site = serve({"/": page("Start")})
    (tmp_path / "a.html").write_text(page("Local"))
    with ApiServer(tmp_path) as api:
        for path, body, words in [
            ("scrape", {"url": site.url}, "private addresses are not allowed"),
            ("map", {"url": site.url}, "private addresses are not allowed"),
            ("scrape", {"url": (tmp_path / "a.html").as_uri()}, "local files"),
            ("crawl", {"url": str(tmp_path / "a.html")}, "local files"),
            ("batch/scrape", {"urls": ["./a.html"]}, "local files"),
            ("scrape", {"url": site.url, "ignoreRobotsTxt": True}, "ignoreRobotsTxt=false"),
            ("crawl", {"url": site.url, "ignoreRobotsTxt": True}, "robots.txt must be obeyed"),
            ("crawl", {"url": site.url, "webhook": receiver.url}, "(webhook: 127.0.0.1)"),
        ]:
            status, answer = api(f"/v2/{path}", body)
            assert (status, words in answer["error"]) == (403, True), answer
        ended = api.ended(api("/v2/crawl", {"url": site.url})[1]["url"])
        assert ended["status"] == "failed" and "private addresses" in ended["error"]
        assert api("/v2/batch/scrape", {"urls": [site.url] * 201})[0] == 413
        for headers in ({"Host": "a.invalid"}, {"Origin": "null"}, {"Sec_Fetch_Site": "same-site"}):
            assert api("/v2/team/credit-usage", **headers)[0] == 403
        assert api("/v2/team/credit-usage", Origin=api.url)[0] == 200
    assert site.requests == receiver.posts == []
    assert "--allow-private" in api.log.read_text()
    refused = cli("serve", "--host", "0.0.0.0", env={"HIVECRAWL_API_KEY": ""})
    assert refused.status == 2 and "HIVECRAWL_API_KEY" in refused.stderr


def test_a_webhook_is_checked_as_it_connects(receiver):
    posting = pytest.importorskip("hivecrawl.http_api.posting")
    url = receiver.url.replace("127.0.0.1", "localhost")
    with pytest.raises(RefusalError, match="localhost is at"):
        asyncio.run(posting.post(url, {}, b"{}", Policy()))
    assert receiver.posts == []
    asyncio.run(posting.post(url, {}, b"{}", Policy(allow_private=True)))
    assert len(receiver.posts) == 1


def test_jobs_outlive_a_kill_and_scrapes_a_sigterm_and_results_expire(tmp_path, serve, receiver):
    paths, other = [f"/{n}" for n in range(24)], serve()
    site = serve({path: page(f"Note {path}", menu="") for path in paths})
    site.pages["/"] = page("Start", *paths, menu="")
    site.pages |= {"/away": redirect(other.url), "/slow": Reply(page("Slow"), seconds=1)}
    flags = (*OPEN, "--library", "kept", "--only-site", site.url, "--only-site", receiver.url)
    batch = {"urls": [site.url + path for path in paths], "delay": 0.2, "maxConcurrency": 1}
    with ApiServer(tmp_path, *flags) as api:
        for url in (other.url, f"{site.url}/away"):
            assert "only these sites" in api("/v2/scrape", {"url": url})[1]["error"]
        crawl = api("/v2/crawl", {"url": site.url, "delay": 0.1, "webhook": receiver.url})[1]["id"]
        wait_until(lambda: len(receiver.posts) > 2)
        plain = api("/v2/batch/scrape", batch)[1]["id"]
        wait_until(lambda: api(f"/v2/batch/scrape/{plain}")[1]["completed"])
        secret = api("/v2/batch/scrape", batch | {"headers": {"Cookie": "a=1"}})[1]["id"]
        api.kill()
    with ApiServer(tmp_path, *flags) as api, ThreadPoolExecutor(1) as pool:
        for job, expected in ((f"crawl/{crawl}", ["/", *paths]), (f"batch/scrape/{plain}", paths)):
            found = [each["metadata"]["url"] for each in api.ended(f"/v2/{job}")["data"]]
            assert sorted(found) == sorted(site.url + path for path in expected)
        assert "stores no headers" in api.ended(f"/v2/batch/scrape/{secret}")["error"]
        wait_until(lambda: receiver.posts[-1][2]["type"] == "crawl.completed")
        told = {d["metadata"]["url"] for *_, event in receiver.posts for d in event["data"]}
        assert len(told) == 25

        slow = pool.submit(api, "/v2/scrape", {"url": f"{site.url}/slow"})
        wait_until(lambda: "/slow" in site.paths)
        api.process.terminate()
        assert slow.result()[0] == 200 and api.process.wait(30) == 0
    with ApiServer(tmp_path, *flags, "--keep", "1s") as api:
        wait_until(lambda: not list((tmp_path / "kept/.library/jobs").glob("[!.]*")))
        assert api(f"/v2/crawl/{crawl}")[0] == 404
    assert other.requests == []
