"""Which words are monospaced, as their widths show, and which are stressed."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from string import digits

from hivecrawl.extraction.pdf.page_model import Line, Sheet

_BOLD = re.compile(r"(?i)bold|black|heavy|demi|-medi(?:ital)?$|^(?:cm|sf)bx")
_ITALIC = re.compile(r"(?i)ital|oblique|-(?:bold)?it$|^(?:cm|sf)(?:bx)?(?:ti|sl)\d")
_LETTERS = re.compile(r"[A-Za-z]{2}")
_FEWEST_WORDS = 4  # different ones, of the same pitch
_AGREEING = 0.07  # of neighbouring words
_ENOUGH = 1000  # words of one font
_TYPED = 0.85  # of a typewritten document's words are monospaced
_LONGEST_STRESS = 6  # words


@dataclass(slots=True)
class _Sample:
    """Of one font's words. A width is that of a character, as a share of the size."""

    words: int = 0
    further: int = 0  # words that were not measured
    last: tuple[str, float] = ("", 0)
    agreeing: Counter[float] = field(default_factory=Counter)  # widths equal to the one before
    examples: defaultdict[float, set[str]] = field(default_factory=lambda: defaultdict(set))

    def add(self, text: str, width: float) -> None:
        if text != self.last[0]:
            self.words += 1
            if abs(width - self.last[1]) < 0.004 * width:
                self.agreeing[round(width, 3)] += 1
                if len(examples := self.examples[round(width, 3)]) < _FEWEST_WORDS:
                    examples.update((text, self.last[0]))
            self.last = text, width

    def pitch(self, known: Collection[float]) -> float:
        """0 for a proportional font. One that is seldom used must match another's pitch."""
        for width, count in self.agreeing.most_common(1):
            if count >= _AGREEING * self.words and len(self.examples[width]) >= _FEWEST_WORDS:
                return width
        is_rare = 0 < self.words <= 2 * self.agreeing.total() + 1
        return next((p for p in known if is_rare and abs(p - self.last[1]) < 0.003), 0)


class Fonts:
    def __init__(self) -> None:
        self._samples = defaultdict[str, _Sample](_Sample)
        self._pitches: dict[str, float] = {}
        self.is_typewritten = False

    def learn(self, sheets: list[Sheet]) -> None:
        for line in _lines(sheets):
            for word in line.words:
                if self._samples[word.font].words > _ENOUGH:
                    self._samples[word.font].further += 1
                # Digits and ideographs have one width in any font.
                elif word.size > 0 and word.text.isascii() and _LETTERS.search(word.text):
                    width = (word.right - word.left) / len(word.text) / word.size
                    self._samples[word.font].add(word.text.rstrip(digits), width)
        known = sorted({sample.pitch([]) for sample in self._samples.values()} - {0})
        self._pitches = {f: p for f, sample in self._samples.items() if (p := sample.pitch(known))}
        counts = {font: sample.words + sample.further for font, sample in self._samples.items()}
        typed = sum(counts[font] for font in self._pitches)
        self.is_typewritten = typed > _TYPED * sum(counts.values())

    def mark(self, sheet: Sheet) -> None:
        marks = {font: _mark(font) for font in self._samples}
        for block in sheet.blocks:
            if not block.is_placed:
                continue
            fonts = {word.font for line in block.lines for word in line.words}
            if not any(marks.get(font) or font in self._pitches for font in fonts):
                continue
            is_even = len({marks.get(font) for font in fonts}) == 1
            for line in block.lines:
                own = [word.font for word in line.words]
                for word in line.words:
                    if word.font in self._pitches:
                        pitch = (word.right - word.left) / len(word.text)
                        if abs(pitch - self._pitches[word.font] * word.size) < 0.012 * pitch:
                            word.pitch = pitch
                    elif (mark := marks.get(word.font)) and (
                        is_even or own.count(word.font) <= _LONGEST_STRESS
                    ):
                        word.mark = mark


def _mark(font: str) -> str:
    return "**" * bool(_BOLD.search(font)) + "*" * bool(_ITALIC.search(font))


def _lines(sheets: list[Sheet]) -> Iterator[Line]:
    blocks = (block for sheet in sheets for block in sheet.blocks if block.is_placed)
    return (line for block in blocks for line in block.lines)
