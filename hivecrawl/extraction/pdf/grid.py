"""A table's rows and columns: liteparse's if the words' positions bear them out, or else ours."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from hivecrawl.extraction.pdf.cells import FIGURE_GAP, Row, cells_of, split
from hivecrawl.extraction.pdf.layout import Text
from hivecrawl.extraction.pdf.page_model import (
    Cell,
    Line,
    WordIndex,
    box_of,
    is_number,
    letters,
    rows_of,
    side_by_side,
)

_SPACE = 0.4  # ems at most, within a sentence
_HEADER_ROWS = 2  # at most, whose cells may span columns


def checked(cells: list[list[Text]], runs: list[Line]) -> list[Row]:
    """liteparse's cells with the page's words in them, or nothing if they do not fit."""
    index, places = WordIndex(runs), dict[int, tuple[int, int]]()
    for y, texts in enumerate(cells):
        for x, (text, box) in enumerate(texts):
            words = index.within(box) if box and text else []
            own = letters("".join([word.text for word in words]))
            if "$" not in text and sorted(own) != sorted(letters(text)):
                return []
            for word in words:
                places.setdefault(id(word), (y, x))  # a cell that spans others is given for each
    rows: list[Row] = [[[] for _ in texts] for texts in cells]
    for run in runs:
        if any(id(word) not in places for word in run.words):
            return []
        parts = list(split(run, [places[id(a)] != places[id(b)] for a, b in pairwise(run.words)]))
        if any(b.left - a.right < _SPACE * run.size for a, b in pairwise(parts)):
            return []
        for part in parts:
            y, x = places[id(part.words[0])]
            rows[y][x].append(part)
    rows = [[rows_of(c) if len(c) > 1 else c for c in row] for row in rows if any(row)]
    fullest = [cell[0] for cell in max(rows, key=_filled, default=[]) if cell]
    if len(fullest) < 2 or _is_merged(rows) or _parts_prose(rows):
        return []
    return [row[::-1] for row in rows] if fullest[0].left > fullest[-1].left else rows


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _lines(row: Row) -> list[Line]:
    return [line for cell in row for line in cell]


def _is_merged(rows: list[Row]) -> bool:
    """Whether some cells hold the words of two columns or rows, or the rows are out of order."""
    tops = [min(line.top for line in _lines(row)) for row in rows]
    if any(below < above + 1 for above, below in pairwise(tops)):
        return True
    if sum(len(cells_of([s])) > 1 for row in rows for s in _lines(row)) > min(1, len(rows) // 4):
        return True
    for n, row in enumerate(rows):
        if any(len(cell) > 1 for cell in row):
            column = {id(line): x for x, cell in enumerate(row) for line in cell}
            levels = [{column[id(s)]: s for s in level} for level in side_by_side(_lines(row))]
            if any(_is_new_row(above, below, n == 0) for above, below in pairwise(levels)):
                return True
    return False


def _parts_prose(rows: list[Row]) -> bool:
    """Whether sentences run on from row to row, as when columns of text are taken for cells."""
    pairs = [
        (upper[-1], lower[0])
        for above, below in pairwise(rows)
        for upper, lower in zip(above, below, strict=False)
        if upper and lower
    ]
    drawn = [(a, b) for a, b in pairs if b.order == a.order + 1]
    fewest = 4 if len(drawn) > 0.8 * len(pairs) else 2  # words; it may be drawn column by column
    carried = (
        len(a.words) >= fewest and a.is_over(b) and not b.text[0].isupper() for a, b in drawn
    )
    return sum(carried) > len(rows) // 8


def _is_new_row(above: dict[int, Line], below: dict[int, Line], is_header: bool) -> bool:
    """Whether a line of cells, by column, cannot be the rest of the cells on the line above."""
    pairs = [(above[x], line) for x, line in below.items() if x in above]
    if len(below) > 1 and sum(is_number(a.text) and is_number(b.text) for a, b in pairs) > (
        len(pairs) > 3
    ):
        return True
    if len(pairs) < 2 or min(above) not in below:
        return False
    if any(b.text[0].islower() or b.text[0] == "(" or a.text[-1] in ",-/&" for a, b in pairs):
        return False
    is_apart = all(b.bottom - a.bottom > 1.7 * b.size for a, b in pairs)
    return is_apart or (not is_header and len(pairs) == len(above) > 2)


def table_end(rows: list[Row], start: int) -> int:
    """Where the table ends that may begin at a row. Two rows of one cell may lie within it."""
    end, widest, size = start + 1, rows[start], rows[start][0][0].size
    for n in range(start + 1, len(rows)):
        row, box = rows[n], box_of(_lines(rows[n]))
        gap = box.top - max(line.bottom for line in _lines(rows[n - 1]))
        if gap > 2.5 * size or n - end > 2 or min(s.size for s in _lines(row)) > 1.15 * size:
            break
        if len(row) > 1:
            end, widest = n + 1, max(widest, row, key=len)
        elif sum(b.left < box.right and box.left < b.right for b in map(box_of, widest)) > 1:
            break
        elif n == end and box.left > box_of(widest[0]).right:
            end += any(cell[-1].is_over(row[0][0]) for cell in rows[n - 1])
    return end


def table_break(rows: list[Row], start: int, end: int) -> int | None:
    """Where these rows may be two tables: at the first wide gap or row of one cell."""
    boxes = [box_of(_lines(row)) for row in rows[start:end]]
    gaps = [below.top - above.bottom for above, below in pairwise(boxes)]
    wide = median(gaps) + 0.6 * rows[start][0][0].size if gaps else 0
    breaks = (n for n, gap in enumerate(gaps, start + 1) if gap > wide or len(rows[n]) < 2)
    return next(breaks, None)


@dataclass(slots=True, eq=False)
class _Column:
    left: float
    right: float
    cells: dict[int, Cell]  # by the number of the row


def built(rows: list[Row]) -> list[Row]:
    """The table that these rows make, or nothing if their cells are not set in columns."""
    columns = _columns(rows) if sum(len(row) > 1 for row in rows) > 1 else []
    table: list[Row] = []
    for n in range(len(rows) if columns else 0):
        row = [list(column.cells.get(n, [])) for column in columns]
        if table and _goes_on(table[-1], row, is_header=len(table) == 1):
            table[-1] = [above + cell for above, cell in zip(table[-1], row, strict=True)]
        else:
            table.append(row)
    is_full = sum(map(_filled, table)) > 0.5 * len(table) * len(columns)
    return table if len(table) > 1 and is_full else []


def _columns(rows: list[Row]) -> list[_Column]:
    columns: list[_Column] = []
    misfits = set()
    for n in sorted(range(len(rows)), key=lambda n: -len(rows[n])):  # the fullest show them best
        for cell, under in _placed(rows[n], columns):
            left, _, right, _ = box_of(cell)
            if not under:
                columns.append(_Column(left, right, {n: cell}))
                continue
            column = min(under, key=lambda column: (n in column.cells, column.left))
            if len(under) == 1:
                column.left, column.right = min(column.left, left), max(column.right, right)
            if other := column.cells.get(n):
                if is_number(cell[0].text) and is_number(other[0].text):
                    return []
                cell = other + cell
            if other or (len(under) > 1 and n >= _HEADER_ROWS):
                misfits.add(n)
            column.cells[n] = cell
    merged: list[_Column] = []
    for column in sorted(columns, key=lambda column: column.left):
        if merged and _is_header_of(merged[-1], column):
            merged[-1].cells |= column.cells
        else:
            merged.append(column)
    return merged if len(merged) > 1 and len(misfits) <= len(rows) // 4 else []


def _is_header_of(one: _Column, other: _Column) -> bool:
    """Either way round. A header need not be aligned as its column is."""
    is_shared = one.cells.keys() & other.cells.keys()
    return not is_shared and min(max(one.cells), max(other.cells)) < _HEADER_ROWS


def _placed(row: Row, columns: list[_Column]) -> Iterator[tuple[Cell, list[_Column]]]:
    """Each cell with the columns that it overlaps. Narrow gaps part one that overlaps several."""

    def under(left: float, right: float) -> list[_Column]:
        return [column for column in columns if column.left < right and left < column.right]

    for cell in row:
        left, _, right, _ = box_of(cell)
        if len(found := under(left, right)) < 2 or len(cell) > 1:
            yield cell, found
            continue
        cuts = [
            b.left - a.right > FIGURE_GAP * cell[0].size
            and under(left, a.right)[-1:] != under(b.left, right)[:1]
            for a, b in pairwise(cell[0].words)
        ]
        yield from (([part], under(part.left, part.right)) for part in split(cell[0], cuts))


def _goes_on(row: Row, rest: Row, is_header: bool) -> bool:
    """Whether a line holds the rest of the row's cells, in a table that is drawn line by line."""
    above = {x: cell[-1] for x, cell in enumerate(row) if cell}
    below = {x: cell[0] for x, cell in enumerate(rest) if cell}
    stacked = [(above[x], line) for x, line in below.items() if x in above]
    if not stacked:  # cells that are centred in their row
        return any(a.bottom > b.top + 0.2 * b.size for a in above.values() for b in below.values())
    if any(not a.is_over(b) or a.style != b.style or is_number(b.text) for a, b in stacked):
        return False
    if 0 in below:
        return 1 in (len(above), len(below)) and below[0].text[0].islower()
    return len(stacked) == len(below) and not _is_new_row(above, below, is_header)
