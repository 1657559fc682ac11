"""What a browser loads, we load."""

import ssl

import pytest
import trustme
from hypothesis import given
from hypothesis import strategies as st

from hivecrawl.core.policy.http_rules import updated
from hivecrawl.core.visits import HttpResponse
from hivecrawl.handlers import http11
from hivecrawl.handlers.framing import ResponseNormaliser
from tests.support.bad_pages import raw
from tests.support.downloads import PROTOCOLS, download
from tests.support.simulated import Simulation
from tests.support.sites import Reply, page

OK, LENGTH = b"HTTP/1.1 200 OK\r\n", b"Content-Length: 5\r\n"
CHUNKED, CHUNKS = b"Transfer-Encoding: chunked\r\n", b"\r\n2\r\nhe\r\n3;a=b\r\nllo\r\n0\r\n\r\n"
HELLO = LENGTH + b"\r\nhello"
ANY_BYTE = bytes(byte for byte in range(1, 256) if byte not in b"\r\n\x0b\x0c")
SOUND = {
    "counted": OK + HELLO,
    "chunked": OK + CHUNKED + CHUNKS,
    "no-phrase": b"HTTP/1.1 200\r\n" + HELLO,
    "interim": b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + OK + HELLO,
    "many-headers": OK + b"".join(b"X-%d: a\r\n" % n for n in range(2000)) + HELLO,
    "long-header": OK + b"X: " + b"a" * 200_000 + b"\r\n" + HELLO,
    "any-byte": b"HTTP/1.1 200 %b\r\nX: %b\r\n" % (ANY_BYTE, ANY_BYTE) + HELLO,
    "two-types": OK + b"Content-Type: text/html\r\nServer: a\r\n" * 2 + HELLO,
    "loose-chunks": OK + CHUNKED + b"\r\n5 \nhello\n0\nno trailer\n\n",
}
DOUBTFUL = {
    "space": OK + b"Content-Length : 5\r\n\r\nhello",
    "no-colon": OK + b"oops\r\n" + HELLO,
    "bad-names": OK + b" x\r\na b: c\r\n: d\r\n\xe9: f\r\n" + HELLO,
    "control": OK + b"X: a\0\x0b\x0cb\r\n" + HELLO,
    "folded": OK + b"Content-Length:\r\n 5\r\n\r\nhello",
    "line-feeds": b"http/1.1  200\nX: a\rContent-Length: 5\n\nhello",
    "bytes-before": b"\r\n\xef\xbb\xbf" + OK + HELLO,
    "length-twice": OK + LENGTH + HELLO,
    "length-list": OK + b"Content-Length: 5, 05\r\n\r\nhello",
    "length-and-chunks": OK + b"Content-Length: 3\r\n" + CHUNKED + CHUNKS,
    "chunked-twice": OK + CHUNKED * 2 + CHUNKS,
    "identity": OK + b"Transfer-Encoding: identity\r\n" + HELLO,
    "bytes-after": OK + HELLO + b"<!-- 0.02 s -->",
    "bytes-after-chunks": OK + CHUNKED + CHUNKS + b"more",
    "second-answer": OK + HELLO + OK + LENGTH + b"\r\nwrong",
}
BROKEN = {
    "lengths-differ": (OK + b"Content-Length: 4\r\n" + HELLO, "Content-Lengths differ"),
    "endless-length": (OK + b"Content-Length: " + b"9" * 5000 + b"\r\n\r\n", "absurd"),
    "short": (OK + HELLO[:-1], "cut short"),
    "no-last-chunk": (OK + CHUNKED + CHUNKS[:-5], "cut short"),
    "no-size": (OK + CHUNKED + b"\r\nhello\r\n", "a chunk has no size"),
    "long-chunk": (OK + CHUNKED + b"\r\n2\r\nhello\r\n0\r\n\r\n", "longer than it says"),
    "huge-head": (OK + b"X: a\r\n" * 50_000 + HELLO, "over 256 KiB"),
    "endless-interim": (b"HTTP/1.1 100 Continue\r\n\r\n" * 11_000, "over 256 KiB"),
    "endless-trailer": (OK + CHUNKED + b"\r\n0\r\n" + b"X: a\r\n" * 50_000, "over 256 KiB"),
    "no-status": (b"HTTP/1.1 Not Found\r\n" + HELLO, "no status"),
    "not-http": (b"<html><p>There is no head.", "not HTTP"),
}
MOVED = b"HTTP/1.1 302 Found\r\nLocation: /there\r\n"


def kept_open(data, connections=None):
    def reply(handler):
        while True:
            if connections is not None:
                connections.append(handler.client_address)
            handler.wfile.write(data)
            while (line := handler.rfile.readline()).strip():
                pass
            if not line:
                return

    return reply


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_flawed_answers_are_read_and_their_connections_dropped(serve, protocol):
    for name, answer in (SOUND | DOUBTFUL).items():
        connections = []
        site = serve({"/": kept_open(answer, connections)})
        outcomes = download([site.url + "/"] * 2, protocol, timeout=5)
        assert [getattr(each, "body", each) for each in outcomes] == [b"hello"] * 2, name
        assert (len(connections), len(set(connections))) == (2, 1 if name in SOUND else 2), name


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_length_that_is_no_number_is_ignored(serve, protocol):
    site = serve({"/": raw(OK + b"Content-Length: -1\r\n\r\nhello")})
    assert download([site.url + "/"], protocol)[0].body == b"hello"


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_broken_answers_fail_with_their_cause(serve, protocol):
    site = serve({f"/{name}": raw(answer) for name, (answer, _) in BROKEN.items()})
    reasons = download([site.url + path for path in site.pages], protocol)
    for reason, (_, words) in zip(reasons, BROKEN.values(), strict=True):
        assert words in str(reason) and reason.cause == "network error"
    assert site.paths == list(site.pages)


