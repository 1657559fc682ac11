import pytest
import tinycss2
from hypothesis import given
from hypothesis import strategies as st

from hivecrawl.core.pages import ExtractOptions, Hop
from hivecrawl.extraction import jobs
from hivecrawl.extraction.jobs import Job
from hivecrawl.extraction.references.css import visit_css
from hivecrawl.extraction.references.embeds import find_embeds
from hivecrawl.extraction.references.markup import visit_srcset

SITE = "http://site.test/"


def embeds(source, content_type="text/html"):
    body = source if isinstance(source, bytes) else source.encode()
    links = find_embeds(body, SITE, content_type, with_links=False)
    return [link.url.removeprefix(SITE) for link in links if link.hop == Hop.EMBED]


def seen_by(walk, text):
    seen = []
    assert walk(text, lambda url, _: seen.append(url) or url) == text
    return seen


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<IMG SRC=a.png><img src='b.png' data-src=\"c.png\">", ["a.png", "b.png", "c.png"]),
        ('<img srcset="w_1,h_2/a.png 1x,b.png 2x">', ["w_1,h_2/a.png", "b.png"]),
        ("<picture><source srcset=a.webp><img src=a.png></picture>", ["a.webp", "a.png"]),
        ("<video src=v poster=p><track src=t></video><audio src=a>", ["v", "p", "t", "a"]),
        ("<object data=o></object><embed src=e><body background=b>", ["o", "e", "b"]),
        ("<link rel='shortcut icon' href=i><link rel=stylesheet href=s>", ["i", "s"]),
        ("<link rel=next href=n><a href=a></a><form action=f>", []),
        ('<p style="background:url(&quot;a.png&quot;)">', ["a.png"]),
        ("<style>@import 'a.css'; p{background:url(b.png)}</style>", ["a.css", "b.png"]),
        ("<svg><title/><use href=#a /><use xlink:href='s.svg#a'/></svg>", ["s.svg#a"]),
        ("<script src=s>'<img src=no>'</script><!-- <img src=no> -->", ["s"]),
        ("<noscript><img src=a></noscript><textarea><img src=no></textarea>", ["a"]),
        ('<img alt="a > b" src="a?x&copy=1&amp;y">', ["a?x&copy=1&y"]),
        ("<img src=a><base target=_top><base href=/b/><base href=/c/>", ["b/a"]),
        ("<img src=''><img src='data:,x'><img src='http://['><iframe src=about:blank>", []),
    ],
)
def test_html(html, expected):
    assert embeds(html) == expected


@pytest.mark.parametrize(
    ("css", "expected"),
    [
        ('@import url(a) print; @IMPORT/**/"b"; p{content:"c"}', ["a", "b"]),
        ("@media print{@font-face{src:URL( 'a' ) format('woff'),url(b\\).c)}}", ["a", "b).c"]),
        ("p{background:image-set('a' 1x type('image/png'),url(b) 2x)}", ["a", "b"]),
        ("@namespace url(n); /* url(c) */ p{fill:url(#x);mask:url(m)}", ["m"]),
        ("{" * 5000 + "url(deep)", ["deep"]),
        ('@charset "koi8-r";p{background:url(я)}'.encode("koi8-r"), ["%D1%8F"]),
    ],
    ids=range(6),
)
def test_css(css, expected):
    assert embeds(css, "text/css") == expected


def test_svg():
    svg = '<?xml-stylesheet href="s.css"?><svg><image href="i.png"/></svg>'
    assert embeds(svg, "image/svg+xml") == ["s.css", "i.png"]


def test_a_worker_looks_for_embeds_only_with_assets():
    def read(body, content_type, hops, assets):
        page = jobs.run(Job(body, SITE, content_type, ExtractOptions(), hops, assets))
        return page.kind, [(link.url.removeprefix(SITE), link.hop) for link in page.links]

    assert read(b"<img src=a>", "text/html", "L", False) == ("page", [])
    assert read(b"<img src=a>", "text/html", "L", True) == ("page", [("a", Hop.EMBED)])
    assert read(b"@import 'a';", "text/css", "LE", True) == ("asset", [("a", Hop.EMBED)])
    assert read(b"<a href=a>", "text/html", "LE", True) == ("asset", [("a", Hop.LINK)])


@pytest.mark.parametrize(
    ("srcset", "expected"),
    [
        ("a 1x, b 2x", ["a", "b"]),
        ("a,b", ["a,b"]),
        (" ,, a,,, b,", ["a", "b"]),
        ("a (x, y), b", ["a", "b"]),
        ("a (x, b", ["a"]),
        ("a(1,2).png 1x,b", ["a(1,2).png", "b"]),
        ("data:image/png;base64,AAAA 1x, b\xa0c 2x", ["data:image/png;base64,AAAA", "b\xa0c"]),
    ],
)
def test_srcset(srcset, expected):
    assert seen_by(visit_srcset, srcset) == expected


def urls_by_the_standard(srcset):
    """The steps of "parse a srcset attribute", a character at a time."""
    urls, state = [], "between"
    for character in srcset:
        is_space = character in " \t\n\f\r"
        if state == "between" and not is_space and character != ",":
            urls.append(character)
            state = "url"
        elif state == "url" and is_space:
            state = "between" if urls[-1].endswith(",") else "descriptors"
        elif state == "url":
            urls[-1] += character
        elif state == "descriptors":
            state = {",": "between", "(": "parentheses"}.get(character, state)
        elif state == "parentheses" and character == ")":
            state = "descriptors"
    return [url.rstrip(",") for url in urls]


@given(st.text(" \t\n\f\v\xa0,,()a2x") | st.text())
def test_any_srcset_is_read_as_the_standard_says(srcset):
    assert seen_by(visit_srcset, srcset) == urls_by_the_standard(srcset)


@given(st.text(" \n,()a2x"), st.text(", (a", min_size=1))
def test_a_replacement_stays_one_candidate(srcset, url):
    replaced = visit_srcset(srcset, lambda *_: url)
    assert len(urls_by_the_standard(replaced)) == len(urls_by_the_standard(srcset))


CSS_PIECES = ["url(", "@import", "a", *"\"'(){};\\ \n\r\f\0é", "/*", "*/", "\r\n", "\\a\n"]


@given(st.lists(st.sampled_from(CSS_PIECES)).map("".join))
def test_css_urls_are_replaced_in_place(css):
    new = 'n"&<é'
    replaced = visit_css(css, lambda *_: new)
    assert seen_by(visit_css, replaced) == [new] * len(seen_by(visit_css, css))
    before, after = (tinycss2.parse_component_value_list(text) for text in (css, replaced))
    assert len([t for t in after if t.type != "error"]) == len(
        [t for t in before if t.type != "error"]
    )
