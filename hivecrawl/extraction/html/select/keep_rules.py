"""Rules that restore blocks which the model left out."""

import re
from bisect import bisect_left
from itertools import accumulate, compress, pairwise
from operator import mul

from hivecrawl.extraction.html.select.outline import Box, Outline
from hivecrawl.extraction.html.select.regions import Regions, mark
from hivecrawl.extraction.html.tags import ADMONITION, CODE_BLOCKS, HEADINGS, names

LAYOUT = names("div section article main body header footer nav aside form center noscript")

_WHOLES = CODE_BLOCKS | names("table ul ol dl blockquote details")
_ENOUGH_OF_A_WHOLE = 0.4
_LONGEST_LOOK = 50  # blocks after a heading, or wrappers around it
_LONG_CELL, _LONGEST_CELL = 200, 1000  # characters

_LEAST_STORY = 500  # characters
_MOSTLY_LOST = 4  # times as much prose is dropped as is kept
_SET_OFF = names("pre blockquote table figure")
_LISTS = names("ul ol dl")
_REACH = 3  # blocks from a paragraph to its list or figure, such as a heading and a short line
_LONGEST_GAP = 8  # blocks
_PRICE = re.compile(r"[$€£¥₹] ?\d|\d ?(?:[$€£¥₹]|USD|EUR|GBP|CHF|kr\b|zł)")
_PRICE_REACH = 10  # blocks


# Amend a choice of blocks so that it does not tear a page's structures apart.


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


# Second looks at a choice of blocks, for text that the model is known to lose.


def recover_prose(regions: Regions, kept: list[bool]) -> None:
    """A choice with next to none of the page's prose gets the longest run of paragraphs too."""
    prose, top = regions.flow.prose, regions.headline or 0
    held = sum(compress(prose, kept))
    if held >= _LEAST_STORY:
        return
    runs = (
        [place for place in places if place >= top and not regions.is_boilerplate[place]]
        for places in regions.flow.paragraphs.values()
    )
    run = max(runs, key=lambda places: sum(prose[at] for at in places), default=[])
    if len(run) > 1 and sum(prose[at] for at in run) > _MOSTLY_LOST * held:
        regions.keep_own(kept, run[0], run[-1] + 1)


def keep_misnamed(regions: Regions, kept: list[bool]) -> None:
    """The model distrusts a name too. Within kept text, the flow overrules it."""
    done = 0
    for box in regions.misnamed:
        is_last = box.end == regions.outline.boxes[box.parent].end
        if box.start > done and kept[box.start - 1] and (is_last or kept[box.end]):
            done = box.end - 1
            regions.keep_own(kept, box.start, box.end)


def keep_set_off(regions: Regions, kept: list[bool]) -> None:
    """Keep a warning, figure, code block, quotation or table among kept paragraphs."""
    done = 0
    for box in regions.tagged([*_SET_OFF, ADMONITION]):
        is_menu = box.tag != "table" and regions.link_share(box) >= 0.5
        if box.start < done or all(kept[box.start : box.end]) or is_menu:
            continue
        holder, places = regions.flow.text_around(box)
        before, after = bisect_left(places, box.start) - 1, bisect_left(places, box.end)
        follows = before >= 0 and kept[places[before]]
        precedes = after < len(places) and kept[places[after]]
        if box.classes == ADMONITION:
            belongs = follows or precedes
        elif after < len(places):
            belongs = follows and precedes
        else:
            belongs = follows and holder > 0 and box.start - places[before] <= _REACH
        if belongs:
            done = box.end
            regions.keep_own(kept, box.start, box.end)


def keep_reference(regions: Regions, kept: list[bool]) -> None:
    """In a manual, so are all code and definitions from the first kept paragraph to the last."""
    prose = [at for at in compress(range(len(kept)), regions.flow.prose) if kept[at]]
    done = prose[0] if prose else len(kept)
    for box in regions.tagged(["dl", "pre"]):
        if done <= box.start < prose[-1]:
            done = box.end
            regions.keep_own(kept, box.start, box.end)


def keep_lists_in_text(regions: Regions, kept: list[bool]) -> None:
    """A list that follows a kept paragraph in the same box is part of the text, links or not."""
    paragraphs, done = regions.flow.paragraphs, 0
    for box in regions.tagged(_LISTS):
        if box.start >= done and box.parent > 0 and (places := paragraphs.get(box.parent)):
            last = places[bisect_left(places, box.start) - 1]
            if 0 < box.start - last <= _REACH and kept[last]:
                done = box.end
                regions.keep_own(kept, last, box.end)


def keep_between(regions: Regions, kept: list[bool]) -> None:
    """A few lines between two kept paragraphs of one box are part of their text."""
    blocks = regions.outline.blocks
    for places in regions.flow.paragraphs.values():
        for before, after in pairwise(at for at in places if kept[at]):
            if 1 < after - before <= _LONGEST_GAP + 1:
                gap = blocks[before + 1 : after]
                if 2 * sum(block.linked for block in gap) <= sum(block.size for block in gap):
                    regions.keep_own(kept, before, after)


def keep_endings(regions: Regions, kept: list[bool]) -> None:
    """So are a few lines without links that end a box of kept paragraphs."""
    boxes, blocks = regions.outline.boxes, regions.outline.blocks
    for holder, places in regions.flow.paragraphs.items():
        last, end = places[-1], boxes[holder].end
        is_text = holder and len(places) > 1 and kept[last] and kept[places[-2]]
        ending = blocks[last + 1 : end] if is_text and end - last <= _LONGEST_GAP else []
        if ending and all(block.links == block.local_links for block in ending):
            regions.keep_own(kept, last, end)


def keep_standfirst(regions: Regions, kept: list[bool]) -> None:
    """Where the headline stands above the main region, so may the sentences that go with it."""
    top, main, outline = regions.headline, regions.main, regions.outline
    if top is None or main is None or top >= main.start:
        return
    box = outline.boxes[outline.blocks[top].box]
    while box.parent > 0 and box.end == top + 1:
        box = outline.boxes[box.parent]
    if box.end <= min(main.start, top + _LONGEST_GAP):
        for place in range(top + 1, box.end):
            kept[place] |= bool(regions.flow.prose[place]) and not regions.is_boilerplate[place]


def keep_price(regions: Regions, kept: list[bool]) -> None:
    """The first price under a product's name is its own."""
    top = regions.headline
    for place in () if top is None else range(top + 1, min(top + _PRICE_REACH, len(kept))):
        is_line = not (regions.flow.prose[place] or regions.is_boilerplate[place])
        if is_line and _PRICE.search(regions.outline.blocks[place].text):
            kept[place] = True
            return
