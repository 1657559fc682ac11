"""One bad page or host costs that page or host, and the crawl goes on."""

import gzip
import re
import time
import zlib

import brotli
import psutil
import pytest

from tests.support.bad_pages import MIB, bad_pages
from tests.support.runs import COMMAND, peak_memory, read_records
from tests.support.sites import Reply, page, redirect, text

pytestmark = pytest.mark.slow


def test_a_hundred_good_pages_among_all_the_bad_ones(serve, tmp_path):
    bad, good = bad_pages(), [f"/good/{n}" for n in range(100)]
    site = serve({path: reply for path, (reply, _) in bad.items()})
    site.pages |= {path: page(path) for path in good}
    spans = '<table><tr><td colspan="999999" rowspan="999999">Wide</td><td>B</td></tr></table>'
    site.pages["/good/7"] = page("Spans", extra=spans)
    site.pages["/good/8"] = Reply(
        page("Odd"), headers={"X-Name": "caf\xe9", "X-Long": "a" * 20_000}
    )
    packers = {"br": brotli.compress, "deflate": zlib.compress, "gzip": gzip.compress}
    for number, (encoding, pack) in enumerate(packers.items()):
        headers = {"Content-Encoding": encoding, "Set-Cookie": "bad=a\x01b", "ETag": "\xe9"}
        site.pages[f"/good/{number}"] = Reply(pack(page(encoding).encode()), headers=headers)
    site.pages["/"] = page("Start", *bad, "/hop/0", *good)
    site.pages |= {f"/hop/{n}": redirect(f"/hop/{n + 1}") for n in range(99)}
    flags = ["--delay-ms", "0", "--timeout", "5", "-v", "INFO", "-p", "p", "-o", "out.jsonl"]
    with (tmp_path / "log").open("w") as log:
        process = psutil.Popen([*COMMAND, "crawl", site.url, *flags], cwd=tmp_path, stderr=log)
        peak = peak_memory(process)
    told = (tmp_path / "log").read_text()
    urls = [record["url"] for record in read_records(tmp_path / "out.jsonl")]
    assert urls == [site.url + path for path in ("/", *good)]
    assert process.returncode == 0
    reasons = dict(re.findall(rf"^(?:failed|skipped) {site.url}(\S+) \((.*)\)$", told, re.M))
    assert {p: reasons[p] for p, (_, words) in bad.items() if words not in reasons[p]} == {}
    assert "limit of 20" in reasons["/hop/20"]
    assert "\x1b" not in told
    assert "Traceback" not in told
    assert peak < 1024 * MIB


def test_a_bad_host_holds_up_no_other(serve, crawl):
    def until_the_good_host_is_done(_):
        while "/3" not in good.paths:
            time.sleep(0.05)
        return page("Slow")

    good = serve({f"/{n}": page(f"N{n}", f"/{n + 1}") for n in range(4)})
    slow = serve({"/": until_the_good_host_is_done}, "127.0.0.2")
    greedy = serve({"/robots.txt": text("User-agent: *\nCrawl-delay: 86400")}, "127.0.0.3")
    busy = serve({"/": Reply(status=429, headers={"Retry-After": 86400})}, "127.0.0.4")
    run = crawl(f"{slow.url} {greedy.url} {busy.url} {good.url}/0", max_depth=3)
    assert sorted(run.paths) == ["/", "/0", "/1", "/2", "/3"]
    assert "host given up: its Crawl-delay of 86400 s is over the limit of 120 s" in run.stderr
    assert "host given up: its Retry-After of 86400 s" in run.stderr
    assert (greedy.paths, busy.paths) == (["/robots.txt"], ["/robots.txt", "/"])


def test_only_the_start_of_a_huge_robots_txt_is_read(serve, crawl):
    rules = "User-agent: *\nDisallow: /shut\n" + "# padding\n" * 5_000_000 + "Disallow: /\n"
    site = serve({"/robots.txt": text(rules), "/": page("Start", "/shut"), "/shut": page("Shut")})
    assert crawl(site.url).paths == ["/"]


def test_bad_sitemaps(serve, crawl, tmp_path):
    (tmp_path / "secret").write_text("leaked")
    site = serve({"/": page("Start")})
    entity = f'<!DOCTYPE urlset [<!ENTITY e SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    site.pages["/entities.xml"] = text(
        f"{entity}<urlset><url><loc>/&e;</loc></url></urlset>", "text/xml"
    )
    site.pages["/bomb.xml.gz"] = text(gzip.compress(bytes(60 * MIB), 1), "application/gzip")
    run = crawl(site.url + "/{|entities.xml|bomb.xml.gz}")
    assert run.paths == ["/"]
    assert "declares XML entities" in run.stderr
    assert "over the limit of 50 MiB" in run.stderr
    assert "/leaked" not in site.paths


def test_traps_do_not_crowd_out_real_pages(serve, crawl):
    def endless(handler):
        if found := re.match(r"/events/(\d+)-(\d+)", handler.path):
            year, month = map(int, found.groups())
            days = (f"/events/{year}-{month:02}-{day:02}" for day in range(1, 29))
            return page(handler.path, f"/events/{year + month // 12}-{month % 12 + 1:02}", *days)
        return page(handler.path, "again/") if "again" in handler.path else Reply(status=404)

    site = serve({f"/real/{n}": page(f"R{n}", f"/real/{n + 1}") for n in range(20)})
    site.pages["/"], site.fallback = page("Start", "/events/2027-01", "/again/", "/real/0"), endless
    paths = crawl(site.url, max_depth="none", max_pages=40).paths
    assert sum(path.startswith("/real/") for path in paths) == 20
    assert sum(path.startswith("/again/") for path in paths) == 3


def test_a_ten_megabyte_page_is_extracted_whole(serve, crawl):
    section = "<h2>Section {0}</h2><p>{1}</p><pre>rule{0} = 1*DIGIT</pre>"
    body = "".join(section.format(n, "Each word is kept. " * 50) for n in range(10_500))
    assert len(body) > 10 * MIB
    (record,) = crawl(serve({"/": page("Spec", extra=body)}).url).records
    assert record["markdown"].count("= 1*DIGIT") == 10_500
    assert record["markdown"].count("Each word is kept.") == 10_500 * 50


def test_a_slow_host_does_not_keep_places_under_the_cap(serve, crawl):
    paths = [f"/{n}" for n in range(30)]
    slow = serve({"/": page("Slow", *paths)}, "127.0.0.2")
    slow.fallback, slow.pages["/robots.txt"] = Reply(seconds=600), text("")
    fast = serve({"/": Reply(page("Fast", *paths), seconds=0.5)} | {p: page(p) for p in paths})
    found = crawl(f"{slow.url} {fast.url}", max_pages=20, timeout=600).paths
    assert (len(found), [path for path in found if path != "/"]) == (20, paths[:18])
