"""A site's template: the boilerplate that nearly all its pages have above or below their text.

A page is always read alone, and its reading names the lines that stand outside its text. The
template is a function of the first pages' readings, new or stored, so a refresh and a first crawl
find the same one, and neither reads a page twice.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from hivecrawl.core import limits
from hivecrawl.core.pages import Page
from hivecrawl.core.urls.parts import without_fragment

SAMPLE_PAGES = 10
SAMPLE_BYTES = 8 * limits.MIB
LEAST_PAGES = 3
_PAGES_FOR_AN_EXCEPTION = 5  # of so many, one may lack a line, as a front page does

_TEXT = re.compile(r"^(?:#+ |```|>|\|)", re.MULTILINE)  # a heading, code, a warning or a table
_TARGET = re.compile(r"\]\(([^()\s]+)\)")


class Template(NamedTuple):
    """Each line is the Markdown of one box."""

    above: tuple[str, ...] = ()
    below: tuple[str, ...] = ()
    pages: int = 0  # that it was learnt from

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Template":
        return cls(tuple(data.get("above", ())), tuple(data.get("below", ())), data["pages"])


def template_of(pages: Iterable[Page]) -> Template | None:
    """None if they are too few to tell. Copies of one page count once."""
    sample = {page.markdown: page for page in pages}.values()
    if len(sample) < LEAST_PAGES:
        return None
    above, below = [page.above for page in sample], [page.below for page in sample]
    return Template(_boilerplate(above), _boilerplate(below), len(sample))


def _boilerplate(pages: list[list[str]]) -> tuple[str, ...]:
    """The lines that nearly all pages have. One that lacks a line must have no other instead."""
    least = len(pages) - (len(pages) >= _PAGES_FOR_AN_EXCEPTION)
    counts = Counter(line for lines in pages for line in dict.fromkeys(lines))
    with_others = [lines for lines in pages if any(counts[line] < least for line in lines)]
    return tuple(
        line
        for line, count in counts.items()
        if count >= least and not _TEXT.search(line) and all(line in x for x in with_others)
    )


def without_boilerplate(page: Page, template: Template | None) -> tuple[Page, list[str]]:
    """The page less the template's lines and the links that only they have; and those lines."""
    if template is None:
        return page, []
    lines = [line for line in page.above if line in template.above]
    lines += [line for line in page.below if line in template.below]
    head = "".join(f"{line}\n\n" for line in page.above)
    tail = "".join(f"\n\n{line}" for line in page.below)
    if not (lines and page.markdown.startswith(head) and page.markdown.endswith(tail)):
        return page, []
    above = [line for line in page.above if line not in template.above]
    below = [line for line in page.below if line not in template.below]
    markdown = "\n\n".join([*above, page.markdown[len(head) :].removesuffix(tail), *below])
    uncited = _targets("".join(lines)) - _targets(markdown)
    links = [
        link._replace(in_content=False) if without_fragment(link.url) in uncited else link
        for link in page.links
    ]
    return replace(page, markdown=markdown, links=links, above=above, below=below), lines


def _targets(markdown: str) -> set[str]:
    return set(map(without_fragment, _TARGET.findall(markdown)))
