"""A box's place: a short CSS selector that finds its like on the site's other pages."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.extraction.html.select.outline import Outline

_STEADY_NAME = re.compile(r"[A-Za-z][A-Za-z_-]{0,40}\d?")  # not post-123, nor a build's hash
_PLAIN_TAG = re.compile(r"[a-z][a-z0-9-]*")
_LONGEST = 5  # steps


def places_of(tree: LexborHTMLParser, outline: Outline) -> list[str]:
    """One for each box."""
    wanted = {box.node_id for box in outline.boxes}
    nodes = {node.mem_id: node for node in tree.css("*") if node.mem_id in wanted}
    return [place_of(nodes[box.node_id]) for box in outline.boxes]


def place_of(node: LexborNode) -> str:
    """Its own step, and those above it as far as one that has a name."""
    steps = [_step(node)]
    while (
        len(steps) < _LONGEST
        and node.tag not in ("body", "main")
        and (parent := node.parent) is not None
    ):
        if "#" in steps[-1] or (len(steps) > 1 and "." in steps[-1]):
            break
        steps.append(_step(node := parent))
    return " > ".join(reversed(steps))


def _step(node: LexborNode) -> str:
    tag = node.tag if _PLAIN_TAG.fullmatch(node.tag or "") else "*"
    if tag == "body":  # its classes name the page
        return "body"
    classes = (node.attributes.get("class") or "").split()
    if name := next(filter(_STEADY_NAME.fullmatch, classes), None):
        return f"{tag}.{name}"
    is_steady = tag != "section" and _STEADY_NAME.fullmatch(node.id or "")
    return f"{tag}#{node.id}" if is_steady else f"{tag}"
