"""A page's words as PDFium finds them, in the order in which the page draws them."""

import math
import re
from ctypes import PYFUNCTYPE, byref, c_double, c_float, c_int, c_void_p, cast, create_string_buffer
from itertools import islice
from typing import Any, NamedTuple
from unicodedata import combining

import pypdfium2
from pypdfium2 import raw

from hivecrawl.extraction.pdf.direction import RIGHT_TO_LEFT
from hivecrawl.extraction.pdf.page_model import Word

SLANTED = 4  # in place of a number of quarter turns
_HYPHEN = "\ufffe"  # at the end of a line; PDFium leaves out the line break after it
_SPACES = r" \t\n\xa0\u2000-\u200b\u202f\u3000"
_WORD = re.compile(rf"[^{_SPACES}{_HYPHEN}]+{_HYPHEN}?|{_HYPHEN}")
_WORD_OR_SPACE = re.compile(rf"{_WORD.pattern}|[ \xa0]")
_LATIN = re.compile(r"[A-Za-z](?:[!-~]*[A-Za-z0-9])?")
_DIGIT = re.compile(r"\d")
_IDEOGRAPHS = re.compile(r"[\u3041-\u30ff\u3400-\u9fff](?=\s*([\u3041-\u30ff\u3400-\u9fff]))")
_NO_SPACE = 0.45  # ems between letters that are only spaced out


def _unchecked(function: Any, result: Any = c_int) -> Any:
    """One of PDFium's functions without ctypes' checks, which take most of a call's time.

    Its arguments must be ints, `c_void_p` or the results of `byref`.
    """
    bare: Any = PYFUNCTYPE(result)(cast(function, c_void_p).value or 0)
    bare.argtypes = None
    return bare


_get_bounds = _unchecked(raw.FPDFPageObj_GetBounds)
_get_box = _unchecked(raw.FPDFText_GetLooseCharBox)
_get_font = _unchecked(raw.FPDFTextObj_GetFont, c_void_p)
_get_matrix = _unchecked(raw.FPDFText_GetMatrix)
_get_mode = _unchecked(raw.FPDFTextObj_GetTextRenderMode)
_get_object = _unchecked(raw.FPDFText_GetTextObject, c_void_p)
_get_origin = _unchecked(raw.FPDFText_GetCharOrigin)
_get_page_object = _unchecked(raw.FPDFPage_GetObject, c_void_p)
_get_size = _unchecked(raw.FPDFText_GetFontSize, c_double)
_has_map_error = _unchecked(raw.FPDFText_HasUnicodeMapError)


def _widen_missing_glyphs(page: pypdfium2.PdfPage) -> None:
    """PDFium leaves out text of no width, as a lone character has if no font here can draw it.

    That is common in Chinese and Japanese files that do not embed their fonts. A stroke adds width.
    """
    handle, left, right, unused = cast(page.raw, c_void_p), c_float(), c_float(), c_float()
    sides = byref(left), byref(unused), byref(right), byref(unused)
    for number in range(raw.FPDFPage_CountObjects(page.raw)):
        address = c_void_p(_get_page_object(handle, number))
        if _get_bounds(address, *sides) and left.value == right.value:
            part = cast(address, raw.FPDF_PAGEOBJECT)
            is_text = raw.FPDFTextObj_GetTextRenderMode(part) == raw.FPDF_TEXTRENDERMODE_FILL
            if is_text and raw.FPDFFont_GetIsEmbedded(raw.FPDFTextObj_GetFont(part)) == 0:
                raw.FPDFTextObj_SetTextRenderMode(part, raw.FPDF_TEXTRENDERMODE_FILL_STROKE)
                raw.FPDFPageObj_Transform(part, 1, 0, 0, 1, 0, 0)  # to have it measured again


class _Style(NamedTuple):
    """What the characters of one of the page's text objects share."""

    font: str
    size: float
    baseline: float
    is_guessed: bool
    is_invisible: bool
    turns: int  # quarter turns, anticlockwise


