"""From a score for each block to the blocks that are kept."""

from itertools import accumulate

from hivecrawl.extraction.content.outline import Box
from hivecrawl.extraction.content.regions import Regions
from hivecrawl.extraction.content.structure import LAYOUT, keep_structure, kept_sizes
from hivecrawl.extraction.declared import Declared
from hivecrawl.extraction.tags import names

_SIMPLE_BLOCKS, _SIMPLE_DIVS = 100, 25
_SURE, _LIKELY, _POSSIBLE = 0.85, 0.5, 0.2
_LEAST_STORY = 500  # characters
_ENTRIES = names("li dt dd td th pre")
_INDEX_SHARE = 0.6  # of the text outside the chrome is linked entries
_CLEAN_SHARE = 0.7  # of a manual's container is surely content
_HEADLINE_REACH = 15  # blocks between a headline and its text


def is_simple(regions: Regions) -> bool:
    """A short page in plain markup, whose own structure says more than the model can."""
    boxes, blocks = regions.outline.boxes, regions.outline.blocks
    return len(blocks) <= _SIMPLE_BLOCKS and sum(box.tag == "div" for box in boxes) <= _SIMPLE_DIVS


def by_landmarks(regions: Regions) -> list[bool]:
    """Everything in the main region, or in the page if it has none, that is not chrome."""
    main = regions.main or regions.outline.boxes[0]
    return [main.start <= place < main.end and not c for place, c in enumerate(regions.is_chrome)]


def by_scores(regions: Regions, scores: list[float], declared: Declared) -> list[bool]:
    sizes = [block.size for block in regions.outline.blocks]
    simple = is_simple(regions)
    if simple:
        scores = [0 if chrome else s for s, chrome in zip(scores, regions.is_chrome, strict=True)]
    elif declared.is_story:
        scores = _doubting_teasers(regions, _without_comments(regions, scores))
    least = _best_threshold(scores, sizes)
    kept = [score >= least and score > 0 for score in scores]
    _fill_flow(regions, kept, [simple or score >= _POSSIBLE for score in scores])
    _fill_manual(regions, kept)
    _keep_index(regions, kept)
    keep_structure(regions, kept)
    if (headline := regions.headline) is not None:
        kept[headline] = any(kept[headline : headline + _HEADLINE_REACH])
    return kept


def _without_comments(regions: Regions, scores: list[float]) -> list[float]:
    """Under a story, readers' comments are not content, however much they look like a forum."""
    rest = [0 if comment else s for s, comment in zip(scores, regions.comments(), strict=True)]
    story = kept_sizes(regions.outline, [score > _LIKELY for score in rest])[-1]
    return rest if story >= _LEAST_STORY else scores


def _doubting_teasers(regions: Regions, scores: list[float]) -> list[float]:
    """Outside the box that holds a story's sure prose, text tends to be about other stories."""
    blocks = regions.outline.blocks
    sure = [s > _SURE and 2 * b.linked <= b.size for b, s in zip(blocks, scores, strict=True)]
    running = kept_sizes(regions.outline, sure)
    if running[-1] < _LEAST_STORY:
        return scores
    story = _smallest_box(regions, running, 1)
    return [s if story.start <= place < story.end else s / 2 for place, s in enumerate(scores)]


def _smallest_box(regions: Regions, running: list[int], share: float) -> Box:
    """The innermost box that holds this share of the text whose running sizes are given."""
    boxes, enough = regions.outline.boxes, share * running[-1]
    return next(box for box in reversed(boxes) if running[box.end] - running[box.start] >= enough)


def _best_threshold(scores: list[float], sizes: list[int]) -> float:
    """The cut with the best expected F1: on a page where nothing is sure, it takes more."""
    ranked = sorted(zip(scores, sizes, strict=True), reverse=True)
    hits = list(accumulate(score * size for score, size in ranked))
    taken = accumulate(size for _, size in ranked)
    quality = [hit / (total + hits[-1]) for hit, total in zip(hits, taken, strict=True)]
    return ranked[quality.index(max(quality))][0]


def _fill_flow(regions: Regions, kept: list[bool], possible: list[bool]) -> None:
    """Keep the short lines and link lists that stand in one flow with the main text."""
    outline = regions.outline
    flows = [0]
    for place, box in enumerate(outline.boxes[1:], 1):
        is_wrapper = box.tag in ("div", "section") and not box.label
        is_column = box.tag == "td" and box.end - box.start > 2
        is_own = is_column or (box.tag in LAYOUT and not is_wrapper)
        flows.append(place if is_own else flows[box.parent])
    total, held = [0] * len(flows), [0] * len(flows)
    for block, keep in zip(outline.blocks, kept, strict=True):
        total[flows[block.box]] += block.size
        held[flows[block.box]] += block.size * keep
    third = sum(held) / 3
    main_flows = {flow for flow, size in enumerate(held) if size > third and 2 * size > total[flow]}
    for place in range(regions.headline or 0, len(kept)):
        if possible[place] and flows[outline.blocks[place].box] in main_flows:
            kept[place] |= not regions.is_chrome[place]


def _fill_manual(regions: Regions, kept: list[bool]) -> None:
    """Text with code or definitions in it is not pruned between its first and last line."""
    boxes = regions.outline.boxes
    if not any(box.tag in ("pre", "dt") and any(kept[box.start : box.end]) for box in boxes):
        return
    running = kept_sizes(regions.outline, kept)
    core = _smallest_box(regions, running, 0.95)
    if running[-1] >= _CLEAN_SHARE * regions.size(core):
        places = [place for place in range(core.start, core.end) if kept[place]]
        for place in range(places[0], places[-1]):
            kept[place] |= not regions.is_chrome[place]


def _keep_index(regions: Regions, kept: list[bool]) -> None:
    """A page that is little but a list of links, outside its chrome, is an index."""
    boxes, blocks = regions.outline.boxes, regions.outline.blocks
    region = regions.main or boxes[0]
    start = region.start if regions.headline is None else regions.headline
    places = [place for place in range(start, region.end) if not regions.is_chrome[place]]
    own = [blocks[place] for place in places]
    listed = sum(block.size for block in own if block.links and boxes[block.box].tag in _ENTRIES)
    if listed > _INDEX_SHARE * sum(block.size for block in own):
        for place in places:
            kept[place] = True
