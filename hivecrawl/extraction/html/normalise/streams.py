"""React sends slow parts of a page last, hidden, and a script moves each to its placeholder."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.extraction.html.normalise.edits import children_of, remove, replace

_ID = re.compile(r"(.*)([BPS]):([0-9a-f]+)")  # a boundary, a placeholder or a segment
_CALL = re.compile(r"""\$R([CRS])\(\s*["']([^"']{1,80})["']\s*,\s*["']([^"']{1,80})["']""")
_OPENINGS = ("$", "$?", "$!", "$~")


def place_streamed_blocks(tree: LexborHTMLParser) -> None:
    if not tree.css_first("template[id*=':']"):
        return
    named = _named_places(tree)
    places: dict[str, LexborNode] = {}
    unclosed: set[int] = set()
    # A place comes before its segment, so no segment can be moved into itself.
    for node in tree.css("[id*=':']"):
        if not (found := _ID.fullmatch(name := node.id or "")):
            continue
        if node.tag == "template":
            places[name] = node
        elif found[2] == "S":
            wanted = (named.get(name), f"{found[1]}B:{found[3]}", f"{found[1]}P:{found[3]}")
            if place := next((places.pop(key) for key in wanted if key in places), None):
                fallback = _fallback(place, unclosed)
                replace(place, *children_of(node))
                for stale in (*fallback, node):
                    remove(stale)


def _named_places(tree: LexborHTMLParser) -> dict[str, str]:
    """Each segment's place, as the scripts give it."""
    calls = (call for script in tree.css("script") for call in _CALL.findall(script.text()))
    return dict((one, other) if kind == "S" else (other, one) for kind, one, other in calls)


def _fallback(place: LexborNode, unclosed: set[int]) -> list[LexborNode]:
    """What is shown while waiting: all up to the comment that closes the boundary."""
    parent = place.parent
    if parent is None or parent.mem_id in unclosed or "B:" not in (place.id or ""):
        return []
    found: list[LexborNode] = []
    depth, node = 1, place.next
    while node is not None:
        if node.is_comment_node:
            depth += (node.comment_content in _OPENINGS) - (node.comment_content == "/$")
            if not depth:
                return found
        found.append(node)
        node = node.next
    unclosed.add(parent.mem_id)
    return []
