"""Images and frames have no text to judge them by, so they share the fate of the text nearby."""

from itertools import accumulate

from hivecrawl.extraction.html.select.decision import is_simple
from hivecrawl.extraction.html.select.regions import Regions


def stray_pictures(regions: Regions, kept: list[bool]) -> set[int]:
    """The ids of the nodes in runs without text that are not content."""
    boxes = regions.outline.boxes
    count = list(accumulate(kept, initial=0))
    holder = [0]  # for each box, the nearest one that has text
    for place, box in enumerate(boxes[1:], 1):
        holder.append(place if box.start < box.end or box.is_main else holder[box.parent])
    is_bare = not count[-1] and not any(box.is_main for box in boxes)
    may_have_adverts = not is_simple(regions)
    stray = set()
    for picture in regions.outline.pictures:
        box, at = boxes[holder[picture.box]], picture.position
        beside = kept[max(at - 1, box.start) : min(at + 1, box.end)]
        mostly_kept = 2 * (count[box.end] - count[box.start]) >= box.end - box.start
        belongs = is_bare or all(beside) or (mostly_kept and any(beside))
        if may_have_adverts and picture.links and 0 < count[at] == count[-1]:
            belongs = belongs and boxes[picture.box].tag in ("figure", "p")  # linked, after the end
        if regions.box_is_chrome[picture.box] or not belongs:
            stray.update(picture.node_ids)
    return stray
