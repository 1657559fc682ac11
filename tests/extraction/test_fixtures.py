"""Each page in tests/fixtures/pages has its Markdown beside it, so a change is read as a diff.

HIVECRAWL_ACCEPT=1 writes today's Markdown there, and fails until it is run again without.
"""

import os

import pytest

import hivecrawl
from tests.support.runs import ROOT

PAGES = sorted((ROOT / "tests/fixtures/pages").glob("*.html"))


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)
def test_a_page_gives_the_markdown_beside_it(path):
    document = hivecrawl.extract(path.read_bytes(), f"https://example.org/{path.stem}", "text/html")
    found = f"<!-- {document.title} -->\n\n{document.markdown.rstrip() or document.reason}\n"
    expected = path.with_suffix(".md")
    before = expected.read_text("utf-8") if expected.exists() else "(no expectation)"
    if os.environ.get("HIVECRAWL_ACCEPT"):
        expected.write_text(found, "utf-8")
    assert found == before
