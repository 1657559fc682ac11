"""Rules that keep blocks which the model or the landmark left out. rules.py has their order."""

from bisect import bisect_left
from collections import Counter, defaultdict
from itertools import compress, pairwise

from hivecrawl.extraction.html.patterns import lazy_pattern
from hivecrawl.extraction.html.select.class_names import name_words
from hivecrawl.extraction.html.select.outline import Box
from hivecrawl.extraction.html.select.regions import Regions
from hivecrawl.extraction.html.select.structure_rules import HEADLINE_REACH, LAYOUT, is_column
from hivecrawl.extraction.html.select.verdicts import Evidence, Verdicts, kept_sizes, smallest_box
from hivecrawl.extraction.html.tags import ADMONITION, names

_POSSIBLE = 0.2  # as a score
_ENTRIES = names("li dt dd td th pre")
_REFERENCE = names("dl pre")
_PEOPLE = names("author user username avatar poster postprofile")
_THREAD_BYLINES = 4
_INDEX_SHARE = 0.6  # of the text outside the boilerplate is linked entries
_CORE_SHARE = 0.95  # of the kept text is in the container
_CLEAN_SHARE = 0.6  # of a container is already kept
_LEAST_STORY = 500  # characters
_MOSTLY_LOST = 4  # times as much prose is dropped as is kept
_FIGURES = names("pre blockquote table figure")
_LISTS = names("ul ol dl")
_REACH = 3  # blocks from a paragraph to its list or figure, such as a heading and a short line
_LONGEST_GAP = 8  # blocks
_PRICE = lazy_pattern(r"[$€£¥₹] ?\d|\d ?(?:[$€£¥₹]|USD|EUR|GBP|CHF|kr\b|zł)")
_PRICE_REACH = 10  # blocks


def keep_flow(page: Evidence, verdicts: Verdicts) -> None:
    """Keep the short lines and link lists that stand in the same box as the main text."""
    regions, kept, scores = page.regions, verdicts.kept, verdicts.scores
    boxes, blocks = regions.outline.boxes, regions.outline.blocks
    least = 0 if regions.is_simple else _POSSIBLE
    candidates = [
        at
        for at in range(regions.headline or 0, len(kept))
        if scores[at] >= least and not (kept[at] or regions.is_boilerplate[at])
    ]
    if not candidates:
        return
    rows = {box.parent for box in regions.tagged(["td"]) if is_column(regions, box)}

    def flow_of(number: int) -> int:
        while number:
            box = boxes[number]
            is_wrapper = box.tag in ("div", "section") and not box.label and box.parent > 0
            if box.parent in rows or (box.tag in LAYOUT and not is_wrapper):
                break
            number = box.parent
        return number

    held: dict[int, int] = defaultdict(int)
    for holder, places in regions.flow.paragraphs.items():
        if size := sum(regions.sizes[at] for at in places if kept[at]):
            held[flow_of(holder)] += size
    if not held:  # a page of short lines
        for block in compress(blocks, kept):
            held[flow_of(block.box)] += block.size
    third = sum(held.values()) / 3
    for place in candidates:
        kept[place] = held.get(flow_of(blocks[place].box), 0) > third


def keep_lost_prose(page: Evidence, verdicts: Verdicts) -> None:
    """Keep the longest run of paragraphs, if next to none of the page's prose is kept."""
    regions, kept = page.regions, verdicts.kept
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