class Glyphs:
    """Asks PDFium about a word's two ends, and about every character only where those differ.

    A word's position is that on the page once it is turned so that the word is upright.
    """

    def __init__(self, page: pypdfium2.PdfPage) -> None:
        _widen_missing_glyphs(page)
        self._text_page = page.get_textpage()  # closed with the page
        self._handle = cast(self._text_page.raw, c_void_p)
        self._page_box: tuple[float, float, float, float] = page.get_bbox()
        self._rect, self._matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self._x, self._y = c_double(), c_double()
        self._to_rect, self._to_x, self._to_y = byref(self._rect), byref(self._x), byref(self._y)
        self._styles: dict[int, _Style] = {}  # by the object's address
        self._fonts: dict[tuple[int, float], tuple[str, float]] = {}
        self._text = self._characters()
        self.has_right_to_left = bool(RIGHT_TO_LEFT.search(self._text))
        self._is_vertical = self._runs_downwards()

    def size(self, turns: int) -> tuple[float, float]:
        left, bottom, right, top = self._page_box
        return (top - bottom, right - left) if turns % 2 else (right - left, top - bottom)

    def words(self) -> dict[int, list[Word]]:
        """By their turns. Right-to-left text comes as single characters, with its spaces."""
        words: dict[int, list[Word]] = {turns: [] for turns in range(SLANTED + 1)}
        handle, styles, rect, to_rect = self._handle, self._styles, self._rect, self._to_rect
        edge, is_bidirectional = self._page_box[0], self.has_right_to_left
        for found in (_WORD_OR_SPACE if is_bidirectional else _WORD).finditer(self._text):
            text, (first, end) = found[0], found.span()
            key = _get_object(handle, first)
            font, size, y, is_guessed, is_invisible, turns = styles.get(key) or self._style(first)
            if is_bidirectional and not _LATIN.fullmatch(text):
                words[turns] += self._singly(first, end, turns)
                continue
            if turns:
                left, right = self._ends(first, turns)[0], self._ends(end - 1, turns)[1]
            else:
                _get_box(handle, first, to_rect)
                left = rect.left - edge
                _get_box(handle, end - 1, to_rect)
                right = rect.right - edge
            if text.isascii():
                is_odd = not 0 < right - left < 0.8 * size * (end - first)
            else:
                is_odd = not 0 < right - left < 1.1 * size * (end - first)
                is_guessed = is_guessed or any(map(self._is_unmapped, range(first, end)))
            if not is_odd and _get_object(handle, end - 1) != key:
                is_odd = bool(_DIGIT.search(text)) or not self._is_level(first, end - 1)
            if is_odd and end - first > 1 and turns != SLANTED:
                words[turns] += _joined(self._singly(first, end, turns))
            else:
                words[turns].append(
                    Word(text, left, right, font, size, y, is_guessed, is_invisible)
                )
        return {turns: found for turns, found in words.items() if found}

    def _characters(self) -> str:
        """One for each of PDFium's, so that an index in the text is an index on the page."""
        count = self._text_page.count_chars()
        text: str = self._text_page.get_text_range(errors="surrogatepass") if count > 0 else ""
        if len(text) != count:  # it leaves out control characters, and joins surrogates
            text = "".join(map(self._character, range(count)))
        return text.replace("\r\n", "\n\n")

    def _character(self, index: int) -> str:
        code = raw.FPDFText_GetUnicode(self._text_page.raw, index)
        if code == 2 and raw.FPDFText_IsHyphen(self._text_page.raw, index) == 1:
            return _HYPHEN
        return chr(code) if code < 0x110000 else "\ufffd"

    def _runs_downwards(self) -> bool:
        """Whether it is Chinese or Japanese in vertical lines, whose glyphs stand upright."""
        votes = 0
        for pair in () if self._text.isascii() else islice(_IDEOGRAPHS.finditer(self._text), 40):
            (x, y), (next_x, next_y) = self._origin(pair.start()), self._origin(pair.start(1))
            votes += 1 if y - next_y > 4 * abs(x - next_x) else -1
        return votes > 0

    def _singly(self, first: int, end: int, turns: int) -> list[Word]:
        glyphs = []
        for index in range(first, end):
            left, right = self._ends(index, turns)
            font, size, baseline, _, is_invisible, _ = self._style(index)
            text = self._text[index]
            if self.has_right_to_left and not turns and not combining(text):
                origin = self._origin(index)[0] - self._page_box[0]  # some boxes hug the ink
                left = origin if abs(origin - left) < 0.2 * size and origin < right else left
            is_guessed = self._is_unmapped(index)
            glyphs.append(Word(text, left, right, font, size, baseline, is_guessed, is_invisible))
        return glyphs

    def _is_unmapped(self, index: int) -> bool:
        return bool(_has_map_error(self._handle, index) == 1)

    def _is_level(self, first: int, last: int) -> bool:
        one, other = self._style(first), self._style(last)
        return abs(one.baseline - other.baseline) < 0.1 * one.size and one.size == other.size

    def _origin(self, index: int) -> tuple[float, float]:
        _get_origin(self._handle, index, self._to_x, self._to_y)
        return self._x.value, self._y.value

    def _ends(self, index: int, turns: int) -> tuple[float, float]:
        rect, (left, bottom, right, top) = self._rect, self._page_box
        _get_box(self._handle, index, self._to_rect)
        if turns % SLANTED == 0:
            return rect.left - left, rect.right - left
        if turns == 1:
            return rect.bottom - bottom, rect.top - bottom
        if turns == 2:
            return right - rect.right, right - rect.left
        return top - rect.top, top - rect.bottom

    def _style(self, index: int) -> _Style:
        text_object = _get_object(self._handle, index)
        if style := self._styles.get(text_object):
            return style
        matrix, size, turns = self._matrix, _get_size(self._handle, index), 0
        _get_matrix(self._handle, index, byref(matrix))
        a, b = matrix.a, matrix.b
        if b or a * size < 0:
            quarters = math.atan2(b * size, a * size) / (math.pi / 2)
            is_square = quarters % 1 < 0.12 or quarters % 1 > 0.88
            turns = round(quarters) % 4 if is_square else SLANTED
        turns = 3 if self._is_vertical and turns == 0 else turns
        size = abs(size * (a * matrix.d - b * matrix.c)) / (math.hypot(a, b) or 1)
        key = _get_font(c_void_p(text_object)), size
        font, size = self._fonts.get(key) or self._font(key, index, turns)
        (x, y), (left, bottom, right, top) = self._origin(index), self._page_box
        baseline = (top - y, x - left, y - bottom, right - x, top - y)[turns]
        is_invisible = _get_mode(c_void_p(text_object)) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
        style = _Style(font, size, baseline, self._is_unmapped(index), is_invisible, turns)
        self._styles[text_object] = style
        return style

    def _font(self, key: tuple[int, float], index: int, turns: int) -> tuple[str, float]:
        """Its name and true size. A Type 3 font has a scale of its own, which PDFium keeps back."""
        (font, size), buffer = key, create_string_buffer(256)
        raw.FPDFFont_GetBaseFontName(cast(font, raw.FPDF_FONT), buffer, len(buffer))
        name = buffer.value.decode(errors="replace").rpartition("+")[2]  # after a subset's tag
        if not name or not 2 < size < 500:
            height = self._tallest(index, font, turns)
            size = size if 0.6 * height < size < 3 * height else max(1.0, round(1.3 * height))
        self._fonts[key] = name, max(0.1, round(size, 2))
        return self._fonts[key]

    def _tallest(self, start: int, font: int, turns: int) -> float:
        heights = [0.0]
        for index in range(start, min(len(self._text), start + 60)):
            if _get_font(c_void_p(_get_object(self._handle, index))) == font:
                top, bottom = self._ends(index, 0 if turns % 2 else 3)
                heights.append(bottom - top)
        return max(filter(math.isfinite, heights))


def _joined(glyphs: list[Word]) -> list[Word]:
    """Parted at a gap, and where the baseline or, except in small capitals, the size changes."""
    words = glyphs[:1]
    for glyph in glyphs[1:]:
        word = words[-1]
        is_near = word.left - word.size < glyph.left < word.right + _NO_SPACE * word.size
        is_alike = abs(glyph.size - word.size) < 0.15 * word.size or word.text.isalpha()
        if is_near and is_alike and abs(glyph.baseline - word.baseline) < 0.12 * word.size:
            word.text += glyph.text
            word.right = max(word.right, glyph.right)
            word.is_guessed |= glyph.is_guessed
        else:
            words.append(glyph)
    return words
