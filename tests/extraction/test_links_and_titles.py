"""Links, title and metadata."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hivecrawl.core.pages import ExtractOptions, Hop, Link
from hivecrawl.core.urls.pagination import is_next_page
from hivecrawl.core.urls.parts import resolve, without_credentials
from hivecrawl.extraction.html.links import resolver
from hivecrawl.extraction.html.read import read_html

SITE = "https://example.org"


def read(html, url=f"{SITE}/list"):
    return read_html(html.encode(), url, None, ExtractOptions())


def test_every_link_in_order():
    page = read("""<link rel="alternate" type="application/atom+xml" href="/feed">
        <nav><a href="/menu">Menu</a></nav>
        <main><p>Write to <a href="mailto:a@example.org">us</a>.<iframe src="/map"></iframe></p>
        <pre><a href="b#c">b</a></pre></main>
        <footer><iframe src="/advert"></iframe><a href="?page=2">Weiter</a></footer>
        <svg><a xlink:href="/drawing"></a></svg>""")
    assert page.links == [
        Link(f"{SITE}/feed", Hop.LIST, False),
        Link(f"{SITE}/menu", Hop.LINK, False),
        Link("mailto:a@example.org", Hop.LINK, True),
        Link(f"{SITE}/map", Hop.FRAME, True),
        Link(f"{SITE}/b#c", Hop.LINK, True),
        Link(f"{SITE}/advert", Hop.FRAME, False),
        Link(f"{SITE}/list?page=2", Hop.NEXT_PAGE, True),
    ]


def test_frameset():
    page = read('<frameset><frame src="a.html"></frameset>', "file:///site/index.html")
    assert page.links == [Link("file:///site/a.html", Hop.FRAME, True)]


def test_no_base_to_resolve_against():
    page = read('<p><a href="a">a</a> <a href="https://example.org/">b</a>', "about:blank")
    assert page.markdown == "a [b](https://example.org/)"


@pytest.mark.parametrize(
    ("html", "moves"),
    [
        ('<meta content="0; URL=\'/new\'" http-equiv="Refresh">', True),
        ('<meta http-equiv="refresh" content="1,/new">', True),
        ('<meta http-equiv="refresh" content="300; url=/new">', False),
        ('<meta http-equiv="refresh" content="0; url=/list#top">', False),
        ('<meta http-equiv="refresh" content="10">', False),
        ('<noscript><meta http-equiv="refresh" content="0; url=/new"></noscript>', False),
    ],
)
def test_refresh(html, moves):
    assert read(html).links == [Link(f"{SITE}/new", Hop.REDIRECT, True)] * moves


@pytest.mark.parametrize(
    ("here", "there", "is_next"),
    [
        ("/a", "/a?page=2", True),
        ("/a?q=b&page=7", "/a?page=8&q=b", True),
        ("/a/", "/a/page/2/", True),
        ("/a/page/2/", "/a/page/3/", True),
        ("/thread.5/", "/thread.5/page-2", True),
        ("/a?start=20", "/a?start=40", True),
        ("/a.html", "/a-2.html", True),
        ("/a/", "/a/index_2.html", True),
        ("/a", "/a?page=3", False),
        ("/a?page=3", "/a?page=2", False),
        ("/a?q=b", "/a?q=c&page=2", False),
        ("/a?id=1", "/a?id=2", False),
        ("/?p=731", "/?p=732", False),
        ("/post/1", "/post/2", False),
        ("/chapter-1.html", "/chapter-2.html", False),
        ("/2024/01/", "/2024/02/", False),
        ("/2024/", "/2024/2/", False),
        ("/events?month=1", "/events?month=2", False),
        ("/events?start=20240101", "/events?start=20240201", False),
    ],
)
def test_next_page(here, there, is_next):
    assert is_next_page(SITE + here, SITE + there) is is_next


def test_a_bare_number_is_a_page_in_a_pager_only():
    pager = '<a href="story-1.html">1</a> 2 <a href="story-3.html">3</a>'
    links = read(pager, f"{SITE}/story-2.html").links
    assert [link.hop for link in links] == [Hop.LINK, Hop.NEXT_PAGE]
    links = read('<a rel="next" href="3">The otters</a>', f"{SITE}/story/2").links
    assert [link.hop for link in links] == [Hop.LINK]


@pytest.mark.parametrize(
    ("title", "rest", "wanted"),
    [
        ("Moths | Larkfield", "", "Moths"),
        ("Moths - Example", "", "Moths"),
        ("Moths - Larkfield", "<h1>Moths</h1>", "Moths"),
        ("Larkfield: Moths", '<meta property="og:site_name" content="Larkfield">', "Moths"),
        ("Moths – Larkfield", '<header><a href="/">Larkfield</a></header>', "Moths"),
        ("Moths | Larkfield", "<h1>Larkfield</h1><h2>Moths</h2>", "Moths"),
        ("os — Interfaces — Python 3 documentation", "", "os — Interfaces"),
        ("Paris - Dakar", "", "Paris - Dakar"),
        ("Cats | dogs", "<h1>Cats | dogs</h1>", "Cats | dogs"),
        ("Moths: where to look", "<h1>Moths</h1>", "Moths: where to look"),
        ("", "<h1>Moths</h1>", "Moths"),
        ("Mo&#27;ths\n", "", "Moths"),
    ],
)
def test_title(title, rest, wanted):
    assert read(f"<title>{title}</title>{rest}").title == wanted


def test_declared_metadata():
    page = read("""<html lang="en_GB"><meta name="description" content="On moths">
        <meta property="og:site_name" content="Larkfield">
        <meta property="og:type" content="article">
        <meta name="HiveCrawl" content="NOINDEX"><link rel="canonical" href="/moths">
        <script type="application/ld+json">{"@graph": [{"@id": "#a", "name": "Ada Marsh"},
        {"author": {"@id": "#a"}, "datePublished": "2021-05-12T09:00:00Z"}]}</script><p>Text""")
    assert page.metadata == {
        "author": "Ada Marsh",
        "published": "2021-05-12",
        "modified": None,
        "language": "en-GB",
        "description": "On moths",
        "site": "Larkfield",
        "canonical": f"{SITE}/moths",
        "data": None,
        "version": None,
        "anchors": [],
    }
    assert page.is_article
    assert page.robots_tags == [("hivecrawl", "NOINDEX")]


def test_an_article_s_byline():
    page = read("""<script type="application/ld+json">{broken</script><article><h1>Moths</h1>
        <p class="byline">By Ada Marsh</p><time datetime="2021-05-12">12 May</time></article>""")
    assert (page.metadata["author"], page.metadata["published"]) == ("Ada Marsh", "2021-05-12")


@given(
    st.sampled_from(["http://u:p@a.test/x/y.html?q=1", "file:///C:/x/y", "https://a.test/#/r"]),
    st.lists(st.sampled_from([*"/\\.?#: a", "..", "http", "https://", "file:", "C|"]), max_size=5),
)
def test_a_link_that_is_resolved_once_for_all_pages_is_right_on_each(base, parts):
    expected = resolve(base, href := "".join(parts))
    assert resolver(base, None, "utf-8")(href) == (expected and without_credentials(expected))
