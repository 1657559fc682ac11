"""Work that a reading leaves undone must not show in its result."""

import pytest

import hivecrawl
from hivecrawl.core.pages import ExtractOptions
from hivecrawl.core.urls.parts import resolve
from hivecrawl.extraction.html.dom import Classes, append, element, unique
from hivecrawl.extraction.html.links import resolver
from hivecrawl.extraction.html.parse import parse
from hivecrawl.extraction.html.read import read_html
from hivecrawl.profiles import Profile, Rule, register, retract
from hivecrawl.profiles.chain import make_document

URL = "https://example.org/news/"
NEWS = b"""<nav><a href="/about">About</a><a href="/2019">2019</a><a href="page/2/">Older</a></nav>
<main><h1>News</h1><p>The <a href="/ferry">ferry</a> runs again.<iframe src="/map"></iframe></main>
"""
MARKUP = """<html class="night"><meta itemprop="datePublished"><div id="tabs" class="a Tabs b">
<ul class><li data-task><input type="CheckBox"><a rel="Author me" href="/a.b#c">x</a></ul>
<mat-icon role="img" style="font: Material Icons">home</mat-icon><p class="b-c" hidden></div>"""


@pytest.mark.parametrize(
    "selector",
    [
        *(".night", ".a.b", "[class*=Tab]", "div#tabs > ul > li", "[itemprop^=date]", "[hidden]"),
        *("li[data-task]", "input[type=checkbox]", "[rel~=author]", "a[href*='.b#']", "mat-icon"),
        *("[style*='Material ']", '[role="img"]', "[role=IMG i]", "[href$=c]", "p:not(.x, [y])"),
        ":is(.x, .b-c), .absent, x-y, [absent], .b-c",
        *("ul>li", "DIV > ul", "video, li:first-child", "li:not(video) > input + a", "html *"),
    ],
)
def test_a_selector_that_matches_is_never_spared(selector):
    tree = parse(MARKUP)
    wanted = [node.mem_id for node in unique(tree.css(selector))]
    assert wanted
    assert [node.mem_id for node in Classes(tree).css(selector)] == wanted


def test_a_plain_tag_that_normalising_adds_is_found():
    tree = parse(MARKUP)
    classes = Classes(tree)
    append(tree.body, element(tree.body, "pre", element(tree.body, "code", "x")))
    assert classes.css_first("pre > code").text() == "x"


@pytest.mark.parametrize("base", [f"{URL}a.html?q=1#top", "file:///C:/a/b.html", "about:blank"])
def test_a_link_resolves_as_it_would_by_itself(base):
    absolute = resolver(base, None, "utf-8")
    addresses = (
        "",
        "b.html",
        "b.html ",
        "/c",
        "../d?e",
        "?f",
        "//other.org",
        "mailto:x",
        "http://",
    )
    for address in addresses:
        for href in (address + end for end in ("", "#", "#a-1.b", "#a b", "#é", "#a#b")):
            assert absolute(href) == resolve(base, href), href


def test_extract_cites_what_a_crawl_does():
    document = hivecrawl.extract(NEWS, URL, "text/html")
    assert document == make_document(read_html(NEWS, URL, "text/html", ExtractOptions()))
    assert document.links[:2] == [f"{URL}page/2/", "https://example.org/ferry"]


def test_a_provided_rule_sees_the_links_outside_the_content():
    rule = Rule(Profile("about"), lambda page: page.links[0].url.endswith("/about"))
    register(rule, owner="test")
    try:
        assert hivecrawl.extract(NEWS, URL, "text/html").profile == "about"
    finally:
        retract(rule, owner="test")


def test_comments_and_images_do_not_hide_styles_that_multiply():
    html = "".join(f"<!----><img src=a><p><b id={n}>a" for n in range(2000))
    assert "unclosed text styles" in hivecrawl.extract(html.encode(), URL, "text/html").reason
