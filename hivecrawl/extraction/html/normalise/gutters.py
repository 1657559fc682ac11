"""Line numbers within a listing, known by their name or by their counting."""

import re
from itertools import islice, pairwise

from selectolax.lexbor import LexborNode

from hivecrawl.extraction.html.normalise.edits import children_of, remove
from hivecrawl.extraction.html.normalise.finding import Classes, attribute, descendants, shown_text

_NUMBERS = re.compile(r"\s*+\d[\d\s]*+[.:|]?\s*+")
_UNSELECTABLE = (
    "pre [style*=user-select][style*=none], pre .select-none, pre [class*=unselectable],"
    " pre .noselect, pre .no-select, pre [aria-hidden=true],"
    " pre [class*=line-num], pre [class*=lineNum], pre [class*=LineNum], pre [class*=linenum]"
)
_NUMBER = re.compile(r"\s*+(\d{1,7}+)[ \xa0]*+[:|]?[ \xa0]*+")
_LITERAL = re.compile(r"(?:.* )?(?:m[io]?|dv|lit|num|(?:hljs-)?number)")  # a highlighter's class
_OPENS_CODE = re.compile(r"[^\W\d]|[<#{$@]")
_GLANCE = 8  # nodes


def drop_gutters(listings: list[LexborNode], classes: Classes) -> None:
    for node in classes.css(_UNSELECTABLE):
        if node.tag != "code" and len(children_of(node)) == 1 and _NUMBERS.fullmatch(node.text()):
            remove(node)
    for listing in listings:
        for node in _counted_lines(listing):
            remove(node)


def _counted_lines(listing: LexborNode) -> list[LexborNode]:
    """Like elements that open every line and count up by one, with the code right against them."""
    first = _first_number(listing)
    if first is None or _LITERAL.fullmatch(name := attribute(first, "class")):
        return []
    marks = [
        (node, int(number[1]))
        for node in descendants(listing)
        if node.tag == first.tag and attribute(node, "class") == name and _opens_a_line(node)
        if (number := _NUMBER.fullmatch(shown_text(node, _GLANCE)))
    ]
    if len(marks) <= max(1, listing.text().strip().count("\n")):
        return []
    if any(below != above + 1 for (_, above), (_, below) in pairwise(marks)):
        return []
    if marks[0][1] != 1 and not name and first.tag != "td":
        return []  # years or status codes, in bold or in colour
    # Where the numbers are data, a space or a comma follows each.
    is_gutter = any(_OPENS_CODE.match(_text_after(node)) for node, _ in marks)
    return [node for node, _ in marks] if is_gutter else []


def _first_number(listing: LexborNode) -> LexborNode | None:
    """The element that holds only the number with which the listing starts."""
    nodes = islice(listing.traverse(include_text=True), _GLANCE)
    node = next((n for n in nodes if (n.text_content or "").strip()), None)
    if node is None or node.next or not _NUMBER.fullmatch(node.text_content or ""):
        return None
    while node is not None and node.next is None and node.mem_id != listing.mem_id:
        node = node.parent
    return None if node is None or node.mem_id == listing.mem_id else node


def _text_after(node: LexborNode) -> str:
    nodes = islice(node.next.traverse(include_text=True), _GLANCE) if node.next else ()
    return next(filter(None, (part.text_content for part in nodes)), "")


def _opens_a_line(node: LexborNode) -> bool:
    before = node.prev
    return before is None or before.tag == "br" or (before.text_content or "").endswith("\n")
