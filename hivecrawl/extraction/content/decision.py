"""From a score for each block to the blocks that are kept."""

from collections import Counter
from itertools import accumulate

from hivecrawl.extraction.content.regions import Regions
from hivecrawl.extraction.content.structure import LAYOUT, keep_structure, kept_sizes
from hivecrawl.extraction.declared import Declared
from hivecrawl.extraction.tags import names

O = dict(flow=.1, h1=1, com=1, art=0)

SMALL_PAGE = 40  # blocks

_ENTRIES = names("li dt dd td th pre")
_INDEX_SHARE = 0.6  # of the text outside the chrome is linked entries
_CLEAN_SHARE = 0.7  # of a manual's container is surely content
_HEADLINE_REACH = 15  # blocks between a headline and its text


def by_landmarks(regions: Regions) -> list[bool]:
    """Everything in the main region, or in the page if it has none, that is not chrome."""
    main = regions.main or regions.outline.boxes[0]
    return [main.start <= place < main.end and not c for place, c in enumerate(regions.is_chrome)]


def by_scores(regions: Regions, scores: list[float], declared: Declared) -> list[bool]:
    sizes = [block.size for block in regions.outline.blocks]
    is_small = len(scores) <= SMALL_PAGE
    if is_small:
        scores = [0 if chrome else s for s, chrome in zip(scores, regions.is_chrome, strict=True)]
    elif O['com'] and declared.is_story:
        scores = _without_comments(regions, scores)
    least = max(_best_threshold(scores, sizes), 1e-9)
    if declared.is_story: least = min(max(least, O['art']), max(scores))
    kept = [score >= least for score in scores]
    _fill_flow(regions, kept, [is_small or score >= O['flow'] for score in scores])
    is_manual = _fill_manual(regions, kept)
    _keep_index(regions, kept)
    keep_structure(regions, kept)
    if (headline := regions.headline) is not None:
        if O['h1']==1 or is_small or is_manual or not declared.is_story:
            kept[headline] |= any(kept[headline : headline + _HEADLINE_REACH])
        elif O['h1']==2: kept[headline]=False
    return kept


def _without_comments(regions: Regions, scores: list[float]) -> list[float]:
    """Under a story, readers' comments are not content, however much they look like a forum."""
    is_comment = regions.comments()
    blocks = regions.outline.blocks
    story = sum(b.size for b, s, c in zip(blocks, scores, is_comment, strict=True) if s > 0.5 and not c)
    if story < 500:
        return scores
    return [0 if comment else score for score, comment in zip(scores, is_comment, strict=True)]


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
    total: Counter[int] = Counter()
    held: Counter[int] = Counter()
    for block, keep in zip(outline.blocks, kept, strict=True):
        total[flows[block.box]] += block.size
        held[flows[block.box]] += block.size * keep
    everything = held.total()
    main_flows = {flow for flow, size in held.items() if size > max(total[flow] / 2, everything / 3)}
    for place in range(regions.headline or 0, len(kept)):
        if possible[place] and flows[outline.blocks[place].box] in main_flows:
            kept[place] |= not regions.is_chrome[place]


def _fill_manual(regions: Regions, kept: list[bool]) -> bool:
    """Text with code or definitions in it is not pruned between its first and last line."""
    boxes = regions.outline.boxes
    if not any(box.tag in ("pre", "dt") and box.start < box.end and kept[box.start] for box in boxes):
        return False
    running = kept_sizes(regions.outline, kept)
    core = next(b for b in reversed(boxes) if running[b.end] - running[b.start] >= 0.95 * running[-1])
    if running[-1] < _CLEAN_SHARE * regions.size(core):
        return False
    places = [place for place in range(core.start, core.end) if kept[place]]
    for place in range(places[0], places[-1]):
        kept[place] |= not regions.is_chrome[place]
    return True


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