def test_an_error_of_the_parser_is_no_status(serve, monkeypatch):
    monkeypatch.setattr(http11.ResponseNormaliser, "feed", lambda _, data: data)
    (reason,) = download([serve({"/": raw(DOUBTFUL["no-colon"])}).url + "/"])
    assert "malformed" in reason.detail and "400" not in reason.detail


@given(
    st.sampled_from([a for a in (SOUND | DOUBTFUL).values() if len(a) < 200]), st.integers(1, 40)
)
def test_packets_may_end_anywhere(data, size):
    def joined(mended):
        head, _, body = mended.partition(b"\r\n\r\n")
        return head, b"".join(body.split(b"\r\n")[1::2]) if b"chunked" in head else body

    whole, split = ResponseNormaliser(), ResponseNormaliser()
    mended = b"".join(split.feed(data[at : at + size]) for at in range(0, len(data), size))
    assert joined(mended) == joined(whole.feed(data))
    assert (split.error, split.is_doubtful) == ("", whole.is_doubtful)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_redirect_holds_without_its_body(serve, protocol, monkeypatch):
    monkeypatch.setattr("hivecrawl.handlers.web._SECONDS_FOR_A_REDIRECTS_BODY", 0.1)
    short = MOVED + HELLO[:-1]
    replies = [raw(short), kept_open(short), raw(MOVED + CHUNKED + b"\r\nhello\r\n")]
    replies.append(raw(MOVED + b"Content-Length: 99999999999\r\n\r\n"))
    site = serve({f"/{n}": reply for n, reply in enumerate(replies)})
    for response in download([site.url + path for path in site.pages], protocol):
        assert (response.status, response.headers) == (302, [("Location", "/there")])


def test_a_crawl_of_a_sloppy_site(serve, crawl):
    types = {"/any": "*/*", "/invalid": "html", "/unknown": "unknown/unknown"}
    site = serve({path: Reply(page(path), type=type) for path, type in types.items()})
    site.pages |= {path: page(path) for path in ("/there", "/caf%C3%A9", "/shut")}
    site.pages |= {
        "/robots.txt": raw(OK + b"oops\r\n\r\nUser-agent: *\nDisallow: /shut"),
        "/": page("Start", *types, "/film", "/moved", "/refresh", "/shut"),
        "/film": Reply(bytes(100), type="*/*"),
        "/moved": raw(MOVED + b"Content-Encoding: gzip\r\n" + HELLO),
        "/refresh": raw(OK + "Refresh: 0; URL='/café'\r\n\r\n".encode()),
    }
    run = crawl(site.url)
    assert sorted(run.paths) == sorted(["/", *types, "/there", "/caf%C3%A9"])
    assert {record["format"] for record in run.records} == {"html"}
    assert len(site.paths) == len(set(site.paths))


@pytest.mark.parametrize(
    ("refresh", "body", "paths"),
    [
        ("0;url=/new", page("Old"), ["/new"]),
        ("5; /new", "", ["/new"]),
        ("5;url=/new", page("Old"), ["/", "/new"]),
        ("60;url=/new", page("Old"), ["/"]),
        ("0", page("Old"), ["/"]),
    ],
)
def test_a_refresh_header_counts_like_the_meta_tag(tmp_path, refresh, body, paths):
    web = Simulation(tmp_path / "p")
    web.pages = {"/": page("Old"), "/new": page("New")}
    web.crawl()
    web.pages["/"] = Reply(body, headers={"Refresh": refresh})
    assert web.crawl().paths == paths


def test_a_304_brings_new_headers(tmp_path):
    web = Simulation(tmp_path / "p")
    web.pages = {"/": Reply(page("Old"), headers={"ETag": "1"}), "/new": page("New")}
    web.crawl()
    web.pages["/"].headers["Refresh"] = "0;url=/new"
    assert web.crawl().paths == ["/new"]


def test_a_304_says_nothing_of_the_stored_bytes():
    def response(status, **headers):
        return HttpResponse(
            status, [(n.replace("_", "-"), v) for n, v in headers.items()], b"", 0, []
        )

    stored = response(200, Content_Type="application/pdf", Date="1", Vary="a")
    idle = {"Content_Type": "text/html", "Content_Length": "0", "Connection": "close", "Date": "2"}
    assert updated(stored, response(304, **idle)) == stored
    new = response(200, Content_Type="application/pdf", Date="2", Vary="*", X_New="b")
    assert updated(stored, response(304, **idle, Vary="*", X_New="b")) == new


@pytest.mark.parametrize("protocol", ["HTTP11", "H2,HTTP11"])
def test_a_cookie_returns_as_the_bytes_that_were_set(serve, crawl, tmp_path, protocol):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    cookie = (b"city=K\xf6ln\x85/" + "Łódź".encode()).decode("latin-1")
    site = serve({"/a": page("A"), "/b": page("B")}, tls=context)
    site.pages["/"] = Reply(page("Start", "/a", "/b"), headers={"Set-Cookie": cookie})
    run = crawl(site.url, protocol=protocol, env={"SSL_CERT_FILE": str(tmp_path / "ca.pem")})
    assert run.paths == ["/", "/a", "/b"]
    assert [asked.headers["Cookie"] for asked in site.requests[-2:]] == [cookie] * 2
