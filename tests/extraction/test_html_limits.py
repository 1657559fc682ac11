import pytest

import hivecrawl
from hivecrawl.extraction.html.select.regions import GIANT_PAGE


def read(html):
    return hivecrawl.extract(html.encode(), "https://example.org/", "text/html")


@pytest.mark.parametrize("opening", ["<div>", "<span>", "<ul><li>"])
def test_absurd_nesting_is_refused(opening):
    page = read(opening * 100_000 + "text")
    assert (page.markdown, page.reason) == ("", "elements nest more than 10,000 deep")


def test_styles_that_multiply_are_refused():
    assert "unclosed text styles" in read("".join(f"<p><b id={n}>a" for n in range(5000))).reason


@pytest.mark.parametrize(
    "opening", ["<div>", "<ul><li>", "<blockquote>", "<font><b>", "<dl><dd>", "<table><tr><td>"]
)
def test_deep_nesting_loses_nothing(opening):
    assert read("<main>" + f"{opening}word " * 1100).markdown.count("word") == 1100


def test_omitted_end_tags_are_not_nesting():
    assert read("<main><ul>" + "<li><span>word" * 11_000).markdown.count("word") == 11_000


def test_giant_spans_stay_small():
    html = "<main><table>" + '<tr><td colspan="99999999" rowspan="99999999">a<td>b' * 500
    markdown = read(html).markdown
    assert markdown.count("b") >= 500
    assert len(markdown) < 5 * len(html)


def test_a_giant_page_is_taken_whole():
    html = '<nav><a href="/">Home</a></nav>' + "<h2>Rule</h2><p>Text" * GIANT_PAGE
    assert read(html).markdown == "\n\n".join(["## Rule\n\nText"] * GIANT_PAGE)
