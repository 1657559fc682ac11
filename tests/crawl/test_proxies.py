"""Through tinyproxy and microsocks. The client's address tells a site which way was taken."""

import shutil
import ssl
import urllib.request
from importlib.util import find_spec

import pytest
import truststore
from scrapy import Request

from hivecrawl import Crawler
from hivecrawl.handlers import tls as tls_settings
from hivecrawl.middlewares.proxies import ProxyMiddleware
from tests.support.downloads import PROTOCOLS, certified, crawler_for, download
from tests.support.programs import free_port, microsocks, nginx, tinyproxy
from tests.support.runs import need
from tests.support.sites import Reply, page, redirect

DIRECT, BY_HTTP, BY_SOCKS = b"127.0.0.1", b"127.0.0.8", b"127.0.0.9"


def client(handler):
    assert "Proxy-Authorization" not in handler.headers and handler.path.startswith("/")
    return handler.client_address[0]


@pytest.fixture(scope="module")
def http(tmp_path_factory):
    with tinyproxy(tmp_path_factory.mktemp("proxy"), "me", "madeup") as address:
        yield f"me:madeup@{address}"


@pytest.fixture(scope="module")
def socks():
    with microsocks("me", "madeup/1") as address:
        yield f"me:madeup%2F1@{address}"


