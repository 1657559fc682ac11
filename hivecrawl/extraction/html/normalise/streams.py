"""React and Solid send slow parts last, hidden, and a script moves each to its placeholder."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.extraction.html.normalise.edits import children_of, remove, replace

_ID = re.compile(r"(.*)([BPS]):([0-9a-f]+)")  # a boundary, a placeholder or a segment
_CALL = re.compile(r"""\$R([CRS])\(\s*["']([^"']{1,80})["']\s*,\s*["']([^"']{1,80})["']""")
_SOLID_PLACE = "pl-"
_OPENINGS = ("$", "$?", "$!", "$~")


def place_streamed_blocks(tree: LexborHTMLParser) -> None:
    templates = {node.id or "": node for node in tree.tags("template")}
    if any(":" in name for name in templates):
        _place_reacts(tree)
    if any(name.startswith(_SOLID_PLACE) for name in templates):
        _place_solids(templates)


def _place_solids(templates: dict[str, LexborNode]) -> None:
    unclosed: set[int] = set()
    for name, segment in list(templates.items()):
        if (place := templates.pop(_SOLID_PLACE + name, None)) is None:
            continue
        content = segment.template_fragments()[0]
        templates.update((node.id or "", node) for node in content.css("template"))
        stale = _fallback(place, unclosed, closing=_SOLID_PLACE + name)
        replace(place, *children_of(content))
        for node in stale:
            remove(node)


def _place_reacts(tree: LexborHTMLParser) -> None:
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
                fallback = _fallback(place, unclosed, "/$") if "B:" in (place.id or "") else []
                replace(place, *children_of(node))
                for stale in (*fallback, node):
                    remove(stale)


def _named_places(tree: LexborHTMLParser) -> dict[str, str]:
    """Each segment's place, as the scripts give it."""
    calls = (call for script in tree.css("script") for call in _CALL.findall(script.text()))
    return dict((one, other) if kind == "S" else (other, one) for kind, one, other in calls)


def _fallback(place: LexborNode, unclosed: set[int], closing: str) -> list[LexborNode]:
    """What is shown while waiting: all up to the comment that closes the boundary."""
    parent = place.parent
    if parent is None or parent.mem_id in unclosed:
        return []
    found: list[LexborNode] = []
    depth, node = 1, place.next
    while node is not None:
        if node.is_comment_node:
            opens = closing == "/$" and node.comment_content in _OPENINGS
            depth += opens - (node.comment_content == closing)
            if not depth:
                return found
        found.append(node)
        node = node.next
    unclosed.add(parent.mem_id)
    return []
