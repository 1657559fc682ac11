"""The one decision on what a page's content is."""

from itertools import accumulate
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.core.pages import ExtractOptions
from hivecrawl.extraction.html.declared import Declared
from hivecrawl.extraction.html.dom import Classes
from hivecrawl.extraction.html.select import decision
from hivecrawl.extraction.html.select.by_trafilatura import kept_by_trafilatura
from hivecrawl.extraction.html.select.generators import manual_content
from hivecrawl.extraction.html.select.keep_rules import keep_structure
from hivecrawl.extraction.html.select.noise import find_noise
from hivecrawl.extraction.html.select.outline import outline_of
from hivecrawl.extraction.html.select.pictures import stray_pictures
from hivecrawl.extraction.html.select.regions import Regions
from hivecrawl.extraction.html.select.site_frame import lone_menus, site_frame
from hivecrawl.extraction.html.select.user_selectors import Named, outermost

# Past any of these, a page is unlike all that the model has seen: a single-page book, a complete
# index, or markup that never closes its boxes.
GIANT_PAGE = 5_000  # blocks
_GIANT_TEXT = 500_000  # characters
_GIANT_DEPTH = 100  # boxes
_ROW_GROUPS = ("thead", "tbody", "tfoot")  # a table is written by its rows


class Guess(NamedTuple):
    """The blocks of a page whose content nothing names, and which of them are kept."""

    regions: Regions
    kept: list[bool]
    unread: set[int]  # ids of the nodes that are not among the blocks

    @property
    def skipped(self) -> set[int]:
        return self.unread | _left_out(self.regions, self.kept)


class Selection(NamedTuple):
    roots: list[LexborNode]
    skipped: set[int]  # ids of the nodes within them that are left out
    guess: Guess | None = None


def select(
    tree: LexborHTMLParser,
    html: str,
    declared: Declared,
    options: ExtractOptions,
    named: Named,
    classes: Classes,
    url: str,
) -> Selection:
    dropped, chosen = named.dropped(), named.content()
    skipped = find_noise(tree, classes) | {node.mem_id for node in dropped}
    if chosen:
        skipped -= {node.mem_id for node in chosen} - {node.mem_id for node in dropped}
        return Selection(outermost(chosen, dropped), skipped)
    is_ours = options.extractor == "hivecrawl"
    manual = manual_content(tree, classes, declared.meta.get("generator", "")) if is_ours else None
    if manual:
        skipped |= manual.boilerplate
        if manual.holds_the_page:
            return Selection(outermost(manual.roots, dropped), skipped)
    if tree.body is None:
        return Selection([], skipped)
    frame = site_frame(tree)
    outline = outline_of(tree.body, skipped | frame)
    if not outline.blocks and (menus := lone_menus(tree)):
        return Selection(outermost(menus, dropped), skipped)
    regions = Regions(outline, declared.title, url)
    if not outline.blocks:
        kept = []
    elif options.extractor == "trafilatura":
        kept = keep_structure(regions, kept_by_trafilatura(html, outline))
    elif manual:  # a front page, whose text is spread around the generator's container
        kept = decision.without_boilerplate(regions)
    else:
        kept = _kept_blocks(regions, declared)
        if not any(kept) and not _is_giant(regions):
            rescued = zip(kept_by_trafilatura(html, outline), regions.is_boilerplate, strict=True)
            kept = [keep and not is_boilerplate for keep, is_boilerplate in rescued]
    guess = Guess(regions, kept, skipped | frame)
    return Selection([tree.body], guess.skipped, guess if is_ours and not manual else None)


def _kept_blocks(regions: Regions, declared: Declared) -> list[bool]:
    if goes_by_landmarks(regions):
        return decision.by_landmarks(regions, declared)
    return decision.by_scores(regions, block_scores(regions, declared), declared)


def goes_by_landmarks(regions: Regions) -> bool:
    return _is_giant(regions) or bool(regions.main and regions.is_simple)


def _is_giant(regions: Regions) -> bool:
    outline = regions.outline
    if len(outline.blocks) >= GIANT_PAGE or regions.size(outline.boxes[0]) >= _GIANT_TEXT:
        return True
    depths = [0]
    for box in outline.boxes[1:]:
        depths.append(depths[box.parent] + 1)
    return max(depths) >= _GIANT_DEPTH


def block_scores(regions: Regions, declared: Declared) -> list[float]:
    from hivecrawl.extraction.html.select.model import shipped_model  # NumPy is slow to import

    return shipped_model().scores(regions, declared)


def _left_out(regions: Regions, kept: list[bool]) -> set[int]:
    outline = regions.outline
    boxes, blocks = outline.boxes, outline.blocks
    count = list(accumulate(kept, initial=0))
    around_pictures = _around_empty_posts(regions)
    ids, done = set(), 0
    for box in boxes[1:]:
        is_dropped = done <= box.start < box.end and count[box.start] == count[box.end]
        if is_dropped and box.tag not in _ROW_GROUPS and box.node_id not in around_pictures:
            ids.add(box.node_id)
            done = box.end
    for block, keep in zip(blocks, kept, strict=True):
        if not keep:
            ids.update(block.node_ids)
    return ids | stray_pictures(regions, kept)


def _around_empty_posts(regions: Regions) -> set[int]:
    """The ids of the boxes that hold a post without text, which may be a picture."""
    boxes, ids = regions.outline.boxes, set()
    for post in regions.posts:
        box = post
        while post.start == post.end and box.parent > 0 and box.node_id not in ids:
            ids.add(box.node_id)
            box = boxes[box.parent]
    return ids