@pytest.fixture
def tls(tmp_path, monkeypatch):
    context, authority = certified(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", authority)
    return context


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_each_kind_of_proxy(serve, http, socks, tls, monkeypatch, protocol):
    urls = [serve({"/": client}, tls=context).url + "/" for context in (None, tls)]
    for name, value, ways in [
        ("ALL_PROXY", f"socks5://{socks}", [BY_SOCKS, BY_SOCKS]),
        ("all_proxy", f"socks5h://{socks}", [BY_SOCKS, BY_SOCKS]),
        ("https_proxy", http, [BY_SOCKS, BY_HTTP]),
        ("HTTP_PROXY", f"http://{http}/", [BY_HTTP, BY_HTTP]),
        ("no_proxy", "127.0.0.0/8", [DIRECT, DIRECT]),
    ]:
        monkeypatch.setenv(name, value)
        times = 1 if ways[0] == BY_HTTP else 2  # tinyproxy drops a plain connection unannounced
        outcomes = download(urls * times, protocol)
        assert [getattr(each, "body", each) for each in outcomes] == ways * times


def test_http2_through_socks(socks, tmp_path, monkeypatch):
    port = free_port()
    monkeypatch.setenv("all_proxy", f"socks5h://{socks}")
    server = f"listen 127.0.0.1:{port} http2; return 200 '$remote_addr $server_protocol';"
    with nginx(tmp_path, port, server):
        assert download([f"http://127.0.0.1:{port}/"], "H2C")[0].body == BY_SOCKS + b" HTTP/2.0"


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("scheme", ["socks5", "socks5h"])
def test_the_limits_hold_through_socks(serve, socks, monkeypatch, protocol, scheme):
    monkeypatch.setenv("all_proxy", f"{scheme}://{socks}")
    site, inner = serve({"/": "a" * 200, "/slow": Reply(seconds=5)}), serve(address="127.0.0.2")
    urls = [f"{site.url}/", inner.url, f"http://localhost:{site.server_port}/"]
    causes = [reason.cause for reason in download(urls, protocol, {"download_maxsize": 100})]
    assert causes == ["too large", "private address", "private address"]
    assert (site.paths, inner.paths) == (["/"], [])
    assert download([f"{site.url}/slow"], protocol, {"download_timeout": 0.1})[0].cause == "timeout"


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_proxy_that_fails_is_named_and_not_passed_by(serve, socks, monkeypatch, protocol):
    site, down = serve(), f"me:madeup@127.0.0.1:{free_port()}"
    wrong = [f"socks5://{socks.replace('%2F', other)}" for other in ("", "é")]
    for value in (down, f"socks5://{down}", *wrong):
        monkeypatch.setenv("all_proxy", value)
        (reason,) = download([site.url], protocol)
        assert reason.detail.endswith(value.rpartition("@")[2]) and "madeup" not in reason.detail
    assert site.requests == []


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_an_https_proxy_is_verified(serve, tls, monkeypatch, protocol):
    proxy, url = serve(tls=tls), f"http://127.0.0.1:{free_port()}/"
    monkeypatch.setenv("http_proxy", proxy.url.replace("//", "//me:é%2F@"))
    assert download([url], protocol)[0].status == 404
    monkeypatch.delenv("SSL_CERT_FILE")
    assert "bad certificate" in download([url], protocol)[0].detail
    assert [asked.headers["Proxy-Authorization"] for asked in proxy.requests] == ["Basic bWU6w6kv"]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_the_system_is_asked_where_it_has_a_verifier(serve, tmp_path, monkeypatch, protocol):
    context, authority = certified(tmp_path)
    site = serve({"/": "hello"}, tls=context)
    monkeypatch.setattr(tls_settings, "_HAS_OWN_VERIFIER", True)
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.delenv("SSL_CERT_DIR", raising=False)
    assert "bad certificate" in download([site.url], protocol)[0].detail

    def with_the_companys_authority(_, make=truststore.SSLContext):
        system = make(ssl.PROTOCOL_TLS_CLIENT)
        system.load_verify_locations(authority)
        return system

    monkeypatch.setattr(truststore, "SSLContext", with_the_companys_authority)
    assert download([site.url], protocol)[0].body == b"hello"
    monkeypatch.setenv("https_proxy", site.url)
    assert "501" in download([site.url], protocol)[0].detail  # it is trusted, but has no CONNECT


def chosen(request):
    ProxyMiddleware(crawler_for("http://a.test/")).process_request(request)
    return request.meta.get("proxy"), request.headers.get("Proxy-Authorization")


def test_the_systems_settings(monkeypatch):
    system = {"http": "http://web:1", "socks": "http://all:2"}
    monkeypatch.setattr(urllib.request, "getproxies", lambda: system)
    monkeypatch.setattr(urllib.request, "proxy_bypass", lambda host: host == "near.test")
    urls = ("http://a.test/", "https://a.test/", "http://near.test/")
    assert [chosen(Request(url))[0] for url in urls] == ["http://web:1", "socks5h://all:2", None]


def test_a_redirected_request_is_judged_anew_and_a_components_choice_holds(monkeypatch):
    monkeypatch.setenv("all_proxy", "me:a@proxy:1")
    monkeypatch.setenv("no_proxy", "near.test")
    request, proxied = Request("http://near.test/"), ("http://proxy:1", b"Basic bWU6YQ==")
    for host, expected in [("near", (None, None)), ("far", proxied)] * 2:
        request = request.replace(url=f"http://{host}.test/")
        assert chosen(request) == expected
    request.meta["proxy"] = "other:2"
    assert chosen(request) == ("http://other:2", None)
    own = Request("http://a.test/", meta={"proxy": "http://me:a@proxy:1"})
    assert chosen(own) == chosen(own) == proxied
    assert chosen(Request("http://a.test/", meta={"proxy": None})) == (None, None)


def test_a_whole_crawl_goes_through_the_proxy(serve, cli, socks, tmp_path):
    site, clients = serve(), set()
    pages = {"/": page("Start", "/old"), "/old": redirect("/new"), "/new": page("New")}
    site.fallback = lambda asked: clients.add(client(asked)) or pages.get(asked.path, "")
    flags = ["-o", "out.jsonl", "-p", "p", "-v", "TRACE", "--delay-ms", "100"]
    run = cli("crawl", site.url, *flags, env={"ALL_PROXY": f"socks5h://{socks}"})
    assert (run.paths, site.paths[0], clients) == (["/", "/new"], "/robots.txt", {"127.0.0.9"})
    assert min(site.gaps) > 0.09
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    for secret in ("madeup", "bWU6bWFkZXVw"):
        assert secret not in run.stderr and secret.encode() not in written


def test_the_library_and_a_pages_scripts_go_through_it(serve, http, monkeypatch):
    need(shutil.which("chromium") and find_spec("playwright"), "Chromium and the extra `browser`")
    script = "<script>fetch('/text').then(r => r.text()).then(t => p.innerText = t)</script>"
    pages = {"/": page("Start", extra=f"<p id=p></p>{script}"), "/text": "A script got this."}
    site, clients = serve(), set()
    site.fallback = lambda asked: clients.add(client(asked)) or pages.get(asked.path, "")
    monkeypatch.setenv("all_proxy", http)
    (document,) = Crawler().start(site.url).with_options(render="always", delay_ms=0).crawl()
    assert "A script got this." in document.markdown and clients == {"127.0.0.8"}


def test_an_unusable_proxy_stops_the_crawl(serve, cli):
    site = serve({"/": page("Start")})
    run = cli("crawl", site.url, env={"ALL_PROXY": "ftp://me:madeup@127.0.0.1:1"})
    assert (run.status, site.requests) == (1, [])
    assert "ALL_PROXY cannot be used" in run.stderr and "madeup" not in run.stderr
