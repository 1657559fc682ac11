"""Revise a Word 97 file (MS-DOC). Its text keeps its length, as many tables point into it."""

import re
from collections.abc import Iterator

from hivecrawl.core.errors import UnreadableError
from hivecrawl.extraction.office.compound import Streams, integer
from hivecrawl.extraction.office.marks import Extras
from hivecrawl.extraction.office.ooxml import RUBY_FIELD

_WORD_97, _WORD_6 = 0xA5EC, 0xA5DC
_ENCRYPTED, _SECOND_TABLE = 0x0100, 0x0200
# Places in the file's header
_FLAGS, _LENGTHS, _CHARACTER_PAGES, _PARAGRAPH_PAGES, _PIECES = 0x0A, 0x4C, 0xFA, 0x102, 0x1A2
# Properties
_SCRIPT, _STRUCK, _DROP_CAP = 0x2A48, 0x0837, 0x442C
_OPERAND_BYTES = (1, 1, 2, 4, 2, 2, 0, 3)  # by a property's top bits; 0 if it states its own
_PAGE = 512
_UNSEEN = "\x1f"  # an optional hyphen
_FIELD = re.compile("\x13([^\x13\x14\x15]*+)(?:\x14([^\x13\x15]*+))?\x15")
_WIDE_EQUATION = re.compile(rb"\x13\0(?: \0)?E\0Q\0(?:..){1,500}?\x15\0", re.DOTALL)


def revise_doc(streams: Streams, extras: Extras) -> None:
    word = bytearray(streams["worddocument"])
    if integer(word, 0) == _WORD_6:
        raise UnreadableError("it is from Word 95 or earlier, which is not read; save it as .docx")
    if integer(word, 0) != _WORD_97 or integer(word, _FLAGS) & _ENCRYPTED:
        return
    table = streams.get("1table" if integer(word, _FLAGS) & _SECOND_TABLE else "0table", b"")
    extras.boxes[""] = _box_texts(word, table)
    extras.struck_is_raised = _strike_raised_text(word, table)
    for code, at, end in _properties(word, table, _PARAGRAPH_PAGES):
        if code == _DROP_CAP and integer(word, at) & 7:  # its paragraph loses its end
            word[end - 2 : end] = word[end - 2 : end].replace(b"\r", _UNSEEN.encode())
    streams["worddocument"] = _WIDE_EQUATION.sub(_ruby_base, bytes(word))


def _strike_raised_text(word: bytearray, table: bytes) -> bool:
    """No mark fits into the text, so a style that the parser keeps and the file lacks stands in."""
    found = [(code, at) for code, at, _ in _properties(word, table, _CHARACTER_PAGES)]
    if any(code == _STRUCK and integer(word, at, 1) for code, at in found):
        return False
    raised = [at for code, at in found if code == _SCRIPT and integer(word, at, 1) == 1]
    for at in raised:
        word[at - 2 : at] = _STRUCK.to_bytes(2, "little")
    return bool(raised)


def _properties(word: bytearray, table: bytes, kind: int) -> Iterator[tuple[int, int, int]]:
    """Each property's code, the place of its value, and where the text that has it ends."""
    index = _part(word, table, kind)
    count = (len(index) - 4) // 8
    for page in {integer(index, 4 * (count + 1 + each), 4) * _PAGE for each in range(count)}:
        runs = integer(word, page + _PAGE - 1, 1)
        for run in range(runs):
            step = 1 if kind == _CHARACTER_PAGES else 13
            at = page + 2 * integer(word, page + 4 * (runs + 1) + step * run, 1)
            if at == page:
                continue
            size, at = integer(word, at, 1), at + 1
            if kind == _PARAGRAPH_PAGES:  # its size is in words, and a style's number comes first
                size, at = (
                    (2 * size - 3, at + 2) if size else (2 * integer(word, at, 1) - 2, at + 3)
                )
            end = min(at + size, page + _PAGE)
            while at + 2 < end:
                code = integer(word, at)
                yield code, at + 2, integer(word, page + 4 * (run + 1), 4)
                at += 2 + (_OPERAND_BYTES[code >> 13] or 1 + integer(word, at + 2, 1))


def _part(word: bytearray, table: bytes, place: int) -> bytes:
    start = integer(word, place, 4)
    return table[start : start + integer(word, place + 4, 4)]


def _ruby_base(field: re.Match[bytes]) -> bytes:
    ruby = RUBY_FIELD.fullmatch(field[0][2:-2].decode("utf-16-le", "replace"))
    if not ruby:
        return field[0]
    return (ruby[1] + _UNSEEN * len(field[0])).encode("utf-16-le")[: len(field[0])]


def _box_texts(word: bytearray, table: bytes) -> list[str]:
    """They follow the body, notes, headers and comments, and the parser stops before them."""
    *before, length = (integer(word, _LENGTHS + 4 * each, 4) for each in range(7))
    start, end = sum(before), sum(before) + min(length, len(word))
    pieces, at = _part(word, table, _PIECES), 0
    while integer(pieces, at, 1) == 1:  # properties
        at += 3 + integer(pieces, at + 1)
    pieces, text = pieces[at + 5 :], ""
    count = (len(pieces) - 4) // 12
    for piece in range(count):
        first, last = integer(pieces, 4 * piece, 4), integer(pieces, 4 * piece + 4, 4)
        place = integer(pieces, 4 * (count + 1) + 8 * piece + 2, 4)
        low, high = max(start + len(text), first) - first, max(min(end, last) - first, 0)
        if place & 1 << 30:  # a byte for each character
            place = (place ^ 1 << 30) // 2
            text += word[place + low : place + high].decode("cp1252", "replace")
        else:
            text += word[place + 2 * low : place + 2 * high].decode("utf-16-le", "replace")
    text = _FIELD.sub(r"\2", _FIELD.sub(r"\2", text))  # a field may hold another
    return [line for line in re.split("[\r\x07\x0b]", text) if line.strip()]
