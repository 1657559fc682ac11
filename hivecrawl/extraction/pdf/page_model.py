"""What a page holds. Distances are in points, from its top left corner."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Kind = Literal["paragraph", "heading", "item", "code", "table"]

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


@dataclass(slots=True)
class Word:
    text: str
    left: float = 0
    right: float = 0
    font: str = ""
    size: float = 0
    url: str = ""
    pitch: float = 0  # the width of each character, if it is monospaced
    mark: str = ""  # of emphasis


@dataclass(slots=True)
class Line:
    words: list[Word]
    top: float = 0
    bottom: float = 0
    size: float = 0

    @property
    def left(self) -> float:
        return self.words[0].left

    @property
    def right(self) -> float:
        return self.words[-1].right

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def style(self) -> tuple[str, int]:
        return self.words[0].font, round(self.size)

    def is_beside(self, other: "Line") -> bool:
        shared = min(self.bottom, other.bottom) - max(self.top, other.top)
        return shared > 0.45 * min(self.bottom - self.top, other.bottom - other.top)


@dataclass(slots=True)
class Block:
    kind: Kind
    lines: list[Line]
    level: int = 0  # of a heading, or an item's depth
    marker: str = ""  # an item's bullet or number, which also begins its first line
    rows: list[list[list[Word]]] = field(default_factory=list)  # a table's cells
    is_placed: bool = True  # its lines are those of the page, and so have positions
    is_listed: bool = False  # a heading that the outline names


@dataclass(slots=True)
class Sheet:
    number: int  # from 1
    width: float
    height: float
    blocks: list[Block]
    urls: list[str]


class Bookmark(NamedTuple):
    title: str
    level: int  # from 1
    height: float | None  # of its target, above the foot of the page


def letters(text: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", text)


def rows_of(runs: list[Line]) -> list[Line]:
    """Runs of text that stand side by side, as single lines from top to bottom."""
    lines: list[Line] = []
    for run in sorted(runs, key=lambda run: run.top + run.bottom):
        if not lines or not run.is_beside(lines[-1]):
            lines.append(Line(list(run.words), run.top, run.bottom, run.size))
            continue
        line = lines[-1]
        if run.right - run.left > sum(word.right - word.left for word in line.words):
            line.top, line.bottom, line.size = run.top, run.bottom, run.size
        line.words = sorted(line.words + run.words, key=lambda word: word.left)
    return lines
