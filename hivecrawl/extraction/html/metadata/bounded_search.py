"""Looks at the tree whose cost is bounded, however large or deep the node."""

from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from hivecrawl.core.text import one_line
from hivecrawl.extraction.html.tags import NEVER_TEXT

_MOST_NODES = 300
_HIGHEST = 60


def ancestry(node: LexborNode) -> Iterator[LexborNode]:
    """The node, then the elements around it, up to the body."""
    above: LexborNode | None = node
    for _ in range(_HIGHEST):
        if above is None or above.tag in ("body", "html"):
            return
        yield above
        above = above.parent


def short_texts(root: LexborNode, limit: int) -> list[tuple[LexborNode, str]] | None:
    """Its text nodes with their words, or None if they come to over `limit` characters."""
    found: list[tuple[LexborNode, str]] = []
    stack = [iter([root])]
    for _ in range(_MOST_NODES):
        if not stack:
            return found
        node = next(stack[-1], None)
        if node is None:
            stack.pop()
        elif not node.is_text_node:
            if node.tag not in NEVER_TEXT:
                stack.append(node.iter(include_text=True))
        elif text := text_of(node):
            limit -= len(text)
            if limit < 0:
                return None
            found.append((node, text))
    return None


def texts_beside(start: LexborNode, backwards: bool = False) -> Iterator[tuple[LexborNode, str]]:
    """The text nodes that follow `start`, or that come before it, nearest first."""
    node, inner = start, None
    for _ in range(_MOST_NODES):
        while inner is None:
            inner = node.prev if backwards else node.next
            if inner is None:
                if (parent := node.parent) is None or parent.tag == "body":
                    return
                node = parent
        node, inner = inner, None
        if node.is_text_node:
            if text := text_of(node):
                yield node, text
        elif node.tag not in NEVER_TEXT:
            inner = node.last_child if backwards else node.first_child


def text_of(node: LexborNode) -> str:
    text = node.text_content
    return "" if not text or text.isspace() else one_line(text.lstrip()[:2000])
