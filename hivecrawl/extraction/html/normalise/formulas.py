"""Turn formulas that KaTeX or MathJax has drawn back into TeX."""

import re
import unicodedata

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.extraction.html.dom import (
    Classes,
    Nesting,
    append,
    attribute,
    children_of,
    classes_of,
    descendants,
    element,
    remove,
    replace,
    shown_text,
)
from hivecrawl.extraction.html.tags import TEXT, names

# KaTeX
_DEEPEST_KATEX = 60
_ACCENTS = {"^": "hat", "ˉ": "bar", "~": "tilde", "˙": "dot", "¨": "ddot", "": "vec"}

# MathJax. The frames are what version 2 draws, just before the script that holds the source
_FRAMES = names(
    "MathJax MathJax_CHTML MathJax_SVG MathJax_MathML MathJax_Display MathJax_SVG_Display"
    " MJXc-display"
)
_SOURCES = ("data-tex", "data-latex", "data-math")
_WITH_SOURCE = ", ".join(f":is(span, div, mjx-math)[{name}]" for name in _SOURCES)
_NOT_DRAWN = "math, p, li, pre, h1, h2, h3, h4"
_FLAGS = names("true false inline display block")
_SAYS_MATH = re.compile("math|tex(?!t)|formula|equation", re.IGNORECASE)
_DISPLAY = re.compile("block|display|true")
_TOKENS = names("mi mn mo ms mtext")
_LAYOUTS = names(
    "math mrow texatom mstyle mpadded menclose mfrac msqrt mroot msub msup msubsup munder mover"
    " munderover mtable mtr mlabeledtr mtd"
)
_RENAMED = {"math": "mrow", "mlabeledtr": "mtr"}
_GLYPH = re.compile(r"(?:mjx-c)?([0-9A-F]{2,5})\b")
_HEIGHT = re.compile(r"translate\([^, ]*[, ]+(-?\d{1,9})")
# A tall bracket is drawn in pieces, of which the top one stands for it.
_PIECES = str.maketrans("⎛⎞⎡⎤⎧⎫⎷", "()[]{}√", "⎜⎝⎟⎠⎢⎣⎥⎦⎨⎩⎪⎬⎭")
_DEEPEST_MATHJAX = 100


def read_katex(tree: LexborHTMLParser, classes: Classes) -> None:
    """Read KaTeX that was rendered without MathML back into TeX, from its boxes."""
    nested = Nesting(lambda node: "katex" in classes_of(node))
    for formula in classes.having(["katex"]):
        if nested.of(formula) or formula.css_first("math") or not formula.css_first(".katex-html"):
            continue
        if tex := _tex(formula, 0).strip():
            is_display = formula.parent and "katex-display" in classes_of(formula.parent)
            display = "block" if is_display else "inline"
            replace(formula, element(formula, "math", tex, alttext=tex, display=display))


def _tex(node: LexborNode, depth: int) -> str:
    if node.tag == TEXT or depth > _DEEPEST_KATEX:
        text = (node.text_content or shown_text(node, None)).replace("\u200b", "")
        return re.sub(r"[{}$%#&_]", r"\\\g<0>", text.replace("\\", r"\backslash "))
    if not node.is_element_node:
        return ""
    kinds = classes_of(node)
    if "mtable" in kinds:
        columns = [_layers(column, depth) for column in node.iter() if column.first_child]
        rows = r" \\ ".join(" & ".join(row) for row in zip(*columns, strict=False))
        return rf"\begin{{matrix}}{rows}\end{{matrix}}"
    if not {"msupsub", "mfrac", "sqrt", "op-limits", "accent"}.isdisjoint(kinds):
        return _stacked(node, kinds, _layers(node, depth))
    inner = "".join(_tex(child, depth + 1) for child in node.iter(include_text=True))
    if "mop" in kinds and inner.isascii() and inner.isalpha():
        return rf"\operatorname{{{inner}}}"
    return rf"\text{{{inner}}}" if "text" in kinds else inner


def _layers(node: LexborNode, depth: int) -> list[str]:
    """What a box stacks: from the bottom up, but in a matrix from the top down."""
    stack = next(
        (n for n in descendants(node) if n.tag == "span" and "vlist" in classes_of(n)), node
    )
    return [_tex(layer, depth + 1) for layer in stack.iter()]


def _stacked(node: LexborNode, kinds: list[str], layers: list[str]) -> str:
    is_lowered = any("vlist-t2" in classes_of(child) for child in node.iter())
    match [layer for layer in layers if layer]:
        case [below, above] if "mfrac" in kinds:
            return rf"\frac{{{above}}}{{{below}}}"
        case [*root] if "sqrt" in kinds and not node.css_first(".root"):
            return rf"\sqrt{{{''.join(root)}}}"
        case [degree] if "sqrt" in kinds:
            return rf"\sqrt[{degree}]{{{shown_text(node.last_child or node).strip(chr(0x200B))}}}"
        case [base, *mark] if "accent" in kinds and "".join(mark) in _ACCENTS:
            return rf"\{_ACCENTS[''.join(mark)]}{{{base}}}"
        case [below, operator, above] if "op-limits" in kinds:
            return f"{operator}_{{{below}}}^{{{above}}}"
        case [below, operator] if "op-limits" in kinds:
            return f"{operator}_{{{below}}}"
        case [below, above] if "msupsub" in kinds:
            return f"_{{{below}}}^{{{above}}}"
        case [script] if "msupsub" in kinds:
            return f"{'_' if is_lowered else '^'}{{{script}}}"
    return "".join(layers)


