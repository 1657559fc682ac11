"""Amend a choice of blocks so that it does not tear a page's structures apart."""

from itertools import accumulate

from hivecrawl.extraction.html.select.outline import Box, Outline
from hivecrawl.extraction.html.select.regions import Regions
from hivecrawl.extraction.html.tags import CODE_BLOCKS, HEADINGS, names

LAYOUT = names("div section article main body header footer nav aside form center noscript")

_WHOLES = CODE_BLOCKS | names("table ul ol dl blockquote details")
_ENOUGH_OF_A_WHOLE = 0.4
_LONGEST_LOOK = 50  # blocks after a heading, or wrappers around it
_LONG_CELL, _LONGEST_CELL = 200, 1000  # characters


def kept_sizes(outline: Outline, kept: list[bool]) -> list[int]:
    """The size of the kept text before each block, and in all."""
    sizes = (block.size * keep for block, keep in zip(outline.blocks, kept, strict=True))
    return list(accumulate(sizes, initial=0))


def keep_structure(regions: Regions, kept: list[bool]) -> list[bool]:
    _keep_wholes(regions, kept)
    _match_headings(regions, kept)
    return kept


def _keep_wholes(regions: Regions, kept: list[bool]) -> None:
    """Code, tables and lists stay or go whole, unless they only hold cards, posts or columns."""
    boxes = regions.outline.boxes
    lays_out = [False] * len(boxes)
    for place in range(len(boxes) - 1, 0, -1):
        box = boxes[place]
        if lays_out[place] or _is_layout(regions, box):
            lays_out[box.parent] = True
    running = kept_sizes(regions.outline, kept)
    done = 0
    for box, is_layout in zip(boxes, lays_out, strict=True):
        if box.tag in _WHOLES and box.start >= done and (not is_layout or box.tag in CODE_BLOCKS):
            keep = running[box.end] - running[box.start] >= _ENOUGH_OF_A_WHOLE * regions.size(box)
            kept[box.start : box.end] = [keep] * (box.end - box.start)
            done = box.end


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
    for box in reversed(outline.boxes):
        if box.tag not in HEADINGS or box.tag == "h1" or box.start == box.end:
            continue
        section, first = kept[box.end : _section_end(outline, box)], outline.blocks[box.start]
        if section and section[0] and not regions.is_chrome[box.start]:
            kept[box.start : box.end] = [True] * (box.end - box.start)
        elif len(section) > 1 and not any(section) and first.links == first.local_links:
            kept[box.start : box.end] = [False] * (box.end - box.start)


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
