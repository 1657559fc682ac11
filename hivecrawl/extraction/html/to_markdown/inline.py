"""One paragraph of Markdown, from text and the marks between it."""

import re
import unicodedata

from hivecrawl.core.text import squeeze
from hivecrawl.extraction.html.to_markdown.escaping import escape, escape_line_start
from hivecrawl.extraction.html.to_markdown.formulas import escape_around_tex

# Kinds of mark. An atom is finished Markdown, such as an image or a formula.
OPEN, CLOSE, CODE, ATOM, BREAK = range(5)

Style = tuple[str, str]  # its opening and its closing
Mark = tuple[int, str, str]  # a style's opening and closing, or the text of code or an atom

EMPHASIS, STRONG, STRUCK = ("*", "*"), ("**", "**"), ("~~", "~~")

_END: Mark = (BREAK, "", "")  # a break that no word follows is not written
_MARK = "\0"  # stands for a mark in the text; the parser never yields it
_CODE_START, _CODE_END = "\1", "\2"  # `squeeze` has removed any that the page held
_CODE_SPAN = re.compile("\1([^\2]*)\2")
_DEFINITION = re.compile(r"\[(?:[^\[\]\\]|\\.)*+\]:")
_TASK_BOX = re.compile(r"^\\\[([ x])\\\] ")  # with the space, it cannot start a link
_HARD_BREAK = "  \n"
_DELIMITERS = ("*", "**", "~~")
_MOVABLE_PUNCTUATION = ":.,;?：。，、；！？"


