"""The menus and footers that a site puts around every page.

They hold a third of an average page's blocks, so leaving them unread saves much time.
"""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.extraction.html.dom import ancestors_of

_CONTENT = ("main", "article")
_NEAREST = 12  # ancestors that are looked at


def site_frame(tree: LexborHTMLParser) -> set[int]:
    """The ids of the navigation and footers that stand apart from the content."""
    landmarks: list[LexborNode] = []
    frames: list[LexborNode] = []
    for node in tree.css("main, h1, nav, footer, [role=main], [role=navigation]"):
        is_content = node.tag in ("main", "h1") or node.attrs.get("role") == "main"
        (landmarks if is_content else frames).append(node)
    around_content = ancestors_of(landmarks)
    beside_headline = {node.parent.mem_id for node in landmarks if node.tag == "h1" and node.parent}
    return {
        node.mem_id
        for node in frames
        if node.mem_id not in around_content and not _is_inside(node, beside_headline)
    }


def _is_inside(node: LexborNode, beside_headline: set[int]) -> bool:
    above = node.parent
    if above and above.mem_id in beside_headline:
        return True
    if above and node.tag == "footer" and _is_footer_of(above, node):
        return True
    for _ in range(_NEAREST):
        if above is None or above.tag in _CONTENT or above.attrs.get("role") == "main":
            return above is not None
        above = above.parent if above.tag != "body" else None
    return False


def _is_footer_of(box: LexborNode, footer: LexborNode) -> bool:
    """Whether the footer is the box's source line or caption, and not the whole page's."""
    if box.tag == "section":
        return not footer.css_first("a, button, form, ul")
    return box.tag in ("blockquote", "figure")


def lone_menus(tree: LexborHTMLParser) -> list[LexborNode]:
    """The menus of a page that is nothing else, such as a frameset's table of contents."""
    return [] if tree.css_first("main, header, footer, body script") else tree.css("nav")
