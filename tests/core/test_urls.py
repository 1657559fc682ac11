import pytest
from hypothesis import given
from hypothesis import strategies as st

from hivecrawl.core.urls.parts import clean, host_key, is_web, resolve, split

PIECES = [*"ab./?&=#;:@%[] \\é", "utm_id=1", "http://", ";jsessionid=1", ".."]
HREFS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@pytest.mark.parametrize(
    ("linked", "crawled"),
    [
        ("http://a.org/p#part", "http://a.org/p"),
        ("http://a.org/p?utm_source=x&id=3&FBCLID=y", "http://a.org/p?id=3"),
        ("http://a.org/p?gclid=1", "http://a.org/p"),
        ("http://a.org/p;jsessionid=5F2A?x=1", "http://a.org/p?x=1"),
        ("http://a.org/(S(abcdefghijklmnopqrstuvwx))/p", "http://a.org/p"),
        ("http://a.org/p?sid=" + "f" * 32, "http://a.org/p"),
        ("http://a.org/p?zenid=k3v0q9h1r7m2c8d5e4f6g0ab1n", "http://a.org/p"),
        ("http://user:secret@a.org/p", "http://a.org/p"),
    ],
)
def test_noise_is_dropped(linked, crawled):
    assert clean(linked) == crawled


@pytest.mark.parametrize(
    "path", ["?b=2&a=1&a=0", "?a[]=1", "?", "?a&&b=", "?sid=12", "?/wiki/x", "%2f;v=1", "@me"]
)
def test_all_else_stays_as_linked(path):
    assert clean(f"http://a.org/{path}") == f"http://a.org/{path}"


@pytest.mark.parametrize(
    "query",
    [
        "sid=507f1f77bcf86cd799439011",
        "sid=SM" + "a1" * 16,
        "session_id=keynoteopeningremarks2026day1",
        "utm_zone=33&utm_easting=500000",
        "hsa_id=5",
        "zenid=4",
    ],
)
def test_a_parameter_that_only_looks_like_noise_stays(query):
    assert clean(f"http://a.org/p?{query}") == f"http://a.org/p?{query}"


def test_one_host_whatever_its_port_or_www():
    urls = ["http://a.org/", "https://www.a.org:8443/x", "http://a.org./"]
    assert set(map(host_key, urls)) == {"a.org"}
    assert host_key("http://www.org/") == "www.org"
    assert split("http://[::1]:80/x?y") == ("http", "[::1]", "80", "/x", "y")


@given(HREFS)
def test_a_crawled_url_is_final(href):
    url = resolve("http://a.org/x/y?z", href)
    if url and is_web(url):
        crawled = clean(url)
        assert "#" not in crawled
        assert crawled.isascii()
        assert clean(crawled) == crawled
        assert split(crawled).origin == split(url).origin
