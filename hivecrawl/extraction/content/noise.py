"""Nodes that are never content, wherever they stand: controls, gutters and hidden text."""

import re
from collections.abc import Callable
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.extraction.tags import BLOCKS, HEADINGS, names

_CLASSES = names(
    # For screen readers
    "sr-only visually-hidden visuallyhidden screen-reader-text screen-reader-only skip-link"
    # Controls beside headings and code
    " headerlink hash-link mw-editsection copybtn copy-button copybutton viewcode-link"
    # A second rendering of a formula
    " katex-html MathJax_Preview"
)
_GUTTER = re.compile(r"line-?n(?:o|um)|gutter|(?<!\S)lnt?(?!\S)|ln-numbers|blob-num|-nums")
_NUMBERS = re.compile(r"\s*+\d[\d\s]*+")
_HOVER_TEXT = re.compile(r"(?:tooltip|rollover|popover|hovercard)\S{0,12}(?:text|content|body|block)")
_CANDIDATES = "[class], [hidden], [style*=none], [style*=hidden], [aria-hidden=true]"
_HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.I)
_PANEL = re.compile(
    r"(?<![a-z])tab(?!le)|pane|accordion|collaps|faq|answer|toggle|expand|spoiler|region|more"
    r"|description|\bS:\d",
    re.I,
)
_OPENS_A_PANEL = ("aria-expanded", "aria-controls", "data-toggle", "data-bs-toggle")
_LONGEST_NOTICE = 400
_LONGEST_CONTROL = 30  # characters in a label such as "Copy to clipboard"


def find_noise(tree: LexborHTMLParser) -> set[int]:
    """The ids of the nodes to leave out."""
    noise = set()
    hidden = []
    for node in tree.css(_CANDIDATES):
        attributes = node.attributes
        classes = attributes.get("class")
        test = _test_for(classes) if classes else None
        if test and test(node):
            noise.add(node.mem_id)
        elif (not classes or len(attributes) > 1) and _is_hidden(node, attributes):
            hidden.append(node)
    for node in tree.css("button, noscript"):
        if _is_control(node) if node.tag == "button" else _asks_for_scripts(node):
            noise.add(node.mem_id)
    if hidden:
        noise.update(_never_shown(tree, hidden))
    return noise


@lru_cache(maxsize=8192)
def _test_for(classes: str) -> Callable[[LexborNode], bool] | None:
    """What else must hold for an element of these classes to be noise."""
    if not _CLASSES.isdisjoint(classes.split()):
        return lambda node: node.tag != "h1"
    if _GUTTER.search(classes):
        return _holds_only_numbers
    if _HOVER_TEXT.search(classes):
        return lambda node: node.tag == "span"
    return None


def _holds_only_numbers(node: LexborNode) -> bool:
    """Some highlighters put the gutter's class on the whole listing too."""
    return node.tag != "code" and bool(_NUMBERS.fullmatch(node.text()))


def _asks_for_scripts(noscript: LexborNode) -> bool:
    text = noscript.text().strip().lower()
    return "javascript" in text and len(text) < _LONGEST_NOTICE


def _is_control(button: LexborNode) -> bool:
    """A button is text only when it is the title of a tab or of a collapsed answer."""
    label, attributes = button.text().strip(), button.attributes
    description = f"{attributes.get('class')} {attributes.get('role')}"
    if "copy" in description.lower():
        return True
    parent = button.parent
    if parent and parent.tag in (*HEADINGS, "dt") and parent.text().strip() == label:
        return False
    opens = any(name in attributes for name in _OPENS_A_PANEL) and "aria-haspopup" not in attributes
    is_title = opens or _PANEL.search(description) or label.endswith(("?", "？"))
    return not is_title and len(label) <= _LONGEST_CONTROL


def _is_hidden(node: LexborNode, attributes: dict[str, str | None]) -> bool:
    if "hidden" in attributes:
        return attributes["hidden"] != "until-found"
    if attributes.get("aria-hidden") == "true" and node.tag in BLOCKS:
        return True
    style = attributes.get("style")
    return bool(style and _HIDING_STYLE.search(style))


def _never_shown(tree: LexborHTMLParser, hidden: list[LexborNode]) -> list[int]:
    """Leave aside panels that a click opens, and a whole page that a script unveils."""
    controlled = {node.attributes["aria-controls"] for node in tree.css("[aria-controls]")}
    around_content = _ancestors(tree.css("pre, math, main, h1"))
    found = []
    for node in hidden:
        attributes = node.attributes
        description = " ".join(attributes.get(name) or "" for name in ("class", "id", "role"))
        if not (
            node.mem_id in around_content
            or node.tag in ("html", "body", "dd")
            or attributes.get("id", "") in controlled
            or "aria-labelledby" in attributes
            or _PANEL.search(description)
        ):
            found.append(node.mem_id)
    return found


def _ancestors(nodes: list[LexborNode]) -> set[int]:
    found: set[int] = set()
    for start in nodes:
        node: LexborNode | None = start
        while node is not None and node.mem_id not in found:
            found.add(node.mem_id)
            node = node.parent
    return found
