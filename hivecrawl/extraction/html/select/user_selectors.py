"""The nodes that the user's selectors name. These are written for the page as it was served."""

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from hivecrawl.core.pages import ExtractOptions


class Named:
    """The selectors' matches. Make it before the tree is normalised, and ask it after."""

    def __init__(self, tree: LexborHTMLParser, options: ExtractOptions) -> None:
        self._tree, self._options = tree, options
        self._chosen = [(node, node.first_child) for node in self._matches("content_selector")]
        self._dropped = outermost(self._matches("drop_selector"), [])
        # A note or a quote may be moved out of the box that is to be dropped.
        self._parts = [part for node in self._dropped for part in node.traverse(include_text=True)]

    def content(self) -> list[LexborNode]:
        """The content's matches. One that was replaced is found as its first child's new parent."""
        found = (node if node.parent or not child else child.parent for node, child in self._chosen)
        return [node for node in found if node] or self._matches("content_selector")

    def dropped(self) -> list[LexborNode]:
        return self._parts + self._matches("drop_selector")

    def why_empty(self) -> str:
        """What the selectors have to do with a page that gave no text; empty if nothing."""
        if self._options.content_selector and not self.content():
            return "content_selector matched nothing, and the page has no other content"
        if self.dropped():
            return "the page has no content once drop_selector is applied"
        return "content_selector matched nothing that has text" if self.content() else ""

    def _matches(self, option: str) -> list[LexborNode]:
        selector = getattr(self._options, option)
        try:
            return self._tree.css(selector) if selector else []
        except SelectolaxError:
            raise ValueError(f"{option} is not a valid CSS selector: {selector!r}") from None


def outermost(nodes: list[LexborNode], dropped: list[LexborNode]) -> list[LexborNode]:
    """Those of `nodes`, in document order, that are neither within another nor dropped."""
    covered = dict.fromkeys((node.mem_id for node in dropped), True)
    roots = []
    for node in nodes:
        path, above = [], node
        while above.mem_id not in covered and (parent := above.parent) is not None:
            path.append(above.mem_id)
            above = parent
        is_covered = covered.get(above.mem_id, False)
        covered |= dict.fromkeys(path, is_covered)
        covered[node.mem_id] = True
        if not is_covered:
            roots.append(node)
    return roots
