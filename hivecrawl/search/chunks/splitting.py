"""Cut a section into texts that fit a size, each valid Markdown by itself."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import NamedTuple

from semantic_text_splitter import MarkdownSplitter, TextSplitter

from hivecrawl.core.text import fenced
from hivecrawl.search.chunks.blocks import Block, blocks_of

_DEEPEST = 32  # lists and quotes; what lies deeper is cut as prose
_WINDOW = 16  # times the room: how much of a long line a splitter gets at once
_ITEM_MARKER = re.compile(r" *(?:[-+*]|\d+[.)])(?: {1,4}(?! )| |)")
_QUOTE_MARKER = re.compile(r"^ {0,3}> ?", re.MULTILINE)
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_BLOCK_START = re.compile(r"\d+(?=[.)](?:\s|$))|(?=[>|]|(?:#+|[-+*])(?:\s|$)|```|~~~)")


class Piece(NamedTuple):
    """Never cut. A text may end after any piece."""

    text: str
    gap: str  # after the piece before, in the same text
    opening: str = ""  # needed when it begins a text: a fence, or a table's header
    closing: str = ""  # needed when it ends one
    start: int = 0  # about where it stands in the Markdown


class Ruler(NamedTuple):
    size: int
    markdown: Callable[[str], int] = len
    code: Callable[[str], int] = len


def split(blocks: list[Block], ruler: Ruler) -> Iterator[tuple[int, str]]:
    """Each text, after its offset in the Markdown."""
    start, used, closing, measure = 0, 0, "", ruler.markdown
    parts: list[str] = []
    for piece in _Cutter(ruler).pieces(blocks):
        more = measure(piece.gap + piece.text)
        if parts and used + more + measure(piece.closing) > ruler.size:
            yield start, "".join(parts) + closing
            parts = []
        if parts:
            parts.append(piece.gap + piece.text)
            used += more
        elif text := piece.opening + piece.text:
            start, parts, used = piece.start, [text], measure(text)
        closing = piece.closing
    if parts:
        yield start, "".join(parts)


def _placed(pieces: list[Piece], start: int) -> Iterator[Piece]:
    start -= len(pieces[0].gap)
    for piece in pieces:
        yield piece._replace(start=start + len(piece.gap))
        start += len(piece.gap + piece.text)


@dataclass(frozen=True)
class _Cutter:
    ruler: Ruler
    quote: str = ""  # the markers of the quotes around, which begin every line
    depth: int = 0

    def pieces(self, blocks: list[Block]) -> Iterator[Piece]:
        headings, was_cut = 0, False
        for block in blocks:
            # Prose gives way so that a heading is not left alone; code and tables do not.
            is_rigid = block.kind in ("fence", "code_block", "table", "heading")
            whole = self._quoted(Piece(block.text, "\n\n" if was_cut else block.gap))
            room = self.ruler.size - (0 if is_rigid else headings)
            was_cut = self.ruler.markdown(whole.opening + whole.text) > room
            if was_cut:
                first, *rest = _placed(self._cut(block), block.start)
                # Quotes within the block add their markers to those that the gap ends in.
                deeper = first.opening.removeprefix(self.quote)
                yield first._replace(gap=whole.gap + deeper)
                yield from rest
            else:
                yield whole._replace(start=block.start)
            headings = headings + self.ruler.markdown(f"{block.text}\n\n") if block.level else 0

    def _cut(self, block: Block) -> list[Piece]:
        pieces: list[Piece] = []
        if block.kind in ("fence", "code_block"):
            pieces = [*map(self._quoted, self._code(block))]
        elif block.kind == "table":
            pieces = [*map(self._quoted, self._table(block.text))]
        elif block.kind == "list_item" and self.depth < _DEEPEST:
            pieces = [*self._item(block.text)]
        elif block.kind == "blockquote" and self.depth < _DEEPEST:
            quote = self.quote + "> " * (len(self.quote) < self.ruler.size // 8)
            inner = blocks_of(_QUOTE_MARKER.sub("", block.text))
            pieces = [*_Cutter(self.ruler, quote, self.depth + 1).pieces(inner)]
        return pieces or [*map(self._quoted, self._prose(block.text))]

    def _quoted(self, piece: Piece) -> Piece:
        if not self.quote:
            return piece
        parts = piece.text, piece.gap, piece.opening, piece.closing
        text, gap, opening, closing = (part.replace("\n", f"\n{self.quote}") for part in parts)
        # The first line's markers come with the gap, or with the opening.
        return Piece(text, gap, self.quote + opening, closing)

    def _room(self, frame: str) -> int:
        """What a text has left for one line, beside the lines that it must repeat."""
        return self.ruler.size - self.ruler.markdown(frame + self.quote * (frame.count("\n") + 1))

    def _item(self, text: str) -> Iterator[Piece]:
        """Its first paragraph keeps the marker. The rest loses its indent, to stand alone."""
        marker = found[0] if (found := _ITEM_MARKER.match(text)) else ""
        indent = re.compile(rf"\n {{1,{len(marker)}}}")
        inner = blocks_of(indent.sub("\n", text[len(marker) :]))
        if inner and inner[0].kind == "paragraph":
            inner[0].text = marker + inner[0].text
        elif marker.strip()[:-1]:  # a step's number is content
            inner.insert(0, Block("paragraph", marker.strip()))
        for block in inner[1:2]:
            block.gap = "\n\n"
        return replace(self, depth=self.depth + 1).pieces(inner)

    def _code(self, block: Block) -> Iterator[Piece]:
        code = block.code.removesuffix("\n")
        first_line = block.text.partition("\n")[0].strip()
        opening = first_line if block.kind == "fence" else fenced(code).partition("\n")[0]
        fence = block.markup or opening
        room = self._room(f"{opening}\n\n{fence}")
        if room < max(self.ruler.size // 4, 1):
            return
        lines = [
            Piece(part, "" if number else "\n", f"{opening}\n", f"\n{fence}")
            for line in code.split("\n")
            for number, part in enumerate(_parts_of_line(line, room, self.ruler.code))
        ]
        lines[0] = lines[0]._replace(text=f"{opening}\n{lines[0].text}", opening="")
        lines[-1] = lines[-1]._replace(text=f"{lines[-1].text}\n{fence}", closing="")
        yield from lines

    def _table(self, text: str) -> Iterator[Piece]:
        names, cause, *rows = text.split("\n")
        header = f"{names}\n{cause}\n"
        room = self._room(header)
        parts = [_parts_of_row(row, room, self.ruler.markdown) for row in rows]
        if parts and all(parts):
            first, *rest = (row for part in parts for row in part)
            yield Piece(header + first, "")
            yield from (Piece(row, "\n", header) for row in rest)

    def _prose(self, text: str) -> Iterator[Piece]:
        """Sentences and inline elements, in pieces small enough to fill a text well."""
        room, end = max(self._room("") * 3 // 4, 1), 0
        if self.quote:
            text = text.replace("\n", " ")
        for start, part in _parts(text, room, self.ruler.markdown):
            mark = _BLOCK_START.match(part) if end else None
            if mark:  # at the start of a text, it would open a list, heading or fence
                yield Piece(part[mark.end() :], text[end:start] + mark[0], f"{mark[0]}\\")
            else:
                yield Piece(part, text[end:start])
            end = start + len(part)


def _parts(
    text: str, room: int, measure: Callable[[str], int], is_code: bool = False
) -> Iterator[tuple[int, str]]:
    """Each after its offset. A splitter's time is quadratic, so it sees a window at a time."""
    kind = TextSplitter if is_code else MarkdownSplitter
    if measure is len:
        splitter = kind(room, trim=not is_code)
    else:
        splitter = kind.from_callback(measure, room, trim=not is_code)
    start, width = 0, _WINDOW * room
    while start + width < len(text):
        parts = splitter.chunk_indices(text[start : start + width])
        if len(parts) < 4:
            width *= 2
            continue
        # The window's end may have cut a sentence or a link, so its last parts are done again.
        kept = len(parts) * 3 // 4
        yield from ((start + offset, part) for offset, part in parts[:kept])
        start, width = start + parts[kept][0], _WINDOW * room
    yield from ((start + offset, part) for offset, part in splitter.chunk_indices(text[start:]))


def _parts_of_line(line: str, room: int, measure: Callable[[str], int]) -> list[str]:
    if measure(line) <= room:
        return [line]
    return [part for _, part in _parts(line, room, measure, is_code=True)]


def _parts_of_row(row: str, room: int, measure: Callable[[str], int]) -> list[str]:
    """A long row's cells run on in further rows. None, if the header leaves no room for that."""
    if measure(row) <= room:
        return [row]
    cells = _CELL_BORDER.split(re.sub(r"^\||(?<!\\)\|$", "", row.strip()))
    cells = [cell.strip() for cell in cells]
    width = _cell_width([*map(measure, cells)], room - measure(" | " * len(cells) + "|"))
    if width < max([1, *map(measure, set(re.findall(r"\w{1,40}", row)))]):
        return []
    columns = ([part for _, part in _parts(cell, width, measure)] for cell in cells)
    return [f"| {' | '.join(line)} |" for line in zip_longest(*columns, fillvalue="")]


def _cell_width(lengths: list[int], room: int) -> int:
    """Short cells stay whole, and the long ones share what is left."""
    for done, length in enumerate(sorted(lengths)):
        share = room // (len(lengths) - done)
        if length > share:
            return share
        room -= length
    return max(lengths)
