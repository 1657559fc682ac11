"""What sets a body's encoding, and what follows from it."""

from pathlib import PurePath

import pytest

import hivecrawl
from hivecrawl.core.media_types import type_of_file
from hivecrawl.core.pages import ExtractOptions
from hivecrawl.core.urls.parts import resolve
from hivecrawl.core.visits import HttpResponse
from hivecrawl.exports.mirror.rewriting import rewritten
from hivecrawl.extraction.readers import format_of, may_be_read, read_page
from hivecrawl.extraction.references.embeds import find_embeds
from hivecrawl.extraction.references.sources import read_source

URL = "http://a.org/"
QUOTING = 'The café opens.\n\n<meta charset="koi8-r">\n'


@pytest.mark.parametrize("media", ["text/markdown", "text/plain", "text/csv"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_quoted_meta_tag_sets_no_encoding(media, encoding):
    assert "café" in hivecrawl.extract(QUOTING.encode(encoding), URL, media).markdown


@pytest.mark.parametrize(
    ("media", "text", "encoding"),
    [
        ("text/css", f"/* {QUOTING} */", "utf-8"),
        ("text/css", f'@charset "utf-16"; /* {QUOTING} */', "utf-8"),
        ("text/css", '@charset "koi8-r"; /* я */', "koi8-r"),
        ("text/css; charset=cp1251", '@charset "koi8-r"; /* я */', "cp1251"),
        ("image/svg+xml", f"<svg><desc>{QUOTING}</desc></svg>", "utf-8"),
        ("image/svg+xml", '<?xml version="1.0" encoding="koi8-r"?><svg>я</svg>', "koi8-r"),
    ],
)
def test_styles_and_pictures_have_their_own_declarations(media, text, encoding):
    assert read_source(URL, media, text.encode(encoding)).text == text


@pytest.mark.parametrize(
    ("encoding", "href", "expected"),
    [
        ("cp1251", "я?я=%D1 '#я", "%D1%8F?%FF=%D1%20%27#%D1%8F"),
        ("cp1251", " ?q=я\nя ", "?q=%FF%FF"),
        ("cp1251", "#?я", "#?%D1%8F"),
        ("cp1252", "?q=я€", "?q=%26%231103%3B%80"),
        ("cp932", "?q=表", "?q=%95\\"),
        ("euc_jp", "?q=①あ😀", "?q=%AD%A1%A4%A2%26%23128512%3B"),
        ("gbk", "?q=€😀", "?q=%80%26%23128512%3B"),
        ("big5hkscs", "?q=€", "?q=%A3%E1"),
        ("iso2022_jp", "?q=あ", "?q=%1B$B$%22%1B(B"),
        ("utf-16-le", "?q=я", "?q=%D1%8F"),
    ],
)
def test_a_query_is_in_its_pages_encoding(encoding, href, expected):
    assert resolve(URL, href, encoding) == URL + expected


def test_links_embeds_and_a_mirror_agree_on_a_legacy_page():
    body = '<p>See <a href="/s?q=я">this</a> <a href="mailto:a?b=я">or</a> <img src="/i?q=я">'
    body, media = body.encode("cp1251"), "text/html; charset=windows-1251"
    page = read_page(body, URL, media, ExtractOptions())
    assert [link.url for link in page.links] == [f"{URL}s?q=%FF", "mailto:a?b=%D1%8F"]
    assert f"({URL}s?q=%FF)" in page.markdown
    assert [link.url for link in find_embeds(body, URL, media, with_links=False)] == [
        f"{URL}i?q=%FF"
    ]
    response = HttpResponse(200, [("Content-Type", media)], body, 0, [])
    saved = rewritten(URL, response, lambda url, _: {f"{URL}i?q=%FF": "i.png"}.get(url))
    assert b'src="i.png"' in saved
    assert b'href="http://a.org/s?q=%FF"' in saved


@pytest.mark.parametrize(
    ("name", "media", "expected"),
    [
        ("a.md", "application/octet-stream", "markdown"),
        ("a.RST", "binary/octet-stream", "text"),
        ("a.rst", "text/x-rst", "text"),
        ("a.rst", "text/prs.fallenstein.rst", "text"),
        ("a.exe", "application/octet-stream", None),
        ("a", "application/octet-stream", None),
    ],
)
def test_prose_is_read_under_any_servers_type(name, media, expected):
    assert format_of(URL + name, media, b"<p> Words") == expected
    assert may_be_read(URL + name, media, as_list=False) == bool(expected)


def test_a_download_that_is_only_named_as_prose_is_not_read():
    assert format_of(f"{URL}a.md", "application/octet-stream", b"\0\1\2") is None


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("a.rst", "text"),
        ("a.yaml", "text"),
        ("a.md", "markdown"),
        ("A.HTM", "html"),
        ("a.js", None),
        ("a.txt.gz", None),
    ],
)
def test_a_local_files_format(name, expected):
    assert format_of(f"file:///{name}", type_of_file(PurePath(name)), b"Words") == expected