def keep_container(page: Evidence, verdicts: Verdicts) -> None:
    """On a plain page or in a manual, keep the whole box of the text if most of it is kept."""
    regions, kept = page.regions, verdicts.kept
    if not _is_document(page, kept):
        return
    running = kept_sizes(regions, kept)
    core = smallest_box(regions, running, _CORE_SHARE)
    box = _whole_text(regions, core)
    start, end, headline = box.start, box.end, regions.headline
    places = [place for place in range(start, end) if kept[place]]
    if (start, end) == (0, len(kept)) and not regions.main:  # the site's own lines are in it too
        start, end = places[0], places[-1] + 1
    if headline is not None and box.start - HEADLINE_REACH < headline < places[0]:
        start = headline
    own = [place for place in range(start, end) if not regions.is_boilerplate[place]]
    if box is not core:  # menus may stand between the headline and the sections
        blocks = regions.outline.blocks
        own = [at for at in own if at >= core.start or 2 * blocks[at].linked < blocks[at].size]
    clean = running[-1] + _dropped_reference(regions, kept, own)
    if clean >= _CLEAN_SHARE * sum(regions.outline.blocks[place].size for place in own):
        for place in own:
            kept[place] = True


def _is_document(page: Evidence, kept: list[bool]) -> bool:
    """Whether text is kept on a plain page, or on one with code or definitions that is no forum."""
    regions = page.regions
    if not any(kept):
        return False
    if regions.is_simple or page.thread:
        return regions.is_simple
    has_code = any(not regions.is_boilerplate[box.start] for box in regions.tagged(["pre"]))
    if not (has_code or any(kept[box.start] for box in regions.tagged(["dt"]))):
        return False
    classes = Counter([box.classes for box in regions.outline.boxes])
    people = (count for name, count in classes.items() if not _PEOPLE.isdisjoint(name_words(name)))
    return sum(people) < _THREAD_BYLINES


def _dropped_reference(regions: Regions, kept: list[bool], places: list[int]) -> int:
    """The size of the dropped code and definitions. The model takes a run of them for cards."""
    boxes, blocks = regions.outline.boxes, regions.outline.blocks
    inside = [False]
    for box in boxes[1:]:
        inside.append(inside[box.parent] or box.tag in _REFERENCE)
    return sum(blocks[at].size for at in places if inside[blocks[at].box] and not kept[at])


def _whole_text(regions: Regions, part: Box) -> Box:
    """The box that opens with the headline, if `part` is only one of its sections."""
    boxes, box, is_section = regions.outline.boxes, part, False
    while box.parent > 0 and not regions.holds_headline(box):
        is_section |= regions.flow.is_section(box)
        box = boxes[box.parent]
    if box.start != regions.headline:
        return part
    around = boxes[max(box.parent, 0)]
    if box.end < around.end and around.start == box.start:  # a second h1 opens a second section
        following = boxes[boxes[regions.outline.blocks[box.end].box].parent]
        if (
            box.classes
            and following.classes == box.classes
            and regions.flow.opens_with_heading(following)
        ):
            return around
    return box if is_section else part


def keep_reference(page: Evidence, verdicts: Verdicts) -> None:
    """In a manual, keep all code and definitions between the first and last kept paragraph."""
    regions, kept = page.regions, verdicts.kept
    if not _is_document(page, kept):
        return
    prose = [at for at in compress(range(len(kept)), regions.flow.prose) if kept[at]]
    done = prose[0] if prose else len(kept)
    for box in regions.tagged(["dl", "pre"]):
        if done <= box.start < prose[-1]:
            done = box.end
            regions.keep_own(kept, box.start, box.end)


def keep_index(page: Evidence, verdicts: Verdicts) -> None:
    """Keep all but the boilerplate of a page that is little but a list of links."""
    regions, kept = page.regions, verdicts.kept
    boxes, blocks = regions.outline.boxes, regions.outline.blocks
    region = regions.main or boxes[0]
    start = region.start if regions.headline is None else regions.headline
    places = [place for place in range(start, region.end) if not regions.is_boilerplate[place]]
    own = [blocks[place] for place in places]
    listed = sum(block.size for block in own if block.links and boxes[block.box].tag in _ENTRIES)
    if listed > _INDEX_SHARE * sum(block.size for block in own):
        for place in places:
            kept[place] = True


