"""The fragment that leads to a heading."""

from selectolax.lexbor import LexborNode

from hivecrawl.extraction.html.tags import TEXT

_WRAPPERS = 4  # between a section and its heading
_MARKERS = 6  # empty nodes before a heading


def anchor_of(heading: LexborNode) -> str | None:
    """Its own id, one within it or just before it, or that of the section it opens."""
    for node in heading.traverse():
        if name := _name(node):
            return name
    node, marker = heading, None
    for _ in range(_WRAPPERS):
        before = node.prev
        for _ in range(_MARKERS):
            if before is None or not _is_empty(before):
                break
            if before.tag in ("a", "span"):
                marker = marker or _name(before)
            before = before.prev
        parent = node.parent
        if before is not None or parent is None or parent.tag in ("body", "main"):
            break
        if name := parent.id:
            return name if parent.tag == "section" else marker or name
        node = parent
    return marker


def _name(node: LexborNode) -> str | None:
    return node.id or (node.attributes.get("name") if node.tag == "a" else None)


def _is_empty(node: LexborNode) -> bool:
    if node.tag == TEXT:
        return (node.text_content or " ").isspace()
    return node.first_child is None
