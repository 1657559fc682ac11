"""Selectors for parts of a page, which fit it as it was served."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.extraction.html.template.places import place_of


class Places:
    """Make it before the tree is normalised, and ask it after."""

    def __init__(self, tree: LexborHTMLParser, copy: LexborHTMLParser) -> None:
        pairs = zip(tree.css("*"), copy.css("*"), strict=True)
        self._served = {node.mem_id: twin for node, twin in pairs}
        self._known: dict[int, str] = {}

    def was_served(self, node: LexborNode) -> bool:
        twin = self._served.get(node.mem_id)
        return twin is not None and twin.tag == node.tag

    def of(self, node: LexborNode) -> str:
        """A node that is text, or that we made, has the place of the element around it."""
        while not self.was_served(node) and (parent := node.parent) is not None:
            node = parent
        if (key := node.mem_id) not in self._known:
            self._known[key] = place_of(self._served[key]) if key in self._served else "body"
        return self._known[key]
