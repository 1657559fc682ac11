"""Nodes that are never content, wherever they stand: controls, gutters and hidden text."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.extraction.html.normalise.finding import (
    FOR_SCREEN_READERS,
    HIDING_STYLE,
    Classes,
    ancestors_of,
)
from hivecrawl.extraction.html.tags import BLOCKS, HEADINGS, names

_CLASSES = FOR_SCREEN_READERS | names(
    "skip-link"
    # Controls beside headings and code
    " headerlink hash-link mw-editsection copybtn copy-button copybutton viewcode-link"
    # A second rendering of a formula
    " katex-html MathJax_Preview"
)
_GUTTER_CLASSES = names(
    "linenos lineno linenodiv linenumber linenumbers line-number line-numbers line-num line-no ln"
    " lnt gutter rouge-gutter hljs-ln-numbers blob-num crayon-nums cm-gutters"
)
_BY_CLASS = ", ".join(f".{name}" for name in sorted(_CLASSES | _GUTTER_CLASSES))
_NUMBERS = re.compile(r"\s*+\d[\d\s]*+")
_HOVER_TEXT = re.compile(
    r"(?:tooltip|rollover|popover|hovercard)\S{0,12}(?:text|content|body|block)"
)
_SUSPECTS = "button, noscript, span[class*=tooltip], span[class*=over]"
_MAYBE_HIDDEN = "[hidden], [style*=none], [style*=hidden], [aria-hidden=true]"
_PANEL = re.compile(
    r"tab(?<![a-z]tab)(?!le)|pane|accordion|collaps|faq|answer|toggle|expand|spoiler|region|more"
    r"|description|s(?<!\ws):\d"
)
_OPENS_A_PANEL = ("aria-expanded", "aria-controls", "data-toggle", "data-bs-toggle")
_LONGEST_HIDDEN = 5000  # more is likely to be content that a script moves into place
_LONGEST_NOTICE = 400
_LONGEST_CONTROL = 30  # characters in a label such as "Copy to clipboard"


def find_noise(tree: LexborHTMLParser, classes: Classes) -> set[int]:
    """The ids of the nodes to leave out."""
    noise = set()
    for node in classes.css(_BY_CLASS):
        is_gutter = _CLASSES.isdisjoint((node.attrs.get("class") or "").split())
        if _holds_only_numbers(node) if is_gutter else node.tag != "h1":
            noise.add(node.mem_id)
    noise.update(node.mem_id for node in classes.css(_SUSPECTS) if _is_furniture(node))
    if hidden := [node for node in classes.css(_MAYBE_HIDDEN) if _is_hidden(node)]:
        noise.update(_never_shown(classes, hidden))
    return noise


def is_out_of_sight(noise: LexborNode) -> bool:
    """Whether it is hidden text, rather than a control or a gutter."""
    classes = (noise.attributes.get("class") or "").split()
    is_unseen = noise.tag == "noscript" or not FOR_SCREEN_READERS.isdisjoint(classes)
    return is_unseen or _is_hidden(noise)


def _is_furniture(node: LexborNode) -> bool:
    if node.tag == "span":
        return bool(_HOVER_TEXT.search(node.attributes.get("class") or ""))
    return _is_control(node) if node.tag == "button" else _asks_for_scripts(node)


def _holds_only_numbers(node: LexborNode) -> bool:
    """Some highlighters put the gutter's class on the whole listing too."""
    return node.tag != "code" and bool(_NUMBERS.fullmatch(node.text()))


def _asks_for_scripts(noscript: LexborNode) -> bool:
    text = noscript.text().strip().lower()
    return "javascript" in text and len(text) < _LONGEST_NOTICE


def _is_control(button: LexborNode) -> bool:
    """A button is text only when it is the title of a tab or of a collapsed answer."""
    label, attributes = button.text().strip(), button.attributes
    description = f"{attributes.get('class')} {attributes.get('role')}".lower()
    if "copy" in description:
        return True
    parent = button.parent
    if parent and parent.tag in (*HEADINGS, "dt") and parent.text().strip() == label:
        return False
    opens = any(name in attributes for name in _OPENS_A_PANEL) and "aria-haspopup" not in attributes
    is_title = opens or _PANEL.search(description) or label.endswith(("?", "？"))
    return not is_title and len(label) <= _LONGEST_CONTROL


def _is_hidden(node: LexborNode) -> bool:
    attributes = node.attributes
    if "hidden" in attributes:
        return attributes["hidden"] != "until-found"
    if attributes.get("aria-hidden") == "true" and node.tag in BLOCKS:
        return True
    style = attributes.get("style")
    return bool(style and HIDING_STYLE.search(style))


def _never_shown(classes: Classes, hidden: list[LexborNode]) -> list[int]:
    """Leave aside panels that a click opens, and a whole page that a script unveils."""
    controlled = {node.attributes.get("aria-controls") for node in classes.css("[aria-controls]")}
    around_content = ancestors_of(classes.css("pre, math, main, h1"))
    found = []
    for node in hidden:
        attributes = node.attributes
        description = " ".join(attributes.get(name) or "" for name in ("class", "id", "role"))
        if not (
            node.mem_id in around_content
            or node.tag in ("html", "body", "dd")
            or attributes.get("id", "") in controlled
            or "aria-labelledby" in attributes
            or _PANEL.search(description.lower())
            or len(node.text()) > _LONGEST_HIDDEN
        ):
            found.append(node.mem_id)
    return found
