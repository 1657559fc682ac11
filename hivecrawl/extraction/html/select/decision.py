"""From a score for each block to the blocks that are kept."""

from collections import Counter, defaultdict
from itertools import compress
from operator import mul

from hivecrawl.extraction.html.declared import Declared
from hivecrawl.extraction.html.select import drop_rules, keep_rules, score_penalties
from hivecrawl.extraction.html.select.class_names import name_words
from hivecrawl.extraction.html.select.keep_rules import (
    LAYOUT,
    is_column,
    keep_structure,
    kept_sizes,
    smallest_box,
)
from hivecrawl.extraction.html.select.outline import Box
from hivecrawl.extraction.html.select.posts import keep_thread
from hivecrawl.extraction.html.select.regions import Regions
from hivecrawl.extraction.html.select.threads import find_thread
from hivecrawl.extraction.html.tags import names

_POSSIBLE = 0.2
_ENTRIES = names("li dt dd td th pre")
_REFERENCE = names("dl pre")
_PEOPLE = names("author user username avatar poster postprofile")
_THREAD_BYLINES = 4
_INDEX_SHARE = 0.6  # of the text outside the boilerplate is linked entries
_CORE_SHARE = 0.95  # of the kept text is in the container
_CLEAN_SHARE = 0.6  # of a container is already kept
_HEADLINE_REACH = 15  # blocks between a headline and its text


def by_landmarks(regions: Regions, declared: Declared) -> list[bool]:
    """Everything in the main region, or in the page if it has none, that is not boilerplate."""
    main = regions.main or regions.outline.boxes[0]
    kept = [
        main.start <= place < main.end and not c for place, c in enumerate(regions.is_boilerplate)
    ]
    if regions.headline is not None:
        kept[regions.headline] = True
        keep_rules.keep_standfirst(regions, kept)
        drop_rules.drop_links_beside_article(regions, kept)
    if thread := find_thread(regions, declared):
        keep_thread(regions, thread, kept)
    return kept


def without_boilerplate(regions: Regions) -> list[bool]:
    """Everything from the headline on that is not boilerplate, in the main region or not."""
    boxes = regions.outline.boxes
    headlines = (box.start for box in boxes if box.tag == "h1" and box.start < box.end)
    top = next(headlines, 0)
    return [
        place >= top and not boilerplate for place, boilerplate in enumerate(regions.is_boilerplate)
    ]


def by_scores(regions: Regions, scores: list[float], declared: Declared) -> list[bool]:
    simple, is_story = regions.is_simple, declared.is_story
    is_product = "product" in declared.types
    thread = find_thread(regions, declared)
    scores = score_penalties.of_menus(regions, scores)
    if simple:
        scores = [
            0 if boilerplate else s
            for s, boilerplate in zip(scores, regions.is_boilerplate, strict=True)
        ]
    elif is_story and not thread:
        scores = score_penalties.of_teasers(regions, score_penalties.of_comments(regions, scores))
    elif is_product:
        scores = score_penalties.of_reviews(regions, scores)
    elif regions.article and not thread:
        scores = score_penalties.of_comments(regions, scores)
    least = _best_threshold(scores, regions.sizes)
    kept = [score >= least and score > 0 for score in scores]
    _fill_flow(regions, kept, scores)
    keep_rules.recover_prose(regions, kept)
    is_document = simple or (not thread and _is_manual(regions, kept))
    if is_document and any(kept):
        _fill_container(regions, kept)
        keep_rules.keep_reference(regions, kept)
    drop_rules.drop_menu_columns(regions, kept)
    drop_rules.drop_menus_above(regions, kept)
    _keep_index(regions, kept)
    drop_rules.drop_header_menus(regions, kept, scores)
    keep_rules.keep_standfirst(regions, kept)
    keep_rules.keep_misnamed(regions, kept)
    keep_rules.keep_set_off(regions, kept)
    keep_rules.keep_endings(regions, kept)
    if not is_story:  # between a story's paragraphs stand adverts and other stories
        keep_rules.keep_between(regions, kept)
        keep_rules.keep_lists_in_text(regions, kept)
    keep_structure(regions, kept)
    if is_product:
        keep_rules.keep_price(regions, kept)
    if thread:
        keep_thread(regions, thread, kept)
    if (headline := regions.headline) is not None:
        kept[headline] = bool(thread) or any(kept[headline : headline + _HEADLINE_REACH])
    return kept


