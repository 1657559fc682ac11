"""A seed's token and a proxy's password are sent, and never written."""

import gzip
from base64 import b64encode

import pytest

from tests.support.programs import free_port
from tests.support.sites import Handler, Reply, page, redirect, text

pytestmark = pytest.mark.slow

QUICK = ("--delay-ms", 0, "-o", "out.jsonl")


def holders(secret, folder, *runs):
    files = [path for path in folder.rglob("*") if path.is_file()]
    found = [path for path in files if secret.encode() in path.read_bytes() + bytes(path)]
    lines = [line for run in runs for line in (run.stdout + run.stderr).splitlines()]
    return found + [line for line in lines if secret in line]


def test_a_token_is_sent_and_its_echoes_work_but_nothing_holds_it(serve, cli, tmp_path):
    query, other = "?access_token=madeup123", serve({"/": page("Other")}, "127.0.0.2")
    links = ["/a", f"/b{query}", f"/moved{query}", f"/{query}", f"{other.url}/{query}"]
    site = serve({"/a": page("A"), f"/b{query}": page("B"), "/s/madeup123": page("C")})
    site.pages[f"/{query}"] = Reply(
        gzip.compress(page("Start", *links, extra="<p>Your token is madeup123.</p>").encode()),
        headers={"Content-Encoding": "gzip", "Link": f"</{query}>; rel=canonical"},
    )
    site.pages[f"/moved{query}"] = redirect("/s/madeup123")
    seed = f"{site.url}/{query}"
    run = cli("crawl", seed, "--accept", other.url, "-p", "p", "-v", "TRACE", *QUICK)
    assert sorted(record["title"] for record in run.records) == ["A", "B", "C", "Other", "Start"]
    assert run.records[0]["url"] == f"{site.url}/"
    assert other.paths == ["/robots.txt", "/"]
    later = [
        cli("crawl", seed, "--dry-run"),
        cli("mirror", seed, "-p", "m", "--delay-ms", 0),
        cli("export", "warc", "-p", "p", "-o", "site.warc"),
        cli("export", "llms", "-p", "p", "-o", "llms"),
        cli("report", "-p", "p", "-o", "report.html"),
        cli("why", seed, "-p", "p"),
    ]
    assert [done.status for done in later] == [0] * len(later)
    assert holders("madeup123", tmp_path, run, *later) == []


def test_seeds_that_differ_in_a_token_keep_their_urls_when_it_changes(serve, cli, tmp_path):
    site, runs = serve(), []
    for version in (1, 2):
        paths = [f"/s?token=madeup{version}{n}" for n in "ab"] + ["/t?api_key=madeup9", "/t"]
        site.pages = {path: page(f"Page {n}") for n, path in enumerate(paths)}
        (tmp_path / "seeds").write_text("\n".join(site.url + path for path in paths))
        runs.append(cli("crawl", "--seeds", "seeds", "-p", "p", *QUICK))
        assert [record["title"] for record in runs[-1].records] == [f"Page {n}" for n in range(4)]
        assert runs[-1].paths == [
            "/s",
            "/s?token=hivecrawl-secret-2",
            "/t?api_key=hivecrawl-secret-3",
            "/t",
        ]
    assert holders("madeup", tmp_path, *runs) == [tmp_path / "seeds"]


def test_a_token_may_be_traded_for_a_cookie(serve, crawl):
    site = serve({"/?token=madeup123": redirect("/", **{"Set-Cookie": "in=1"})})
    site.pages["/"] = lambda asked: page("In") if asked.headers["Cookie"] else Reply(status=403)
    assert crawl(f"{site.url}/?token=madeup123").paths == ["/"]


def test_a_packed_sitemap_may_echo_the_token(serve, crawl):
    site = serve({"/a?api_key=madeup123": page("A")})
    listed = f"<urlset><url><loc>{site.url}/a?api_key=madeup123</loc></url></urlset>"
    site.pages["/m.xml.gz?api_key=madeup123"] = text(gzip.compress(listed.encode()), "text/xml")
    run = crawl(f"{site.url}/m.xml.gz?api_key=madeup123")
    assert run.paths == ["/a?api_key=hivecrawl-secret-1"]


@pytest.mark.parametrize("protocol", ["HTTP11", "H2C"])
def test_a_failed_request_does_not_quote_the_token(serve, cli, tmp_path, protocol):
    site = serve()
    site.fallback = lambda asked: asked.wfile.write(b"No HTTP\r\n\r\n") and None
    flags = ["--protocol", protocol, "--no-robots", "-p", "p", "-v", "TRACE", *QUICK]
    run = cli("crawl", f"{site.url}/?api_key=madeup123", *flags)
    assert run.status == 1 and "no documents" in run.stderr
    assert holders("madeup123", tmp_path, run) == []


@pytest.mark.parametrize(
    ("scheme", "protocol"),
    [("http", "HTTP11"), ("http", "H2C"), ("https", "HTTP11"), ("https", "H2")],
)
def test_a_proxy_that_refuses_does_not_give_away_its_password(
    serve, cli, tmp_path, monkeypatch, scheme, protocol
):
    monkeypatch.setattr(Handler, "do_CONNECT", Handler.do_GET, raising=False)
    proxy, encoded = serve(address="127.0.0.2"), b64encode(b"me:madeup/456").decode()
    proxy.fallback = lambda asked: Reply(f"Not me:madeup/456. {asked.headers}", 407)
    env = {f"{scheme}_proxy": proxy.url.replace("//", "//me:madeup%2F456@")}
    flags = ["--protocol", protocol, "--no-robots", "-p", "p", "-v", "TRACE", *QUICK]
    run = cli("crawl", f"{scheme}://127.0.0.1:{free_port()}/", *flags, env=env)
    assert run.status == 1 and "no documents" in run.stderr
    if protocol != "H2C":  # which this proxy does not speak
        assert proxy.requests[0].headers["Proxy-Authorization"] == f"Basic {encoded}"
        assert "407" in run.stderr.splitlines()[-1]
    mirrored = cli("mirror", "-p", "p", env=env)  # it writes failed answers out
    for secret in ("madeup", encoded):
        assert holders(secret, tmp_path, run, mirrored) == []


def test_nothing_holds_the_key_that_a_site_gives_an_account(serve, cli, tmp_path):
    key = "9f2c41d07be85a63c1f0e4d92ab7356c8e10fd47"
    head = f'<link rel="alternate" type="application/atom+xml" href="/all.atom?a=1&amp;key={key}">'
    links = [f"/news.atom?key={key}", f"/data?api_key={key}"]
    site = serve({"/": page("Start", *links, head=head, extra=f"<p>Your key is {key}.</p>")})
    site.pages["/data"] = page("Data")
    signed_in = ["-H", "Cookie: sid=good", "--sitemaps", "--delay-ms", 0]
    run = cli("crawl", site.url, *signed_in, "-p", "p", "-v", "TRACE", "-o", "out.jsonl")
    assert [record["title"] for record in run.records] == ["Start", "Data"]
    assert not [path for path in site.paths if "key" in path or "atom" in path]
    later = [
        cli("mirror", site.url, *signed_in, "-p", "m"),
        cli("export", "warc", "-p", "p", "-o", "site.warc"),
        cli("report", "-p", "p", "-o", "report.html"),
    ]
    assert [done.status for done in later] == [0] * len(later)
    assert holders(key, tmp_path, run, *later) == []
    assert key in cli("crawl", site.url, *QUICK).records[0]["markdown"]  # anyone may see it
