import codecs

import pytest
from w3lib.encoding import html_to_unicode

from hivecrawl.core.visits import HttpResponse
from hivecrawl.exports.mirror.rewriting import Addresses, rewritten

ADDRESSES = Addresses(
    drop_query=("sort",),
    files={"http://h/d/": "h/d/index.html", "http://h/a": "h/a.html", "http://h/s": "h/s 1.css"},
    redirects={
        "http://h/old": "http://h/older",
        "http://h/older": "http://h/a",
        "http://h/part": "http://h/a#part",
        "http://h/loop": "http://h/loop",
    },
)


def rewrite(body, content_type="text/html"):
    response = HttpResponse(200, [("Content-Type", content_type)], body, 0, [])
    return rewritten("http://h/d/", response, lambda url, _: ADDRESSES.local(url, "h/d/index.html"))


@pytest.mark.parametrize(
    ("href", "expected"),
    [
        ("/a", "../a.html"),
        ("//h/a?utm_source=x&amp;sort=up#top", "../a.html#top"),
        ("/old#top", "../a.html#top"),
        ("/part", "../a.html#part"),
        ("/d/#top", "#top"),
        ("./", "index.html"),
        ("/loop", "http://h/loop"),
        ("unsaved?a=1&amp;b=2#c", "http://h/d/unsaved?a=1&amp;b=2#c"),
        *((href, href) for href in ("", "#top", "mailto:a@h", "javascript:go()")),
    ],
)
def test_links(href, expected):
    assert rewrite(f'<a href="{href}">'.encode()).decode() == f'<a href="{expected}">'


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<base href=/ target=x><a href=a>", '<base  target=x><a href="../a.html">'),
        ("<base href=/a><a href=#b>", '<base ><a href="../a.html#b">'),
        (
            "<link rel=stylesheet href=/s integrity=sha256-x crossorigin>",
            '<link rel=stylesheet href="../s%201.css"  >',
        ),
        ("<script src=http://x/ integrity=y></script>",) * 2,
        ("<link rel=canonical href=http://h/d/>",) * 2,
        ("<img srcset='/a 1x, b,c 2x'>", '<img srcset="../a.html 1x, http://h/d/b,c 2x">'),
        ("<p style='x:url(/a)'>", '<p style="x:url(&quot;../a.html&quot;)">'),
        (
            "<style>\r\na{content:'\\f101';x:url( /a )}</style>",
            "<style>\r\na{content:'\\f101';x:url(\"../a.html\")}</style>",
        ),
        (
            "<meta http-equiv=refresh content='0; URL=/old'>",
            '<meta http-equiv=refresh content="0; URL=../a.html">',
        ),
        ("<meta http-equiv=Content-Security-Policy content=x>", "<meta  content=x>"),
    ],
)
def test_markup(html, expected):
    assert rewrite(html.encode()).decode() == expected


@pytest.mark.parametrize(
    ("label", "word"),
    [
        ("utf-8", "żółw"),
        ("iso-8859-2", "żółw"),
        ("windows-1251", "ёж"),
        ("koi8-r", "ёж"),
        ("shift_jis", "表示"),
        ("euc-jp", "表示"),
        ("iso-2022-jp", "表示"),
        ("euc-kr", "한글"),
        ("big5", "中文"),
        ("macintosh", "é"),
    ],
)
def test_an_encoding_that_only_the_header_named_is_kept_and_declared(label, word):
    page = f"<!doctype html><head><meta charset=latin1><a href=/a>{word}"
    expected = f'<!doctype html><head><meta charset="{label}"><meta charset=latin1>'
    expected += f'<a href="../a.html">{word}'
    assert rewrite(page.encode(label), f"text/html; charset={label}") == expected.encode(label)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_stays(encoding):
    expected = '\ufeff<a href="../a.html">é'.encode(encoding)
    assert rewrite("\ufeff<a href=/a>é".encode(encoding)) == expected


def test_utf16_named_by_the_header_gains_a_mark():
    copy = rewrite("<a href=/a>é".encode("utf-16-le"), "text/html; charset=utf-16le")
    assert copy.startswith(codecs.BOM_UTF16_LE)
    assert html_to_unicode(None, copy)[1] == '<a href="../a.html">é'


def test_stylesheets_and_svg_declare_their_encoding():
    css = rewrite("a{content:'ё'}".encode("koi8-r"), "text/css; charset=koi8-r")
    assert css.decode("koi8-r") == "@charset \"koi8-r\";a{content:'ё'}"
    svg = rewrite("<svg>ё</svg>".encode("koi8-r"), "image/svg+xml; charset=koi8-r")
    assert svg.decode("koi8-r") == '<?xml version="1.0" encoding="koi8-r"?><svg>ё</svg>'


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        (b"<meta charset=utf-8>\xc3\xa9 \xff", "text/html"),
        (b"<a href=/a>", "text/plain"),
        (b"<a href=/a>", "text/html; charset=iso-2022-kr"),
        pytest.param(b"a{b:url(#c);d:" + b"9" * 5000, "text/css", id="a giant number"),
        (b'<?xml version="1.0" standalone="no"?><svg>\xc3\xa9</svg>', "image/svg+xml"),
    ],
)
def test_what_needs_no_change_keeps_its_bytes(body, content_type):
    assert rewrite(body, content_type) == body
