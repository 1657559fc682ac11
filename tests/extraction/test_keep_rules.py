"""Text stays for where it stands, whatever it is named and whatever the model says of it."""

import pytest

import hivecrawl
from hivecrawl.core.pages import ExtractOptions
from hivecrawl.extraction.html.read import read_html

FIRST = "<p>The valve opens for five minutes whenever the probe reports that the bed is dry.</p>"
NEXT = "<p>Each bed has its own probe, and the controller reads them in turn through the day.</p>"
LAST = "<p>In a wet month the controller may do nothing for days, which is as it should be.</p>"
TEXT = FIRST + NEXT + LAST
BOXES = "<div></div>" * 30
STORY = "<meta property=og:type content=article>"


@pytest.fixture(autouse=True)
def a_model_that_keeps_only_long_lines(monkeypatch):
    monkeypatch.setattr(
        "hivecrawl.extraction.html.select.selection.block_scores",
        lambda regions, _: [float(size > 60) for size in regions.sizes],
    )


def markdown(html):
    html = f"<title>Valves</title>{html}"
    return hivecrawl.extract(html.encode(), url="https://example.org/guide").markdown


@pytest.mark.parametrize("boxes", ["", BOXES], ids=["landmark", "model"])
@pytest.mark.parametrize(
    "part",
    [
        "<table><tr><th>Key<th>Meaning<tr><td>flow<td class=comment>Kept</table>",
        "<div><h3>open()</h3><div class=comment><p>Kept</div></div>",
        "<blockquote><p>Water early.</p><footer>Kept</footer></blockquote>",
        "<figure><img src=/Kept.png><figcaption class=copyright>By Ada</figcaption></figure>",
        "<table><tr><td>North<td>4</table><div class=table-footer>Kept</div>",
        "<section><h2>Frost</h2><p>Drain it.</p><footer>Kept</footer></section>",
        "<div class=image-popup><img src=/Kept.png></div>",
        "<div class='body has-comments'><p>Kept</div>",
        "<div class='body ad-free'><p>Kept</div>",
    ],
)
def test_a_name_alone_drops_no_text(boxes, part):
    assert "Kept" in markdown(f"{boxes}<main><h1>Valves</h1>{FIRST}{part}{LAST}</main>")


@pytest.mark.parametrize(
    "page",
    [
        f"<main><h1>Valves</h1>{FIRST}<div role=main>Inner</div>{LAST}</main>",
        f"<main><h1>Valves</h1></main><section>{TEXT}</section>",
        f"<header><h1>Valves</h1>{FIRST}</header><main>{NEXT}{LAST}</main>",
    ],
)
def test_the_main_landmark_may_not_hold_all_the_text(page):
    text = markdown(page)
    assert "The valve opens" in text
    assert "In a wet month" in text


@pytest.mark.parametrize(
    "body",
    [
        f"{FIRST}<div><div><figure><img src=/a.png><figcaption>Kept</figure></div></div>{LAST}",
        f"{TEXT}<figure><img src=/a.png><figcaption>Kept</figure>",
        f"{TEXT}<div class=symbol>fun Kept(bed)</div>",
    ],
)
def test_a_story_keeps_its_figures_and_its_last_lines(body):
    assert "Kept" in markdown(f"{STORY}{BOXES}<h1>Valves</h1><div>{body}</div>")


def test_a_product_keeps_its_own_price():
    text = markdown(f"""<meta property=og:type content=product>{BOXES}<h1>Valves</h1>
        <div>$49.00</div><div>{TEXT}</div><div>Hose $9.00</div>""")
    assert "49.00" in text
    assert "Hose" not in text


@pytest.mark.parametrize("titles", ["123", "111"])
def test_a_paragraph_repeats_under_any_headings(titles):
    steps = "".join(f"<section><h2>Step {n}</h2>{LAST}</section>" for n in titles)
    assert markdown(f"{BOXES}<h1>Valves</h1>{FIRST}{steps}").count("In a wet month") == 3


def test_a_title_in_a_plain_box_is_the_headline():
    text = markdown(f"<div><div class=fancy_title>Valves</div></div><h1>1. Overview</h1>{TEXT}")
    assert text.startswith("Valves\n\n# 1. Overview")


@pytest.mark.parametrize(
    ("around", "name"), [(BOXES + "{}", "comments"), (STORY + "<main>{}</main>", "discussion")]
)
def test_what_readers_say_under_an_article_goes(around, name):
    said = "".join(
        f"<div><a href=/user/{who}>{who}</a><p>I tried this on my own plot last summer,"
        f" says {who}, and it went very well.</div>"
        for who in ("ada", "ben")
    )
    story = f"<article><h1>Valves</h1>{TEXT}</article>"
    text = markdown(around.format(f"{story}<div id={name}>{said}</div>"))
    assert "In a wet month" in text
    assert "I tried" not in text


def test_a_shop_is_not_taken_for_a_sphinx_manual():
    html = '<div class="body" role="main"><div class="container"><h1>Chairs</h1></div></div>'
    assert read_html(
        html.encode(), "https://example.org/", "text/html", ExtractOptions()
    ).is_guessed


def test_a_gi_docgen_page_keeps_its_parameters():
    html = (
        '<div id="body-wrapper"><nav class="sidebar">Weir 4.0</nav>'
        '<section id="main" class="content"><h1>Open<a href="#o" class="anchor"></a></h1>'
        "<h4>Parameters</h4><dl><dt><code>gate</code><dd>Which one.</dl></section></div>"
    )
    page = read_html(html.encode(), "https://example.org/", "text/html", ExtractOptions())
    assert page.markdown == "# Open\n\n#### Parameters\n\n- `gate`\n\n  Which one."
    assert not page.is_guessed


@pytest.mark.parametrize(
    "opening",
    [
        '<!doctype html><nav><iframe src="/sponsor"/></nav>',
        '<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.1//EN"><script src="/a.js"/>',
    ],
)
def test_a_tag_that_closes_itself_swallows_no_text(opening):
    page = hivecrawl.extract(f"{opening}<main>{FIRST}</main>".encode())
    assert page.markdown == FIRST.removeprefix("<p>").removesuffix("</p>")