class Paragraph:
    """Collects inline content. Styles that are open when it is taken go on in the next."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.styles: list[Style] = []
        self._marks: list[Mark] = []
        self._inherited: list[Style] = []

    def add(self, kind: int, text: str = "", closing: str = "") -> None:
        self.parts.append(_MARK)
        self._marks.append((kind, text, closing))

    def open(self, style: Style) -> None:
        self.styles.append(style)
        self.add(OPEN, style[0], style[1])

    def close(self) -> None:
        self.styles.pop()
        self.add(CLOSE)

    def ends_with_break(self) -> bool:
        last = next((part for part in reversed(self.parts) if not part.isspace()), "")
        return last == _MARK and self._marks[-1][0] == BREAK

    def plain_text(self) -> str:
        codes = iter([text if kind == CODE else "" for kind, text, _ in self._marks])
        return squeeze("".join(next(codes) if part == _MARK else part for part in self.parts))

    def take(self) -> str:
        """The Markdown of what was collected, which may be empty."""
        text = "".join(self.parts)
        self.parts.clear()
        if not text or text.isspace():
            return ""
        text = (escape_around_tex if "$" in text or "\\" in text else escape)(squeeze(text))
        if self._marks or self._inherited:
            text = _line(_pieces(text.split(_MARK), self._marks, self._inherited))
            self._marks, self._inherited = [], self.styles.copy()
        return _TASK_BOX.sub(r"[\1] ", text) if text.startswith("\\[") else text


def as_block(markdown: str) -> str:
    """Keep each line of a paragraph from being read as a heading, list or quote."""
    if markdown[:1] == "[" and _DEFINITION.match(markdown):
        markdown = f"&#32;{markdown}"  # code in a link cannot be escaped
    if "\n" not in markdown:
        return escape_line_start(markdown)
    return _HARD_BREAK.join(map(escape_line_start, markdown.split(_HARD_BREAK)))


def _pieces(texts: list[str], marks: list[Mark], inherited: list[Style]) -> list[str]:
    """The texts with their marks. Spaces and openings wait for a word, so that a style hugs it."""
    out: list[str] = []
    gap, gap_is_code = "", False
    waiting = inherited.copy()
    opened: list[tuple[int, str]] = []  # place in `out`, and closing
    pairs: list[tuple[int, int]] = []  # places of emphasis, in order of closing
    for text, (kind, value, closing) in zip(texts, [*marks, _END], strict=False):
        if text:
            if text[0] == " ":
                gap, gap_is_code = gap or " ", False
            if word := text.strip(" "):
                if gap and out:
                    out.append(gap)
                if waiting:
                    _open(waiting, out, opened, pairs)
                out.append(word)
                gap, gap_is_code = " " if text[-1] == " " else "", False
        if kind == CODE:
            if not gap and value[:1].isspace():
                gap, gap_is_code = " ", True
            if code := squeeze(value):
                if gap_is_code and not waiting and out and out[-1][-1] == _CODE_END:
                    code = f" {code}"
                elif gap and out:
                    out.append(gap)
                if waiting:
                    _open(waiting, out, opened, pairs)
                out.append(f"{_CODE_START}{code}{_CODE_END}")
                gap_is_code = value[-1].isspace()
                gap = " " if gap_is_code else ""
        elif kind == OPEN:
            waiting.append((value, closing))
        elif kind == CLOSE:
            if waiting:
                waiting.pop()
            else:
                _close(out, opened, pairs)
        elif kind == ATOM:
            if gap and out:
                out.append(gap)
            _open(waiting, out, opened, pairs)
            out.append(value)
            gap, gap_is_code = "", False
        else:
            gap, gap_is_code = _HARD_BREAK, False
    while opened:
        _close(out, opened, pairs)
    if pairs:
        _drop_unreadable_emphasis(out, pairs)
    return out


def _open(
    waiting: list[Style],
    out: list[str],
    opened: list[tuple[int, str]],
    pairs: list[tuple[int, int]],
) -> None:
    for opening, closing in waiting:
        if pairs and pairs[-1][1] == len(out) - 1 and out[-1] == opening:
            out.pop()  # <b>a</b><b>b</b> is one run
            opened.append((pairs.pop()[0], closing))
        else:
            opened.append((len(out), closing))
            out.append(opening)
    waiting.clear()


def _close(out: list[str], opened: list[tuple[int, str]], pairs: list[tuple[int, int]]) -> None:
    place, closing = opened.pop()
    if closing in _DELIMITERS:
        pairs.append((place, len(out)))
    out.append(closing)


def _line(pieces: list[str]) -> str:
    line = "".join(pieces)
    if "![" in line:
        line = _escape_false_images(pieces)
    if _CODE_START not in line:
        return line
    line = line.replace(_CODE_END + _CODE_START, "")
    if "`" in line:
        return _CODE_SPAN.sub(_code_span, line)
    return line.replace(_CODE_START, "`").replace(_CODE_END, "`")


def _drop_unreadable_emphasis(out: list[str], pairs: list[tuple[int, int]]) -> None:
    """CommonMark shows the asterisks of `a**(b)**c`. The words matter more than their weight."""
    ends = {end for _, end in pairs}
    outer_end = -1
    for start, end in sorted(pairs):
        before, first = _beside(out, start, -1), _beside(out, start, 1, out[start][0])
        last, after = _beside(out, end, -1, out[end][0]), _beside(out, end, 1)
        may_close_outer = (
            start < outer_end and before != " " and (_is_word(before) or not _is_word(first))
        )
        opens = (_is_word(first) or not _is_word(before)) and not may_close_outer
        closes = _is_word(last) or not _is_word(after)
        if opens and not _follows_a_closing(out, start, ends):
            outer_end = max(outer_end, end)
            if closes:
                continue
            words = out[end - 1].rstrip(_MOVABLE_PUNCTUATION)
            if words and _is_word(words[-1]) and out[end + 1] not in _DELIMITERS:
                out[end - 1], out[end] = words, out[end] + out[end - 1][len(words) :]
                continue
        out[start] = out[end] = ""


def _follows_a_closing(out: list[str], place: int, ends: set[int]) -> bool:
    before = next((at for at in range(place - 1, -1, -1) if out[at]), -1)
    return before in ends and out[before] in _DELIMITERS


def _beside(out: list[str], place: int, step: int, run_of: str = "*~") -> str:
    """The character next to the run of delimiters at `place`."""
    place += step
    while 0 <= place < len(out):
        piece = out[place]
        if piece and not (piece in _DELIMITERS and piece[0] in run_of):
            character = piece[0 if step > 0 else -1]
            return " " if character == "\n" else character
        place += step
    return " "


def _is_word(character: str) -> bool:
    """Neither space nor punctuation, as CommonMark counts them."""
    return character.isalnum() or (
        character > " " and unicodedata.category(character)[0] not in "PS"
    )


def _escape_false_images(out: list[str]) -> str:
    pieces = [piece for piece in out if piece]
    for place, piece in enumerate(pieces[:-1]):
        if piece[-1] == "!" and pieces[place + 1] == "[":
            pieces[place] = piece[:-1] + "\\!"
    return "".join(pieces)


def _code_span(found: re.Match[str]) -> str:
    code = found[1]
    if "`" not in code:
        return f"`{code}`"
    fence = "`" * (longest_backticks(code) + 1)
    return f"{fence} {code} {fence}"


def longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
