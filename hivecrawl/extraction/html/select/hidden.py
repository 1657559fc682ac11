"""Which hidden boxes a reader gets to see, after a click or once a script has run.

Most are menus, dialogs and messages that wait for their turn, so a box needs a reason to stay.
"""

import re
from collections.abc import Callable
from functools import cache
from itertools import islice

from selectolax.lexbor import LexborNode

from hivecrawl.core.platforms import PLATFORMS
from hivecrawl.extraction.html.dom import (
    HIDING_STYLE,
    Classes,
    ancestors_of,
    attribute,
    descendants,
    is_for_screen_readers,
    shown_text,
    sibling,
    siblings,
)
from hivecrawl.extraction.html.patterns import lazy_pattern
from hivecrawl.extraction.html.select.outline import size_of
from hivecrawl.extraction.html.select.style_sheets import hidden_by_sheets
from hivecrawl.extraction.html.tags import BLOCKS, HEADINGS, names

_MAYBE_HIDDEN = "[hidden], [style*=none], [style*=hidden], [aria-hidden=true]"
_SWITCHED_OFF = ", ".join(filter(None, (platform.hidden for platform in PLATFORMS)))
PANEL = re.compile(
    r"tab(?<![a-z]tab)(?!le)|pane|accordion|collaps|faq|answer|toggle|expand|spoiler|region|more"
    r"|description|s(?<!\ws):\d"
)
_OVERLAY = lazy_pattern(
    r"menu|modal|dialog|pop|drop|overlay|tool.?tip|prompt|clone|duplicate|template"
    r"|error|success|thank|alert|status|message|msg|empty|loading|stock|sold"  # states that wait
)
_NOTICE = lazy_pattern(r"(?<![a-z])(?:badge|sold|stock|sale|error|success|loading)(?![a-z])")
# A carousel's, or one that fades in on scrolling
_IN_TURN = re.compile(r"slide(?![a-z])|gallery-(?:item|caption)|\bwow\b")
_TITLE = re.compile(r"(?:title|head|heading|question)(?!\S)", re.IGNORECASE)
_OUT_OF_FLOW = re.compile(r"display\s*:\s*none|position\s*:\s*(?:absolute|fixed)", re.IGNORECASE)
_FIELDS = names("form input select textarea")
_LONGEST_HIDDEN = 5000  # more is likely to be content that a script moves into place
_LONGEST_TITLE, _LONGEST_NOTICE = 200, 60
_LEAST_ARTICLE, _LEAST_PARAGRAPH = 150, 50  # characters
_GLANCE = 60  # nodes


def never_shown(classes: Classes) -> list[int]:
    """The ids of the hidden nodes that stay so."""
    found = [node.mem_id for node in classes.css(_SWITCHED_OFF)]
    hidden = [node for node in classes.css(_MAYBE_HIDDEN) if is_undisplayed(node)]
    # What a sheet shows in another state is a tab or an answer, unless it is a short notice.
    for node, has_states in hidden_by_sheets(classes):
        if not has_states or _is_notice(node):
            hidden.append(node)
    if not hidden:
        return found
    controlled = classes.values_of("aria-controls")
    around_content = ancestors_of(classes.css("pre, math, main, h1"))
    prose = cache(lambda: _paragraph_size(classes.css("p")))
    for node in hidden:
        attributes = node.attributes
        label = " ".join(attributes.get(name) or "" for name in ("class", "id", "role")).lower()
        if not (
            node.mem_id in around_content
            or node.tag in ("html", "body", "dd")
            or attributes.get("id", "") in controlled
            or "aria-labelledby" in attributes
            or PANEL.search(label)
            or (size := len(node.text())) > _LONGEST_HIDDEN
            or (size and node.tag in BLOCKS and _is_part_of_text(node, label, prose))
        ):
            found.append(node.mem_id)
    return found


def _is_notice(node: LexborNode) -> bool:
    is_named = _NOTICE.search(attribute(node, "class").lower())
    return bool(is_named) and len(shown_text(node)) <= _LONGEST_NOTICE


def is_undisplayed(node: LexborNode) -> bool:
    attributes = node.attributes
    if "hidden" in attributes:
        return attributes["hidden"] != "until-found"
    if attributes.get("aria-hidden") == "true" and node.tag in BLOCKS:
        return True
    style = attributes.get("style")
    return bool(style and HIDING_STYLE.search(style))


