"""Make a <pre> or <code> of code that is shown without one."""

import re
from itertools import islice
from textwrap import dedent

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.core.platforms import PLATFORMS
from hivecrawl.extraction.html.dom import (
    Classes,
    Nesting,
    ancestors,
    ancestors_of,
    append,
    attribute,
    children_of,
    class_rules,
    classes_of,
    element,
    remove,
    replace,
    retag,
    unique,
    wrap_children,
)
from hivecrawl.extraction.html.patterns import lazy_pattern
from hivecrawl.extraction.html.tags import BLOCKS, SIGNATURE, TEXT, names

_Box = tuple[LexborNode, str]  # with its names and styles

# Code that a style or its <br>s lay out
_KEEPS_SPACES = re.compile(r"white-?space(?:-collapse)?(?::\s*|-)(?:pre(?!-line)|break-spaces)")
_MONOSPACED = lazy_pattern(r"mono|courier|consolas|menlo|(?<![a-z])code|highlight", re.IGNORECASE)
_NAMES_CODE = re.compile(
    r"(?<!\S)(?:language-|lang-|hljs|block(?!\S))|display:\s*block|highlight|code-?block"
)
_LOOSE_CODE = (
    "code[style], code[class*=whitespace], code[class*=lang], code.hljs, code.block, code > br,"
    " [class*=highlight] > code, [class*=code] > code, div > div.code-line:first-child,"
    " div > div.token-line:first-child, div.w3-code,"
    " div[style*=white-space], div[class*=whitespace-pre], p[style*=monospace]"
)
# Advertisements and embeds have these names too, so the box must also read as code.
_BOXES = names("code code-block codeblock code-snippet sourcecode source-code programlisting")
_IN_CODE = names("-text br span font b i em strong code tt")
_READS_AS_CODE = re.compile(r"[={}<]|\$(?!\d)|\w\(|;$| --?[a-z]", re.MULTILINE)
_GLANCE = 200  # nodes
_LINES = names("code-line token-line")
_SOURCE_SPACE = re.compile(r"[ \t\r\n]+")

# The widget, and one of its lines. All else in it is gutters, cursors and measuring text.
_WIDGETS = {
    "div.CodeMirror": ".CodeMirror-code pre",
    "div.cm-content": ".cm-line",
    "div.monaco-editor": ".view-line",
    ".ace_editor": ".ace_line",
    "div.ql-code-block-container": ".ql-code-block",  # Quill
    "div[style*=monospace] > ol": "div.de1, div.de2",  # GeSHi
    "div.react-code-file-contents": ".react-file-line",
    "div.syntaxhighlighter": "td.code div.line",
    "div.crayon-syntax": ".crayon-line",
    "div.urvanov-syntax-highlighter-syntax": ".crayon-line",
    "div.enlighter-default": ".enlighter > div, .enlighter-code > div > div",
}
_ALL_WIDGETS = [*_WIDGETS.items(), *(pair for p in PLATFORMS for pair in p.code_blocks.items())]
_ANY_WIDGET = ", ".join(widget for widget, _ in _ALL_WIDGETS)
_SOURCE_BREAK = re.compile(r"\n\s*")
_TOP = re.compile(r"(?<![\w-])top:\s*(\d{1,9})")
# Each holds one line, in a table that has a row for each.
_CELLS = "td.blob-code, td.js-file-line, td.lines-code"  # GitHub, Gitea

_SIGNATURES = ", ".join(filter(None, (platform.signatures for platform in PLATFORMS)))
_CONTROLS = ", ".join(filter(None, (platform.signature_controls for platform in PLATFORMS)))
_CALL = re.compile(r"\w\(|⇒")


def loose_code_as_blocks(tree: LexborHTMLParser, classes: Classes) -> None:
    """Make a <pre> of code whose lines a style or its <br>s lay out as <pre> would."""
    rules = {n: rule for n, rule in class_rules(classes, "monospace") if _KEEPS_SPACES.search(rule)}
    found = [node.parent if _is_line(node) else node for node in classes.css(_LOOSE_CODE)]
    found += (node for node in classes.having(rules) if node.tag in ("div", "p", "code"))
    found += (n for n in classes.having(_BOXES) if n.tag in ("div", "p") and _reads_as_code(n))
    boxes = [(n, looks) for n in unique(filter(None, found)) if (looks := _looks_of(n, rules))]
    for node, looks in _outermost(tree, boxes) if boxes else ():
        if node.css_first("img, iframe"):
            continue  # a gallery or an embed, whose short code the author set in <code>
        has_breaks = any(part.mem_id != node.mem_id for part in node.css("br, div"))
        if _KEEPS_SPACES.search(looks) or (not has_breaks and _NAMES_CODE.search(looks)):
            if has_breaks or "\n" in node.text().strip():
                _as_code_block(node)
        elif has_breaks:
            _spaces_as_shown(node)
            _as_code_block(node)


def _outermost(tree: LexborHTMLParser, boxes: list[_Box]) -> list[_Box]:
    """The boxes that neither hold a code block nor lie in one, or in each other."""
    around_pre = ancestors_of(tree.tags("pre"))
    ids = {node.mem_id for node, _ in boxes} - around_pre
    nesting = Nesting(lambda node: node.tag == "pre" or node.mem_id in ids)
    return [(node, looks) for node, looks in boxes if node.mem_id in ids and not nesting.of(node)]


