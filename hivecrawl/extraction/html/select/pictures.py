"""Keep an image or a frame if the text nearby is kept, since it has none to be judged by."""

from itertools import accumulate

from hivecrawl.extraction.html.select.outline import Block, Box
from hivecrawl.extraction.html.select.regions import Regions

_NEAREST = 30  # boxes around a picture that are looked at


def stray_pictures(regions: Regions, kept: list[bool], posts: list[Box]) -> set[int]:
    """The ids of the nodes in runs without text that are not content."""
    count = list(accumulate(kept, initial=0))
    is_bare = not count[-1] and not any(box.is_main for box in regions.outline.boxes)
    post_ids = {box.node_id for box in posts}
    stray = set()
    for picture in regions.outline.pictures:
        is_posted = bool(posts) and _is_within(regions, picture, post_ids)
        if not (is_posted or _belongs(regions, picture, kept, count, is_bare)):
            stray.update(picture.node_ids)
    return stray


def _is_within(regions: Regions, picture: Block, node_ids: set[int]) -> bool:
    boxes, number = regions.outline.boxes, picture.box
    for _ in range(_NEAREST):
        if boxes[number].node_id in node_ids:
            return True
        number = max(boxes[number].parent, 0)
    return False


def _belongs(
    regions: Regions, picture: Block, kept: list[bool], count: list[int], is_bare: bool
) -> bool:
    boxes, at = regions.outline.boxes, picture.position
    if count[-1] and True not in kept[max(at - 1, 0) : at + 1]:
        return False
    number, frames = picture.box, []  # the boxes around it that have no text
    while number and (box := boxes[number]).start == box.end and not box.is_main:
        frames.append(box)
        number = box.parent if len(frames) < _NEAREST else 0
    holder = boxes[number]
    beside = kept[max(at - 1, holder.start) : min(at + 1, holder.end)]
    mostly_kept = 2 * (count[holder.end] - count[holder.start]) >= holder.end - holder.start
    if not (is_bare or all(beside) or (mostly_kept and any(beside))):
        return False
    may_be_advert = not regions.is_simple and picture.links and 0 < count[at] == count[-1]
    if may_be_advert and boxes[picture.box].tag not in ("figure", "p"):  # linked, after the end
        return False
    may_be_boilerplate = holder.start < holder.end and regions.is_boilerplate[holder.start]
    if may_be_boilerplate and regions.box_is_boilerplate[number]:
        return False
    return not any(regions.is_boilerplate_without_text(box, holder) for box in frames)