def read_mathjax(tree: LexborHTMLParser, classes: Classes) -> None:
    """Make one <math> of each formula that MathJax has drawn, or whose TeX is in an attribute."""
    for frame in classes.having(_FRAMES):
        script = frame.next
        if script and attribute(script, "type").startswith("math/tex") and script.text().strip():
            replace(frame, _math(frame, script.text(), "display" in attribute(script, "type")))
            remove(script)
    _read_sources(classes.css(_WITH_SOURCE))
    nested = Nesting(lambda node: node.tag == "mjx-container")
    for drawing in classes.css("mjx-container"):
        if not nested.of(drawing) and not drawing.css_first("math"):
            display = "block" if attribute(drawing, "display") == "true" else "inline"
            math = element(drawing, "math", *_mathml(drawing, 0), display=display)
            if math.text():
                replace(drawing, math)


def _read_sources(holders: list[LexborNode]) -> None:
    holders = list(filter(_holds_source, holders))
    ids = {node.mem_id for node in holders}
    nested = Nesting(lambda node: node.mem_id in ids or node.tag == "mjx-container")
    for node in holders:
        if nested.of(node) > (node.tag == "mjx-math") or node.css_first(_NOT_DRAWN):
            continue
        is_display = node.tag == "div" or _DISPLAY.search(attribute(node, "display", "class"))
        math = _math(node, attribute(node, *_SOURCES).strip("$"), bool(is_display))
        for child in children_of(node):
            remove(child)
        append(node, math)


def _holds_source(node: LexborNode) -> bool:
    """Whether its attribute is TeX. A bare word or number beside shown text may be a setting."""
    source = attribute(node, *_SOURCES)
    is_drawn = _SAYS_MATH.search(attribute(node, "class")) and not source.isalnum()
    return bool(node.first_child is None or is_drawn) and source not in {"", *_FLAGS}


def _math(near: LexborNode, tex: str, is_display: bool) -> LexborNode:
    return element(near, "math", tex, alttext=tex, display="block" if is_display else "inline")


def _mathml(box: LexborNode, depth: int) -> list[LexborNode]:
    """Rebuild MathML from MathJax 3's boxes, which are named after the elements they draw."""
    found = []
    for node in box.iter() if depth < _DEEPEST_MATHJAX else ():
        kind = (attribute(node, "data-mml-node") or node.tag or "").lower().removeprefix("mjx-")
        if kind in _TOKENS:
            found.append(element(node, kind, _characters(node)))
        elif kind in _LAYOUTS:
            parts = _in_order(node, kind, _mathml(node, depth + 1))
            found.append(element(node, _RENAMED.get(kind, kind), *parts))
            if kind == "mfrac" and not _has_bar(node):
                found[-1].attrs["linethickness"] = "0"
        elif kind != "mphantom":
            found += _mathml(node, depth + 1)
    return found


def _has_bar(fraction: LexborNode) -> bool:
    if fraction.tag == "g":
        return any(part.tag == "rect" for part in fraction.iter())
    return not any(attribute(part, "atop") for part in fraction.iter())


def _in_order(node: LexborNode, kind: str, parts: list[LexborNode]) -> list[LexborNode]:
    """Put the parts in MathML's order, from that in which they are drawn."""
    is_svg = node.tag == "g"
    if kind in ("msqrt", "mroot"):
        sign = next((part for part in parts if part.tag == "mo" and part.text() in "√"), None)
        parts = [part for part in parts if part is not sign]
        return parts if is_svg or kind == "msqrt" else parts[::-1]
    is_stacked = not is_svg and attribute(node, "limits") != "false"
    match kind, parts:
        case "mover", [over, base] if is_stacked:
            return [base, over]
        case "munderover", [over, lower] if is_stacked:
            return [*lower.iter(), over]
        case "msubsup" | "munderover", [base, first, second] if not is_svg or _descends(node):
            return [base, second, first]
    return parts


def _descends(node: LexborNode) -> bool:
    """Whether the first of two scripts is drawn above the second."""
    found = [_HEIGHT.search(attribute(part, "transform")) for part in node.iter()][1:]
    heights = [int(height[1]) for height in found if height]
    return heights == sorted(heights, reverse=True)


def _characters(token: LexborNode) -> str:
    text = "".join(map(_character, token.traverse(include_text=True)))
    return "".join(_plain(c) for c in text if c.isprintable() or c.isspace()).translate(_PIECES)


def _character(node: LexborNode) -> str:
    glyph = _GLYPH.match(attribute(node, "data-c", "class"))
    if glyph is None or (node.tag == "mjx-c" and node.first_child):  # MathJax 4 adds the text
        return node.text_content or ""
    return chr(int(glyph[1], 16))


def _plain(character: str) -> str:
    """An italic letter as the plain one. A bold or double-struck one means something else."""
    is_italic = unicodedata.name(character, "").startswith(("MATHEMATICAL ITALIC", "PLANCK"))
    return unicodedata.normalize("NFKC", character) if is_italic else character
