import json

import pytest

from hivecrawl import OptionError
from hivecrawl.core.cookie_files import read_cookie_file, why_useless
from hivecrawl.core.cookies import Cookie

LINES = (
    "# Netscape HTTP Cookie File\n\n"
    "#HttpOnly_.example.org\tTRUE\t/\tTRUE\t0\tsid\tmadeup=a b\n"
    "wiki.example.org\tFALSE\t/docs\tFALSE\t2000000000\tempty\t\n"
)
COOKIES = [
    Cookie("sid", "madeup=a b", ".example.org", "/", None, True, True),
    Cookie("empty", "", "wiki.example.org", "/docs", 2000000000),
]
ENTRIES = [
    {"name": c.name, "value": c.value, "domain": c.domain, "path": c.path}
    | {"expires": c.expires or -1, "secure": c.secure, "httpOnly": c.http_only}
    for c in COOKIES
]


@pytest.mark.parametrize(
    "data",
    [
        LINES.encode(),
        LINES.replace("\n", "\r\n").encode("utf-8-sig"),
        LINES.encode("utf-16"),
        LINES.replace("\t", "    ").encode(),
        LINES.replace("\t0\t", "\t\t").replace("\t\n", "\n").encode(),
        LINES.replace("_.example", "_Example")
        .replace("wiki.example.org", "wiki.example.org:81")
        .encode(),
        json.dumps({"cookies": ENTRIES, "origins": []}).encode("utf-16"),
        json.dumps(ENTRIES).replace('"expires"', '"expirationDate"').encode(),
    ],
)
def test_the_ways_in_which_a_file_is_saved(data):
    assert read_cookie_file(data, "f") == COOKIES


@pytest.mark.parametrize(
    ("written", "domain"),
    [("::1", "[::1]"), (".10.0.0.1", "10.0.0.1"), ("bücher.example", ".xn--bcher-kva.example")],
)
def test_a_domain_is_spelt_as_in_urls(written, domain):
    (cookie,) = read_cookie_file(f"{written}\tTRUE\t/\tFALSE\t0\ta\tb".encode(), "f")
    assert cookie.domain == domain


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("# one\nsid=madeup; b=2", "f, line 2"),
        ('{"cookies": [{"value": "madeup"', "it is not JSON"),
        ('{"sid": "madeup"}', 'no list "cookies"'),
        ('[{"name": "a", "value": "madeup"}]', 'cookie 1: it needs "domain"'),
        ('[{"name": "a", "value": "madeup", "domain": "a", "expires": "May"}]', "seconds"),
        ('[{"name": "a", "value": "madeup\\r\\nX: 1", "domain": "a"}]', "control character"),
    ],
)
def test_a_bad_file_is_explained_and_not_quoted(text, words):
    with pytest.raises(OptionError, match=words) as error:
        read_cookie_file(text.encode(), "f")
    assert "madeup" not in str(error.value)


def test_where_there_are_tabs_a_space_parts_nothing():
    (cookie,) = read_cookie_file(b"a.org\tFALSE\t/my docs\tFALSE\t0\tmy id\t7", "f")
    assert (cookie.path, cookie.name, cookie.value) == ("/my docs", "my id", "7")


def test_a_file_that_cannot_sign_in_says_why():
    assert why_useless(COOKIES, ["https://other.org/", "https://example.org/"], 0) is None
    assert "no cookie for other.org" in why_useless(COOKIES, ["https://other.org/"], 0)
    assert "https only" in why_useless(COOKIES, ["http://example.org/"], 0)
    assert "expired" in why_useless(COOKIES[1:], ["https://wiki.example.org/"], 2000000001)
