"""Icons: a cell that holds only one says what it means, and the names that draw them go."""

import re
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.extraction.html.dom import (
    Classes,
    append,
    attribute,
    descendants,
    is_for_screen_readers,
    is_spoken_class,
    remove,
    replace,
    siblings,
    unique,
)
from hivecrawl.extraction.html.normalise.form_controls import is_ticked
from hivecrawl.extraction.html.patterns import lazy_pattern
from hivecrawl.extraction.html.tags import NEVER_TEXT, TEXT, names

_FONT_CLASS = re.compile(r"(?:material|google)-(?:icons?|symbols?)|^(?:mat|md)-icon$", re.I)
_FONT_ELEMENTS = "mat-icon, md-icon, [style*='Material ']"
_GLYPH_NAME = lazy_pattern(r"[a-z0-9_]{2,40}|[\ue000-\uf8ff]")
_SURE_GLYPH_NAME = lazy_pattern(r"[a-z]+(?:_[a-z0-9]+)+|[\ue000-\uf8ff]")
_SIGNS = dict.fromkeys(names("check checkmark tick done yes"), "✓")
_SIGNS |= dict.fromkeys(names("times xmark cross close cancel clear x"), "✗")
_BARE_SIGNS = names("check checkmark tick yes cross xmark")  # "clear" alone ends a float
_ICON_FILE = lazy_pattern(r"(?<![a-z])(?:icons?|check|checkmark|tick|cross|yes|no)(?![a-z])", re.I)
_ICON_NAMES = ("data-icon", "icon", "data-testid")
_CONTROLS = names("button select textarea")
_LARGEST_ICON = 32  # pixels
_LONGEST_LABEL = 60
_MOST_NODES = 20  # in a cell that is only an icon


def plain_icons(tree: LexborHTMLParser, classes: Classes) -> None:
    glyphs = {node.mem_id: node for node in _glyphs(classes)}
    for cell in tree.css("td, th"):
        if not _opens_with_text(cell, glyphs):
            _label_cell(cell, glyphs)
    for glyph in glyphs.values():
        remove(glyph)


def _glyphs(classes: Classes) -> list[LexborNode]:
    """The elements whose text an icon font turns into a picture."""
    named = classes.containing("icon", "symbol", "notranslate")
    sure = [*classes.having(filter(_FONT_CLASS.search, named)), *classes.css(_FONT_ELEMENTS)]
    found = [node for node in sure if _GLYPH_NAME.fullmatch(_only_text(node))]
    for node in classes.having(named):
        if node.first_child is None:
            continue
        if node.tag == "i" or node.attrs.get("aria-hidden") == "true":
            found += [node] if _SURE_GLYPH_NAME.fullmatch(_only_text(node)) else []
    return unique(found)


def _only_text(node: LexborNode) -> str:
    text = node.first_child
    return (text.text_content or "").strip() if text and not text.next else ""


def _opens_with_text(cell: LexborNode, glyphs: dict[int, LexborNode]) -> bool:
    node = cell.first_child
    for _ in range(_MOST_NODES):
        if node is None or node.tag in NEVER_TEXT:
            break
        if node.is_text_node:
            return not node.is_empty_text_node
        if _is_unread(node, glyphs):
            break
        node = node.first_child
    return False


def _is_unread(node: LexborNode, glyphs: dict[int, LexborNode]) -> bool:
    if node.mem_id in glyphs or node.tag in _CONTROLS:
        return True
    attributes = node.attributes
    if "class" in attributes and is_spoken_class(attributes["class"] or ""):
        return True
    return attributes.get("aria-hidden") == "true" and len(_only_text(node)) == 1


def _label_cell(cell: LexborNode, glyphs: dict[int, LexborNode]) -> None:
    parts = []
    within = descendants(cell, lambda node: _is_unread(node, glyphs))
    for count, node in enumerate(islice(within, _MOST_NODES + 1)):
        if count == _MOST_NODES or (node.tag == TEXT and not node.is_empty_text_node):
            return
        if node.is_element_node and node.tag not in _CONTROLS:
            parts.append(node)
    if any(node.tag == "img" and not _is_icon(node) for node in parts):
        return
    for meaning in (_label, _sign):
        for node in parts:
            if words := meaning(node):
                _write(node, words, parts)
                return
    if parts and (words := attribute(cell, "aria-label", "title")):
        append(cell, words)


def _write(icon: LexborNode, words: str, parts: list[LexborNode]) -> None:
    if icon.tag == "a":
        append(icon, words)
    else:
        replace(icon, words)
    for node in parts:
        if node.tag == "img" or node.attrs.get("aria-hidden") == "true":
            remove(node)


def _is_icon(image: LexborNode) -> bool:
    if (width := attribute(image, "width")[:5]).isdecimal():
        return int(width) <= _LARGEST_ICON
    return bool(_ICON_FILE.search(attribute(image, "src").rpartition("/")[2]))


def _label(node: LexborNode) -> str:
    if node.tag == "input":
        return ""
    words = attribute(node, "aria-label", "alt", "title")
    if not words and is_for_screen_readers(node):
        words = node.text().strip()
    elif not words and node.tag == "svg" and (title := node.css_first("title")):
        words = title.text().strip()
    return words if len(words) <= _LONGEST_LABEL else ""


def _sign(node: LexborNode) -> str:
    """A tick or a cross that has no label is known by its name, as in `fa-check`."""
    if node.tag == "input":
        is_shown_state = attribute(node, "type") == "checkbox" and "disabled" in node.attrs
        return ("✓" if is_ticked(node) else "✗") if is_shown_state else ""
    if node.tag not in ("i", "svg", "span") and not (node.tag or "").endswith("-icon"):
        return ""
    name = f"{attribute(node, 'class')} {attribute(node, *_ICON_NAMES)} {_only_text(node)}"
    if node.tag == "svg" and (symbol := node.css_first("use")):
        name += f" {attribute(symbol, 'href', 'xlink:href').rpartition('#')[2]}"
    words = [word.lower() for word in re.findall("[A-Z]?[a-z]+", name)]
    if "blank" in words or (node.tag == "span" and not _is_drawn(node, words)):
        return ""  # "check_box_outline_blank" is no tick
    if not re.search(r"(?:lucide|bi|icon|feather)[-:]x\b", name):
        words = [word for word in words if word != "x"]  # a size or an axis
    return next((_SIGNS[word] for word in words if word in _SIGNS), "")


def _is_drawn(span: LexborNode, words: list[str]) -> bool:
    """After a check box, a span draws that box, whether it is ticked or not."""
    if any(other.tag == "input" for other in siblings(span, forward=False)):
        return False
    is_named = len(words) == 1 and words[0] in _BARE_SIGNS and span.first_child is None
    return is_named or any(word.startswith(("icon", "symbol")) for word in words)
