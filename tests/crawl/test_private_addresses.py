"""Private addresses and secrets. Every host here is on loopback, so only typed ones are open."""

import pytest
from markdown_it import MarkdownIt

from tests.support.sites import page, redirect, text

pytestmark = pytest.mark.slow

SECRETS = (b"hunter2", b"bWU6aHVudGVyMg", b"t0ps3cret")


@pytest.mark.parametrize("protocol", ["HTTP11", "H2C"])
def test_no_link_redirect_sitemap_or_name_leads_to_a_private_address(serve, crawl, protocol):
    inner = serve({"/": page("Inner")}, "127.0.0.1")
    connections = []
    inner.verify_request = lambda *_: connections.append(1)
    port = inner.server_port
    spellings = [f"http://{host}:{port}/" for host in ("localhost", "0x7f.1", "[::ffff:127.0.0.1]")]
    site = serve({"/": page("Start", *spellings), "/moved": redirect(inner.url)}, "127.0.0.2")
    site.pages["/map.txt"] = text(f"{inner.url}/listed")
    if protocol == "H2C":  # the test server speaks no HTTP/2, so the host is refused as a seed
        run = crawl(" ".join(spellings), protocol=protocol, private="never")
        assert "Skipped: 3 private address" in run.stderr
    else:
        run = crawl(site.url + "/{|moved|map.txt}", scope="broad")
        assert run.paths == ["/"]
        assert "4 private address" in run.stderr
    assert connections == []


def test_robots_txt_cannot_redirect_to_a_private_address(serve, crawl):
    inner = serve(address="127.0.0.2")
    run = crawl(serve({"/robots.txt": redirect(inner.url), "/": page("Start")}).url)
    assert (run.records, inner.requests) == ([], [])
    assert "private address: 127.0.0.2" in run.stderr


def test_a_proxy_is_used_but_not_for_private_addresses(serve, crawl):
    proxy = serve(address="127.0.0.3")
    proxy.fallback = lambda handler: page(handler.path, "http://127.0.0.2:1/inner")
    run = crawl("http://127.0.0.1:1/", env={"http_proxy": proxy.url}, scope="broad", robots="no")
    assert proxy.paths == ["http://127.0.0.1:1/"]
    assert "1 private address" in run.stderr


def test_secrets_reach_only_the_typed_origin(serve, cli, tmp_path):
    accepted = serve({"/x": page("Accepted")}, "127.0.0.2")
    moved_to = serve({"/": page("Moved")})
    site = serve({"/": page("Start", f"{accepted.url}/x", "/a"), "/a": page("A")})
    site.pages["/moved"] = redirect(moved_to.url, **{"Set-Cookie": "echo=t0ps3cret"})
    seeds = site.url.replace("//", "//me:hunter2@") + "/{|moved}"
    flags = ["--accept", accepted.url, "-H", "X-Key: t0ps3cret", "--delay-ms", 0, "-p", "p"]
    run = cli("crawl", seeds, *flags, "-v", "TRACE", "-o", "out.jsonl")
    assert len(run.records) == 4
    for request in site.requests:
        assert request.headers["X-Key"] == "t0ps3cret"
        assert request.headers["Authorization"] == "Basic bWU6aHVudGVyMg=="
    for request in accepted.requests + moved_to.requests:
        assert not any(secret.decode() in str(request.headers) for secret in SECRETS)
    cli("export", "jsonl", "-p", "p", "-o", "export.jsonl")
    written = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    for data in (*written, run.stderr.encode()):
        assert not any(secret in data for secret in SECRETS)


def test_page_text_stays_text(serve, crawl):
    extra = '<p>&lt;script&gt;x()&lt;/script&gt; \x1b[31mred <a href="java\tscript:x()">go</a></p>'
    (record,) = crawl(serve({"/": page("T\x1b]0;title\x07", extra=extra)}).url).records
    tokens = [
        child for block in MarkdownIt().parse(record["markdown"]) for child in block.children or []
    ]
    assert {token.type for token in tokens} == {"text"}
    assert "<script>x()</script>" in "".join(token.content for token in tokens)
    assert "\x1b" not in record["markdown"] + record["title"]
    assert "javascript:" not in record["markdown"]
