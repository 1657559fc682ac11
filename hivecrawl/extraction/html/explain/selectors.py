"""Selectors for parts of a page, which fit it as it was served."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

_STEADY_NAME = re.compile(r"[A-Za-z][A-Za-z_-]{0,40}\d?")  # not post-123, nor a build's hash
_PLAIN_TAG = re.compile(r"[a-z][a-z0-9-]*")
_LONGEST = 5  # steps


class Places:
    """Gives a selector for any node. Make it before the tree is normalised, and ask it after."""

    def __init__(self, tree: LexborHTMLParser, copy: LexborHTMLParser) -> None:
        pairs = zip(tree.css("*"), copy.css("*"), strict=True)
        self._served = {node.mem_id: twin for node, twin in pairs}
        self._known: dict[int, str] = {}

    def was_served(self, node: LexborNode) -> bool:
        twin = self._served.get(node.mem_id)
        return twin is not None and twin.tag == node.tag

    def of(self, node: LexborNode) -> str:
        """The node's selector. Text, or a node that we made, has its parent's."""
        while not self.was_served(node) and (parent := node.parent) is not None:
            node = parent
        if (key := node.mem_id) not in self._known:
            self._known[key] = _place_of(self._served[key]) if key in self._served else "body"
        return self._known[key]


def _place_of(node: LexborNode) -> str:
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
