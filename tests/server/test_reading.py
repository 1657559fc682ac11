"""What an anchor or a heading names."""

import pytest

from hivecrawl.core.errors import OptionError
from hivecrawl.core.urls.parts import page_address
from hivecrawl.server.read_tools import _anchor, _heading_lines, _stretch

MARKDOWN = (
    "# Guide\n\nIntro.\n\n## Größe\n\nSizes.\n\n### Small\n\nTiny.\n\n## Group\n\n### One\n\n"
    "First.\n\n### Two\n\nSecond.\n\n## Plain\n\nNo id.\n\n## Größe\n\nAgain."
)
IDS = {"Guide": "top", "Größe": "größe", "Small": "a%20b", "Group": "g", "One": "1", "Two": "2"}
PAGE = {
    "url": "https://example.org/",
    "markdown": MARKDOWN,
    "metadata": {"anchors": [*map(list, IDS.items()), ["Größe", "again"]]},
}


@pytest.mark.parametrize(
    ("fragment", "text"),
    [
        ("gr%C3%B6%C3%9Fe", "## Größe\n\nSizes.\n\n### Small\n\nTiny.\n\n"),
        ("größe", "## Größe\n\nSizes.\n\n### Small\n\nTiny.\n\n"),
        ("a%20b", "### Small\n\nTiny.\n\n"),
        ("g", "## Group\n\n### One\n\nFirst.\n\n### Two\n\nSecond.\n\n"),
        ("2", "### Two\n\nSecond.\n\n"),
        ("again", "## Größe\n\nAgain."),
        ("top", MARKDOWN),
        ("/guide", MARKDOWN),
        ("/guide?page=2", MARKDOWN),
        ("/guide?id=2", "### Two\n\nSecond.\n\n"),
        ("/?id=2", "### Two\n\nSecond.\n\n"),
        ("!/guide#2", "### Two\n\nSecond.\n\n"),
    ],
)
def test_an_anchor_gives_its_section(fragment, text):
    url = f"https://example.org/#{fragment}"
    assert _stretch(PAGE, _anchor(url, page_address(url)), None) == (text, None)


def test_a_heading_that_shares_a_section_keeps_its_start():
    page = PAGE | {"metadata": {"anchors": [["Group", "g"], ["One", "1"]]}}
    assert _stretch(page, "g", None) == _stretch(PAGE, "g", None)


def test_an_id_may_look_like_a_route():
    assert _anchor("https://example.org/#/users", "https://example.org/") == "/users"


def test_an_unknown_anchor_gives_the_page_and_says_so():
    text, note = _stretch(PAGE, "page=2", None)
    assert text == MARKDOWN and "whole page" in note


def test_a_heading_gives_a_section_that_has_no_anchor():
    assert _stretch(PAGE, "top", "plain") == ("## Plain\n\nNo id.\n\n", None)
    with pytest.raises(OptionError, match="no such heading"):
        _stretch(PAGE, "g", "Plain")


def test_every_url_of_an_outline_leads_to_its_heading():
    lines = _heading_lines(PAGE)
    assert [line.level for line in lines] == [1, 2, 3, 2, 3, 3, 2, 2]
    assert [line.heading for line in lines if not line.url] == ["Plain"]
    for line in filter(lambda line: line.url, lines):
        text, note = _stretch(PAGE, _anchor(line.url, PAGE["url"]), None)
        assert f"# {line.heading}\n" in text[:20] and not note


def test_a_pdf_page_runs_on_only_as_far_as_a_hit_can():
    pages = ["# A\n\nOne.\n\n", "Two.\n\n", "Three.\n\n# B\n\nMore.\n\n", "A line.\n\n" * 999]
    offsets = [len("".join(pages[:n])) for n in range(4)]
    file = {"markdown": "".join(pages), "metadata": {"page_offsets": offsets}}
    assert _stretch(file, "page=2", None) == ("Two.\n\nThree.\n\n", None)
    assert len(_stretch(file, "page=3", None)[0]) < 2100
    assert _stretch(file, "page=4", None) == (pages[3], None)
    assert _stretch(file, "page=5", None)[1]


def test_a_signature_comes_with_the_text_that_explains_it():
    entries = {
        "on_commit": "- `on_commit(func)`\n\nPass it any function.\n\nOr a lambda.\n\n",
        "atomic": "- `atomic(using)`\n\n  Opens a block.\n\n",
    }
    markdown = f"# Hooks\n\nIntro.\n\n{''.join(entries.values())}Both need a database."
    anchors = [["Hooks", "hooks"], ["on_commit(func)", "on_commit"], ["atomic(using)", "atomic"]]
    page = {"markdown": markdown, "metadata": {"anchors": anchors}}
    assert {name: _stretch(page, name, None)[0] for name in entries} == entries
    assert _stretch(page, "hooks", None) == (markdown, None)
