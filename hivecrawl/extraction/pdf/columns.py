"""The order in which to read a page's runs, from its gutters and the order of its drawing."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from hivecrawl.extraction.pdf.cells import are_rows, drawn_lines
from hivecrawl.extraction.pdf.page_model import Box, Line, box_of, side_by_side

_NARROWEST = 0.6  # ems, of a gutter
_TALLEST_ROW = 12  # ems
_MOST_TRIED = 30  # gutters in one region
_PROSE = 8  # ems, the least width of a line of it


class _Gutter(NamedTuple):
    left: float
    right: float
    top: float
    bottom: float


def regions_of(runs: list[Line]) -> list[list[Line]]:
    """Parts of the page in reading order, each of which is read from top to bottom."""
    regions: list[list[Line]] = []
    waiting = [runs] if runs else []
    while waiting:
        region = waiting.pop()
        if parts := _cut(region):
            waiting += [part for part in reversed(parts) if part]
        else:
            regions.append(region)
    return regions


def _cut(runs: list[Line]) -> list[list[Line]] | None:
    """What is above, left of, right of and below the tallest gutter between two columns."""
    if len(runs) < 3:
        return None
    narrowest = _NARROWEST * median(run.size for run in runs)
    lines = drawn_lines(runs)
    # A line that is drawn from side to side is one line, unless the columns are plainly prose.
    attempts = [(list(map(box_of, lines)), False)]
    if sum(len(line) > 1 and sum(map(is_long, line)) > 1 for line in lines) > 2:
        attempts.append(([box_of([run]) for run in runs], True))
    for boxes, may_be_drawn_across in attempts:
        gutters = sorted(_gutters(boxes, narrowest), key=lambda g: g.top - g.bottom)
        for gutter in gutters[:_MOST_TRIED]:
            if not may_be_drawn_across and _is_table_row(gutter, lines):
                continue
            parts: list[list[Line]] = [[], [], [], []]
            for run in runs:
                y, side = (run.top + run.bottom) / 2, 1 + (run.left > gutter.left)
                parts[0 if y < gutter.top else 3 if y > gutter.bottom else side].append(run)
            if parts[1] and parts[2] and _are_columns(parts[1], parts[2], may_be_drawn_across):
                return parts
    return None


def is_long(run: Line) -> bool:
    return run.right - run.left > _PROSE * run.size


def _is_table_row(gutter: _Gutter, lines: list[list[Line]]) -> bool:
    """Whether a short gutter goes on through a line next to it that is drawn from side to side."""
    x = (gutter.left + gutter.right) / 2
    for line in lines:
        box, size = box_of(line), line[0].size
        is_next = gutter.top - 2.5 * size < box.bottom and box.top < gutter.bottom + 2.5 * size
        if is_next and box.left < x < box.right and not any(r.left < x < r.right for r in line):
            return gutter.bottom - gutter.top < _TALLEST_ROW * size
    return False


def _gutters(boxes: list[Box], narrowest: float) -> Iterator[_Gutter]:
    """Strips of white that run down between boxes."""
    left, right = min(box.left for box in boxes), max(box.right for box in boxes)
    tops: dict[tuple[float, float], float] = {}  # of the strips that are open, by their sides
    last = 0.0
    for band in [*_bands(boxes), []]:
        going_on: dict[tuple[float, float], float] = {}
        ended = dict(tops)
        for start, end in _gaps(band, left, right, narrowest) if band else ():
            for sides, top in tops.items():
                shared = max(start, sides[0]), min(end, sides[1])
                if shared[1] - shared[0] >= narrowest:
                    going_on[shared] = min(top, going_on.get(shared, top))
                    ended.pop(sides, None)
            going_on.setdefault((start, end), band[0].top)
        # Of the strips that end together in one gap, the tallest.
        found: list[_Gutter] = []
        for (start, end), top in sorted(ended.items(), key=lambda strip: strip[1]):
            is_inner = left < start and end < right
            if is_inner and not any(start <= s.left and s.right <= end for s in found):
                found.append(_Gutter(start, end, top, last))
        yield from found
        tops, last = going_on, max((box.bottom for box in band), default=0)


def _bands(boxes: list[Box]) -> list[list[Box]]:
    bands: list[list[Box]] = []
    bottom = 0.0
    for box in sorted(boxes, key=lambda box: box.top):
        if not bands or (box.top + box.bottom) / 2 > bottom:
            bands.append([])
        bottom = max(bottom, box.bottom) if bands[-1] else box.bottom
        bands[-1].append(box)
    return bands


def _gaps(
    band: list[Box], left: float, right: float, narrowest: float
) -> Iterator[tuple[float, float]]:
    for box in sorted(band):
        if box.left - left >= narrowest:
            yield left, box.left
        left = max(left, box.right)
    if right - left >= narrowest:
        yield left, right


def _are_columns(left: list[Line], right: list[Line], may_be_drawn_across: bool) -> bool:
    """And not the two sides of a table, or a form's labels and values."""
    one, other = box_of(left), box_of(right)
    if one.bottom < other.top or other.bottom < one.top:
        return False
    ends = [row[-1] for row in side_by_side(left)]
    starts = [row[0] for row in side_by_side(right)]
    rows = min(len(ends), len(starts))
    is_prose = _is_prose(ends) and _is_prose(starts)
    crossings = _crossings(left, right)
    if may_be_drawn_across:
        return is_prose and crossings > rows / 2
    if crossings > 1:
        return is_prose and crossings < 3
    return is_prose or (max(len(ends), len(starts)) > 1 and not are_rows(ends, starts))


def _crossings(left: list[Line], right: list[Line]) -> int:
    """How often the drawing goes from the left to what is level with it, as in a table's row."""
    on_left = set(map(id, left))
    drawn = sorted(left + right, key=lambda run: run.order)
    stretches = [(key, box_of(list(g))) for key, g in groupby(drawn, lambda r: id(r) in on_left)]
    pairs = pairwise(stretches)
    return sum(is_left and a.top < b.bottom and b.top < a.bottom for (is_left, a), (_, b) in pairs)


def _is_prose(lines: list[Line]) -> bool:
    """Most lines fill the column, and many go on with the sentence of the line above."""
    widths = sorted(line.right - line.left for line in lines)
    usual = widths[len(widths) * 3 // 4]
    full = [line for line in lines if line.right - line.left > 0.8 * usual and is_long(line)]
    carried = sum(
        a.is_over(b) and b.text[0].isalpha() and not b.text[0].isupper() for a, b in pairwise(lines)
    )
    return len(full) >= max(3, len(lines) / 2) and carried >= len(lines) / 3