def _looks_of(node: LexborNode, rules: dict[str, str]) -> str | None:
    """The names and styles that bear on its spaces, or None if it is no box of code."""
    own = classes_of(node)
    looks = " ".join([*own, attribute(node, "style"), *(rules.get(name, "") for name in own)])
    if node.tag == "code":
        if node.parent is None or node.parent.tag == "pre" or not _stands_alone(node):
            return None
        inner = attribute(node.first_child or node, "style")
        return f"{looks} {attribute(node.parent, 'class')} {inner}"
    if {child.tag == "div" and _is_line(child) for child in node.iter()} == {True}:
        return "white-space: pre"
    if not _BOXES.isdisjoint(own):
        return f"{looks} code-block"
    return looks if _MONOSPACED.search(looks) else None


def _reads_as_code(box: LexborNode) -> bool:
    parts = list(islice(box.traverse(include_text=True), 1, _GLANCE))
    text = "".join(part.text_content or "" for part in parts)
    return all(part.tag in _IN_CODE for part in parts) and bool(_READS_AS_CODE.search(text))


def _is_line(node: LexborNode) -> bool:
    return node.tag == "br" or not _LINES.isdisjoint(classes_of(node))


def _stands_alone(node: LexborNode) -> bool:
    """Whether no word of a sentence is beside it."""
    for side, beyond in ((node.prev, "prev"), (node.next, "next")):
        blank = side is not None and side.tag == TEXT and not (side.text_content or "").strip()
        other = getattr(side, beyond) if blank else side
        if other is not None and other.tag not in BLOCKS and other.tag not in ("button", "br"):
            return False
    return node.parent is not None and node.parent.tag not in ("td", "th", "a", "dt")


def _as_code_block(node: LexborNode) -> None:
    if node.tag == "code":
        code_block = element(node, "pre")
        replace(node, code_block)
        append(code_block, node)
    else:
        wrap_children(node, "pre")
    for text in list(node.traverse(include_text=True)):
        if "\xa0" in (words := text.text_content or ""):
            replace(text, words.replace("\xa0", " "))


def _spaces_as_shown(node: LexborNode) -> None:
    at_line_start = True
    for text in list(node.traverse(include_text=True)):
        if text.tag != TEXT:
            at_line_start = at_line_start or text.tag in ("br", "div")
            continue
        shown = _SOURCE_SPACE.sub(" ", text.text_content or "")
        replace(text, shown.lstrip(" ") if at_line_start else shown)
        at_line_start = at_line_start and not shown.strip(" ")


def editors_as_code_blocks(tree: LexborHTMLParser, classes: Classes) -> None:
    """Make a <pre> of the lines of an editor widget, or of a highlighter's table."""
    around = (above for cell in classes.css(_CELLS) for above in ancestors(cell, 3))
    for table in unique(above for above in around if above.tag == "table"):
        _fill(table, [_with_row_class(cell) for cell in table.css(_CELLS)])
    for widget, line in _ALL_WIDGETS if classes.css_first(_ANY_WIDGET) else ():
        for node in classes.css(widget):
            _fill(node, node.css(line))


def _with_row_class(cell: LexborNode) -> LexborNode:
    """The cell with its row's classes too, which may say that the line was removed."""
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
    code_block = element(widget, "pre", *(retag(line, "div") for line in lines))
    for child in children_of(widget):
        remove(child)
    append(widget, code_block)
    for text in _texts(code_block):
        replace(text, (text.text_content or "").replace("\xa0", " ").replace("\u200b", ""))


def diagrams_as_code_blocks(tree: LexborHTMLParser, classes: Classes) -> None:
    """Make a code block of the source of a Mermaid diagram that its script has not drawn."""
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


def signatures_as_code(tree: LexborHTMLParser, classes: Classes) -> None:
    """Make code of each API signature, so that it can be found as it is written."""
    found = [node.parent if _is_part(node) else node for node in classes.css(_SIGNATURES)]
    for control in classes.css(_CONTROLS) if found else ():
        remove(control)
    for node in unique(filter(None, found)):
        if _is_signature(node):
            wrap_children(node, "code").attrs[SIGNATURE] = _id_of(node)


def _is_part(node: LexborNode) -> bool:
    return node.parent is not None and node.parent.tag == "dt"


def _is_signature(node: LexborNode) -> bool:
    """Whether it is an API's, since a person's name or a letter's end may have that class too."""
    if node.css_first("pre"):
        return False
    classes = (node.attributes.get("class") or "").split()
    if "name" in classes:
        return node.css_first(".signature, .type-signature") is not None
    return "signature" not in classes or bool(_CALL.search(node.text()))


def _id_of(node: LexborNode) -> str:
    """The signature's id, one within it, or that of the entry which it opens."""
    inner = node.css_first("[id]")
    parent = node.parent
    outer = parent.id if parent is not None and node.tag != "dt" else None
    return (inner.id if inner is not None else outer) or ""
