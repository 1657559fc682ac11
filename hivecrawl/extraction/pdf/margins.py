"""Running headers, footers and page numbers: lines that recur at one height in a margin."""

import re
from collections import defaultdict
from collections.abc import Iterator

from hivecrawl.extraction.pdf.page_model import Line, Sheet

_FEWEST_PAGES = 3  # on which a line must recur
_MARGIN = 0.16  # of the page's height
_FOLIO_MARGIN = 0.22  # for a bare page number
_NUMBER = re.compile(r"\d{1,9}")
_ROMAN = re.compile(r"^[ivxlc]+\b|\b[ivxlc]+$")
_FOLIO = re.compile(r"^\W*(\d{1,5})\b|\b(\d{1,5})\W*$")


class Margins:
    def __init__(self, pages: int) -> None:
        self._is_long = pages >= _FEWEST_PAGES  # enough for a page number to recur
        self._pages = defaultdict[tuple[int, str], set[int]](set)  # by height and sign
        self._used = defaultdict[int, set[int]](set)  # the pages with any text at a height
        self._running = defaultdict[int, set[int]](set)  # those where that text recurs
        self._body_size = 0.0

    def remove(self, sheets: list[Sheet]) -> None:
        self._learn(sheets)
        for sheet in sheets:
            self._clear(sheet)

    def _learn(self, sheets: list[Sheet]) -> None:
        sizes = sorted(line.size for sheet in sheets for line in _lines(sheet))
        self._body_size = sizes[len(sizes) // 2] if sizes else 0
        outer = [(sheet.number, line) for sheet in sheets for line in self._outermost(sheet)]
        for number, line in outer:
            for sign in _signs(line, number):
                for height in _near(line):
                    self._pages[height, sign].add(number)
        for number, line in outer:
            signs = _signs(line, number)
            if any(len(self._pages[_height(line), sign]) >= _FEWEST_PAGES for sign in signs):
                for height in _near(line):
                    self._running[height].add(number)
        for sheet in sheets:
            for line in _lines(sheet):
                self._used[_height(line)].add(sheet.number)

    def _clear(self, sheet: Sheet) -> None:
        dropped = {id(line) for line in self._outermost(sheet) if self._runs(line, sheet.number)}
        for block in sheet.blocks:
            if block.kind != "table" or all(id(line) in dropped for line in block.lines):
                kept = [line for line in block.lines if id(line) not in dropped]
                if block.lines and not kept:
                    block.rows = []
                block.lines = kept
        sheet.blocks = [block for block in sheet.blocks if block.lines or block.rows]

    def _runs(self, line: Line, number: int) -> bool:
        """Where most pages have running text. The body's first line may recur too, but seldom."""
        if line.text.strip("- ") == str(number) and not self._is_long:
            return True
        running, used = self._running[_height(line)], self._used[_height(line)]
        return len(running) > (0.5 if number in running else 0.8) * len(used)

    def _outermost(self, sheet: Sheet) -> Iterator[Line]:
        """The lines at either end that a gap parts from the body. Large ones are slides' titles."""
        lines = sorted(_lines(sheet), key=lambda line: line.top)
        for ordered in (lines, lines[::-1]):
            start = 0
            for end, line in enumerate(ordered[:8], 1):
                margin = _FOLIO_MARGIN if end == 1 and line.text.isdecimal() else _MARGIN
                if margin * sheet.height < line.bottom < (1 - margin) * sheet.height:
                    break
                if end == len(ordered) or _gap(line, ordered[end]) > 0.7 * line.size:
                    group, start = ordered[start:end], end
                    if max(s.top for s in group) - min(s.top for s in group) > 3 * line.size:
                        break
                    yield from (s for s in group if s.size <= 1.25 * self._body_size)
                    if ordered is lines:  # what follows a header is the body, however alike
                        break


def _lines(sheet: Sheet) -> Iterator[Line]:
    return (line for block in sheet.blocks if block.is_placed for line in block.lines)


def _gap(one: Line, other: Line) -> float:
    return max(one.top, other.top) - min(one.bottom, other.bottom)


def _height(line: Line) -> int:
    return round(line.bottom / 2)


def _near(line: Line) -> range:
    return range(_height(line) - 1, _height(line) + 2)


def _signs(line: Line, page: int) -> list[str]:
    """What may recur: the words, and the distance between a printed number and the page's.

    A number that does not count the pages is content, as is the total at the foot of each invoice.
    """
    text = line.text
    folios = (int(first or last) for first, last in _FOLIO.findall(text))
    counted = (
        f"{text[: number.start()]}\0{page - int(number[0])}\0{text[number.end() :]}"
        for number in _NUMBER.finditer(text)
    )
    return [_ROMAN.sub("\0", text), *(f"\0{page - folio}" for folio in folios), *counted]