def _best_threshold(scores: list[float], sizes: list[int]) -> float:
    """The cut with the best expected F1: on a page where nothing is sure, it takes more."""
    order = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)
    expected = sum(map(mul, scores, sizes))
    hits = taken = best = 0.0
    cut = scores[order[0]]
    for place in order:
        score = scores[place]
        if score < best:  # from here on each block lowers it
            break
        hits, taken = hits + score * sizes[place], taken + sizes[place]
        best, cut = hits / (taken + expected), score
    return cut


def _fill_flow(regions: Regions, kept: list[bool], scores: list[float]) -> None:
    """Keep the short lines and link lists that stand in one flow with the main text."""
    boxes, blocks = regions.outline.boxes, regions.outline.blocks
    least = 0 if regions.is_simple else _POSSIBLE
    doubtful = [
        at
        for at in range(regions.headline or 0, len(kept))
        if scores[at] >= least and not (kept[at] or regions.is_boilerplate[at])
    ]
    if not doubtful:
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
    for place in doubtful:
        kept[place] = held.get(flow_of(blocks[place].box), 0) > third


def _is_manual(regions: Regions, kept: list[bool]) -> bool:
    """Whether there is code, or a kept definition, outside the boilerplate and not in a thread."""
    has_code = any(not regions.is_boilerplate[box.start] for box in regions.tagged(["pre"]))
    if not (has_code or any(kept[box.start] for box in regions.tagged(["dt"]))):
        return False
    classes = Counter([box.classes for box in regions.outline.boxes])
    people = (count for name, count in classes.items() if not _PEOPLE.isdisjoint(name_words(name)))
    return sum(people) < _THREAD_BYLINES


def _fill_container(regions: Regions, kept: list[bool]) -> None:
    """Take the box that holds the text without pruning it, if there is little else in it."""
    running = kept_sizes(regions, kept)
    core = smallest_box(regions, running, _CORE_SHARE)
    box = _whole_text(regions, core)
    start, end, headline = box.start, box.end, regions.headline
    places = [place for place in range(start, end) if kept[place]]
    if (start, end) == (0, len(kept)) and not regions.main:  # the site's own lines are in it too
        start, end = places[0], places[-1] + 1
    if headline is not None and box.start - _HEADLINE_REACH < headline < places[0]:
        start = headline
    own = [place for place in range(start, end) if not regions.is_boilerplate[place]]
    if box is not core:  # menus may stand between the headline and the sections
        blocks = regions.outline.blocks
        own = [at for at in own if at >= core.start or 2 * blocks[at].linked < blocks[at].size]
    clean = running[-1] + _dropped_reference(regions, kept, own)
    if clean >= _CLEAN_SHARE * sum(regions.outline.blocks[place].size for place in own):
        for place in own:
            kept[place] = True


def _dropped_reference(regions: Regions, kept: list[bool], places: list[int]) -> int:
    """The size of the dropped code and definitions. A long run of them looks like cards."""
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


def _keep_index(regions: Regions, kept: list[bool]) -> None:
    """A page that is little but a list of links, outside its boilerplate, is an index."""
    boxes, blocks = regions.outline.boxes, regions.outline.blocks
    region = regions.main or boxes[0]
    start = region.start if regions.headline is None else regions.headline
    places = [place for place in range(start, region.end) if not regions.is_boilerplate[place]]
    own = [blocks[place] for place in places]
    listed = sum(block.size for block in own if block.links and boxes[block.box].tag in _ENTRIES)
    if listed > _INDEX_SHARE * sum(block.size for block in own):
        for place in places:
            kept[place] = True
