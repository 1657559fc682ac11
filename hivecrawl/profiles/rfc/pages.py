"""Take an RFC's pages apart into blocks, without their footers and running headers."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

_PAGE_NUMBER = re.compile(r"\[ ?page +[\divxlc]{1,6} ?\]", re.IGNORECASE)
_RUNNING_HEADER = re.compile(r" *RFC[ :#-]{0,3}\d+(?:  | .* (?:19|20)\d\d$)")
_WORD = re.compile(r"[A-Za-z]{3}")
_TALLEST_HEADER = 3
_LEAST_REPEATS = 3


# The pieces that an RFC is taken apart into.


@dataclass(slots=True)
class Block:
    """Lines with no blank one among them."""

    lines: list[str]
    blanks_before: int = 1
    starts_page: bool = False


class Part(NamedTuple):
    kind: Literal["heading", "paragraph", "term", "item", "quote", "code"]
    text: str  # code keeps its indentation; in a paragraph, a line feed is a line break
    indent: int = 0  # the column it starts in, or the level of a heading
    marker: str = "-"  # of an item
    blanks_before: int = 1


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


# Undo pagination: drop footers and running headers, and split the rest into blocks.


def read_blocks(text: str) -> list[Block]:
    pages = [blocks for lines in _pages(text) if (blocks := _blocks(lines))]
    repeats = _repeats_at_top(pages[1:])
    least = max(_LEAST_REPEATS, len(pages) / 3)
    for page in pages[1:]:
        top = page[0].lines
        if len(top) <= _TALLEST_HEADER and any(repeats[_squeezed(line)] >= least for line in top):
            # A chapter's name recurs less often than the document's, but it does recur.
            top[:] = [line for line in top if repeats[_squeezed(line)] < 2]
        elif _RUNNING_HEADER.match(top[0]):
            del top[0]
        if not top:
            del page[0]
        if page:
            page[0].starts_page = True
    return [block for page in pages for block in page]


def _pages(text: str) -> list[list[str]]:
    """HTML has no form feeds, so a footer also ends a page."""
    pages: list[list[str]] = []
    for sheet in text.split("\f"):
        pages.append([])
        lines = [line.expandtabs().rstrip() for line in sheet.split("\n")]
        for above, line in pairwise(["", *lines]):
            if _is_footer(line, above):
                pages.append([])
            else:
                pages[-1].append(line)
    return pages


def _is_footer(line: str, above: str) -> bool:
    number = _PAGE_NUMBER.search(line) if "[" in line else None
    if not number or (number.start() > 0 and number.end() < len(line)):
        return False
    return "   " in line.strip() or (not above and number[0] == line.strip())


def _blocks(lines: list[str]) -> list[Block]:
    blocks: list[Block] = []
    blanks = 0
    for line in lines:
        if not line:
            blanks += 1
        elif blanks or not blocks:
            blocks.append(Block([line], blanks if blocks else 1))
            blanks = 0
        else:
            blocks[-1].lines.append(line)
    return blocks


def _repeats_at_top(pages: list[list[Block]]) -> Counter[str]:
    """Early RFCs have headers of any form, known only by their return on page after page."""
    tops = [page[0].lines for page in pages if len(page[0].lines) <= _TALLEST_HEADER]
    if sum(bool(_RUNNING_HEADER.match(top[0])) for top in tops if len(top) == 1) * 2 > len(pages):
        return Counter()
    return Counter(line for top in tops for line in set(map(_squeezed, top)) if _WORD.search(line))


def _squeezed(line: str) -> str:
    return " ".join(line.split())
