"""The plain reading of a page: PDFium's words as runs of text, on the page turned upright."""

import math
import re
import unicodedata
from dataclasses import dataclass, field, replace
from itertools import pairwise

import pypdfium2

from hivecrawl.extraction.pdf.direction import in_reading_order
from hivecrawl.extraction.pdf.glyphs import SLANTED, Glyphs
from hivecrawl.extraction.pdf.page_model import Line, Word, box_of, run_of, runs_of

# Ligatures, and the forms that Arabic and Hebrew letters take within a word
_FORMS = (*range(0xFB00, 0xFDF0), *range(0xFE70, 0xFEFD))
_CHARACTERS = {code: unicodedata.normalize("NFKC", chr(code)).strip() for code in _FORMS}
_CHARACTERS |= {ord(old): new for old, new in zip("‘’“”–—\xad\ufffe", "''\"\"----", strict=True)}
_CHARACTERS |= dict.fromkeys((0xFEFF, 0x200E, 0x200F, *range(0x202A, 0x202F)), "")
_ACCENTS = dict(
    zip("¨´ˆ˜ˇ˘˚˝¸`", "\u0308\u0301\u0302\u0303\u030c\u0306\u030a\u030b\u0327\u0300", strict=True)
)
_ACCENTED = re.compile(r"([¨´ˆ˜ˇ˘˚˝¸]|(?<=[a-z])`(?=[aeiou]))([A-Za-zı])")  # as TeX draws them
_LONGEST_LABEL = 8  # words
_OVERHANG = re.compile(r"f[^\W\d]|[^\W\d][fj]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")


@dataclass(slots=True)
class PlainPage:
    number: int
    width: float
    height: float
    runs: list[Line]
    turned: list[list[Line]] = field(default_factory=list)  # those of each other direction
    rotation: int = 0  # the degrees, clockwise, by which a viewer shows its text turned
    is_mirrored: bool = False  # it reads from right to left


def read_plain(page: pypdfium2.PdfPage, number: int) -> PlainPage:
    glyphs = Glyphs(page)
    found = glyphs.words()
    upright = [turns for turns in found if turns != SLANTED]
    main = max(upright, key=lambda turns: len(found[turns]), default=0)
    rotation = (page.get_rotation() - 90 * main) % 360 if upright else 0
    plain = PlainPage(number, *glyphs.size(main), [], rotation=rotation)
    labels: list[Line] = []
    for turns, words in found.items():
        width, height = glyphs.size(turns)
        words = _on_page(words, width, height)
        is_mirrored = False
        if glyphs.has_right_to_left:
            words, is_mirrored = in_reading_order(words, width)
        words = _tidied(words)
        if turns == main:
            plain.runs, plain.is_mirrored = runs_of(words), is_mirrored
        elif turns == SLANTED:
            plain.turned += [[_straightened(words)]] if words else []
        elif (turns - main) % 2 and _are_labels(runs := runs_of(words)):
            labels += _stood_up(runs, plain, is_rising=(turns - main) % 4 == 1)
        elif words:
            plain.turned.append(runs_of(words))
    if labels:
        _insert(labels, plain)
    return plain


def _straightened(words: list[Word]) -> Line:
    """Slanted text, such as a watermark, as one line."""
    left, size = 0.0, words[0].size
    for word in words:
        word.left, word.right, word.baseline = left, left + size * len(word.text) / 2, size
        word.size, left = size, word.right + size / 4
    return run_of(words)


def _are_labels(runs: list[Line]) -> bool:
    """Whether turned runs stand in one row, as over a table's narrow columns."""
    if len(runs) < 2 or any(len(run.words) > _LONGEST_LABEL for run in runs):
        return False
    is_in_row = max(run.left for run in runs) < min(run.right for run in runs)
    return is_in_row and not all(a.is_over(b) for a, b in pairwise(runs))  # or it is a paragraph


def _stood_up(runs: list[Line], page: PlainPage, is_rising: bool) -> list[Line]:
    """Each run as one narrow word, at the foot of the row."""
    box = box_of(runs)
    foot = page.height - box.left if is_rising else box.right
    labels = []
    for run in runs:
        left = run.top if is_rising else page.width - run.bottom
        word = replace(run.words[0], text=run.text, left=left, right=left + run.size)
        word.baseline = foot - 0.1 * run.size
        labels.append(run_of([word]))
    return sorted(labels, key=lambda label: label.left)


def _insert(labels: list[Line], page: PlainPage) -> None:
    if page.is_mirrored:
        for word in (label.words[0] for label in labels):
            word.left, word.right = page.width - word.right, page.width - word.left
    below = (n for n, run in enumerate(page.runs) if run.top > labels[0].bottom)
    place = next(below, len(page.runs))
    page.runs[place:place] = labels
    for order, run in enumerate(page.runs):
        run.order = order


def standard(text: str) -> str:
    """With ligatures undone, and with straight quotes and hyphens, as liteparse writes them."""
    if _SURROGATE.search(text):
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text.translate(_CHARACTERS)


def _on_page(words: list[Word], width: float, height: float) -> list[Word]:
    """A line that runs over the right edge is kept whole."""
    start, end = -width, 3 * width
    return [
        w for w in words if 0 < w.baseline < height + w.size and 0 < w.right < end > w.left > start
    ]


def _tidied(words: list[Word]) -> list[Word]:
    tidied: list[Word] = []
    last = Word("", right=-math.inf)
    for word in words:
        if not word.text.isascii():
            word.text = _ACCENTED.sub(_accented, standard(word.text))
        if word.text:
            if word.left - last.right < 0.1 * word.size:
                _part(last, word)
            tidied.append(last := word)
    return tidied


def _accented(found: re.Match[str]) -> str:
    letter = unicodedata.normalize("NFC", found[2].replace("ı", "i") + _ACCENTS[found[1]])
    is_apostrophe = found[1] == "´" and found[2] in "stmdl"
    return letter if len(letter) == 1 and not is_apostrophe else found[0]


def _part(word: Word, after: Word) -> None:
    """Mends two words that touch: by a letter that overhangs, or as a drop cap and its line."""
    if after.left < word.left:
        return
    if len(word.text) == 1 and word.text.isupper() and word.size > 1.8 * after.size:
        if 0.7 * after.size < word.baseline - after.baseline < word.size:
            word.size, word.baseline, word.right = after.size, after.baseline, after.left
    elif word.size == after.size and _OVERHANG.match(word.text[-1] + after.text[0]):
        word.right = after.left - 0.1 * after.size
