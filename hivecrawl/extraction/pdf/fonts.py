"""Which words are monospaced, as their widths show, and which are stressed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from hivecrawl.extraction.pdf.model import Line, Sheet

_BOLD = re.compile(r"(?i)bold|black|heavy|demi|-medi(?:ital)?$|^(?:cm|sf)bx")
_ITALIC = re.compile(r"(?i)ital|oblique|-(?:bold)?it$|^(?:cm|sf)(?:bx)?(?:ti|sl)\d")
_FEWEST_LETTERS = 8  # different ones, of the same width
_TYPED = 0.85  # of a typewritten document's words are monospaced
_LONGEST_STRESS = 6  # words


class Fonts:
    def __init__(self) -> None:
        self._widths = defaultdict[str, Counter[int]](Counter)  # of a letter, in 1/100 of the size
        self._letters = defaultdict[tuple[str, int], set[str]](set)
        self._pitches: dict[str, float] = {}  # as shares of the size
        self.is_typewritten = False

    def learn(self, sheets: list[Sheet]) -> None:
        for line in _lines(sheets):
            for word in line.words:
                # Digits and ideographs have one width in any font.
                if len(word.text) > 1 and word.text.isascii() and word.text[:2].isalpha():
                    width = round(100 * (word.right - word.left) / len(word.text) / line.size)
                    self._widths[word.font][width] += 1
                    if len(seen := self._letters[word.font, width]) < 3 * _FEWEST_LETTERS:
                        seen.update(word.text)
        self._pitches = {}
        for font, widths in self._widths.items():
            width, count = widths.most_common(1)[0]
            # A run of text is given one font, though some of its words may have another.
            if count > widths.total() / 2 and len(self._letters[font, width]) >= _FEWEST_LETTERS:
                self._pitches[font] = width / 100
        for font, widths in self._widths.items():  # a seldom used bold or slanted one
            if len(widths) == 1 and (pitch := max(widths) / 100) in self._pitches.values():
                self._pitches[font] = pitch
        typed = sum(self._widths[font].total() for font in self._pitches)
        self.is_typewritten = typed > _TYPED * sum(w.total() for w in self._widths.values())

    def mark(self, sheet: Sheet) -> None:
        marks = {font: _mark(font) for font in self._widths}
        for block in sheet.blocks:
            if not block.is_placed:
                continue
            is_even = len({marks.get(w.font) for line in block.lines for w in line.words}) == 1
            for line in block.lines:
                counts = Counter(word.font for word in line.words)
                shares = [self._pitches[font] for font in counts if font in self._pitches]
                for word in line.words:
                    if word.font in self._pitches:
                        pitch = (word.right - word.left) / len(word.text)
                        if any(abs(pitch - share * line.size) < 0.03 * pitch for share in shares):
                            word.pitch = pitch
                    elif is_even or counts[word.font] <= _LONGEST_STRESS:
                        word.mark = marks.get(word.font, "")


def _mark(font: str) -> str:
    return "**" * bool(_BOLD.search(font)) + "*" * bool(_ITALIC.search(font))


def _lines(sheets: list[Sheet]) -> Iterator[Line]:
    blocks = (block for sheet in sheets for block in sheet.blocks if block.is_placed)
    return (line for block in blocks for line in block.lines if line.size > 0)
