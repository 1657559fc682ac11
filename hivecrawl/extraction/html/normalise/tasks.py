"""The items of a task list say whether they are done, as `[x]` or `[ ]`."""

import re
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.extraction.html.normalise.finding import (
    Classes,
    ancestors,
    attribute,
    descendants,
    unique,
)
from hivecrawl.extraction.html.tags import BLOCKS, TEXT

_STATES = ("aria-checked", "data-checked", "data-list", "data-task")
_BOXES = (
    "input[type=checkbox], [role=checkbox], li[data-checked], li[data-task], li[data-list],"
    # Drawn by an icon font
    " li.task-list-item > i[class*=circle],"
    " .checklist i.fa-square-o, .checklist i.fa-check-square-o"
)
_TICKED = frozenset(["checked", "checkbox-on", "fa-check-square-o"])
_NOTION_BOXES = ("checkbox-on", "checkbox-off")
_DONE = ("true", "checked", "x", "X")
_TASKS = re.compile(r"task|to-?do|check-?list", re.IGNORECASE)
_FIELD = frozenset(["name", "value", "id", "class"])


def mark_tasks(tree: LexborHTMLParser, classes: Classes) -> None:
    boxes = [*classes.css(_BOXES), *classes.having(_NOTION_BOXES)]
    for tasks in classes.having(["inline-task-list"]):  # Confluence
        boxes += (item for item in tasks.iter() if item.tag == "li")
    marked = set()
    for box in unique(boxes):
        item = next((node for node in (box, *ancestors(box, 4)) if node.tag == "li"), None)
        if item is None and "disabled" in box.attrs and box.parent and box.parent.tag == "p":
            item = box.parent
        if item is None or item.mem_id in marked or not _is_task(box, item):
            continue
        if start := _start_of_text(item, box):
            marked.add(item.mem_id)
            start.insert_before("[x] " if is_ticked(box) else "[ ] ")


def is_ticked(box: LexborNode) -> bool:
    if "checked" in box.attrs or attribute(box, *_STATES) in _DONE:
        return True
    return not _TICKED.isdisjoint(attribute(box, "class").split())


def _is_task(box: LexborNode, item: LexborNode) -> bool:
    """Check boxes in lists also filter a shop's goods and fold its menus."""
    attributes = box.attributes
    if "data-list" in attributes:
        return attributes["data-list"] in ("checked", "unchecked")
    if box.tag != "input" or _FIELD.isdisjoint(attributes):
        return True
    if "disabled" in attributes and "name" not in attributes:
        return True
    return any(_TASKS.search(attribute(node, "class")) for node in (box, item, item.parent or item))


def _start_of_text(item: LexborNode, box: LexborNode) -> LexborNode | None:
    """The first inline node with words, if the box stands before it."""
    is_after_box = box.mem_id == item.mem_id
    for node in islice(descendants(item), 40):
        is_after_box |= node.mem_id == box.mem_id
        if node.tag == TEXT and not node.is_empty_text_node:
            while (parent := node.parent) and parent.tag not in BLOCKS:
                node = parent
            return node if is_after_box else None
    return None
