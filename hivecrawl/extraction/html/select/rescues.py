"""Second looks at a choice of blocks, for text that the model is known to lose."""

from bisect import bisect_left
from itertools import compress

from hivecrawl.extraction.html.select.regions import Regions
from hivecrawl.extraction.html.tags import ADMONITION, names

_LEAST_STORY = 500  # characters
_MOSTLY_LOST = 4  # times as much prose is dropped as is kept
_SET_OFF = names("pre blockquote table")
_LISTS = names("ul ol dl")
_LIST_REACH = 3  # blocks from a paragraph to its list, such as a heading and a short line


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
        for place in range(run[0], run[-1] + 1):
            kept[place] |= not regions.is_chrome[place]


def keep_misnamed(regions: Regions, kept: list[bool]) -> None:
    """The model distrusts a name too. Within kept text, the flow overrules it."""
    done = 0
    for box in regions.misnamed:
        is_last = box.end == regions.outline.boxes[box.parent].end
        if box.start > done and kept[box.start - 1] and (is_last or kept[box.end]):
            done = box.end - 1
            for place in range(box.start, box.end):
                kept[place] |= not regions.is_chrome[place]


def keep_set_off(regions: Regions, kept: list[bool]) -> None:
    """A warning, listing, quotation or table between kept paragraphs is part of their text."""
    done = 0
    for box in regions.outline.boxes[1:]:
        is_note = box.classes == ADMONITION
        if not (is_note or box.tag in _SET_OFF) or not done <= box.start < box.end:
            continue
        before, after = regions.flow.sides(box)
        sides = (before and kept[box.start - 1], after and kept[box.end])
        if (any(sides) if is_note else all(sides)) and regions.link_share(box) < 0.5:
            done = box.end
            for place in range(box.start, box.end):
                kept[place] |= not regions.is_chrome[place]


def keep_lists_in_text(regions: Regions, kept: list[bool]) -> None:
    """A list that follows a kept paragraph in the same box is part of the text, links or not."""
    boxes, paragraphs = regions.outline.boxes, regions.flow.paragraphs
    done = 0
    for box in boxes:
        if (
            box.tag in _LISTS
            and box.start >= done
            and box.parent > 0
            and (places := paragraphs.get(box.parent))
        ):
            last = places[bisect_left(places, box.start) - 1]
            if 0 < box.start - last <= _LIST_REACH and kept[last]:
                done = box.end
                for place in range(last, box.end):
                    kept[place] |= not regions.is_chrome[place]