def keep_standfirst(page: Evidence, verdicts: Verdicts) -> None:
    """Keep the sentences under a headline that stands above the main landmark."""
    regions, kept = page.regions, verdicts.kept
    top, main, outline = regions.headline, regions.main, regions.outline
    if top is None or main is None or top >= main.start:
        return
    box = outline.boxes[outline.blocks[top].box]
    while box.parent > 0 and box.end == top + 1:
        box = outline.boxes[box.parent]
    if box.end <= min(main.start, top + _LONGEST_GAP):
        for place in range(top + 1, box.end):
            kept[place] |= bool(regions.flow.prose[place]) and not regions.is_boilerplate[place]


def keep_misnamed(page: Evidence, verdicts: Verdicts) -> None:
    """Keep a box that is only named like boilerplate, if the text around it is kept."""
    regions, kept = page.regions, verdicts.kept
    done = 0
    for box in regions.misnamed:
        is_last = box.end == regions.outline.boxes[box.parent].end
        if box.start > done and kept[box.start - 1] and (is_last or kept[box.end]):
            done = box.end - 1
            regions.keep_own(kept, box.start, box.end)


def keep_figures(page: Evidence, verdicts: Verdicts) -> None:
    """Keep a warning, figure, code block, quotation or table among kept paragraphs."""
    regions, kept = page.regions, verdicts.kept
    done = 0
    for box in regions.tagged([*_FIGURES, ADMONITION]):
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


def keep_endings(page: Evidence, verdicts: Verdicts) -> None:
    """Keep a few link-free lines at the end of a box whose last two paragraphs are kept."""
    regions, kept = page.regions, verdicts.kept
    boxes, blocks = regions.outline.boxes, regions.outline.blocks
    for holder, places in regions.flow.paragraphs.items():
        last, end = places[-1], boxes[holder].end
        is_text = holder and len(places) > 1 and kept[last] and kept[places[-2]]
        ending = blocks[last + 1 : end] if is_text and end - last <= _LONGEST_GAP else []
        if ending and all(block.links == block.local_links for block in ending):
            regions.keep_own(kept, last, end)


def keep_gaps(page: Evidence, verdicts: Verdicts) -> None:
    """Keep a few lines between two kept paragraphs of one box, unless they are mostly links."""
    if page.declared.is_story:  # between its paragraphs stand adverts and other stories
        return
    regions, kept = page.regions, verdicts.kept
    blocks = regions.outline.blocks
    for places in regions.flow.paragraphs.values():
        for before, after in pairwise(at for at in places if kept[at]):
            if 1 < after - before <= _LONGEST_GAP + 1:
                gap = blocks[before + 1 : after]
                if 2 * sum(block.linked for block in gap) <= sum(block.size for block in gap):
                    regions.keep_own(kept, before, after)


def keep_lists(page: Evidence, verdicts: Verdicts) -> None:
    """Keep a list that follows a kept paragraph in the same box, even a list of links."""
    if page.declared.is_story:  # between its paragraphs stand adverts and other stories
        return
    regions, kept = page.regions, verdicts.kept
    paragraphs, done = regions.flow.paragraphs, 0
    for box in regions.tagged(_LISTS):
        if box.start >= done and box.parent > 0 and (places := paragraphs.get(box.parent)):
            last = places[bisect_left(places, box.start) - 1]
            if 0 < box.start - last <= _REACH and kept[last]:
                done = box.end
                regions.keep_own(kept, last, box.end)


def keep_price(page: Evidence, verdicts: Verdicts) -> None:
    """Keep the first price under a product's name."""
    if "product" not in page.declared.types:
        return
    regions, kept = page.regions, verdicts.kept
    top = regions.headline
    for place in () if top is None else range(top + 1, min(top + _PRICE_REACH, len(kept))):
        is_line = not (regions.flow.prose[place] or regions.is_boilerplate[place])
        if is_line and _PRICE.search(regions.outline.blocks[place].text):
            kept[place] = True
            return
