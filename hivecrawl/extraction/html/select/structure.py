"""Amend a choice of blocks so that it does not tear a page's structures apart."""

from itertools import accumulate
from operator import mul

from hivecrawl.extraction.html.select.outline import Box, Outline
from hivecrawl.extraction.html.select.regions import Regions, mark
from hivecrawl.extraction.html.tags import CODE_BLOCKS, HEADINGS, names

LAYOUT = names("div section article main body header footer nav aside form center noscript")

_WHOLES = CODE_BLOCKS | names("table ul ol dl blockquote details")
_ENOUGH_OF_A_WHOLE = 0.4
_LONGEST_LOOK = 50  # blocks after a heading, or wrappers around it
_LONG_CELL, _LONGEST_CELL = 200, 1000  # characters


def kept_sizes(regions: Regions, kept: list[bool]) -> list[int]:
    """The size of the kept text before each block, and in all."""
    return list(accumulate(map(mul, regions.sizes, kept), initial=0))


def smallest_box(regions: Regions, running: list[int], share: float) -> Box:
    """The innermost box that holds this share of the text whose running sizes are given."""
    boxes, enough = regions.outline.boxes, share * running[-1]
    return next(box for box in reversed(boxes) if running[box.end] - running[box.start] >= enough)


def keep_structure(regions: Regions, kept: list[bool]) -> list[bool]:
    _keep_wholes(regions, kept)
    _match_headings(regions, kept)
    return kept


def _keep_wholes(regions: Regions, kept: list[bool]) -> None:
    """Code, tables and lists stay or go whole, unless they only hold cards, posts or columns."""
    running, done = kept_sizes(regions, kept), 0
    for box in regions.tagged(_WHOLES):
        held, size = running[box.end] - running[box.start], regions.size(box)
        is_torn = box.start >= done and 0 < held < size
        if is_torn and (box.tag in CODE_BLOCKS or not _lays_out(regions, box)):
            mark(kept, box, held >= _ENOUGH_OF_A_WHOLE * size)
            done = box.end


def _lays_out(regions: Regions, whole: Box) -> bool:
    boxes, seen = regions.outline.boxes, set()
    for block in regions.outline.blocks[whole.start : whole.end]:
        number = block.box
        while number not in seen and (box := boxes[number]) is not whole:
            if _is_layout(regions, box):
                return True
            seen.add(number)
            number = box.parent
    return False


def is_column(regions: Regions, box: Box) -> bool:
    """A cell with so much of the page in it that its table must be the page's layout."""
    if box.tag != "td" or (size := regions.size(box)) < _LONG_CELL:
        return False
    is_most = 2 * size > regions.size(regions.outline.boxes[0])
    return is_most or (box.end - box.start > 2 and size > _LONGEST_CELL)


def _is_layout(regions: Regions, box: Box) -> bool:
    if box.tag == "td":
        return is_column(regions, box)
    return box.end - box.start > (box.tag in LAYOUT) and (box.tag in LAYOUT or box.tag in HEADINGS)


def _match_headings(regions: Regions, kept: list[bool]) -> None:
    """A heading goes with its section. One that links elsewhere is an entry in its own right."""
    outline = regions.outline
    for box in reversed(regions.tagged(HEADINGS - {"h1"})):
        if len(set(kept[box.start : box.end + 1])) == 1:  # it agrees with what follows
            continue
        section, first = kept[box.end : _section_end(outline, box)], outline.blocks[box.start]
        # With no section, as above a heading of higher rank, it goes with the text on both sides.
        around = kept[max(box.start - 1, 0)] and box.end < len(kept) and kept[box.end]
        if (section[0] if section else around) and not regions.is_chrome[box.start]:
            mark(kept, box, True)
        elif len(section) > 1 and not any(section) and first.links == first.local_links:
            mark(kept, box, False)


def _section_end(outline: Outline, heading: Box) -> int:
    boxes = outline.boxes
    around = boxes[heading.parent]
    for _ in range(_LONGEST_LOOK):
        if around.end > heading.end or around.parent < 0:
            break
        around = boxes[around.parent]
    last = min(around.end, heading.end + _LONGEST_LOOK)
    for place in range(heading.end, last):
        tag = boxes[outline.blocks[place].box].tag
        if tag in HEADINGS and tag <= heading.tag:
            return place
    return last
