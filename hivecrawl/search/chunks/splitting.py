"""Cut a section into texts that fit a size, each valid Markdown by itself."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import NamedTuple

from semantic_text_splitter import MarkdownSplitter, TextSplitter

from hivecrawl.core.text import fenced
from hivecrawl.search.chunks.blocks import Block, blocks_of

_DEEPEST = 32  # lists and quotes; what lies deeper is cut as prose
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


def split(blocks: list[Block], size: int) -> Iterator[tuple[int, str]]:
    """Each text, after its offset in the Markdown."""
    start, text, closing = 0, "", ""
    for piece in _Cutter(size).pieces(blocks):
        if text and len(text) + len(piece.gap + piece.text + piece.closing) > size:
            yield start, text + closing
            text = ""
        start = start if text else piece.start
        text += (piece.gap if text else piece.opening) + piece.text
        closing = piece.closing
    if text:
        yield start, text


def _placed(pieces: list[Piece], start: int) -> Iterator[Piece]:
    start -= len(pieces[0].gap)
    for piece in pieces:
        yield piece._replace(start=start + len(piece.gap))
        start += len(piece.gap + piece.text)


@dataclass(frozen=True)
class _Cutter:
    size: int
    quote: str = ""  # the markers of the quotes around, which begin every line
    depth: int = 0

    def pieces(self, blocks: list[Block]) -> Iterator[Piece]:
        headings, was_cut = 0, False
        for block in blocks:
            # Prose gives way so that a heading is not left alone; code and tables do not.
            is_rigid = block.kind in ("fence", "code_block", "table", "heading")
            whole = self._quoted(Piece(block.text, "\n\n" if was_cut else block.gap))
            was_cut = len(whole.opening + whole.text) > self.size - (0 if is_rigid else headings)
            if was_cut:
                first, *rest = _placed(self._cut(block), block.start)
                # Quotes within the block add their markers to those that the gap ends in.
                deeper = first.opening.removeprefix(self.quote)
                yield first._replace(gap=whole.gap + deeper)
                yield from rest
            else:
                yield whole._replace(start=block.start)
            headings = headings + len(block.text) + 2 if block.level else 0

    def _cut(self, block: Block) -> list[Piece]:
        pieces: list[Piece] = []
        if block.kind in ("fence", "code_block"):
            pieces = [*map(self._quoted, self._code(block))]
        elif block.kind == "table":
            pieces = [*map(self._quoted, self._table(block.text))]
        elif block.kind == "list_item" and self.depth < _DEEPEST:
            pieces = [*self._item(block.text)]
        elif block.kind == "blockquote" and self.depth < _DEEPEST:
            quote = self.quote + "> " * (len(self.quote) < self.size // 8)
            inner = blocks_of(_QUOTE_MARKER.sub("", block.text))
            pieces = [*_Cutter(self.size, quote, self.depth + 1).pieces(inner)]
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
        return self.size - len(frame) - len(self.quote) * (frame.count("\n") + 1)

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
        if room < self.size // 4:
            return
        lines = [
            Piece(part, "" if number else "\n", f"{opening}\n", f"\n{fence}")
            for line in code.split("\n")
            for number, part in enumerate(_parts_of_line(line, room))
        ]
        lines[0] = lines[0]._replace(text=f"{opening}\n{lines[0].text}", opening="")
        lines[-1] = lines[-1]._replace(text=f"{lines[-1].text}\n{fence}", closing="")
        yield from lines

    def _table(self, text: str) -> Iterator[Piece]:
        names, cause, *rows = text.split("\n")
        header = f"{names}\n{cause}\n"
        room = self._room(header)
        parts = [_parts_of_row(row, room) for row in rows]
        if parts and all(parts):
            first, *rest = (row for part in parts for row in part)
            yield Piece(header + first, "")
            yield from (Piece(row, "\n", header) for row in rest)

    def _prose(self, text: str) -> Iterator[Piece]:
        """Sentences and inline elements, in pieces small enough to fill a text well."""
        room, end = self._room("") * 3 // 4, 0
        if self.quote:
            text = text.replace("\n", " ")
        for start, part in MarkdownSplitter(room).chunk_indices(text):
            mark = _BLOCK_START.match(part) if end else None
            if mark:  # at the start of a text, it would open a list, heading or fence
                yield Piece(part[mark.end() :], text[end:start] + mark[0], f"{mark[0]}\\")
            else:
                yield Piece(part, text[end:start])
            end = start + len(part)


def _parts_of_line(line: str, room: int) -> list[str]:
    return [line] if len(line) <= room else TextSplitter(room, trim=False).chunks(line)


def _parts_of_row(row: str, room: int) -> list[str]:
    """A long row's cells run on in further rows. None, if the header leaves no room for that."""
    if len(row) <= room:
        return [row]
    cells = _CELL_BORDER.split(re.sub(r"^\||(?<!\\)\|$", "", row.strip()))
    cells = [cell.strip() for cell in cells]
    width = _cell_width([len(cell) for cell in cells], room - 3 * len(cells) - 1)
    if width < max(map(len, re.findall(r"\w{1,40}", row)), default=1):
        return []
    columns = map(MarkdownSplitter(width).chunks, cells)
    return [f"| {' | '.join(line)} |" for line in zip_longest(*columns, fillvalue="")]


def _cell_width(lengths: list[int], room: int) -> int:
    """Short cells stay whole, and the long ones share what is left."""
    for done, length in enumerate(sorted(lengths)):
        share = room // (len(lengths) - done)
        if length > share:
            return share
        room -= length
    return max(lengths)
