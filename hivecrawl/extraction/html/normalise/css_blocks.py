"""Inline elements that a style sheet sets apart, as blocks or as the items of a flex box."""

import re
from itertools import pairwise

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.extraction.html.dom import (
    Classes,
    Nesting,
    attribute,
    class_rules,
    element,
    is_code,
    is_hidden,
    shown_text,
    sibling,
    unique,
    wrap_children,
)
from hivecrawl.extraction.html.tags import BLOCKS, NEVER_TEXT, TEXT, VOID

_DISPLAY = re.compile(
    r"(?<![\w-])display\s*:\s*(block|list-item|table-row|(?:inline-)?(?:flex|grid))\b"
)
# Tailwind, Bootstrap and Bulma, for any screen or from some width up
_UTILITY = re.compile(
    r"(?:(?:sm|md|lg|xl):|d-(?:(?:sm|md|lg|xl)-)?|is-|tw-)?(block|(?:inline-)?(?:flex|grid))"
)
_COLUMN = re.compile(r"flex-col|direction\s*:\s*column")
_GLUED_AFTER, _GLUED_BEFORE = "([$€£¥#@", ".,:;!?)]%"


def separate_boxes(tree: LexborHTMLParser, classes: Classes) -> None:
    for paragraph in classes.css("span[data-as=p]"):  # Mintlify
        wrap_children(paragraph, "p")
    for separator in classes.having(["sep", "separator"]):  # a style sheet draws its sign
        if separator.tag == "span" and separator.first_child is None:
            separator.insert_before(" ")
    rules = class_rules(classes, "display")
    displays = {name: found[1] for name, rule in rules if (found := _DISPLAY.search(rule))}
    for name in classes.containing("block", "flex", "grid"):
        if found := _UTILITY.fullmatch(name):
            displays[name] = found[1]
    in_code = Nesting(is_code)
    for node in unique([*classes.having(displays), *classes.css("[style*=display]")]):
        attributes = node.attributes
        names, style = attributes.get("class") or "", attributes.get("style") or ""
        own = _DISPLAY.findall(style) or [displays[n] for n in names.split() if n in displays]
        if not own or is_code(node):
            continue
        display, is_inline = own[-1], node.tag not in BLOCKS and node.tag not in VOID
        if display.endswith(("flex", "grid", "row")):
            pairs = _touching_items(node)
            if pairs and not in_code.of(node):
                _separate(pairs, in_column=bool(_COLUMN.search(f"{names} {style}")))
        if is_inline and not display.startswith("inline") and node.tag not in NEVER_TEXT:
            _break_around(node, in_code)
    for second in tree.css(":is(h1, h2) > span[class] + span[class]"):
        if (first := second.prev) and first.tag == "span" and _are_two_lines(first, second):
            second.insert_before(" ")


def _are_two_lines(first: LexborNode, second: LexborNode) -> bool:
    """A sheet that we do not have sets a name above its subtitle. "Git" and "Hub" are one word."""
    above, below = shown_text(first), shown_text(second)
    return above[-1:].islower() and below[:1].isupper() and " " in above + below


def _touching_items(box: LexborNode) -> list[tuple[LexborNode, LexborNode]]:
    items = [
        node
        for node in box.iter(include_text=True, skip_empty=True)
        if node.tag not in NEVER_TEXT and node.tag != "img"
    ]
    return [
        (left, right)
        for left, right in pairwise(items)
        if _is_inline(left) and _is_inline(right) and not left.tag == right.tag == TEXT
    ]


def _is_inline(node: LexborNode) -> bool:
    return node.tag not in BLOCKS and node.tag != "br"


def _separate(pairs: list[tuple[LexborNode, LexborNode]], in_column: bool) -> None:
    for left, right in pairs:
        before, after = shown_text(left), shown_text(right)
        is_spelled = len(before) == len(after) == 1  # a word animated letter by letter
        if not after or is_spelled or after[0] in _GLUED_BEFORE:
            continue
        if in_column and before:
            right.insert_before(element(right, "br"), move=True)
        elif not before or before[-1] not in _GLUED_AFTER:
            right.insert_before(" ")


def _break_around(node: LexborNode, in_code: Nesting) -> None:
    sides = [side for side in (False, True) if (n := sibling(node, side)) and _is_inline(n)]
    if not sides or not (parent := node.parent) or in_code.of(node) or is_hidden(node):
        return
    if len(shown_text(node)) < 2:
        return
    layout = f"{attribute(parent, 'class')} {attribute(parent, 'style')}"
    if "flex" in layout and not _COLUMN.search(layout):
        return  # the items of a row stand side by side, whatever their own display
    for forward in sides:
        (node.insert_after if forward else node.insert_before)(element(node, "br"), move=True)