def _is_part_of_text(box: LexborNode, label: str, page_prose: Callable[[], int]) -> bool:
    if _OVERLAY.search(label):
        return False
    own = _paragraph_size(box.css("p"))
    if own >= _LEAST_ARTICLE and 2 * own > page_prose() and _is_prose(box):
        return True  # the article itself, which a script displays
    if own >= _LEAST_PARAGRAPH and _keeps_its_place(box) and _is_prose(box):
        return True
    before = sibling(box, forward=False)
    if box.tag == "tr":
        return before is not None and _is_further_row(box, before)
    takes_turns = _IN_TURN.search(label) or "==" in attribute(box, "x-show")  # Alpine's tabs
    if takes_turns or (before and _is_folded_under(before, box)):
        return _is_prose(box)
    if box.attrs.get("aria-hidden") != "true" or "hidden" in box.attrs:
        return False
    is_for_the_eye = not HIDING_STYLE.search(attribute(box, "style"))
    return is_for_the_eye and (_has_spoken_twin(box, before) or _is_behind_dialog(box))


def _paragraph_size(paragraphs: list[LexborNode]) -> int:
    return sum(size_of(shown_text(node)) for node in paragraphs)


def _keeps_its_place(box: LexborNode) -> bool:
    """Whether the page has room for it: it is invisible, or hidden from screen readers alone."""
    if "hidden" in box.attrs or _OUT_OF_FLOW.search(attribute(box, "style")):
        return False
    if not is_undisplayed(box):  # a sheet hides it
        return False
    near = (sibling(box, forward=False), sibling(box, forward=True))
    if any(other and shown_text(other) == shown_text(box) for other in near):
        return False
    is_in_text = any(other and other.tag == "p" for other in near)
    return is_in_text or box.attrs.get("aria-hidden") != "true"


def _is_further_row(row: LexborNode, before: LexborNode) -> bool:
    """Whether it is a row of a folded or paged table. "No results" would span the columns."""
    is_like = len(list(row.iter())) == len(list(before.iter()))
    return is_like and not _has_fields(row) and "{{" not in shown_text(row)


def _is_folded_under(title: LexborNode, box: LexborNode) -> bool:
    """Whether the box is all that stands under a heading, a toggle or a question."""
    if not title.is_element_node:
        return False
    attributes = title.attributes
    is_toggle = title.tag == "summary" or "aria-expanded" in attributes
    is_title = title.tag in HEADINGS or _TITLE.search(attributes.get("class") or "")
    if not (is_toggle or is_title or shown_text(title).endswith(("?", "？"))):
        return False
    if title.tag == "a" or "aria-haspopup" in attributes or is_undisplayed(title):
        return False
    after = sibling(box, forward=True)
    if after and (after.tag, attribute(after, "class")) != (title.tag, attribute(title, "class")):
        return False
    return 0 < len(shown_text(title)) <= _LONGEST_TITLE


def _is_prose(box: LexborNode) -> bool:
    """Whether it is mostly text: neither a form nor a list of links or buttons."""
    unlinked = islice(descendants(box, lambda node: node.tag in ("a", "button")), _GLANCE)
    letters = sum(_letters(node.text_content or "") for node in unlinked)
    return 2 * letters > _letters(shown_text(box)) and not _has_fields(box)


def _has_fields(box: LexborNode) -> bool:
    return any(node.tag in _FIELDS for node in islice(descendants(box), _GLANCE))


def _letters(text: str) -> int:
    return sum(map(str.isalpha, text))


def _has_spoken_twin(box: LexborNode, before: LexborNode | None) -> bool:
    """Whether a copy for screen readers stands beside it. That copy is the one left out."""
    return any(
        is_for_screen_readers(twin) and shown_text(twin).split() == shown_text(box).split()
        for twin in (before, sibling(box, forward=True))
        if twin and twin.is_element_node
    )


def _is_behind_dialog(box: LexborNode) -> bool:
    """Whether it is the page behind an open dialog, hidden from screen readers alone."""
    if box.parent is None or box.parent.tag != "body" or not box.css_first("p ~ p"):
        return False
    return any(
        "dialog" in f"{other.tag} {attribute(other, 'role')}" and not is_undisplayed(other)
        for near in siblings(box, forward=True)
        for other in (near, *islice(descendants(near), 8))
        if other.is_element_node
    )
