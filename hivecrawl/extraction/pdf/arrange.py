"""Blocks from the plain reading alone, for a page that liteparse misread."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median_low
from typing import NamedTuple

from hivecrawl.extraction.pdf.cells import MARKER, Row, rows_in
from hivecrawl.extraction.pdf.columns import regions_of
from hivecrawl.extraction.pdf.grid import built, table_break, table_end
from hivecrawl.extraction.pdf.layout import Area
from hivecrawl.extraction.pdf.page_model import Block, Line, Word, box_of, line_of, rows_of

_BULLETS = "•◦▪■●‣\uf0b7\uf0a7"
_STOPS = (".", ":", "!", "?", "。", "؟")
_LARGE = 1.3  # times the size of the page's text, for a heading
_LONGEST_HEADING = 16  # words


class Found(NamedTuple):
    """One of liteparse's blocks with the plain reading's words in it."""

    area: Area
    runs: list[Line]  # in reading order
    block: Block


class _Hints(NamedTuple):
    owners: dict[int, Found]  # by each word's id
    font: str  # of most of the page's text
    size: int


def arranged(runs: list[Line], found: list[Found]) -> list[tuple[Block, Area | None]]:
    """Each block with liteparse's area, if it has just that area's words.

    liteparse's sound tables are kept, and it still says which lines are headings and items.
    """
    if not runs:
        return []
    owners = {id(word): part for part in found for run in part.runs for word in run.words}
    tables = {
        id(stand_in): (stand_in, part)
        for part in found
        if part.block.rows
        for stand_in in [_stand_in(part)]
    }
    taken = {id(run) for _, part in tables.values() for run in part.runs}
    loose = [run for run in runs if id(run) not in taken] + [line for line, _ in tables.values()]
    styles = Counter[tuple[str, int]]()
    for run in runs:
        styles[run.style] += len(run.text)
    hints = _Hints(owners, *max(styles, key=styles.__getitem__))
    result: list[tuple[Block, Area | None]] = []
    for region in regions_of(loose):
        region.sort(key=lambda run: run.top + run.bottom)
        for is_table, group in groupby(region, lambda run: id(run) in tables):
            if is_table:
                result += [(tables[id(run)][1].block, None) for run in group]
                continue
            for block in _blocks(list(group), hints):
                result.append((block, _whole_area(block, owners)))
    return _continued(result)


def _continued(blocks: list[tuple[Block, Area | None]]) -> list[tuple[Block, Area | None]]:
    """A sentence that a sidebar or a figure interrupts is read to its end first."""
    starts = {block.lines[0].order: block for block, _ in blocks if _is_prose(block)}
    result, taken = [], set()
    for block, area in blocks:
        if id(block) in taken:
            continue
        taken.add(id(block))
        while _is_prose(block) and (rest := starts.get(block.lines[-1].order + 1)):
            if id(rest) in taken or not _runs_into(block.lines[-1], rest.lines[0]):
                break
            taken.add(id(rest))
            block.lines, area = block.lines + rest.lines, None
        result.append((block, area))
    return result


def _is_prose(block: Block) -> bool:
    return block.kind == "paragraph" and not block.is_row


def _runs_into(last: Line, first: Line) -> bool:
    if len(last.words) < 4 or last.text.endswith(_STOPS) or last.style != first.style:
        return False
    return first.text[0].islower() and (last.is_over(first) or first.top < last.top)


def _stand_in(table: Found) -> Line:
    box, first = box_of(table.runs), min(table.runs, key=lambda run: run.order)
    return Line([Word("table", box.left, box.right)], box.top, box.bottom, first.size, first.order)


def _whole_area(block: Block, owners: dict[int, Found]) -> Area | None:
    words = {id(word) for line in block.lines for word in line.words}
    owner = owners.get(id(block.lines[0].words[0]))
    is_whole = owner and words == {id(word) for run in owner.runs for word in run.words}
    return owner.area if owner and is_whole else None


def _blocks(runs: list[Line], hints: _Hints) -> Iterator[Block]:
    rows, start = rows_in(runs), 0
    prose: list[Line] = []
    while start < len(rows):
        end = table_end(rows, start) if len(rows[start]) > 1 else start + 1
        table = built(rows[start:end])
        while not table and (shorter := table_break(rows, start, end)):
            table, end = built(rows[start:shorter]), shorter
        stretch, start = rows[start:end], end
        if (
            table
            or sum(len(row) > 2 for row in stretch) > 1
            or any(cell[1:] for row in stretch for cell in row)
        ):
            yield from _paragraphs(prose, hints)
            yield from [_table(table)] if table else _plain_rows(stretch, hints)
            prose = []
        else:
            prose += [line_of([cell[0] for cell in row]) for row in stretch]
    yield from _paragraphs(prose, hints)


def _table(rows: list[Row]) -> Block:
    return Block("table", rows_of([s for row in rows for cell in row for s in cell]), rows=rows)


def _plain_rows(rows: list[Row], hints: _Hints) -> Iterator[Block]:
    """A wrong table is worse than none."""
    for row in rows:
        if any(len(cell) > 1 for cell in row):
            yield from (block for cell in row for block in _paragraphs(cell, hints))
        else:
            yield Block("paragraph", [line_of([cell[0] for cell in row])], is_row=True)


def _paragraphs(lines: list[Line], hints: _Hints) -> Iterator[Block]:
    if not lines:
        return
    steps = [(b.bottom - a.bottom) / max(a.size, b.size) for a, b in pairwise(lines)]
    leading = min(2.2, median_low([step for step in steps if step > 0.9] or [1.2]))
    right = max(line.right for line in lines)
    block = _opened(lines[0], hints)
    for (above, line), step in zip(pairwise(lines), steps, strict=True):
        new = _opened(line, hints)
        is_apart = step > 1.25 * leading or abs(line.size - above.size) > 0.15 * above.size
        room = right - above.right - (line.words[0].right - line.left)
        has_ended = room > 2 * line.size and above.text.endswith(_STOPS)
        is_indented = line.size < line.left - above.left < 4 * line.size and room > 0
        is_other = new.kind == "item" or (new.kind == "heading") != (block.kind == "heading")
        if is_apart or has_ended or is_other or (is_indented and block.kind == "paragraph"):
            yield block
            block = new
        else:
            block.lines.append(line)
    yield block


def _opened(line: Line, hints: _Hints) -> Block:
    """The block that a line would begin."""
    owners, font, body = hints
    first, owner = line.words[0], owners.get(id(line.words[0]))
    if owner and owner.block.kind == "item" and owner.runs[0].words[0] is first:
        if MARKER.fullmatch(owner.block.marker):
            return Block("item", [line], owner.block.level, owner.block.marker)
    elif first.text in _BULLETS and len(line.words) > 1:
        return Block("item", [line], 0, first.text)
    stands_out = line.size > body + 0.7 or all(word.font != font for word in line.words)
    if owner and owner.block.kind == "heading" and stands_out:
        return Block("heading", [line], owner.block.level)
    is_large = line.size > _LARGE * body and len(line.words) <= _LONGEST_HEADING
    if is_large and sum(map(str.isalpha, line.text)) > 2:
        return Block("heading", [line], 1 if line.size > 1.7 * body else 2)
    return Block("paragraph", [line])
