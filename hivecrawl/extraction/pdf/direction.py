"""Arabic, Persian and Hebrew in reading order, from the positions of their glyphs.

A file holds glyphs as they are seen. Here they are moved to where they would stand if the text
ran from left to right, so nothing later needs to know of direction: on such a page, the right
column is then the first, and so is a table's rightmost cell.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import groupby, pairwise

from hivecrawl.extraction.pdf.page_model import WORD_GAP, Word

RIGHT_TO_LEFT = re.compile(r"[\u05d0-\u05f2\u0620-\u064a\u066e-\u06d3\ufb1d-\ufdff\ufe70-\ufefc]")
_SPACE = 0.16  # ems at least, where no space is drawn
_DRAWN_SPACE = 0.09
_LAM_ALEF = re.compile("ل[اأإآ]")
_BRACKETS = {"(": ")", "[": "]", "{": "}", "«": "»"}
_OPENING = {bracket: pair[0] for pair in _BRACKETS.items() for bracket in pair}
# These match a letter for each glyph: R and L for letters, N for a digit, and others as they are.
_NUMBER = r"(?:(?<![^ (])[-+−$€£₪])?N+(?:[-.,:/٫٬]N+)*%?"
_LEFTWARD = re.compile(r"R(?:[^L]*R)?")
_RIGHTWARD = re.compile(rf"(?:{_NUMBER})?L(?:[^R]*[LN])?[+#%/]*|{_NUMBER}")


def in_reading_order(glyphs: list[Word], width: float) -> tuple[list[Word], bool]:
    """The words, and whether the page as a whole runs from right to left and was mirrored."""
    is_mirrored = _is_mostly_leftward(glyphs)
    words: list[Word] = []
    for is_foreign, group in groupby(_lines(_with_ligatures(glyphs)), _is_rightward):
        lines = list(filter(None, map(_runs, group)))
        if is_foreign:  # these move together, so that code keeps its indents
            whole = [word for line in lines for run in line for word in _words(run)]
            words += _mirrored(whole, width) if is_mirrored else whole
            continue
        for line in lines:
            runs = [_words(_in_order(run, is_mirrored)) for run in line]
            for run in reversed(runs) if is_mirrored else runs:
                words += _mirrored(run, width) if is_mirrored else run
    return words, is_mirrored


@cache
def _class(character: str) -> str:
    """M is a mark over or under a letter."""
    kinds = {"R": "R", "AL": "R", "L": "L", "EN": "N", "AN": "N", "NSM": "M"}
    if character in "،؛؟":  # these end Latin words too
        return "R"
    return kinds.get(unicodedata.bidirectional(character), character)


def _classes(glyphs: list[Word]) -> str:
    return "".join(
        [_class(g.text[0]) if not g.text[1:] or not g.text.isascii() else "L" for g in glyphs]
    )


def _is_mostly_leftward(glyphs: list[Word]) -> bool:
    classes = _classes(glyphs)
    latin = sum(len(glyph.text) for glyph, kind in zip(glyphs, classes, strict=True) if kind == "L")
    return classes.count("R") > 0.7 * latin


def _is_rightward(line: list[Word]) -> bool:
    classes = _classes(line)
    return "L" in classes and "R" not in classes


def _with_ligatures(glyphs: list[Word]) -> list[Word]:
    """Letters with one box are one glyph. PDFium gives most files' ligatures backwards."""
    groups = [list(g) for _, g in groupby(glyphs, _place)]
    texts = ["".join(glyph.text for glyph in group) for group in groups]
    ligatures = [text for text in texts if len(text) > 1]
    forwards = sum(bool(_LAM_ALEF.fullmatch(text)) for text in ligatures)
    is_backwards = forwards <= sum(bool(_LAM_ALEF.fullmatch(text[::-1])) for text in ligatures)
    for group, text in zip(groups, texts, strict=True):
        is_reversed = is_backwards and len(group) > 1 and RIGHT_TO_LEFT.search(text)
        group[0].text = text[::-1] if is_reversed else text
    return [group[0] for group in groups]


def _place(glyph: Word) -> tuple[float, float, float, bool]:
    return glyph.left, glyph.right, glyph.baseline, glyph.text.isspace()


