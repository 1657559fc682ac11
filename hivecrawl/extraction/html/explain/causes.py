"""Give each piece of a page's text the cause that the selection recorded for it."""

from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from hivecrawl.core.omissions import Why
from hivecrawl.extraction.html.read import Reading
from hivecrawl.extraction.html.select.verdicts import Verdicts
from hivecrawl.extraction.html.tags import BLOCKS, HEADINGS, NEVER_TEXT, TEXT

_APART = BLOCKS | {"a", "br", "button", "label"}
_DEEPEST_NOISE = 8


class Context(NamedTuple):
    """What holds for a node because of itself or an element around it."""

    is_chosen: bool = False  # within a root of the selection
    is_skipped: bool = False
    is_template: bool = False
    is_byline: bool = False
    is_link: bool = False
    is_heading: bool = False
    dropped: LexborNode | None = None  # by the user's selector
    boilerplate: LexborNode | None = None
    noise: tuple[LexborNode, ...] = ()  # outermost first


class Piece(NamedTuple):
    node: LexborNode
    text: str  # with a space before it, if a reader sees a gap
    why: str | None  # None if it was kept
    context: Context


class Causes:
    def __init__(self, reading: Reading, template: set[int]) -> None:
        """`template` has the ids of the nodes that the site's template left out."""
        self._reading, self._selection, self._template = reading, reading.selection, template
        self._roots = {node.mem_id for node in reading.selection.roots}
        self._dropped = {node.mem_id for node in reading.named.dropped()}
        verdicts = reading.selection.verdicts
        self._of_blocks = _causes_by_node(verdicts) if verdicts else {}

    def pieces(self) -> Iterator[Piece]:
        body, gap = self._reading.tree.body, ""
        root = body.parent if body else None
        stack = [(iter([root] if root else []), Context(), False)]
        while stack:
            children, around, is_apart = stack[-1]
            if (node := next(children, None)) is None:
                stack.pop()
                gap = " " if is_apart else gap
            elif node.tag == TEXT:
                if (text := node.text_content or "").strip():
                    context = self._context(node, around)
                    yield Piece(node, gap + text, self._why(node, context), context)
                gap = "" if text.strip() else " "
            elif node.tag not in NEVER_TEXT:
                is_apart = node.tag in _APART
                gap = " " if is_apart else gap
                stack.append((node.iter(include_text=True), self._context(node, around), is_apart))

    def _context(self, node: LexborNode, around: Context) -> Context:
        selection, key, tag = self._selection, node.mem_id, node.tag
        if key in self._roots:  # the writer starts here, whatever lies around it
            around = Context(is_chosen=True)
        is_noise = key in selection.noise and len(around.noise) < _DEEPEST_NOISE
        return Context(
            around.is_chosen,
            around.is_skipped or key in selection.skipped,
            around.is_template or key in self._template,
            around.is_byline or key in self._reading.byline_nodes,
            around.is_link or tag == "a",
            around.is_heading or tag in HEADINGS,
            around.dropped or (node if key in self._dropped else None),
            around.boilerplate or (node if key in selection.boilerplate else None),
            (*around.noise, node) if is_noise else around.noise,
        )

    def _why(self, node: LexborNode, context: Context) -> str | None:
        if context.dropped:
            return Why.SELECTOR
        if context.noise:
            return self._selection.noise[context.noise[0].mem_id]
        if context.is_byline:
            return Why.METADATA
        if context.boilerplate:
            return Why.BOILERPLATE
        if context.is_skipped or not context.is_chosen:
            return self._of_blocks.get(node.mem_id, self._selection.outside)
        return Why.TEMPLATE if context.is_template else None


def _causes_by_node(verdicts: Verdicts) -> dict[int, str]:
    """The cause for each text node of the blocks that were left out."""
    return {
        key: verdicts.cause(place)
        for place, block in enumerate(verdicts.page.regions.outline.blocks)
        if not verdicts.kept[place]
        for key in block.node_ids
    }
