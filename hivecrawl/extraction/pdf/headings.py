"""Headings from the outline. Where that is full, what only looks like a heading is demoted."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from statistics import median

from hivecrawl.extraction.pdf.page_model import Block, Bookmark, Line, Sheet, letters

_LABEL = r"(?:chapter|appendix|part|section) (?:\d+|[a-z]|[ivx]+)\b"
_NUMBER = re.compile(rf"\s*(?:{_LABEL}|(?:[a-z]\.)?\d[\d.]*\s|(?:[a-z]|[ivx]+)\.?\s)")
_SUBSECTION = re.compile(r"(?:\d+|[A-Z])((?:\.\d+)+)\.? +\S")
_CONTENTS_LINE = re.compile(r"(?:\. ?){4}")
# An index's letter, or the label over a chapter's name
_NO_NAME = re.compile(
    r"(?i).|chapter|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen"
)
_MOST_LINES = 3
_FULL_OUTLINE = 0.15  # entries a page


class Headings:
    def __init__(self, outline: dict[int, list[Bookmark]]) -> None:
        self._outline = outline
        self._levels: dict[tuple[str, int], int] = {}  # by style
        self._count = self._pages = 0

    def promote(self, sheet: Sheet) -> None:
        self._pages += 1
        for mark in self._outline.get(sheet.number, []):
            free = [b for b in sheet.blocks if b.is_placed and not b.is_listed]
            if lines := _lines_of(mark, free, sheet.height):
                heading = Block("heading", lines, min(6, mark.level), is_listed=True)
                sheet.blocks = list(_with_heading(sheet.blocks, heading))
                self._levels.setdefault(lines[0].style, heading.level)
                self._count += 1

    def demote(self, sheet: Sheet) -> None:
        """Call it once the sheets around have been promoted, which shows the headings' styles."""
        # An outline of slides names their sections, and a paper's leaves out its title.
        is_full = self._count >= max(3, _FULL_OUTLINE * self._pages)
        is_full = is_full and sheet.height > sheet.width
        sizes = [line.size for block in sheet.blocks for line in block.lines if line.size]
        for block in sheet.blocks:
            if block.kind == "paragraph" and block.is_placed and len(block.lines) <= _MOST_LINES:
                is_large = all(line.size > 1.15 * median(sizes) for line in block.lines)
                if is_large and _SUBSECTION.match(block.lines[0].text):
                    block.kind = "heading"
            if block.kind != "heading" or block.is_listed:
                continue
            text, style = " ".join(line.text for line in block.lines), block.lines[0].style
            number = _SUBSECTION.match(text)
            if _CONTENTS_LINE.search(text) or (is_full and _NO_NAME.fullmatch(text)):
                block.kind = "paragraph"
            elif number:
                block.level = min(6, number[1].count(".") + 1)
            elif is_full and sheet.number > 1:
                if style in self._levels and not text[-1].isdigit():
                    block.level = self._levels[style]
                else:
                    block.kind = "paragraph"


@lru_cache(maxsize=256)  # each bookmark is compared with each line of its page
def _keys(text: str) -> set[str]:
    text = unicodedata.normalize("NFKC", text).lower()
    number = _NUMBER.match(text)
    return {letters(text), letters(text[number.end() :]) if number else ""} - {""}


def _lines_of(mark: Bookmark, blocks: list[Block], height: float) -> list[Line]:
    """The lines that say what the bookmark says, nearest to where it points."""
    wanted = _keys(mark.title)
    lines = [line for b in blocks for line in b.lines if _may_head(line, b)]
    target = height - mark.height if mark.height else None
    found: list[list[Line]] = []
    for n, line in enumerate(lines):
        if not any(key in title for key in _keys(line.text) for title in wanted):
            continue
        for end in range(n + 1, n + 1 + _MOST_LINES):
            if wanted & _keys(" ".join(part.text for part in lines[n:end])):
                has_label = n and re.fullmatch(_LABEL + r"\W?", lines[n - 1].text.lower())
                found.append(lines[n - 1 if has_label else n : end])
                break
    if target is None:
        return max(found, key=lambda run: run[-1].size, default=[])
    # A reference manual's entry has its name, a gap and a summary.
    found += [[line] for line in lines if abs(line.top - target) < 60 and _name(line) in wanted]
    return min(found, key=lambda run: abs(run[0].top - target) - 4 * run[-1].size, default=[])


def _may_head(line: Line, block: Block) -> bool:
    """In a table, a heading stands out by its size: then it is no table."""
    if block.kind != "table" or len(block.rows) < 3:
        return True
    return line.size > 1.1 * min(other.size for other in block.lines)


def _name(line: Line) -> str:
    for n, word in enumerate(line.words[1:], 1):
        if word.left - line.words[n - 1].right > line.size:
            return letters("".join(word.text for word in line.words[:n])).lower()
    return ""


def _with_heading(blocks: list[Block], heading: Block) -> Iterator[Block]:
    taken = {id(line) for line in heading.lines}
    for block in blocks:
        if not any(id(line) in taken for line in block.lines):
            yield block
            continue
        if block.kind in ("table", "heading"):
            block = Block("paragraph", block.lines)
        for is_taken, run in groupby(block.lines, lambda line: id(line) in taken):
            lines = list(run)
            if not is_taken:
                yield replace(block, lines=lines)
            elif lines[0] is heading.lines[0]:
                yield heading
            block = Block("paragraph", [])
