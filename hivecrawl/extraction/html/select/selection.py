"""Decide which nodes of a page are its content, and keep the reason for each that is not."""

from itertools import accumulate
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.core.omissions import Why
from hivecrawl.core.pages import ExtractOptions
from hivecrawl.extraction.html.declared import Declared
from hivecrawl.extraction.html.dom import Classes
from hivecrawl.extraction.html.select.browsing_history import browsing_history
from hivecrawl.extraction.html.select.by_trafilatura import kept_by_trafilatura
from hivecrawl.extraction.html.select.containers import find_container
from hivecrawl.extraction.html.select.noise import find_noise
from hivecrawl.extraction.html.select.outline import Box, outline_of
from hivecrawl.extraction.html.select.pictures import stray_pictures
from hivecrawl.extraction.html.select.regions import Regions
from hivecrawl.extraction.html.select.rules import judge
from hivecrawl.extraction.html.select.site_frame import lone_menus, site_frame
from hivecrawl.extraction.html.select.threads import find_thread
from hivecrawl.extraction.html.select.user_selectors import Named, outermost
from hivecrawl.extraction.html.select.verdicts import Evidence, Method, Verdicts

_ROW_GROUPS = ("thead", "tbody", "tfoot")  # a table is written by its rows


class Selection(NamedTuple):
    """A page's content. Nodes are named by their ids."""

    roots: list[LexborNode]
    skipped: set[int]  # all nodes that are left out of the roots, for whatever cause
    outside: Why  # the cause for text outside the roots
    noise: dict[int, Why]  # controls and hidden text
    boilerplate: set[int]  # the site's menus and footers, and what its platform names
    verdicts: Verdicts | None = None  # None if the roots are kept whole

    @property
    def is_guessed(self) -> bool:
        """Whether the model or the main landmark chose, as no selector or platform did."""
        methods = (Method.MODEL, Method.LANDMARK)
        return self.verdicts is not None and self.verdicts.page.method in methods

    @property
    def is_thread(self) -> bool:
        return bool(self.verdicts and self.verdicts.page.thread)


def select(
    tree: LexborHTMLParser,
    html: str,
    declared: Declared,
    options: ExtractOptions,
    named: Named,
    classes: Classes,
    url: str,
) -> Selection:
    """The user's selector decides, or else a platform's container, or else each block is judged."""
    dropped, chosen = named.dropped(), named.content()
    noise, dropped_ids = find_noise(tree, classes), {node.mem_id for node in dropped}
    boilerplate: set[int] = set()

    def whole(roots: list[LexborNode], outside: Why) -> Selection:
        skipped = dropped_ids.union(noise, boilerplate)
        return Selection(outermost(roots, dropped), skipped, outside, noise, boilerplate)

    if chosen:
        for node in chosen:
            noise.pop(node.mem_id, None)
        return whole(chosen, Why.SELECTOR)
    is_ours = options.extractor == "hivecrawl"
    container = find_container(tree, classes, declared.platform) if is_ours else None
    if container:
        boilerplate |= container.boilerplate
        if container.holds_the_page:
            return whole(container.roots, Why.OUTSIDE_CONTAINER)
    if tree.body is None:
        return whole([], Why.BOILERPLATE)
    frame = site_frame(tree)
    unread = dropped_ids.union(noise, boilerplate, frame)
    outline = outline_of(tree.body, unread)
    if history := browsing_history(outline):  # the model must not see it either
        frame, unread = frame | history, unread | history
        outline = outline_of(tree.body, unread)
    if not outline.blocks and (menus := lone_menus(tree)):
        return whole(menus, Why.BOILERPLATE)
    regions = Regions(outline, declared.title, url)
    if container:
        evidence = Evidence(Method.FRONT_PAGE, regions, declared)
    elif is_ours:
        evidence = evidence_of(regions, declared)
    else:
        scores = kept_by_trafilatura(html, outline)
        evidence = Evidence(Method.TRAFILATURA, regions, declared, scores=scores)
    verdicts = judge(evidence)
    skipped, outside = unread | _left_out(verdicts), evidence.method.value
    return Selection([tree.body], skipped, outside, noise, boilerplate | frame, verdicts)


def evidence_of(regions: Regions, declared: Declared) -> Evidence:
    """What the rules need for a page whose content no selector or platform names."""
    if not regions.sizes:
        return Evidence(Method.LANDMARK, regions, declared)
    thread = find_thread(regions, declared)
    if (regions.main and regions.is_simple) or regions.is_giant:
        return Evidence(Method.LANDMARK, regions, declared, thread)
    return Evidence(Method.MODEL, regions, declared, thread, block_scores(regions, declared))


def block_scores(regions: Regions, declared: Declared) -> list[float]:
    from hivecrawl.extraction.html.select.model import shipped_model  # NumPy is slow to import

    return shipped_model().scores(regions, declared)


def _left_out(verdicts: Verdicts) -> set[int]:
    """The ids of the dropped blocks' nodes, of boxes with no kept block, and of stray pictures."""
    regions, thread, kept = verdicts.page.regions, verdicts.page.thread, verdicts.kept
    boxes, blocks = regions.outline.boxes, regions.outline.blocks
    posts = thread.bodies if thread else []
    count = list(accumulate(kept, initial=0))
    around_pictures = _around_empty_posts(boxes, posts)
    ids, done = set(), 0
    for box in boxes[1:]:
        is_dropped = done <= box.start < box.end and count[box.start] == count[box.end]
        if is_dropped and box.tag not in _ROW_GROUPS and box.node_id not in around_pictures:
            ids.add(box.node_id)
            done = box.end
    for block, keep in zip(blocks, kept, strict=True):
        if not keep:
            ids.update(block.node_ids)
    return ids | stray_pictures(regions, kept, posts)


def _around_empty_posts(boxes: list[Box], posts: list[Box]) -> set[int]:
    """The ids of the boxes that hold a post without text, which may be a picture."""
    ids = set()
    for post in posts:
        box = post
        while post.start == post.end and box.parent > 0 and box.node_id not in ids:
            ids.add(box.node_id)
            box = boxes[box.parent]
    return ids
