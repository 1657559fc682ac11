"""Teasers and what depends on earlier visits are left out, and content that looks alike stays."""

import pytest

from tests.extraction.test_drop_rules import ONE, TEXT, THREE, TWO, WARNING, markdown, plain, themed

CARDS = "".join(
    f'<li><a href="/p/{n}"><img src="/{n}.png"></a><h3><a href="/p/{n}">Storm lantern {n}</a></h3>'
    "<p>£34</p><p>In stock</p></li>"
    for n in range(3)
)
HISTORY = {
    "a pager": '<div><a href="/7">« Previous</a> | 8 of 12 | <a href="/9">Next »</a></div>',
    "a pager as a list": '<div><ul><li>« Previous</li><li><a href="/all">1 of 12</a></li>'
    '<li><a href="/2">Next »</a></li></ul></div>',
    "a pager of arrows": '<p><a href="/7">‹</a> 8/12 <a href="/9">›</a></p>',
    "products": f"<div><h2>Products you recently viewed</h2></div><ul>{CARDS}</ul>",
    "products in German": f"<section><h2>Zuletzt angesehen</h2><ul>{CARDS}</ul></section>",
    "no products yet": "<section><h2>Recently viewed</h2><ul></ul></section>",
    "a box so named": f'<div class="recently-viewed"><h2>Still looking?</h2><ul>{CARDS}</ul></div>',
}


@pytest.mark.parametrize("layout", [plain, themed])
@pytest.mark.parametrize("box", HISTORY.values(), ids=HISTORY)
def test_earlier_visits_do_not_change_a_page(layout, box):
    page = f"{TEXT}{{}}<p>{THREE}</p>"
    assert markdown(layout(page.format(box))) == markdown(layout(page.format("")))


ALIKE = {
    "a score": ('<p><a href="/reviews">4 of 5</a></p>', "4 of 5"),
    "a part of a series": ('<p>Part 2 of 5. <a href="/3">Next</a></p>', "Part 2 of 5"),
    "a gallery": ('<div><img src="/a.png">3 of 9 <a href="/4">Next</a></div>', "a.png"),
    "a manual's example": ("<p>Previous | 8 of 12 | Next</p>", "8 of 12"),
    "a manual's section": (f"<h2>Recently viewed</h2><p>{WARNING}</p>", "## Recently viewed"),
    "a section so named": (f'<div class="recently-viewed"><p>{WARNING}</p></div>', WARNING),
    "a list of features": ("<ul><li>Search</li><li>Recently viewed</li></ul>", "Recently viewed"),
    "the last line of a box": ("<div><p>Search</p><p>Recently viewed</p></div>", "Search"),
    "the next section": (
        f"<h2>Recently viewed</h2><ul>{CARDS}</ul><h2>Spares</h2><ul>{CARDS}</ul>",
        "## Spares\n\n- [![]",
    ),
}


@pytest.mark.parametrize(("content", "words"), ALIKE.values(), ids=ALIKE)
def test_content_that_looks_like_a_history_stays(content, words):
    assert words in markdown(plain(TEXT + content))


STORY = '<meta property="og:type" content="article">'
POST = f"<h1>Ferry</h1>{TEXT}<p>{THREE}</p><p>{WARNING}</p>"


def teasers(count):
    teaser = '<div><h3><a href="/{0}">Story {0}</a></h3><p>{1}</p></div>'
    return "<h2>Most read</h2>" + "".join(teaser.format(n, ONE) for n in range(count))


def test_teasers_beside_a_post_are_left_out():
    html = f"{STORY}<main><div>{POST}</div><div>{teasers(3)}</div></main>"
    assert markdown(html) == f"# Ferry\n\n{ONE}\n\n{TWO}\n\n{THREE}\n\n{WARNING}"


LISTS = {
    "within the post": f"{STORY}<main><div>{POST}<div>{teasers(3)}</div></div></main>",
    "longer than the post": f"{STORY}<main><div>{POST}</div><div>{teasers(8)}</div></main>",
    "on a page that is no post": f"<main><div>{POST}</div><div>{teasers(3)}</div></main>",
}


@pytest.mark.parametrize("html", LISTS.values(), ids=LISTS)
def test_teasers_that_may_be_the_content_stay(html):
    assert "Story 2" in markdown(html)
