"""Tables that liteparse reads a column at a time, and prose that it takes for a table."""

from collections.abc import Iterator
from itertools import pairwise

from hivecrawl.extraction.pdf.page_model import Block, Cell, Line

_LONGEST_KEY = 4  # words, in the first column


def with_tables(blocks: list[Block]) -> list[Block]:
    blocks = [Block("paragraph", b.lines) if _is_prose(b) else b for b in blocks]
    for head in [block for block in blocks if _may_head(block)]:
        if not any(block is head for block in blocks):
            continue
        others = (b for b in blocks if _may_head(b) and b.lines[0].left > head.lines[0].right)
        if other := next((b for b in others if b.lines[0].is_beside(head.lines[0])), None):
            blocks = _with_table(blocks, head, other)
    return blocks


def has_columns(line: Line, gap: float) -> bool:
    """The gap is in ems."""
    return any(b.left - a.right > gap * line.size for a, b in pairwise(line.words))


def _is_prose(block: Block) -> bool:
    """The rules of a header, a code block and the footnotes can look like a grid."""
    if block.kind != "table" or not block.is_placed or len(block.rows[0]) < 2:
        return False
    long = sum(len(line.words) > 10 and not has_columns(line, 0.7) for line in block.lines)
    width = max(line.right for line in block.lines) - min(line.left for line in block.lines)
    across = sum(s.right - s.left > 0.95 * width and not has_columns(s, 0.7) for s in block.lines)
    return across > 2 and long > len(block.lines) / 3


def _may_head(block: Block) -> bool:
    if block.kind not in ("heading", "paragraph") or not block.is_placed or block.is_listed:
        return False
    words = block.lines[0].words
    return len(words) <= _LONGEST_KEY and all(word.mark == "**" for word in words)


def _with_table(blocks: list[Block], head: Block, other: Block) -> list[Block]:
    keys, values = list(_column(blocks, head, other)), list(_column(blocks, other, head))
    key_lines = [line for block in keys for line in block.lines]
    if not key_lines:
        return blocks
    rows: list[list[Cell]] = [[[line], []] for line in key_lines]
    taken, row = keys, 0
    for block in values:
        if block.lines[0].top > key_lines[-1].bottom + key_lines[-1].size:
            break
        taken = [*taken, block]
        for line in block.lines:
            row = next((n for n, key in enumerate(key_lines) if key.is_beside(line)), row)
            rows[row][1].append(line)
    if len(rows) < 2 or not all(value for _, value in rows):
        return blocks
    table = Block("table", [line for block in taken for line in block.lines], rows=rows)
    table.lines.sort(key=lambda line: line.bottom)
    gone = {id(block) for block in taken}
    return [table if b is head else b for b in blocks if b is head or id(b) not in gone]


def _column(blocks: list[Block], head: Block, other: Block) -> Iterator[Block]:
    """The head and the blocks that follow flush under it. A first column holds only short lines."""
    first = head.lines[0]
    is_first, bottom = first.left < other.lines[0].left, first.top
    for block in blocks[next(n for n, b in enumerate(blocks) if b is head) :]:
        if block.kind == "table" or not block.is_placed or block.is_listed:
            return
        top = block.lines[0]
        if abs(top.left - first.left) > 1 or not -top.size < top.top - bottom < 4 * top.size:
            return
        if is_first and any(len(line.words) > _LONGEST_KEY for line in block.lines):
            return
        bottom = block.lines[-1].bottom
        yield block
