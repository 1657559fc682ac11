"""Rules that hold a page's tables, lists, code blocks and sections together."""

from hivecrawl.extraction.html.select.outline import Box, Outline
from hivecrawl.extraction.html.select.regions import Regions, mark
from hivecrawl.extraction.html.select.verdicts import Evidence, Verdicts, kept_sizes
from hivecrawl.extraction.html.tags import CODE_BLOCKS, HEADINGS, names

LAYOUT = names("div section article main body header footer nav aside form center noscript")

_WHOLES = CODE_BLOCKS | names("table ul ol dl blockquote details")
_ENOUGH_OF_A_WHOLE = 0.4
_LONGEST_LOOK = 50  # blocks after a heading, or wrappers around it
_LONG_CELL, _LONGEST_CELL = 200, 1000  # characters
HEADLINE_REACH = 15  # blocks between a headline and its text


def match_parts(page: Evidence, verdicts: Verdicts) -> None:
    """Keep or drop code, a table or a list whole, unless it only lays out cards or columns."""
    regions, kept = page.regions, verdicts.kept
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
    """Whether a cell holds so much of the page that its table must be the page's layout."""
    if box.tag != "td" or (size := regions.size(box)) < _LONG_CELL:
        return False
    is_most = 2 * size > regions.size(regions.outline.boxes[0])
    return is_most or (box.end - box.start > 2 and size > _LONGEST_CELL)


def _is_layout(regions: Regions, box: Box) -> bool:
    if box.tag == "td":
        return is_column(regions, box)
    return box.end - box.start > (box.tag in LAYOUT) and (box.tag in LAYOUT or box.tag in HEADINGS)


def match_headings(page: Evidence, verdicts: Verdicts) -> None:
    """Keep or drop a heading with its section. One that links to another page is not dropped."""
    regions, kept = page.regions, verdicts.kept
    outline = regions.outline
    for box in reversed(regions.tagged(HEADINGS - {"h1"})):
        if len(set(kept[box.start : box.end + 1])) == 1:  # it agrees with what follows
            continue
        section, first = kept[box.end : _section_end(outline, box)], outline.blocks[box.start]
        # With no section, as above a heading of higher rank, it goes with the text on both sides.
        around = kept[max(box.start - 1, 0)] and box.end < len(kept) and kept[box.end]
        if (section[0] if section else around) and not regions.is_boilerplate[box.start]:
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


def match_headline(page: Evidence, verdicts: Verdicts) -> None:
    """Keep the headline only if kept text follows it closely, or the page is a thread."""
    if (top := page.regions.headline) is not None:
        verdicts.kept[top] = bool(page.thread) or any(verdicts.kept[top : top + HEADLINE_REACH])
