import pytest

from hivecrawl.core.pages import ExtractOptions
from hivecrawl.extraction.html.read import read_html

TEXT = "<p>The night crew checks the winch every week, and files a short report afterwards.</p>"
ROWS = (
    "<ul>" + "".join(f'<li><a href="/p{n}x">Work at pier {n}</a></li>' for n in range(8)) + "</ul>"
)
TEASERS = "".join(f'<h2><a href="/p{n}x">Work at pier {n}</a></h2>{TEXT * 3}' for n in range(3))
POSTS = "".join(f'<h3><a href="/members/{n}">{n}</a></h3>{TEXT}' for n in ("Ann", "Bo", "Cy"))
REPLIES = "".join(f'<h3><a href="/post/{n}">Re: The winch</a></h3>{TEXT}' for n in range(3))
WORDPRESS = '<meta name="generator" content="WordPress 6.1">'


def listing(path, content, head="", body="", title="Harbour"):
    html = (
        f'<title>{title}</title>{head}<body class="{body}"><main><h1>{title}</h1>{content}</main>'
    )
    choice = ExtractOptions(tells_listings=True)
    return read_html(html.encode(), f"https://a.test{path}", "text/html", choice).listing


@pytest.mark.parametrize(
    ("path", "content", "more"),
    [
        ("/tags/sea/", ROWS, {}),
        ("/2021/05/", TEASERS, {}),
        ("/news/page/3/", TEASERS, {}),
        ("/news", f'{ROWS}<a rel="next" href="/news?page=2">Next</a>', {}),
        ("/files/", ROWS, {"title": "Index of /files"}),
        ("/sea/", TEXT, {"head": WORDPRESS, "body": "archive tag"}),
    ],
)
def test_listings(path, content, more):
    assert listing(path, content, **more)


@pytest.mark.parametrize(
    ("path", "content", "more"),
    [
        ("/guides/", ROWS, {}),
        ("/guides/", TEASERS, {}),
        ("/category/theory", TEXT * 12 + ROWS, {}),
        ("/archive/letter", TEXT, {}),
        ("/category/sea/tides", f'<h2><a href="/">Notes from the pier</a></h2>{TEXT * 20}', {}),
        ("/story/page/2/", TEXT * 2, {}),
        ("/recalls?page=2", "<table>" + f'<tr><td><a href="/w">Winch</a><td>{TEXT}' * 9, {}),
        ("/thread/7?page=2", POSTS, {}),
        ("/thread/7?page=2", REPLIES, {}),
        ("/best?page=2", TEASERS, {"head": '<meta property="og:type" content="article">'}),
        ("/files/", ROWS + TEXT * 12, {"title": "Index of /files"}),
        ("/tags/", ROWS, {"head": WORDPRESS, "body": "page"}),
        ("/sea/", TEXT, {"body": "archive"}),
        (
            "/sea/",
            f'<div class="term-description">{TEXT * 12}</div>{TEASERS}',
            {"head": WORDPRESS, "body": "archive"},
        ),
    ],
)
def test_real_pages(path, content, more):
    assert not listing(path, content, **more)
