import pytest

from hivecrawl.core.pages import ExtractOptions
from hivecrawl.extraction.html.read import read_html

FIRST = (
    "The weir had been leaking through its middle for a decade before the river dropped low"
    " enough to work on it. Volunteers spent nine days resetting the stones by hand."
)
SECOND = (
    "A notch was left at the eastern end so that trout can pass in a dry summer. The first of"
    " them was seen going up within a fortnight."
)
STORY = f"<h1>The weir</h1><p>{FIRST}</p><p>{SECOND}</p>"
STORY_MARKDOWN = f"# The weir\n\n{FIRST}\n\n{SECOND}"
MENU = '<ul><li><a href="/us">About</a><li><a href="/news">News</a><li><a href="/s">Shop</a></ul>'
HEADER = f'<div id="header"><a href="/">Larkfield</a><div id="menu">{MENU}</div></div>'
FOOTER = '<div id="footer">Published by volunteers. <a href="/privacy">Privacy</a></div>'
NOTES = [f"https://example.org/note-{name}" for name in "abcd"]
INDEX = "<ul>" + "".join(f'<li><a href="{url}">A note on the river</a>' for url in NOTES) + "</ul>"


def read(html, **options):
    return read_html(
        f"<title>The weir</title>{html}".encode(),
        "https://example.org/",
        None,
        ExtractOptions(**options),
    )


def content_links(page):
    return [link.url for link in page.links if link.in_content]


SURROUNDINGS = {
    "landmarks": f"<header><nav>{MENU}</nav></header><main>{STORY}</main><footer>Us</footer>",
    "named boxes": f'{HEADER}<div id="content">{STORY}</div>{FOOTER}',
    "unnamed boxes": f"<div><div>{MENU}</div><div>{STORY}</div></div><div>© 2020 Larkfield</div>",
    "layout table": f"<table><tr><td>{MENU}</td><td>{STORY}</td></tr></table>",
    "one big form": f'<form>{HEADER}<div class="has-sidebar">{STORY}</div>{FOOTER}</form>',
    "consent": f'<div class="cookie-notice"><p>{FIRST * 3}</p></div><div>{STORY}</div>',
    "afterwords": f"""<main><article>{STORY}<p class="share"><a href="/s">Share</a></article>
        <section><h2>More</h2>{MENU}</section><div id="comments"><p>{FIRST}</p></div></main>""",
    "headline above main": f"{HEADER}<h1>The weir</h1><main><p>{FIRST}<p>{SECOND}</main>",
    "many wrappers": HEADER + "<div><div>" * 20 + STORY + "</div></div>" * 20 + FOOTER,
    "DocBook": f"""<meta name="generator" content="DocBook XSL">
        <div class="navheader">{MENU}</div>{STORY}<div class="navfooter">{MENU}</div>""",
    "Sphinx": f'<div class="body" role="main">{STORY}</div><div>{FIRST * 9}</div>',
    "MkDocs": f"""<article class="md-content__inner"><a class="md-content__button" href="/e">
        Edit</a>{STORY}</article>""",
    "Docusaurus": f'<main><div class="theme-doc-markdown">{STORY}</div><p>Next</main>',
}


@pytest.mark.parametrize("html", SURROUNDINGS.values(), ids=SURROUNDINGS)
def test_the_story_alone_is_content(html):
    page = read(html)
    assert page.markdown == STORY_MARKDOWN
    assert content_links(page) == []


@pytest.mark.parametrize(
    "html",
    [
        f"{HEADER}<main><h1>Notes</h1>{INDEX}</main>{FOOTER}",
        f"{HEADER}<div><h1>Notes</h1>{INDEX}</div>{FOOTER}",
        f"{HEADER}<div><h1>Notes</h1><p>{FIRST}</p><h2>Spring</h2>{INDEX}</div>{FOOTER}",
        f"{HEADER}<main><h1>Notes</h1><nav>{INDEX}</nav></main>{FOOTER}",
        f'<main>{STORY}<nav aria-label="Table of contents">{INDEX}</nav></main>',
        f"<nav>{INDEX}</nav>",
    ],
)
def test_an_index_is_content(html):
    assert content_links(read(html)) == NOTES


def test_a_thread_of_comments_is_content():
    posts = f'<div class="comment">{FIRST}</div><div class="comment">{SECOND}</div>'
    assert read(f"<main><h1>The weir</h1>{posts}</main>").markdown == STORY_MARKDOWN


def test_a_subject_is_not_taken_for_boilerplate():
    html = f"""<main>{STORY}<div class="menu"><p>Leek soup, then apple pie</p></div>
        <section id="cookies"><h2>Cookies</h2><p>Oat</p></section><aside class="note">Ice</aside>"""
    rest = "Leek soup, then apple pie\n\n## Cookies\n\nOat\n\n> Ice"
    assert read(html).markdown == f"{STORY_MARKDOWN}\n\n{rest}"


