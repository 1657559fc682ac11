"""Pages of blocks as one Markdown text, with what a page break parted put together again."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from textwrap import indent

from hivecrawl.core.text import fenced, heading, without_controls
from hivecrawl.extraction.html.to_markdown.escaping import escape_line_start
from hivecrawl.extraction.pdf.code import code_block
from hivecrawl.extraction.pdf.joining import runs_on
from hivecrawl.extraction.pdf.page_model import Block, Cell, Line, Sheet
from hivecrawl.extraction.pdf.prose import Prose

_ORDINAL = re.compile(r"\d{1,9}[.)]")
_FOOT = 0.75  # of the page's height; a code block that ends above it was not cut


@dataclass(slots=True)
class _Open:
    """A block that the next page may continue."""

    block: Block
    page: int
    breaks: list[tuple[int, float]] = field(default_factory=list)  # later pages; its size before


class Writer:
    def __init__(self, prose: Prose) -> None:
        self._prose = prose
        self._parts: list[str] = []
        self._length = 0
        self._open: list[_Open] = []  # the last block of the body, and the footnotes under it
        self._indents: list[int] = []  # of the text of the items around
        self._item_page, self._item_left, self._item_size = 0, 0.0, 0.0  # of the last item
        self._last_kind = ""
        self._previous: Sheet | None = None
        self._margins = Counter[int](), Counter[int]()  # where lines start, on even and odd pages
        self.page_offsets: list[int] = []  # where each page starts in the Markdown
        self.first_heading = ""

    def learn(self, sheets: list[Sheet]) -> None:
        for sheet in sheets:
            lines = (line for b in sheet.blocks if b.kind == "paragraph" for line in b.lines)
            self._margins[sheet.number % 2].update(round(s.left) for s in lines if s.size)

    def add(self, sheet: Sheet) -> None:
        blocks = sheet.blocks
        if blocks and self._open and self._join(self._open[0], blocks[0], sheet):
            blocks = blocks[1:]
        if blocks:
            self._flush()
            upright = [n for n, block in enumerate(blocks) if not block.is_turned]
            last = _last_of_body(blocks[: max(upright, default=0) + 1])
            for block in blocks[:last]:
                self._write(_Open(block, sheet.number))
            self._open = [_Open(block, sheet.number) for block in blocks[last:]]
        self._previous = sheet

    def finish(self, pages: int) -> str:
        self._flush()
        self._reach(pages, self._length)
        return "".join(self._parts)

    def _join(self, held: _Open, block: Block, sheet: Sheet) -> bool:
        above, previous = held.block, self._previous
        if not (previous and previous.blocks and above.is_placed and block.is_placed):
            return False
        last, size = above.lines[-1], _size(above)
        is_slide = sheet.width > sheet.height
        bottom = max((s.bottom for b in previous.blocks if b.is_placed for s in b.lines), default=0)
        is_cut = bottom > _FOOT * previous.height
        if above.kind == block.kind == "table" and is_cut:
            is_headed = _texts(above.rows[0]) == _texts(block.rows[0])
            is_aligned = abs(self._shift(sheet) + block.lines[0].left - last.left) < last.size
            if len(above.rows[0]) != len(block.rows[0]) or not (is_headed or is_aligned):
                return False
            above.rows += block.rows[is_headed:]
            above.lines = block.lines
        elif above.kind == block.kind == "code" and is_cut and not is_slide:
            down = last.bottom + 1.2 * last.size - block.lines[0].bottom
            right = self._shift(sheet) * ((sheet.number - held.page) % 2)
            above.lines += [_moved(line, right, down) for line in block.lines]
        elif not is_slide and is_cut and runs_on(above, block):
            above.lines += block.lines
        else:
            return False
        held.breaks.append((sheet.number, size))
        return True

    def _shift(self, sheet: Sheet) -> float:
        """From this page's left margin to that of the page before, as a book's two sides differ."""
        own, other = (
            min((x for x, n in starts.items() if n > starts.total() / 10), default=None)
            for starts in (self._margins[sheet.number % 2], self._margins[1 - sheet.number % 2])
        )
        return 0 if own is None or other is None else other - own

    def _flush(self) -> None:
        for held in self._open:
            self._write(held)
        self._open = []

    def _write(self, held: _Open) -> None:
        block = held.block
        # What stands to the right of an item's marker belongs to it.
        is_inner = bool(self._indents) and block.kind in ("paragraph", "code") and block.is_placed
        is_inner = is_inner and held.page == self._item_page
        is_inner = is_inner and 4 < min(s.left for s in block.lines) - self._item_left < 60
        is_note = block.kind == "paragraph" and block.lines[0].size < 0.9 * self._item_size
        is_inner = is_inner and not is_note
        if block.kind == "item":
            self._item_page, self._item_left = held.page, block.lines[0].left
            self._item_size = block.lines[0].size
        elif not is_inner:
            self._indents = []
        if not (text := self._markdown(block)):
            return
        if is_inner:
            text = indent(text, " " * self._indents[-1])
        is_tight = self._last_kind == block.kind == "item"
        gap, self._last_kind = "" if not self._parts else "\n" if is_tight else "\n\n", block.kind
        start = self._length + len(gap)
        self._reach(held.page, start)
        for page, before in held.breaks:
            self._reach(page, start + round(len(text) * before / max(1, _size(block))))
        self._parts += gap, text
        self._length = start + len(text)

    def _reach(self, page: int, offset: int) -> None:
        self.page_offsets += [offset] * (page - len(self.page_offsets))

    def _markdown(self, block: Block) -> str:
        if block.kind == "code":
            return fenced(without_controls(code_block(block.lines)))
        if block.kind == "table":
            return self._table(block.rows)
        if block.kind == "heading":
            text = self._prose.text(block.lines)
            self.first_heading = self.first_heading or text
            return heading(min(6, max(1, block.level)), text)
        if block.kind == "item":
            return self._item(block)
        return self._paragraph(block.lines)

    def _paragraph(self, lines: list[Line]) -> str:
        return escape_line_start(self._prose.markdown(lines))

    def _item(self, block: Block) -> str:
        first, marker = block.lines[0], "-"
        is_ordinal = bool(_ORDINAL.fullmatch(block.marker))
        if (is_ordinal or not any(map(str.isalnum, block.marker))) and first.words:
            opening = first.words[0]
            if opening.text.startswith(block.marker) or not opening.text[0].isalnum():
                rest = opening.text[len(block.marker) :]
                words = [replace(opening, text=rest)] * bool(rest) + first.words[1:]
                first, marker = replace(first, words=words), block.marker if is_ordinal else "-"
        del self._indents[block.level :]
        depth = self._indents[-1] if self._indents else 0
        self._indents.append(depth + len(marker) + 1)
        return f"{' ' * depth}{marker} {self._paragraph([first, *block.lines[1:]])}".rstrip()

    def _table(self, rows: list[list[Cell]]) -> str:
        width = max(map(len, rows), default=0)
        texts = [[self._prose.markdown(cell) for cell in row] for row in rows]
        if not any(map(any, texts)):
            return ""
        texts.insert(1, ["---"] * width)
        padded = (row + [""] * (width - len(row)) for row in texts)
        lines = (" | ".join(cell.replace("|", r"\|") for cell in row) for row in padded)
        return "\n".join(f"| {line} |" for line in lines)


def _last_of_body(blocks: list[Block]) -> int:
    """The index of the block above the footnotes, which are numbered and in smaller type."""
    for n in range(max(1, len(blocks) - 8), len(blocks)):
        above, notes = blocks[n - 1], blocks[n:]
        if above.lines and all(note.kind in ("paragraph", "item") and note.lines for note in notes):
            size = above.lines[-1].size * (1.05 if above.kind == "code" else 0.93)
            is_small = all(line.size < size for note in notes for line in note.lines)
            if (
                is_small
                and notes[0].kind == "paragraph"
                and notes[0].lines[0].text[0] in "123456789*†"
            ):
                return n - 1
    return len(blocks) - 1


def _size(block: Block) -> int:
    if block.kind == "table":
        return sum(len(text) + 1 for row in block.rows for text in _texts(row))
    return sum(len(word.text) + 1 for line in block.lines for word in line.words)


def _texts(row: list[Cell]) -> list[str]:
    return [" ".join(line.text for line in cell) for cell in row]


def _moved(line: Line, right: float, down: float) -> Line:
    words = [replace(w, left=w.left + right, right=w.right + right) for w in line.words]
    return Line(words, line.top + down, line.bottom + down, line.size)
