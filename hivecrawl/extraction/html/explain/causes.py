"""Which decision left each piece of a page's text out."""

from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from hivecrawl.core.omissions import Why
from hivecrawl.core.pages import ExtractOptions
from hivecrawl.extraction.html.read import Reading
from hivecrawl.extraction.html.select.generators import manual_content
from hivecrawl.extraction.html.select.noise import find_noise, is_out_of_sight
from hivecrawl.extraction.html.select.selection import goes_by_landmarks
from hivecrawl.extraction.html.select.site_frame import site_frame
from hivecrawl.extraction.html.tags import BLOCKS, HEADINGS, NEVER_TEXT, TEXT

_APART = BLOCKS | {"a", "br", "button", "label"}
_DEEPEST_NOISE = 8


class Setting(NamedTuple):
    """What the elements around a node say of it."""

    is_chosen: bool = False
    is_skipped: bool = False
    is_skipped_alone: bool = False  # without the site's template
    is_byline: bool = False
    is_link: bool = False
    is_heading: bool = False
    dropped: LexborNode | None = None
    frame: LexborNode | None = None
    noise: tuple[LexborNode, ...] = ()


class Piece(NamedTuple):
    node: LexborNode
    text: str  # with a space before it, if a reader sees a gap
    why: Why | None  # None if it was kept
    setting: Setting


class Causes:
    def __init__(self, reading: Reading, options: ExtractOptions) -> None:
        self._reading, tree = reading, reading.tree
        self._roots = {node.mem_id for node in reading.selection.roots}
        self._dropped = {node.mem_id for node in reading.named.dropped()}
        self._noise = find_noise(tree, reading.classes) & reading.selection.skipped
        self._frame = site_frame(tree)
        self._outside, self._inside = _usual_causes(reading, options)
        self._by_block = _named_blocks(reading)

    def pieces(self) -> Iterator[Piece]:
        body, gap = self._reading.tree.body, ""
        root = body.parent if body else None
        stack = [(iter([root] if root else []), Setting(), False)]
        while stack:
            children, around, is_apart = stack[-1]
            if (node := next(children, None)) is None:
                stack.pop()
                gap = " " if is_apart else gap
            elif node.tag == TEXT:
                if (text := node.text_content or "").strip():
                    setting = self._setting(node, around)
                    yield Piece(node, gap + text, self._why(node, setting), setting)
                gap = "" if text.strip() else " "
            elif node.tag not in NEVER_TEXT:
                is_apart = node.tag in _APART
                gap = " " if is_apart else gap
                stack.append((node.iter(include_text=True), self._setting(node, around), is_apart))

    def _setting(self, node: LexborNode, around: Setting) -> Setting:
        reading, key, tag = self._reading, node.mem_id, node.tag
        if key in self._roots:  # the writer starts here, whatever lies around it
            around = Setting(is_chosen=True)
        is_noise = key in self._noise and len(around.noise) < _DEEPEST_NOISE
        return Setting(
            around.is_chosen,
            around.is_skipped or key in reading.skipped,
            around.is_skipped_alone or key in reading.selection.skipped,
            around.is_byline or key in reading.byline_nodes,
            around.is_link or tag == "a",
            around.is_heading or tag in HEADINGS,
            around.dropped or (node if key in self._dropped else None),
            around.frame or (node if key in self._frame else None),
            (*around.noise, node) if is_noise else around.noise,
        )

    def _why(self, node: LexborNode, setting: Setting) -> Why | None:
        if setting.is_chosen and not (setting.is_skipped or setting.is_byline):
            return None
        if setting.dropped:
            return Why.SELECTOR
        if setting.noise:
            return Why.HIDDEN if is_out_of_sight(setting.noise[0]) else Why.CONTROL
        if setting.is_byline:
            return Why.METADATA
        if setting.frame:
            return Why.BOILERPLATE
        if not setting.is_chosen:
            return self._outside
        if not setting.is_skipped_alone:
            return Why.TEMPLATE
        return self._by_block.get(node.mem_id, self._inside)


def _usual_causes(reading: Reading, options: ExtractOptions) -> tuple[Why, Why]:
    """For text outside the chosen nodes, and for text that is left out within them."""
    if reading.named.content():
        return Why.SELECTOR, Why.SELECTOR
    if options.extractor == "trafilatura":
        return Why.SELECTOR, Why.TRAFILATURA
    if guess := reading.selection.guess:
        return Why.SELECTOR, Why.OUTSIDE_MAIN if goes_by_landmarks(guess.regions) else Why.MODEL
    generator = reading.declared.meta.get("generator", "")
    is_manual = manual_content(reading.tree, reading.classes, generator)
    return Why.OUTSIDE_CONTAINER if is_manual else Why.BOILERPLATE, Why.BOILERPLATE


def _named_blocks(reading: Reading) -> dict[int, Why]:
    """The text that the page's own markup calls comments or boilerplate."""
    if (guess := reading.selection.guess) is None:
        return {}
    regions = guess.regions
    return {
        key: Why.COMMENTS if regions.is_comment[at] else Why.BOILERPLATE
        for at, block in enumerate(regions.outline.blocks)
        if regions.is_boilerplate[at]
        for key in block.node_ids
    }
