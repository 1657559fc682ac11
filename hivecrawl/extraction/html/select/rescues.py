"""Second looks at a choice of blocks, for text that the model is known to lose."""

import re
from bisect import bisect_left
from itertools import compress, pairwise

from hivecrawl.extraction.html.select.regions import Regions
from hivecrawl.extraction.html.tags import ADMONITION, names

_LEAST_STORY = 500  # characters
_MOSTLY_LOST = 4  # times as much prose is dropped as is kept
_SET_OFF = names("pre blockquote table figure")
_LISTS = names("ul ol dl")
_REACH = 3  # blocks from a paragraph to its list or figure, such as a heading and a short line
_LONGEST_GAP = 8  # blocks
_PRICE = re.compile(r"[$€£¥₹] ?\d|\d ?(?:[$€£¥₹]|USD|EUR|GBP|CHF|kr\b|zł)")
_PRICE_REACH = 10  # blocks


def recover_prose(regions: Regions, kept: list[bool]) -> None:
    """A choice with next to none of the page's prose gets the longest run of paragraphs too."""
    prose, top = regions.flow.prose, regions.headline or 0
    held = sum(compress(prose, kept))
    if held >= _LEAST_STORY:
        return
    runs = (
        [place for place in places if place >= top and not regions.is_chrome[place]]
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
    """A warning, figure, listing, quotation or table among kept paragraphs is part of the text."""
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
            kept[place] |= bool(regions.flow.prose[place]) and not regions.is_chrome[place]


def keep_price(regions: Regions, kept: list[bool]) -> None:
    """The first price under a product's name is its own."""
    top = regions.headline
    for place in () if top is None else range(top + 1, min(top + _PRICE_REACH, len(kept))):
        is_line = not (regions.flow.prose[place] or regions.is_chrome[place])
        if is_line and _PRICE.search(regions.outline.blocks[place].text):
            kept[place] = True
            return
