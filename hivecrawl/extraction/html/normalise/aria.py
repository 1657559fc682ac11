"""Tables, headings and lists that are built of plain boxes with ARIA roles."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.extraction.html.dom import (
    ancestors_of,
    append,
    attribute,
    descendants,
    element,
    remove,
    replace,
    retag,
    shown_text,
    wrap_children,
)
from hivecrawl.extraction.html.patterns import lazy_pattern
from hivecrawl.extraction.html.tags import HEADINGS, names

_TABLES = names("table grid treegrid")
_CELLS = {"cell": "td", "gridcell": "td", "columnheader": "th", "rowheader": "th"}
_BLOCKS = {"paragraph": "p", "blockquote": "blockquote"}
_PLAIN = names("div span p section")  # tags that say nothing which the role does not
_TABLE_FRAME = names("table thead tbody tfoot tr")  # a real table stays one, whatever its roles
_PROSE = HEADINGS | names("p ul ol pre table blockquote")
_LONGEST_HEADING = 200
_MARKER = lazy_pattern(r"[•◦▪‣·*–-]|\(?(\d{1,3})[.)]")


def plain_roles(tree: LexborHTMLParser) -> None:
    by_role: dict[str, list[LexborNode]] = {}
    for node in tree.css("[role]"):
        if node.tag not in _TABLE_FRAME:
            by_role.setdefault(_role(node), []).append(node)
    for node in by_role.get("heading", ()):
        if node.tag not in HEADINGS and _is_one_line(node):
            level = attribute(node, "aria-level")
            _become(node, f"h{min(level, '6')}" if re.fullmatch("[1-9]", level) else "h2")
    for role in _TABLES:
        for node in by_role.get(role, ()):
            _table(node)
    if lists := [node for node in by_role.get("list", ()) if node.tag not in ("ul", "ol")]:
        cards = ancestors_of(tree.css("h1, h2, h3, h4, h5, h6"))
        for node in lists:
            if node.mem_id not in cards:
                _list(node)
    for role, tag in _BLOCKS.items():
        for node in by_role.get(role, ()):
            if node.tag in ("div", "span"):
                retag(node, tag)


def _role(node: LexborNode) -> str:
    return (node.attrs.get("role") or "") if node.is_element_node else ""


def _is_one_line(node: LexborNode) -> bool:
    """Whether a heading is short. Some forums call every comment one, for screen readers."""
    tags = [part.tag for part in islice(descendants(node), 60)]
    return _PROSE.isdisjoint(tags) and len(shown_text(node)) <= _LONGEST_HEADING


def _become(node: LexborNode, tag: str) -> LexborNode:
    return retag(node, tag) if node.tag in _PLAIN else wrap_children(node, tag)


def _parts(node: LexborNode, wanted: set[str], nested: frozenset[str]) -> list[LexborNode]:
    """The outermost elements with a wanted role, less those of a nested table or list."""
    stops = wanted | nested
    return [n for n in descendants(node, lambda n: _role(n) in stops) if _role(n) in wanted]


def _table(node: LexborNode) -> None:
    parts = _parts(node, {"row", "columnheader"}, _TABLES)
    rows = [part for part in parts if _role(part) == "row"]
    if not rows or any(row.tag == "tr" for row in rows):
        return
    body = element(node, "tbody")
    rows[0].insert_before(element(node, "table", body), move=True)
    if headers := [part for part in parts if _role(part) != "row"]:
        rows.insert(0, element(node, "div", *headers))
    grid = [
        _parts(row, set(_CELLS), _TABLES) or [n for n in row.iter() if n.is_element_node]
        for row in rows
    ]
    columns = _columns(grid)
    for row, cells in zip(rows, grid, strict=True):
        line = element(node, "tr", *_placed(cells, columns))
        for name in ("class", "style", "hidden"):
            if name in row.attrs:
                line.attrs[name] = attribute(row, name)
        append(body, line)


def _columns(grid: list[list[LexborNode]]) -> dict[int, int]:
    """The place of each aria-colindex in use. Cells that span are placed by their order."""
    cells = [cell for row in grid for cell in row]
    spans = {attribute(cell, f"aria-{name}") for cell in cells for name in ("colspan", "rowspan")}
    indexes = sorted(set(map(_index, cells)))
    return {index: place for place, index in enumerate(indexes)} if spans <= {"", "1"} else {}


def _index(cell: LexborNode) -> int:
    value = attribute(cell, "aria-colindex")
    return int(value) if value.isdecimal() and len(value) < 9 else 0


def _placed(cells: list[LexborNode], columns: dict[int, int]) -> Iterator[LexborNode]:
    """A grid may leave out its empty cells, and write the others in any order."""
    if not columns or 0 in columns:
        yield from map(_cell, cells)
        return
    free = 0
    for cell in sorted(cells, key=_index):
        place = columns[_index(cell)]
        if place > free:
            yield element(cell, "td", colspan=str(place - free))
        yield _cell(cell)
        free = place + 1


def _cell(node: LexborNode) -> LexborNode:
    spans = {name: attribute(node, f"aria-{name}") for name in ("colspan", "rowspan")}
    return element(node, _CELLS.get(_role(node), "td"), node, **spans)


def _list(node: LexborNode) -> None:
    items = _parts(node, {"listitem"}, frozenset(["list"]))
    if not items or any(item.tag in ("tr", "td", "th") for item in items):
        return
    numbers = [_take_marker(item) for item in items]
    for item, number in zip(items, numbers, strict=True):
        if item.tag in _PLAIN:
            item = retag(item, "li")
        elif item.tag != "li":  # a link, say
            holder = element(node, "li")
            replace(item, holder)
            append(holder, item)
            item = holder
        if number:
            item.attrs["value"] = number
    _become(node, "ol" if all(numbers) else "ul")


def _take_marker(item: LexborNode) -> str | None:
    """Remove a bullet or a number that the item draws for itself, and return the number."""
    first = next((n for n in item.iter(include_text=True) if not n.is_empty_text_node), None)
    if first is None or first.tag not in ("span", "div") or first.next is None:
        return None
    if found := _MARKER.fullmatch(shown_text(first)):
        remove(first)
    return found[1] if found else None
