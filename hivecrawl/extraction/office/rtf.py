"""Revise an RTF file: its raised and lowered text, ruby, drop caps and deleted text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hivecrawl.core.errors import UnreadableError
from hivecrawl.extraction.office.marks import LEVEL, LOWERED, RAISED

_SIGN = re.compile(rb"\\(?:super|sub|deleted|dropcapt)(?![a-z])")
_TOKEN = re.compile(
    rb"(?P<text>\\u-?\d+ ?|\\'..|\\[\\{}~_]|[^\\{}\r\n]++)"
    rb"|\\(?P<word>[a-zA-Z]++)(?P<value>-?\d{1,10})? ?|\\.|.",
    re.DOTALL,
)
# Ruby is a field that sets one text over another: EQ \o(\s\up 9(reading),base).
_RUBY = re.compile(
    rb"(?P<before>\{\\\*\\fldinst[^()]{0,600}?\bEQ [^()]{0,600}+\([^()]{0,300}?\\\\s\\\\(?:up|do)"
    rb"[^()]{0,300}+\([^()]{0,3000}+\)[^,;()]{0,300}+[,;])(?P<base>[^()]{0,3000}+)\)"
)
_BRACE = re.compile(rb"\\.|([{}])", re.DOTALL)
_SCRIPTS = {b"super": RAISED, b"sub": LOWERED, b"nosupersub": LEVEL}
_ENDS = (b"par", b"cell")


class _Format(NamedTuple):
    script: str = LEVEL
    is_deleted: bool = False
    is_drop_cap: bool = False

    def after(self, word: bytes, is_on: bool) -> "_Format":
        if word in _SCRIPTS:
            return self._replace(script=_SCRIPTS[word] if is_on else LEVEL)
        match word:
            case b"plain":
                return _Format(is_drop_cap=self.is_drop_cap)
            case b"deleted":
                return self._replace(is_deleted=is_on)
            case b"dropcapt" | b"pard":
                return self._replace(is_drop_cap=is_on and word != b"pard")
        return self


def revised_rtf(body: bytes) -> bytes:
    # The parser would read a file that was cut off, without a word of it.
    opened, closed = (body.count(brace) - body.count(b"\\" + brace) for brace in (b"{", b"}"))
    if opened > closed and not body.rstrip(b"\0\x1a \t\r\n").endswith(b"}"):
        raise UnreadableError("it is truncated: it ends in the middle of its text")
    body = _RUBY.sub(_ruby_base, body) if b"EQ " in body else body
    return b"".join(_revised(body)) if _SIGN.search(body) else body


def _ruby_base(field: re.Match[bytes]) -> bytes:
    """As the field's result, within as many groups as were open."""
    braces = _BRACE.findall(field["before"])
    fonts = re.findall(rb"\\f\d+", field["before"])[-1:]  # it tells the encoding
    opened = b"{" * (braces.count(b"{") - braces.count(b"}"))
    return opened + rb"\fldrslt" + b"".join(fonts) + b" " + field["base"]


def _revised(body: bytes) -> Iterator[bytes]:
    """A mark opens only before text and closes at once, as the parser skips some groups."""
    now, outer, marked, at = _Format(), [], LEVEL, 0
    while token := _TOKEN.match(body, at):
        word, value = token["word"], int(token["value"] or 1)
        start, at = at, token.end() + (max(value, 0) if word == b"bin" else 0)
        if token[0] == b"{":
            outer.append(now)
        elif token[0] == b"}":
            now = outer.pop() if outer else now
        elif word:
            now = now.after(word, value != 0)
        if (token["text"] and now.is_deleted) or (word == b"par" and now.is_drop_cap):
            yield b"{}"  # it ends the control word before it
            continue
        is_closing = marked != now.script or word in _ENDS
        wanted = now.script if token["text"] else LEVEL if is_closing else marked
        if wanted != marked:
            yield rb"{\uc0\u%d }" % (ord(wanted) - 0x10000)
            marked = wanted
        yield body[start:at]
