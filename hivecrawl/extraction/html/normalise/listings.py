"""Leave only the code in a <pre>, with its changed lines as <ins> and <del>."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.core.text import squeeze
from hivecrawl.extraction.html.languages import KNOWN_LANGUAGES, language_of
from hivecrawl.extraction.html.normalise.edits import (
    children_of,
    element,
    remove,
    wrap_children,
)
from hivecrawl.extraction.html.normalise.finding import Classes, Nesting
from hivecrawl.extraction.html.tags import BLOCKS, TEXT

_NUMBERS = re.compile(r"\s*+\d[\d\s]*+[.:|]?\s*+")
_UNSELECTABLE = (
    "pre [style*=user-select][style*=none], pre .select-none, pre [class*=unselectable],"
    " pre .noselect, pre .no-select, pre [aria-hidden=true],"
    " pre [class*=line-num], pre [class*=lineNum], pre [class*=LineNum], pre [class*=linenum]"
)
_POP_UPS = (
    "pre [role=tooltip], pre [popover], pre [class*=popup-], pre [class*=popper__],"
    " pre [class*=tooltip-content], pre [class*=tooltip-text], pre .tooltiptext, pre .popover,"
    " pre .twoslash-completion-list, pre .twoslash-meta-line, pre .twoslash-tag-line,"
    " pre.twoslash .error, pre.twoslash .error-behind, pre.twoslash .meta-line"
)
_CHANGED = (
    "pre [class*=diff], pre .ins, pre .del, pre [class*=added], pre [class*=removed],"
    " pre [class*=addition], pre [class*=deletion],"
    " pre [class*=inserted], pre [class*=deleted], pre [data-diff], pre [data-line-diff]"
)
_ADDED = re.compile(r"(?<![a-z])(?:add(?:ed|ition)?|ins(?:ert|erted)?|plus)(?![a-z])|\+")
_REMOVED = re.compile(r"(?<![a-z])(?:removed?|del(?:ete|eted|etion)?|minus)(?![a-z])|(?<!\S)-")
_TOOL = re.compile(r"tool|head|lang|title|label|copy|file|action|try|run", re.IGNORECASE)
_COPY = re.compile(r"\b(?:copy(?: code| to clipboard)?|copied!?|edit|run|try)(?!\S)", re.IGNORECASE)
_LONGEST_TOOLBAR = 120  # characters
_PROMPT = re.compile(r"\s*+(?:In|Out)?\s*+\[[\d*\s]*+\]:\s*+")


def plain_listings(tree: LexborHTMLParser, classes: Classes) -> None:
    if listings := tree.css("pre"):
        _drop_prompts(classes)
        _drop_pop_ups(classes)
        _drop_gutters(classes)
        nesting = Nesting(lambda node: node.tag == "pre")
        _drop_toolbars([listing for listing in listings if not nesting.of(listing)])
        _mark_changed_lines(classes)


def _drop_gutters(classes: Classes) -> None:
    for node in classes.css(_UNSELECTABLE):
        if node.tag != "code" and len(children_of(node)) == 1 and _NUMBERS.fullmatch(node.text()):
            remove(node)


def _drop_pop_ups(classes: Classes) -> None:
    for node in classes.css(_POP_UPS):
        remove(node)
    for trigger in classes.css("pre span.line div"):  # a style keeps it in its line
        trigger.unwrap(delete_empty=True)


def _drop_prompts(classes: Classes) -> None:
    """A notebook's `In [1]:` stands in a box beside the code."""
    for node in classes.css("div[class*=prompt], div[class*=Prompt]"):
        if _PROMPT.fullmatch(node.text()):
            remove(node)


def _mark_changed_lines(classes: Classes) -> None:
    for node in classes.css(_CHANGED):
        get = node.attributes.get
        marks = " ".join(get(name) or "" for name in ("class", "data-diff", "data-line-diff"))
        is_added, is_removed = _ADDED.search(marks), _REMOVED.search(marks)
        if node.tag != "code" and bool(is_added) != bool(is_removed):
            wrap_children(node, "ins" if is_added else "del")


def _drop_toolbars(listings: list[LexborNode]) -> None:
    """A toolbar's language goes to the listing, and any other title stands before it."""
    for listing in listings:
        for bar in _bars_within(listing):
            label = _label_of(bar)
            remove(bar)
            if label and not _names_language(label, listing):
                listing.insert_before(element(listing, "p", label), move=True)
        above = _bar_above(listing)
        if above is not None and _names_language(_label_of(above), listing):
            remove(above)


def _bars_within(listing: LexborNode) -> list[LexborNode]:
    """What stands beside the one <code> that holds the listing's text."""
    first = listing.first_child
    if first is None or (first.tag == TEXT and (first.text_content or "").strip()):
        return []
    if len(codes := listing.css("code")) != 1:
        return []
    bars, node = [], codes[0]
    while node.mem_id != listing.mem_id and (parent := node.parent) is not None:
        for other in children_of(parent):
            if other.mem_id == node.mem_id or not (text := other.text().strip()):
                continue
            is_tool = other.tag == "button" or _TOOL.search(other.attributes.get("class") or "")
            is_bar = is_tool or (other.tag in BLOCKS and not _is_line(other))
            if not is_bar or len(squeeze(text)) > _LONGEST_TOOLBAR:
                return []
            bars.append(other)
        node = parent
    return bars[::-1]


def _is_line(node: LexborNode) -> bool:
    return "line" in (node.attributes.get("class") or "")


def _bar_above(listing: LexborNode) -> LexborNode | None:
    node = listing
    for _ in range(3):
        before = node.prev
        if before is not None and before.tag == TEXT and not (before.text_content or "").strip():
            before = before.prev
        if before is not None:
            is_tool = _TOOL.search(before.attributes.get("class") or "")
            is_bar = before.tag in ("div", "span", "figcaption", "header") and (
                is_tool or before.css_first("button")
            )
            return before if is_bar else None
        if node.parent is None:
            break
        node = node.parent
    return None


def _label_of(bar: LexborNode) -> str:
    if bar.tag == "button":
        return ""
    label = bar.text(separator=" ")
    for button in bar.css("button")[:5]:
        label = label.replace(button.text(separator=" "), " ", 1)
    return squeeze(_COPY.sub("", label))


def _names_language(label: str, listing: LexborNode) -> bool:
    name, declared = label.lower(), language_of(listing)
    if name in KNOWN_LANGUAGES and not declared:
        listing.attrs["data-language"] = name
    return name in KNOWN_LANGUAGES or (bool(name) and name == declared)
