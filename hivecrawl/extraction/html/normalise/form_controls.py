"""Keep what buttons, read-only fields and checkboxes say."""

import re
from collections import defaultdict
from itertools import islice, takewhile

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.extraction.html.dom import (
    Classes,
    Nesting,
    ancestors,
    attribute,
    descendants,
    element,
    is_hidden,
    replace,
    retag,
    shown_text,
    sibling,
    unique,
)
from hivecrawl.extraction.html.tags import BLOCKS, CODE_BLOCKS, TEXT

# Buttons
_ENLARGES = re.compile(
    r"zoom|lightbox|enlarge|expand|full.?(?:size|screen)|(?:open|view) (?:image|photo)", re.I
)
_UNFOLDS = re.compile(r"more|less|show|copy", re.IGNORECASE)
_TWO_WORDS = re.compile(r"[a-z][A-Za-z\d]")
_MOST_COLUMNS = 50
_ARROWS = "↑↓↕▲▼ \n\t"
_IN_PROSE = (TEXT, "code", "em", "strong", "b", "i")
_LEAST_WIDTH = 200  # pixels; less is an icon or a thumbnail

# Outside a table, a field of one line holds the page's own address, to be shared.
_READ_ONLY = "textarea[readonly]:not(.hidden, .d-none), td > input[readonly]"

# Task lists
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


def open_buttons(tree: LexborHTMLParser, classes: Classes) -> None:
    """Keep what a button holds if that is words of a sentence, a cell's text or a picture."""
    enclosed = Nesting(lambda node: node.tag == "button" or node.tag in CODE_BLOCKS)
    columns: defaultdict[tuple[int, int], list[LexborNode]] = defaultdict(list)
    for button in classes.css("button"):
        if not button.text(strip=True) and not button.css_first("img"):
            continue  # only an icon, as most are
        if _is_words(button):
            if not enclosed.of(button):
                _as_words(button)
        elif cell := _cell_filled_by(button):
            columns[_column_of(cell)].append(button)
        else:
            for image in button.css("img"):
                if _is_picture(image, button) and not enclosed.of(button):
                    button.insert_before(image, move=True)
    for buttons in columns.values():
        is_action = len(buttons) > 1 and len(set(map(shown_text, buttons))) == 1  # such as "Edit"
        for button in buttons:
            is_state = "disabled" in button.attrs  # such as "Sold out"
            if (is_state or not is_action) and not enclosed.of(button):
                _as_words(button)


def _as_words(button: LexborNode) -> None:
    """Make the button a <span>, with a space if only its padding parted it from a word."""
    before = (button.prev and button.prev.text_content) or ""
    if _TWO_WORDS.fullmatch(before[-1:] + shown_text(button)[:1]):
        button.insert_before(" ")
    retag(button, "span")


def _column_of(cell: LexborNode) -> tuple[int, int]:
    """A key for the cell's column. A header cell has a key of its own."""
    if cell.tag == "th" or cell.parent is None or cell.parent.parent is None:
        return cell.mem_id, 0
    before = takewhile(lambda other: other.mem_id != cell.mem_id, cell.parent.iter())
    return cell.parent.parent.mem_id, len(list(islice(before, _MOST_COLUMNS)))


def _is_words(button: LexborNode) -> bool:
    if button.css_first("code"):
        return True
    node = button
    for above in ancestors(button, 4):
        before, after = sibling(node, forward=False), sibling(node, forward=True)
        if before or after:
            ends_clause = above.tag in ("p", "li") and _ends_clause(before, button)
            is_in_sentence = ends_clause or _is_in_sentence(before, after)
            return is_in_sentence and "copy" not in attribute(button, "class")
        if above.tag in BLOCKS and above.tag != "div":
            break
        node = above
    return False


def _ends_clause(before: LexborNode | None, button: LexborNode) -> bool:
    """Whether the button ends a clause, as in "press <button>Run</button>"."""
    if before is None or before.tag != TEXT or not shown_text(before)[-1:].islower():
        return False
    return "aria-expanded" not in button.attrs and not _UNFOLDS.search(shown_text(button))


def _cell_filled_by(button: LexborNode) -> LexborNode | None:
    for above in ancestors(button, 4):
        if above.tag in ("th", "td"):
            label = shown_text(button)
            is_all = label and label == shown_text(above).strip(_ARROWS)
            acts = "copy" in attribute(button, "class") or attribute(button, "type") == "submit"
            return above if is_all and not acts else None
        if above.tag in BLOCKS and above.tag != "div":
            break
    return None


def _is_in_sentence(before: LexborNode | None, after: LexborNode | None) -> bool:
    """Whether a sentence goes on after it. At the end of a teaser, "Read more" is a control."""
    if after is None or after.tag not in _IN_PROSE or not (rest := shown_text(after)):
        return False
    if before and before.tag in _IN_PROSE and re.search(r"\w", shown_text(before)):
        return True
    return after.tag == TEXT and (rest[0].islower() or rest[0] in ",:") and " " in rest


def _is_picture(image: LexborNode, button: LexborNode) -> bool:
    if is_hidden(button):
        return False
    if (width := attribute(image, "width")[:5]).isdecimal():
        return int(width) >= _LEAST_WIDTH
    own = f"{attribute(image, 'class')} {attribute(image, 'src')[:200]}"
    is_drawing = ".svg" in own
    if "icon" in own or (is_drawing and (_ENLARGES.search(own) or not attribute(image, "alt"))):
        return False
    if _ENLARGES.search(" ".join(value or "" for value in button.attributes.values())):
        return not is_drawing or not _ENLARGES.search(attribute(image, "alt"))
    return not is_drawing and any(above.tag in ("figure", "p") for above in ancestors(button, 2))


def show_fields(tree: LexborHTMLParser, classes: Classes) -> None:
    """Make text of the read-only fields, which are there to be read or copied."""
    for field in classes.css(_READ_ONLY):
        if is_hidden(field):
            continue
        if field.tag == "input":
            if attribute(field, "type").lower() in ("", "text", "url", "number"):
                replace(field, f" {attribute(field, 'value')} ")
        elif (text := field.text()).strip()[:1] not in ("", "<"):  # markup is for embedding
            replace(field, element(field, "pre", text, class_=attribute(field, "class")))


def mark_tasks(tree: LexborHTMLParser, classes: Classes) -> None:
    """Begin each item of a task list with `[x]` or `[ ]`."""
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
    """Whether the check box marks a task. Others filter a shop's goods or fold its menus."""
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
