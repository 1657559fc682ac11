"""Code that is laid out without <pre>: editors, highlighters' tables, and diagrams' sources."""

import re
from textwrap import dedent

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.extraction.html.normalise.edits import (
    append,
    children_of,
    classes_of,
    element,
    remove,
    replace,
    retag,
    wrap_children,
)
from hivecrawl.extraction.html.normalise.finding import Classes, ancestors, unique
from hivecrawl.extraction.html.tags import BLOCKS, TEXT, names

# The widget, and one of its lines. All else in it is gutters, cursors and measuring text.
_WIDGETS = {
    "div.CodeMirror": ".CodeMirror-code pre",
    "div.cm-content": ".cm-line",
    "div.monaco-editor": ".view-line",
    ".ace_editor": ".ace_line",
    "div.fragment": "div.line",  # Doxygen
    "table.js-file-line-container": "td.js-file-line, td.blob-code",  # GitHub
    "table.diff-table, table.diff": "td.blob-code",
    "div.react-code-file-contents": ".react-file-line",
    "div.syntaxhighlighter": "td.code div.line",
    "div.crayon-syntax": ".crayon-line",
    "div.urvanov-syntax-highlighter-syntax": ".crayon-line",
    "div.enlighter-default": ".enlighter > div, .enlighter-code > div > div",
}
_TOP = re.compile(r"(?<![\w-])top:\s*(\d{1,9})")
_KEEPS_SPACES = re.compile(r"white-?space(?:-collapse)?(?::\s*|-)(?:pre(?!-line)|break-spaces)")
_MONOSPACED = re.compile(r"mono|courier|consolas|menlo|(?<![a-z])code|highlight", re.IGNORECASE)
_NAMES_CODE = re.compile(
    r"(?<!\S)(?:language-|lang-|hljs|block(?!\S))|display:\s*block|highlight|code-?block"
)
_LOOSE_CODE = (
    "code[style], code[class*=whitespace], code[class*=lang], code.hljs, code.block, code > br,"
    " [class*=highlight] > code, [class*=code] > code, div > div.code-line:first-child,"
    " div > div.token-line:first-child, div.w3-code,"
    " div[style*=white-space], div[class*=whitespace-pre]"
)
_LINES = names("code-line token-line")
_SOURCE_SPACE = re.compile(r"[ \t\r\n]+")


def editors_as_listings(tree: LexborHTMLParser, classes: Classes) -> None:
    for widget, line in _WIDGETS.items():
        for node in classes.css(widget):
            if lines := node.css(line):
                _fill(retag(node, "div") if node.tag in ("table", "pre") else node, lines)


def _fill(widget: LexborNode, lines: list[LexborNode]) -> None:
    tops = [_TOP.search(line.attributes.get("style") or "") for line in lines]
    if all(tops):  # an editor reuses its lines as it scrolls, in any order
        places = {line.mem_id: int(top[1]) for line, top in zip(lines, tops, strict=True) if top}
        lines.sort(key=lambda line: places[line.mem_id])
    listing = element(widget, "pre", *(retag(line, "div") for line in lines))
    for child in children_of(widget):
        remove(child)
    append(widget, listing)
    for text in _texts(listing):
        replace(text, (text.text_content or "").replace("\xa0", " ").replace("\u200b", ""))


def loose_code_as_listings(tree: LexborHTMLParser, classes: Classes) -> None:
    """Code of several lines, which a style or its <br>s lay out as <pre> would."""
    found = (node.parent if _is_line(node) else node for node in classes.css(_LOOSE_CODE))
    for node in unique(filter(None, found)):
        if _is_in_listing(node):
            continue
        attributes = node.attributes
        looks = f"{attributes.get('class')} {attributes.get('style')}"
        if node.tag == "code":
            if not _stands_alone(node):
                continue
            looks += f" {node.parent and node.parent.attrs.get('class')}"
        elif {child.tag == "div" and _is_line(child) for child in node.iter()} == {True}:
            looks += " white-space: pre"
        elif not _MONOSPACED.search(looks):
            continue
        if node.css_first("pre"):
            continue
        has_breaks = node.css_first("br, div") is not None
        if _KEEPS_SPACES.search(looks) or (not has_breaks and _NAMES_CODE.search(looks)):
            if has_breaks or "\n" in node.text().strip():
                _as_listing(node)
        elif has_breaks:
            _spaces_as_shown(node)
            _as_listing(node)


def _is_line(node: LexborNode) -> bool:
    return node.tag == "br" or not _LINES.isdisjoint(classes_of(node))


def _stands_alone(node: LexborNode) -> bool:
    """No word of a sentence is beside it."""
    for side, beyond in ((node.prev, "prev"), (node.next, "next")):
        blank = side is not None and side.tag == TEXT and not (side.text_content or "").strip()
        other = getattr(side, beyond) if blank else side
        if other is not None and other.tag not in BLOCKS and other.tag not in ("button", "br"):
            return False
    return node.parent is not None and node.parent.tag not in ("td", "th", "a", "dt")


def _is_in_listing(node: LexborNode) -> bool:
    return any(above.tag == "pre" for above in ancestors(node, 8))


def _as_listing(node: LexborNode) -> None:
    if node.tag == "code":
        listing = element(node, "pre")
        replace(node, listing)
        append(listing, node)
    else:
        wrap_children(node, "pre")


def _spaces_as_shown(node: LexborNode) -> None:
    at_line_start = True
    for text in list(node.traverse(include_text=True)):
        if text.tag != TEXT:
            at_line_start = at_line_start or text.tag in ("br", "div")
            continue
        shown = _SOURCE_SPACE.sub(" ", text.text_content or "")
        replace(text, (shown.lstrip(" ") if at_line_start else shown).replace("\xa0", " "))
        at_line_start = at_line_start and not shown.strip(" ")


def diagrams_as_listings(tree: LexborHTMLParser, classes: Classes) -> None:
    """Until its script has drawn it, a Mermaid diagram is its source."""
    for node in classes.css("div.mermaid, pre.mermaid, code.mermaid, div.language-mermaid"):
        if node.css_first("svg, img"):
            continue
        node.attrs["data-language"] = "mermaid"
        if node.tag == "code" or node.css_first("code, pre:not(.mermaid)"):
            continue
        for line_break in node.css("br"):  # a label's own markup, which the parser took for HTML
            replace(line_break, "<br>")
        source = dedent(node.text()).strip()
        for child in children_of(node):
            remove(child)
        append(node, source if node.tag == "pre" else element(node, "pre", source))


def _texts(root: LexborNode) -> list[LexborNode]:
    return [node for node in root.traverse(include_text=True) if node.tag == TEXT]
