"""What a page holds. Distances are in points, from its top left corner."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Kind = Literal["paragraph", "heading", "item", "code", "table"]

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_NUMBER = re.compile(r"[-+−(<>~$€£¥ ]*\d[\d.,:/' ]*[%)*€ ]*")
_ASCENT, _DESCENT = 0.8, 0.2  # ems
WORD_GAP = 0.7  # ems; a wider gap ends a run of text


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


@dataclass(slots=True)
class Word:
    text: str
    left: float = 0
    right: float = 0
    font: str = ""
    size: float = 0
    baseline: float = 0
    is_guessed: bool = False  # its font does not say which characters its glyphs are
    is_invisible: bool = False  # as is the text that OCR has laid over a scan
    url: str = ""
    pitch: float = 0  # the width of each character, if it is monospaced
    mark: str = ""  # of emphasis


@dataclass(slots=True)
class Line:
    """A line of text, or a run: a part of a line with no wide gap in it."""

    words: list[Word]
    top: float = 0
    bottom: float = 0
    size: float = 0
    order: int = 0  # of a run, among those that the page draws

    @property
    def left(self) -> float:
        return self.words[0].left

    @property
    def right(self) -> float:
        return self.words[-1].right

    @property
    def text(self) -> str:
        return " ".join([word.text for word in self.words])

    @property
    def style(self) -> tuple[str, int]:
        return self.words[0].font, round(self.size)

    def is_beside(self, other: "Line") -> bool:
        shared = min(self.bottom, other.bottom) - max(self.top, other.top)
        return shared > 0.45 * min(self.bottom - self.top, other.bottom - other.top)

    def is_over(self, other: "Line") -> bool:
        """Whether the other stands where the next line of this one's paragraph would."""
        size = max(self.size, other.size)
        if not 0.7 * size < other.bottom - self.bottom < 1.7 * size:
            return False
        is_alike = min(self.size, other.size) > 0.88 * size
        return is_alike and other.left < self.right and self.left < other.right


Cell = list[Line]


@dataclass(slots=True)
class Block:
    kind: Kind
    lines: list[Line]
    level: int = 0  # of a heading, or an item's depth
    marker: str = ""  # an item's bullet or number, which also begins its first line
    rows: list[list[Cell]] = field(default_factory=list)  # of a table
    is_placed: bool = True  # its lines are those of the page, and so have positions
    is_listed: bool = False  # a heading that the outline names
    is_row: bool = False  # a line of a table whose columns are in doubt
    is_turned: bool = False  # it runs in another direction than the page's text


@dataclass(slots=True)
class Sheet:
    number: int  # from 1
    width: float
    height: float
    blocks: list[Block]
    urls: list[str]
    lost: float = 0  # the share of its characters that could not be decoded


class Bookmark(NamedTuple):
    title: str
    level: int  # from 1
    height: float | None  # of its target, above the foot of the page


class WordIndex:
    """Finds the words in a part of the page."""

    def __init__(self, runs: Iterable[Line]) -> None:
        self._words = sorted((word for run in runs for word in run.words), key=_middle)
        self._middles = list(map(_middle, self._words))

    def level_with(self, box: Box) -> list[Word]:
        start, end = bisect_left(self._middles, box.top), bisect_right(self._middles, box.bottom)
        return self._words[start:end]

    def within(self, box: Box) -> list[Word]:
        return [w for w in self.level_with(box) if box.left <= (w.left + w.right) / 2 <= box.right]


def _middle(word: Word) -> float:
    return word.baseline - 0.3 * word.size


def letters(text: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", text)


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def box_of(lines: list[Line]) -> Box:
    if len(lines) == 1:
        return Box(lines[0].left, lines[0].top, lines[0].right, lines[0].bottom)
    left, right = min([s.words[0].left for s in lines]), max([s.words[-1].right for s in lines])
    return Box(left, min([s.top for s in lines]), right, max([s.bottom for s in lines]))


def run_of(words: list[Word], order: int = 0) -> Line:
    """The type that fills most of it gives its size and baseline. Some words may be raised."""
    main = words[0]
    if not main.size == words[-1].size == words[len(words) // 2].size:
        widths = defaultdict[float, float](float)
        for word in words:
            widths[word.size] += word.size * (word.right - word.left)
        main = max(words, key=lambda word: widths[word.size])
    top, bottom = main.baseline - _ASCENT * main.size, main.baseline + _DESCENT * main.size
    return Line(words, top, bottom, main.size, order)


def runs_of(words: list[Word]) -> list[Line]:
    """Words in the order of their drawing, as runs in that order."""
    runs: list[Line] = []
    start = 0
    for n in range(1, len(words)):
        last, word = words[n - 1], words[n]
        size = last.size if last.size > word.size else word.size
        is_level = abs(word.baseline - last.baseline) < 0.62 * size
        if not (is_level and -0.6 * size < word.left - last.right < WORD_GAP * size):
            runs.append(run_of(words[start:n], len(runs)))
            start = n
    return [*runs, run_of(words[start:], len(runs))] if words else []


def side_by_side(runs: list[Line]) -> list[list[Line]]:
    """The runs of each line from left to right, and the lines from top to bottom."""
    rows: list[list[Line]] = []
    widest = None
    for run in sorted(runs, key=lambda run: run.top + run.bottom):
        if widest is None or not run.is_beside(widest):
            rows.append([run])
            widest = run
        else:
            rows[-1].append(run)
            widest = run if _width(run) > _width(widest) else widest
    return [sorted(row, key=lambda run: run.left) if len(row) > 1 else row for row in rows]


def line_of(row: list[Line]) -> Line:
    if len(row) == 1:
        return row[0]
    main = max(row, key=_width)
    words = sorted((word for run in row for word in run.words), key=lambda word: word.left)
    return Line(words, main.top, main.bottom, main.size, row[0].order)


def rows_of(runs: list[Line]) -> list[Line]:
    """Runs of text that stand side by side, as single lines from top to bottom."""
    return list(map(line_of, side_by_side(runs)))


def _width(run: Line) -> float:
    return run.right - run.left
