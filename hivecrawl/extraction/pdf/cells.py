"""A region's runs as rows of cells. A line of prose is a row of one cell."""

import re
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from hivecrawl.extraction.pdf.page_model import (
    Cell,
    Line,
    box_of,
    is_number,
    line_of,
    run_of,
    side_by_side,
)

Row = list[Cell]

MARKER = re.compile(r"[^\w\s]|o|\(?(?:\d{1,2}|[a-zA-Z]|[ivx]{2,4})[.)]|\[\w{1,8}\]")  # of an item
FIGURE_GAP = 0.45  # ems between two numbers; a space within one is narrower
_CELL_GAP = 1.0
_LABEL = 9  # ems, the usual width of one at most
_LONGEST_CELL = 50  # runs
_CURRENCIES = ("$", "€", "£", "¥")


def rows_in(runs: list[Line]) -> list[Row]:
    lines = side_by_side(runs)
    rows: list[Row] = []
    for start, end in _spans(lines):
        row = (
            _wrapped_row([run for line in lines[start:end] for run in line])
            if end - start > 1
            else []
        )
        if row:
            rows.append(row)
            continue
        for line in lines[start:end]:
            cells = cells_of(line)
            if rows and len(cells) == 1 and _ends_last_cell(rows[-1], cells[0]):
                rows[-1][-1].append(cells[0])
            else:
                rows.append([[cell] for cell in cells])
    return rows


def _spans(lines: list[list[Line]]) -> Iterator[tuple[int, int]]:
    """The lines of each row. After a cell of several lines, the drawing goes up to the next."""
    drawn = sorted(
        ((run, n) for n, line in enumerate(lines) for run in line), key=lambda p: p[0].order
    )
    reach = list(range(len(lines)))
    for n, ((last, below), (run, above)) in enumerate(pairwise(drawn)):
        if run.bottom > last.bottom - 0.3 * last.size or run.left < last.right or above > below:
            continue
        between = [other for line in lines[above : below + 1] for other in line]
        if any(other.left < last.right and run.left < other.right for other in between):
            continue
        # If the next cell is centred, this one begins as far above it as it ends below it.
        overhang = last.bottom - max(other.bottom for other in between if other.left > last.right)
        highest = run.top - overhang - 0.3 * last.size
        for earlier, level in reversed(drawn[max(0, n - _LONGEST_CELL) : n]):
            if earlier.top < highest or earlier.right > run.left or level > below:
                break
            above = min(above, level)
        reach[above] = max(reach[above], below)
    start = end = 0
    for n, below in enumerate(reach):
        end = max(end, below)
        if n == end:
            yield start, n + 1
            start = n + 1


def _wrapped_row(runs: list[Line]) -> Row:
    """Nothing if the runs are several rows of a table that was drawn a column at a time."""
    columns: list[list[Line]] = []
    right = 0.0
    for part in sorted((part for run in runs for part in cells_of([run])), key=lambda s: s.left):
        if not columns or part.left > right + FIGURE_GAP * part.size:
            columns.append([])
        right = max(right, part.right) if columns[-1] else part.right
        columns[-1].append(part)
    row = [list(map(line_of, drawn_lines(column))) for column in columns]
    wrapped = [cell for cell in row if len(cell) > 1]
    return [] if any(are_rows(one, other) for one, other in pairwise(wrapped)) else row


def _ends_last_cell(row: Row, line: Line) -> bool:
    last = row[-1][-1]
    if len(row) < 2 or not last.is_over(line) or is_number(line.text):
        return False
    return 0 < line.order - last.order <= len(last.words) and line.left > box_of(row[-2]).right


def drawn_lines(runs: list[Line]) -> list[list[Line]]:
    """The runs in the order of their drawing, with those together that go on along one line."""
    lines: list[list[Line]] = []
    for run in sorted(runs, key=lambda run: run.order):
        if lines and run.is_beside(lines[-1][-1]) and run.left > lines[-1][-1].left:
            lines[-1].append(run)
        else:
            lines.append([run])
    return lines


def are_rows(left: list[Line], right: list[Line]) -> bool:
    """Whether lines that stand side by side belong together, and not to the lines under them."""
    fewer, more = sorted((left, right), key=len)
    if sum(any(map(line.is_beside, more)) for line in fewer) < 0.8 * len(fewer):
        return False
    sides = left, right
    if any(sum(is_number(line.text) for line in side) > len(side) / 2 for side in sides):
        return True
    if sum(line.text.endswith((":", "_")) for line in left) > len(left) / 2:
        return True
    is_narrow = any(median((s.right - s.left) / s.size for s in side) < _LABEL for side in sides)
    is_loose = all(sum(a.is_over(b) for a, b in pairwise(side)) < len(side) / 3 for side in sides)
    return is_narrow and is_loose


def cells_of(runs: list[Line]) -> list[Line]:
    """The parts of a line that gaps set apart. An item's marker is not set apart from its text."""
    line = line_of(runs)
    words, size = line.words, line.size
    gaps = [(b.left - a.right) / size for a, b in pairwise(words)]
    if max(gaps, default=0) <= FIGURE_GAP:
        return [line]
    is_justified = len(gaps) > 6 and FIGURE_GAP < median(gaps) < _CELL_GAP
    widest = 3.2 * median(gaps) if is_justified else _CELL_GAP
    cuts = [
        gap > widest or (gap > FIGURE_GAP and is_number(a.text) and is_number(b.text))
        for gap, (a, b) in zip(gaps, pairwise(words), strict=True)
    ]
    for n, word in enumerate(words[:-1]):
        if word.text in _CURRENCIES and is_number(words[n + 1].text):  # flush left in its cell
            is_suffix = n and gaps[n - 1] < FIGURE_GAP < gaps[n] and is_number(words[n - 1].text)
            cuts[n] = cuts[n] and bool(is_suffix)
            if n and gaps[n - 1] > FIGURE_GAP:
                cuts[n - 1] = True
    if MARKER.fullmatch(words[0].text) and gaps[0] < 3:
        cuts[0] = False
    orders = {id(word): run.order for run in runs for word in run.words}
    cells = list(split(line, cuts))
    for cell in cells:
        cell.order = orders[id(cell.words[0])]
    return cells


def split(line: Line, cuts: list[bool]) -> Iterator[Line]:
    """`cuts` has an entry for each gap between words."""
    ends = [n for n, is_cut in enumerate(cuts, 1) if is_cut]
    for start, end in pairwise([0, *ends, len(line.words)]):
        yield run_of(line.words[start:end], line.order) if ends else line
