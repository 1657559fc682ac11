"""A "load more" button after a list, which only a browser can follow."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from hivecrawl.core.incomplete import NEEDS_BROWSER
from hivecrawl.core.pages import Hop, Page
from hivecrawl.core.policy.more_labels import asks_for_more
from hivecrawl.core.text import one_line
from hivecrawl.extraction.html.dom import (
    Classes,
    ancestors,
    attribute,
    is_hidden,
    shown_text,
    siblings,
)

_BUTTONS = "button, [role=button], a[href='#'], a[href^='javascript:']"
# These unfold what the page already has, or open a menu.
_UNFOLDING = ("aria-expanded", "aria-haspopup", "data-toggle", "data-bs-toggle", "disabled")
_ADDRESS = re.compile(r"(?:https?:)?/|\.{1,2}/|\?\w|[\w./-]+(?:\?\w+=|\.(?:html?|php|json)$)")
_LONGEST_LABEL, _LONGEST_NOTE = 60, 100
_LEAST_ROWS = 3
_LEVELS = 4  # of wrappers around the button, or around the list
_GLANCE = 40  # siblings


def unfollowed_load_more(classes: Classes, page: Page) -> str:
    """Why the page has more than was read, if a list in its content ends with such a button."""
    for button in classes.css(_BUTTONS):
        label = one_line(button.text()[: 10 * _LONGEST_LABEL])
        if not 0 < len(label) <= _LONGEST_LABEL or label.lower() == "more":  # that is a menu
            continue
        names = f"{attribute(button, 'class')} {attribute(button, 'id')}"
        if not asks_for_more(label, names) or not _needs_a_script(button):
            continue
        rows = _rows_before(button)
        if rows and not any(map(is_hidden, rows)) and _is_in(rows[-1], page.markdown):
            is_paged = any(link.hop == Hop.NEXT_PAGE for link in page.links)
            return "" if is_paged else f'its button "{label}" {NEEDS_BROWSER}'
    return ""


def _needs_a_script(button: LexborNode) -> bool:
    """Whether it is in use, and names no address that the crawl could follow."""
    attributes = button.attributes
    if is_hidden(button) or any(name in attributes for name in _UNFOLDING):
        return False
    near = (node.attributes for node in (button, *ancestors(button, 1)))
    data = (v for each in near for name, v in each.items() if name.startswith(("data-", "hx-")))
    return not any(_ADDRESS.match(value or "") for value in data)


def _rows_before(button: LexborNode) -> list[LexborNode]:
    """The rows of the list just before the button. A note such as "10 of 30" may stand between."""
    for branch in (button, *ancestors(button, _LEVELS)):
        before = [n for n in islice(siblings(branch, forward=False), _GLANCE) if n.is_element_node]
        if rows := _alike(before[::-1]):
            return [] if _kind(branch) == _kind(rows[0]) and _has_own_text(branch) else rows
        for box in before[:2]:
            if rows := _rows_in(box):
                return rows
            if len(shown_text(box)) > _LONGEST_NOTE:
                return []
    return []


def _has_own_text(box: LexborNode) -> bool:
    return len(one_line(shown_text(box))) > _LONGEST_LABEL


def _rows_in(box: LexborNode) -> list[LexborNode]:
    for _ in range(_LEVELS):
        children = [node for node in box.iter() if node.is_element_node]
        if (rows := _alike(children)) or not children:
            return rows
        box = children[-1]
    return []


def _alike(nodes: list[LexborNode]) -> list[LexborNode]:
    """The nodes of the last one's kind, if they make a list. Paragraphs make a text."""
    if not nodes or nodes[-1].tag in ("p", "br", "span", "script"):
        return []
    kind = _kind(nodes[-1])
    rows = [node for node in nodes if _kind(node) == kind]
    return rows if len(rows) >= _LEAST_ROWS else []


def _kind(node: LexborNode) -> tuple[str | None, list[str]]:
    return node.tag, attribute(node, "class").split()[:1]


def _is_in(row: LexborNode, markdown: str) -> bool:
    words = re.findall(r"[^\W_]+", row.text(separator=" ")[:500])
    return 2 * sum(word in markdown for word in words) > len(words)