def test_a_language_without_spaces():
    text = "堰は十年前から水が漏れていた。水位が下がり、ようやく石を積み直すことができた。"
    page = read(f"{HEADER}{'<div>' * 30}<h1>堰</h1><p>{text}<p>{text[::-1]}{'</div>' * 30}{FOOTER}")
    assert page.markdown == f"# 堰\n\n{text}\n\n{text[::-1]}"


def test_selectors_override_the_selection():
    html = f"{HEADER}<main>{STORY}</main>{FOOTER}"
    assert (
        read(html, content_selector="#footer", drop_selector="a").markdown
        == "Published by volunteers."
    )
    assert read(html, content_selector="main, main p").markdown == STORY_MARKDOWN
    assert read(html, content_selector=".absent").markdown == STORY_MARKDOWN
    assert read(html, drop_selector="p + p").markdown == f"# The weir\n\n{FIRST}"


@pytest.mark.parametrize("option", ["content_selector", "drop_selector"])
def test_a_bad_selector_is_named(option):
    with pytest.raises(ValueError, match=rf"{option}.*'p\[\['"):
        read(STORY, **{option: "p[["})


def test_trafilatura_chooses_but_does_not_write():
    html = f"{HEADER}<article>{STORY}<pre>a\n\tb</pre><p>{FIRST[::-1]}</p></article>{FOOTER}"
    markdown = read(html, extractor="trafilatura").markdown
    assert f"{SECOND}\n\n```\na\n\tb\n```" in markdown
    assert "Privacy" not in markdown


@pytest.mark.parametrize("html", ["", " <p> </p>", f"{HEADER}<main></main>{FOOTER}"])
def test_no_content_has_a_reason(html):
    page = read(html)
    assert (page.markdown, page.reason, page.needs_scripts) == (
        "",
        "the page has no content",
        False,
    )


@pytest.mark.parametrize(
    ("html", "is_shell"),
    [
        ('<noscript>You need to enable JavaScript.</noscript><div id="root"></div>', True),
        (f'{HEADER}<div id="app">Loading...</div>{FOOTER}', True),
        ("<p>Please enable JavaScript to continue.</p>", True),
        ("<p>Closed today.</p>", False),
        ("<h1>Loading dock</h1><p>Loading bay</p>", False),
        (f'<div id="root">{STORY}</div>', False),
    ],
)
def test_app_shells(html, is_shell):
    page = read(f'{html}<script src="app.js"></script>')
    assert (page.needs_scripts, not page.markdown, bool(page.reason)) == (is_shell,) * 3


@pytest.mark.parametrize(
    ("html", "selectors", "reason"),
    [
        (f'{STORY}<p id="x"></p>', {"content_selector": "#x"}, "content_selector matched nothing"),
        (f"<main>{STORY}</main>", {"drop_selector": "main"}, "drop_selector is applied"),
    ],
)
def test_a_selector_that_leaves_no_text_is_blamed_for_it(html, selectors, reason):
    page = read(f'{html}<script src="app.js"></script>', **selectors)
    assert reason in page.reason
    assert not page.needs_scripts


@pytest.mark.parametrize(
    ("html", "selector"),
    [('<div id="x"></div>', "#x"), ('<div id="app"></div>', "#x"), (f"{STORY}<p id=app>", "#app")],
)
def test_a_shell_is_one_under_a_selector_too(html, selector):
    assert read(f'<script src="app.js"></script>{html}', content_selector=selector).needs_scripts


def test_wrapped_text():
    wrapped = read(f'<pre>{FIRST}\n<a href="#s">1.</a> Scope</pre><hr><pre>{SECOND}</pre>')
    assert wrapped.plain_text == f"{FIRST}\n1. Scope\n{SECOND}"
    assert read(f"{STORY}<pre>{FIRST * 2}</pre>").plain_text == ""


def test_an_unclosed_tracking_frame_does_not_swallow_the_page():
    html = f'<body><noscript><iframe src="/t" hidden/></noscript><main>{STORY}</main>'
    assert read(html).markdown == STORY_MARKDOWN


def test_a_table_that_sets_a_menu_beside_a_short_text_is_no_table():
    menu = '<a href="/">Home</a><br><a href="/us">About us</a><br><a href="/shop">Shop</a>'
    page = read(f"<table><tr><td>{menu}</td><td><p>{SECOND}<p>{FIRST[:91]}</td></tr></table>")
    assert page.markdown == f"{SECOND}\n\n{FIRST[:91].strip()}"
