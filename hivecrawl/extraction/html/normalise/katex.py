"""KaTeX that was rendered without MathML is read back into TeX from its boxes."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.extraction.html.normalise.edits import classes_of, element, replace
from hivecrawl.extraction.html.normalise.finding import Classes, Nesting, descendants, shown_text
from hivecrawl.extraction.html.tags import TEXT

_DEEPEST = 60
_ACCENTS = {"^": "hat", "ˉ": "bar", "~": "tilde", "˙": "dot", "¨": "ddot", "": "vec"}


def read_katex(tree: LexborHTMLParser, classes: Classes) -> None:
    nested = Nesting(lambda node: "katex" in classes_of(node))
    for formula in classes.having(["katex"]):
        if nested.of(formula) or formula.css_first("math") or not formula.css_first(".katex-html"):
            continue
        if tex := _tex(formula, 0).strip():
            is_display = formula.parent and "katex-display" in classes_of(formula.parent)
            display = "block" if is_display else "inline"
            replace(formula, element(formula, "math", tex, alttext=tex, display=display))


def _tex(node: LexborNode, depth: int) -> str:
    if node.tag == TEXT or depth > _DEEPEST:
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
