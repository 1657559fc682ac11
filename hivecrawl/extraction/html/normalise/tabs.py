"""A row of tabs and its panels become each label followed by its own panel."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from functools import cached_property
from itertools import chain, islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.core.text import squeeze
from hivecrawl.extraction.html.dom import (
    Classes,
    ancestors_of,
    attribute,
    children_of,
    descendants,
    element,
    remove,
    shown_text,
)
from hivecrawl.extraction.html.tags import BLOCKS, HEADINGS, NEVER_TEXT, SHOWN

_DECLARED = "[role=tab], [data-toggle=tab], [data-toggle=pill], [data-bs-toggle=tab]"
_DECLARED += ", .nav-pills [data-bs-toggle=pill], sl-tab, wa-tab, [uk-tab] > li"
_DECLARED += ", .listingblock .switch--item"  # Spring
_SELF_LABELLED = ".tab-pane[title], .tab-pane[data-title], [role=tabpanel][data-title]"
_SELECTED = "[aria-selected=true], [data-state=active], .active, .selected, .is-active"
_LIKELY = (
    "label[for*=tab], ul[class*=tab] > li,"
    " div[class*=tabs] > ul > li, div#tabs > ul > li, [class*=tab] > label, [class*=Tab] > label,"
    " [class*=tab] > button, [class*=Tab] > button, div.tab, span.tab, a.tab, [class*=tab-label],"
    " [class*=tab-title], [class*=tab-button], [class*=tab-link], [class*=tab-item]"
)
_SAYS_TAB = re.compile(r"(?:(?<![a-zA-Z])t|T)ab(?:s|bed|list|set|bar|nav)?(?![a-z])")
_POINTERS = ("aria-controls", "data-bs-target", "data-target", "href", "data-tab")
_HEADING = ", ".join(HEADINGS)
_LONGEST_LABEL = 80  # characters
_LEVELS = 3  # of wrappers around the row, or around the panels


def label_panels(tree: LexborHTMLParser, classes: Classes) -> None:
    targets = _Targets(tree, classes)
    rows = [(tabs, [targets.panel_of(tab) for tab in tabs]) for tabs in _rows(classes)]
    # A part of a label may be named like a tab, and makes no group within it.
    groups = (tabs for tabs, named in rows if any(named) or attribute(tabs[0], "role") == "tab")
    around_tabs = (_item(tabs[0]).parent for tabs in groups)
    holders = ancestors_of([*filter(None, chain(around_tabs, *(named for _, named in rows)))])
    labelled: set[int] = set()
    for tabs, named in rows:
        panels = _unshared(tabs, named) if any(named) else _panels_by_place(tabs)
        if any(named) or any(panels):
            for tab, panel in zip(tabs, panels, strict=True):
                if panel is not None:
                    _reveal(panel)
                if _item(tab).mem_id not in holders:  # or its panel would go with it
                    _move_label(tab, panel)
            labelled.update(panel.mem_id for panel in panels if panel)
    for panel in classes.css(_SELF_LABELLED):
        if panel.mem_id not in labelled:
            _reveal(panel)
            _put_label(panel, squeeze(attribute(panel, "data-title", "title")), is_code=False)


class _Targets:
    """The panels that tabs name. Each group of tabs on a page may use the same ids."""

    def __init__(self, tree: LexborHTMLParser, classes: Classes) -> None:
        self._tree, self._classes = tree, classes

    def panel_of(self, tab: LexborNode) -> LexborNode | None:
        for node in filter(None, (tab, tab.css_first("a"))):
            attributes = node.attributes
            for name in _POINTERS:
                wanted = (attributes.get(name) or "").rpartition("#")[2]
                panel = self._next(tab, self._by_id.get(wanted, [])) if wanted else None
                if panel and panel.mem_id != _item(tab).mem_id and _may_be_panel(panel):
                    return panel
        return self._next(tab, self._by_label.get(tab.id, [])) if tab.id else None

    def _next(self, tab: LexborNode, panels: list[LexborNode]) -> LexborNode | None:
        if len(panels) < 2:
            return panels[0] if panels else None
        places = self._places
        after = bisect(panels, places[tab.mem_id], key=lambda panel: places[panel.mem_id])
        return panels[min(after, len(panels) - 1)]

    @cached_property
    def _by_id(self) -> dict[str, list[LexborNode]]:
        return _grouped(self._tree.css("[id]"), "id")

    @cached_property
    def _by_label(self) -> dict[str, list[LexborNode]]:
        return _grouped(self._classes.css("[role=tabpanel][aria-labelledby]"), "aria-labelledby")

    @cached_property
    def _places(self) -> dict[int, int]:
        return {node.mem_id: place for place, node in enumerate(self._tree.css("*"))}


def _grouped(nodes: list[LexborNode], name: str) -> dict[str, list[LexborNode]]:
    groups = defaultdict(list)
    for node in nodes:
        groups[node.attrs[name] or ""].append(node)
    return groups


def _unshared(tabs: list[LexborNode], panels: list[LexborNode | None]) -> list[LexborNode | None]:
    """A panel that several tabs name shows what belongs to the selected one."""
    uses = Counter(panel.mem_id for panel in panels if panel)
    return [
        panel if panel and (uses[panel.mem_id] == 1 or _is_selected(tab)) else None
        for tab, panel in zip(tabs, panels, strict=True)
    ]


def _is_selected(tab: LexborNode) -> bool:
    return _item(tab).css_first(_SELECTED) is not None


def _rows(classes: Classes) -> list[list[LexborNode]]:
    declared = classes.css(_DECLARED)
    taken = {node.mem_id for tab in declared for node in (tab, _item(tab))}
    likely = [node for node in classes.css(_LIKELY) if node.mem_id not in taken and _is_tab(node)]
    rows: defaultdict[int, dict[int, LexborNode]] = defaultdict(dict)
    for tab in (*declared, *likely):
        if (row := _item(tab).parent) is not None and not _leaves_the_page(tab):
            rows[row.mem_id].setdefault(_item(tab).mem_id, tab)
    return [list(tabs.values()) for tabs in rows.values()]


def _item(tab: LexborNode) -> LexborNode:
    parent = tab.parent
    return parent if parent is not None and parent.tag == "li" and tab.tag != "li" else tab


def _is_tab(node: LexborNode) -> bool:
    row = node.parent
    around = [n.attributes for n in (node, row, row and row.parent) if n is not None]
    names = " ".join(f"{a.get('class')} {a.get('id')} {a.get('for')}" for a in around)
    if not _SAYS_TAB.search(names):
        return False
    tags = [part.tag for part in islice(descendants(node), 20)]
    if not BLOCKS.isdisjoint(tags) or tags.count("button") > 1:  # a panel, or a whole row
        return False
    return len(shown_text(node)) <= _LONGEST_LABEL


def _leaves_the_page(tab: LexborNode) -> bool:
    link = tab.css_first("a[href]")
    href = link.attributes["href"] or "#" if link is not None else "#"
    return "#" not in href and not href.startswith("javascript:")


def _may_be_panel(node: LexborNode) -> bool:
    is_box = node.tag in BLOCKS or "-" in (node.tag or "")[1:]
    return is_box and node.tag not in HEADINGS and node.tag not in ("body", "main")


def _panels_by_place(tabs: list[LexborNode]) -> list[LexborNode | None]:
    """One after each label, or as many boxes after the row as it has labels."""
    beside = [next(iter(_boxes_after(tab, 1)), None) for tab in tabs]
    labels = {tab.mem_id for tab in tabs}
    if len(tabs) > 1 and all(box and box.mem_id not in labels for box in beside):
        return beside
    node: LexborNode | None = _item(tabs[-1])
    for _ in range(_LEVELS + 1):
        if node is None or (boxes := _boxes_after(node, len(tabs) + 1)):
            break
        node = node.parent
    else:
        return []
    if node is None:
        return []
    for _ in range(_LEVELS):
        if len(boxes) > len(tabs) and boxes[-1].tag != boxes[0].tag:
            boxes.pop()  # the text goes on after the panels
        declared = [box for box in boxes if box.attributes.get("role") == "tabpanel"]
        if len(declared) == len(tabs) or (len(boxes) == len(tabs) > 1 and _are_alike(boxes)):
            return list(declared if len(declared) == len(tabs) else boxes)
        if len(declared) == 1:  # a script writes the others on demand
            return [declared[0] if _is_selected(tab) else None for tab in tabs]
        boxes = [child for box in boxes[:1] for child in box.iter() if _may_be_panel(child)]
    return []


def _boxes_after(node: LexborNode, most: int) -> list[LexborNode]:
    boxes: list[LexborNode] = []
    while len(boxes) < most and (following := node.next) is not None:
        node = following
        if node.is_element_node and node.tag not in NEVER_TEXT and node.tag != "input":
            if not _may_be_panel(node) or node.tag == "li" or node.attributes.get("role") == "tab":
                break
            boxes.append(node)
    return boxes


def _are_alike(boxes: list[LexborNode]) -> bool:
    return len({box.tag for box in boxes}) == 1 and boxes[0].tag != "p"


def _move_label(tab: LexborNode, panel: LexborNode | None) -> None:
    if tab.css_first(_HEADING) or (tab.parent and tab.parent.tag in HEADINGS):
        return  # an accordion, which is in order already
    label = _label(tab)
    if (description := tab.css_first("p")) and squeeze(description.text()) != label:
        card = element(tab, "div", *children_of(tab))  # more than a label, so all of it stays
        (panel or _item(tab)).insert_before(card, move=True)
        label = ""
    item = _item(tab)
    remove(tab)
    if item is not tab and not any(map(str.isalpha, shown_text(item))):
        remove(item)
    if panel is not None:
        _put_label(panel, label, is_code=tab.css_first("code") is not None)


def _reveal(panel: LexborNode) -> None:
    panel.attrs[SHOWN] = ""
    for hiding in ("hidden", "aria-hidden", "style"):
        if hiding in panel.attributes:
            del panel.attrs[hiding]


def _put_label(panel: LexborNode, label: str, is_code: bool) -> None:
    if not label or (first := panel.first_child) is None:
        return
    heading = next((n for n in islice(descendants(panel), 20) if n.tag in HEADINGS), None)
    if heading is None or squeeze(heading.text()).lower() != label.lower():
        words = element(panel, "code", label) if is_code else label
        title = element(panel, "p", element(panel, "strong", words))
        (first if panel.tag in ("div", "section", "li") else panel).insert_before(title, move=True)


def _label(tab: LexborNode) -> str:
    for icon in tab.css("svg, style"):
        remove(icon)
    text = squeeze(tab.text())
    if any(map(str.isalnum, text)):
        return text
    return squeeze(tab.attributes.get("title") or tab.attributes.get("aria-label") or text)
