"""Nodes that are never content, wherever they stand: controls, gutters and hidden text."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.core.omissions import Why
from hivecrawl.core.platforms import PLATFORMS
from hivecrawl.extraction.html.dom import (
    SPOKEN_NAME,
    Classes,
    ancestors,
    attribute,
    is_hidden,
    shown_text,
    sibling,
)
from hivecrawl.extraction.html.patterns import lazy_pattern
from hivecrawl.extraction.html.select.hidden import PANEL, never_shown
from hivecrawl.extraction.html.tags import CODE_BLOCKS, HEADINGS, TEXT, names

_PERMALINKS = names("headerlink hash-link")
_CLASSES = names(
    "skip-link"
    # Controls beside headings and code
    " copybtn copy-button copybutton"
    # A second rendering of a formula
    " katex-html MathJax_Preview"
) | {name for platform in PLATFORMS for name in platform.control_classes}
_GUTTER_CLASSES = names(
    "linenos lineno linenodiv linenumber linenumbers line-number line-numbers line-num line-no ln"
    " lnt gutter rouge-gutter hljs-ln-numbers blob-num crayon-nums cm-gutters"
)
_BY_CLASS = ", ".join(f".{name}" for name in sorted(_CLASSES | _PERMALINKS | _GUTTER_CLASSES))
_NUMBERS = re.compile(r"\s*+\d[\d\s]*+")
_HOVER_NAMES = names("tooltip tool-tip rollover popover hovercard")
_HOVER_TEXT = re.compile(
    r"(?:tool-?tip|rollover|popover|hovercard)\S{0,12}(?:text|content|body|block)"
)
_SOURCE = lazy_pattern(
    r"(?<![a-z])(?:code|source|src|diff|highlight|hljs|blob|syntax)", re.IGNORECASE
)
_AROUND_GUTTER = 5  # elements
_SIGNS = re.compile(r"\W+")
_OPENS_A_PANEL = ("aria-expanded", "aria-controls", "data-toggle", "data-bs-toggle")
_LONGEST_NOTICE = 400
_LONGEST_CONTROL = 30  # characters in a label such as "Copy to clipboard"


def find_noise(tree: LexborHTMLParser, classes: Classes) -> dict[int, Why]:
    """The ids of the nodes to leave out, each as a control or as hidden text."""
    controls = [node for node in classes.css(_BY_CLASS) if _is_as_named(node)]
    hidden: list[LexborNode] = []
    for node in classes.css("button, noscript"):
        if node.tag == "noscript":
            hidden += filter(None, [_request_for_scripts(node)])
        elif _is_control(node):
            controls.append(node)
    hover_names = filter(_HOVER_TEXT.search, classes.containing(*_HOVER_NAMES))
    controls += filter(_is_hover_text, classes.having(hover_names))
    spoken = filter(SPOKEN_NAME.fullmatch, classes.containing("-only", "hidden", "reader"))
    hidden += [node for node in classes.having(spoken) if not _stands_for_more(node)]
    noise = dict.fromkeys([node.mem_id for node in controls], Why.CONTROL)
    hidden_ids = [*(node.mem_id for node in hidden), *never_shown(classes)]
    return noise | dict.fromkeys(hidden_ids, Why.HIDDEN)


def _stands_for_more(spoken: LexborNode) -> bool:
    """Whether text for screen readers is the headline, or a figure that is otherwise only drawn."""
    if spoken.tag == "h1":
        return True
    near = filter(None, (sibling(spoken, forward=False), sibling(spoken, forward=True)))
    drawn = (node for node in near if node.is_element_node and is_hidden(node))
    has_figure = any(map(str.isdecimal, shown_text(spoken)))
    return has_figure and any(not shown_text(node) for node in drawn)


def _is_hover_text(node: LexborNode) -> bool:
    """Whether it is a tip within a sentence. One with its tip in an attribute is the term."""
    return node.tag == "span" and not attribute(node, "title", "data-title", "data-tooltip")


def _is_as_named(node: LexborNode) -> bool:
    own = attribute(node, "class").split()
    if not _CLASSES.isdisjoint(own):
        return node.tag != "h1"
    if not _PERMALINKS.isdisjoint(own):
        return node.tag not in HEADINGS and not _is_whole_title(node)
    # Some highlighters put the gutter's class on the whole code block too.
    return node.tag != "code" and bool(_NUMBERS.fullmatch(node.text())) and _is_by_code(node)


def _is_whole_title(node: LexborNode) -> bool:
    """Whether a heading or a term has no other words."""
    title = node.parent
    if title is None or (title.tag not in HEADINGS and title.tag != "dt"):
        return False
    words = _SIGNS.sub("", shown_text(node))
    return bool(words) and _SIGNS.sub("", shown_text(title)) == words


def _is_by_code(number: LexborNode) -> bool:
    """Whether it stands in a code block, or opens a line of one. Elsewhere a number is a fact."""
    around = [number, *ancestors(number, _AROUND_GUTTER)]
    if any(node.tag in CODE_BLOCKS for node in around):
        return True
    if (before := sibling(number, forward=False)) and before.tag == TEXT:
        return False
    line = next(filter(None, (sibling(node, forward=True) for node in around[:3])), None)
    if line and line.is_element_node and line.css_first("pre, code"):
        return True
    named = [*around[1:], *([line] if line and line.is_element_node else [])]
    return any(_SOURCE.search(attribute(node, "class")) for node in named)


def _request_for_scripts(noscript: LexborNode) -> LexborNode | None:
    """The part of a <noscript> that asks for JavaScript: all, or what precedes its article."""
    notice = next(noscript.iter(), noscript) if noscript.css_first("article") else noscript
    text = notice.text().strip().lower()
    asks = "javascript" in text and len(text) < _LONGEST_NOTICE
    return notice if asks and not notice.css_first("article") else None


def _is_control(button: LexborNode) -> bool:
    """Whether a button is a control, and not the title of a tab or of a collapsed answer."""
    label, attributes = button.text().strip(), button.attributes
    description = f"{attributes.get('class')} {attributes.get('role')}".lower()
    if label.endswith(("?", "？")):
        return False
    if "copy" in description:
        return True
    opens = any(name in attributes for name in _OPENS_A_PANEL) and "aria-haspopup" not in attributes
    is_title = opens or PANEL.search(description)
    return not is_title and len(label) <= _LONGEST_CONTROL and not _is_whole_title(button)
