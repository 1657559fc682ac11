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
from hivecrawl.extraction.html.normalise.finding import Classes, Nesting, attribute, shown_text
from hivecrawl.extraction.html.normalise.gutters import drop_gutters
from hivecrawl.extraction.html.tags import BLOCKS, TEXT, names

_POP_UPS = (
    "pre [role=tooltip], pre [popover], pre [class*=popup-], pre [class*=popper__],"
    " pre [class*=tooltip-content], pre [class*=tooltip-text], pre .tooltiptext, pre .popover,"
    " pre .twoslash-completion-list, pre .twoslash-meta-line, pre .twoslash-tag-line,"
    " pre.twoslash .error, pre.twoslash .error-behind, pre.twoslash .meta-line,"
    " pre .hover-info, pre .hover-card, pre .hover-content, pre .dropdown-menu,"
    " pre .hljs-ln-numbers"
)
_CHANGED = (
    "pre [class*=diff], pre .ins, pre .del, pre .add, pre [class*=-add], pre [class*=add-],"
    " pre [class*=added], pre [class*=Added], pre [class*=addition], pre [class*=nserted],"
    " pre [class*=remove], pre [class*=Removed], pre [class*=del-], pre [class*=elete],"
    " pre [class*=deletion], pre [data-diff], pre [data-line-diff], pre [data-diff-type],"
    " pre [data-added], pre [data-removed]"
)
_WORD = re.compile(r"diff-(?:old|new)|[A-Z]?[a-z]+|(?<!\S)[-+](?!\S)")
_ADDED = names("+ add added addedline addition ins insert inserted plus diff-new")
_REMOVED = names("- remove removed del delete deleted deletedline deletion minus diff-old")
_HEADER = re.compile(r"header|toolbar", re.IGNORECASE)
_TOOL = re.compile(r"tool|head|lang|title|label|copy|file|action|try|run", re.IGNORECASE)
_COPY = re.compile(r"\b(?:copy(?: code| to clipboard)?|copied!?|edit|run|try)(?!\S)", re.IGNORECASE)
_LONGEST_TOOLBAR = 120  # characters
_PROMPT = re.compile(r"\s*+(?:In|Out)?\s*+\[[\d*\s]*+\]:\s*+")


def plain_listings(tree: LexborHTMLParser, classes: Classes) -> None:
    if listings := tree.css("pre"):
        _drop_prompts(classes)
        _drop_pop_ups(classes)
        nesting = Nesting(lambda node: node.tag == "pre")
        listings = [listing for listing in listings if not nesting.of(listing)]
        drop_gutters(listings, classes)
        _drop_toolbars(listings)
        _drop_copy_labels(classes)
        _mark_changed_lines(classes)


def _drop_pop_ups(classes: Classes) -> None:
    for node in classes.css(_POP_UPS):
        remove(node)
    for trigger in classes.css("pre span.line div"):  # a style keeps it in its line
        trigger.unwrap(delete_empty=True)


def _drop_prompts(classes: Classes) -> None:
    """A notebook's `In [1]:` stands in a box beside the code."""
    for node in classes.css("div[class*=prompt], div[class*=Prompt], pre.prompt"):
        if _PROMPT.fullmatch(node.text()):
            remove(node)


def _drop_copy_labels(classes: Classes) -> None:
    for node in classes.css("pre [class*=copy]:not(.token), pre [class*=Copy]"):
        if node.tag != "code" and _COPY.fullmatch(shown_text(node)):
            remove(node)


def _mark_changed_lines(classes: Classes) -> None:
    for node in classes.css(_CHANGED):
        words = {word.lower() for word in _WORD.findall(_marks_of(node))}
        is_added, is_removed = bool(words & _ADDED), bool(words & _REMOVED)
        is_keyword = shown_text(node, 2).lower() in words - {"+", "-"}  # as in "keyword-delete"
        if node.tag != "code" and is_added != is_removed and not is_keyword:
            wrap_children(node, "ins" if is_added else "del")


def _marks_of(node: LexborNode) -> str:
    """Its classes, what it says of a diff, and the names of the flags that it has set."""
    return " ".join(
        (value or "") if name == "class" or "diff" in name else name
        for name, value in node.attributes.items()
        if name == "class" or "diff" in name or value in (None, "", "true")
    )


def _drop_toolbars(listings: list[LexborNode]) -> None:
    """A toolbar's language goes to the listing, and any other title stands before it."""
    for listing in listings:
        for bar in _bars_within(listing):
            label = _label_of(bar)
            remove(bar)
            if any(map(str.isalpha, label)) and not _names_language(label, listing):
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
    if (top := node.first_child) and top.tag == "div" and top.next and _is_header(top):
        bars.append(top)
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


def _is_header(node: LexborNode) -> bool:
    is_named = _HEADER.search(attribute(node, "class")) and not _is_line(node)
    return bool(is_named) and len(squeeze(node.text())) <= _LONGEST_TOOLBAR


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
    rest = squeeze(_COPY.sub("", label))
    is_phrase = " " in rest and not _COPY.search(label.split()[-1])  # such as "Run as root"
    return squeeze(label) if is_phrase else rest


def _names_language(label: str, listing: LexborNode) -> bool:
    name, declared = label.lower(), language_of(listing)
    if name in KNOWN_LANGUAGES and not declared:
        listing.attrs["data-language"] = name
    return name in KNOWN_LANGUAGES or (bool(name) and name == declared)
