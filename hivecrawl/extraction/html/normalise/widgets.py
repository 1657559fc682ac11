"""Known widgets that show code without <pre>: editors, highlighters' tables, and diagrams."""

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
)
from hivecrawl.extraction.html.normalise.finding import Classes, ancestors, unique
from hivecrawl.extraction.html.tags import TEXT

# The widget, and one of its lines. All else in it is gutters, cursors and measuring text.
_WIDGETS = {
    "div.CodeMirror": ".CodeMirror-code pre",
    "div.cm-content": ".cm-line",
    "div.monaco-editor": ".view-line",
    ".ace_editor": ".ace_line",
    "div.fragment": "div.line",  # Doxygen
    "table.diff:not(:has(th))": (  # cgit, MediaWiki
        "div:is(.head, .hunk, .ctx, .add, .del),"
        " td:is(.diff-deletedline, .diff-addedline, .diff-context:last-child)"
    ),
    "div.ql-code-block-container": ".ql-code-block",  # Quill
    "div.ltx_listing[class*=ltx_lst]": ".ltx_listingline",  # LaTeXML
    "div[style*=monospace] > ol": "div.de1, div.de2",  # GeSHi
    "div.react-code-file-contents": ".react-file-line",
    "div.syntaxhighlighter": "td.code div.line",
    "div.crayon-syntax": ".crayon-line",
    "div.urvanov-syntax-highlighter-syntax": ".crayon-line",
    "div.enlighter-default": ".enlighter > div, .enlighter-code > div > div",
}
_SOURCE_BREAK = re.compile(r"\n\s*")
_TOP = re.compile(r"(?<![\w-])top:\s*(\d{1,9})")
# Each holds one line, in a table that has a row for each.
_CELLS = "td.blob-code, td.js-file-line, td.lines-code"  # GitHub, Gitea


def editors_as_listings(tree: LexborHTMLParser, classes: Classes) -> None:
    around = (above for cell in classes.css(_CELLS) for above in ancestors(cell, 3))
    for table in unique(above for above in around if above.tag == "table"):
        _fill(table, [_with_row_class(cell) for cell in table.css(_CELLS)])
    for widget, line in _WIDGETS.items():
        for node in classes.css(widget):
            _fill(node, node.css(line))


def _with_row_class(cell: LexborNode) -> LexborNode:
    """The row may be what says that the line was removed."""
    cell.attrs["class"] = " ".join(classes_of(cell) + classes_of(cell.parent or cell))
    return cell


def _fill(widget: LexborNode, lines: list[LexborNode]) -> None:
    if not lines:
        return
    if widget.tag in ("table", "pre", "ol"):
        widget = retag(widget, "div")
    for line in lines:
        if (first := line.first_child) and _SOURCE_BREAK.fullmatch(first.text_content or ""):
            remove(first)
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