def _lines(glyphs: list[Word]) -> Iterator[list[Word]]:
    line: list[Word] = []
    last = None
    for glyph in glyphs:
        if _class(glyph.text[0]) != "M" and not glyph.text.isspace():
            if last and abs(glyph.baseline - last.baseline) > 0.62 * max(glyph.size, last.size):
                yield line
                line = []
            last = glyph
        line.append(glyph)
    yield line


def _runs(line: list[Word]) -> list[list[Word]]:
    """From left to right, each mark with its letter, and with a space in each gap."""
    marks = [glyph for glyph in line if set(map(_class, glyph.text)) == {"M"}]
    taken = set(map(id, marks))
    glyphs = sorted((g for g in line if id(g) not in taken), key=lambda g: g.left + g.right)
    bases = [glyph for glyph in glyphs if not glyph.text.isspace()]
    for mark in marks if bases else ():
        x = (mark.left + mark.right) / 2
        min(bases, key=lambda base: max(base.left - x, x - base.right)).text += mark.text
    runs: list[list[Word]] = []
    end, is_spaced = 0.0, False
    for glyph in glyphs:
        if glyph.text.isspace():
            is_spaced = True
            continue
        if not runs or glyph.left - end > WORD_GAP * glyph.size:
            runs.append([])
        elif glyph.left - end > (_DRAWN_SPACE if is_spaced else _SPACE) * glyph.size:
            runs[-1].append(Word(" ", end, glyph.left))
        end, is_spaced = max(end, glyph.right) if runs[-1] else glyph.right, False
        runs[-1].append(glyph)
    return runs


def _in_order(run: list[Word], is_mirrored: bool) -> list[Word]:
    """Undoes the Unicode Bidirectional Algorithm, for text with one level of embedding."""
    classes = _classes(run)
    if is_mirrored or _is_mostly_leftward(run):
        spans = [(0, len(run))] if "R" in classes or "L" not in classes else []
    else:
        spans = [found.span() for found in _LEFTWARD.finditer(classes)]
    for start, end in spans:
        for found in _RIGHTWARD.finditer(classes, start, end):
            inner = "".join(glyph.text for glyph in run[found.start() : found.end()])
            is_open = inner.count("(") > inner.count(")") and found.end() < end
            _reverse(run, found.start(), found.end() + (is_open and run[found.end()].text in "()"))
        _reverse(run, start, end)
    _face_brackets(run)
    return run


def _reverse(run: list[Word], start: int, end: int) -> None:
    part = run[start:end]
    across = min(glyph.left for glyph in part) + max(glyph.right for glyph in part)
    for glyph in part:
        glyph.left, glyph.right = across - glyph.right, across - glyph.left
    run[start:end] = part[::-1]


def _face_brackets(run: list[Word]) -> None:
    """Files disagree on whether a mirrored bracket is named for its look or its meaning."""
    text, place, depth = f" {''.join(glyph.text for glyph in run)} ", 0, 0
    for glyph in run:
        characters = list(glyph.text)
        for n, character in enumerate(characters):
            if opening := _OPENING.get(character):
                starts, ends = text[place + n] == " ", text[place + n + 2] in " .,:;!،؛؟"
                opens = starts if starts != ends else not depth
                characters[n] = opening if opens else _BRACKETS[opening]
                depth = depth + 1 if opens else max(0, depth - 1)
        glyph.text, place = "".join(characters), place + len(characters)


def _words(run: list[Word]) -> list[Word]:
    words = [run[0]]
    for last, glyph in pairwise(run):
        word = words[-1]
        if glyph.text == " ":
            continue
        if last.text == " ":
            word.right = min(word.right, glyph.left - _SPACE * glyph.size)
            words.append(glyph)
        elif glyph.size < 0.85 * word.size or word.size < 0.85 * glyph.size:
            glyph.left = word.right
            words.append(glyph)
        else:
            word.text += glyph.text
            word.right = max(word.right, glyph.right)
            word.is_guessed &= glyph.is_guessed
    return words


def _mirrored(words: list[Word], width: float) -> list[Word]:
    """Moved as a whole to the other side of the page."""
    shift = width - max(word.right for word in words) - min(word.left for word in words)
    for word in words:
        word.left, word.right = word.left + shift, word.right + shift
    return words
