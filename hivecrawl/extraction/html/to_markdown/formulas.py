"""Formulas as TeX between dollar signs, whichever way the page typesets them."""

import re

from selectolax.lexbor import LexborNode

from hivecrawl.core.text import squeeze

FORMULAS = "math, .math, .arithmatex, .mwe-math-element, mjx-container, script[type^='math/tex']"

_DELIMITED = re.compile(r"\\\((.*)\\\)|\\\[(.*)\\\]|\$\$(.*)\$\$|\$([^$]*)\$|(\\begin\{.*\})", re.S)
_COMMENT = re.compile(r"(?<!\\)%.*\n")
_TEMPLATES = {
    "mfrac": r"\frac{{{}}}{{{}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    "msub": "{}_{{{}}}",
    "msup": "{}^{{{}}}",
    "msubsup": "{}_{{{}}}^{{{}}}",
    "munder": "{}_{{{}}}",
    "mover": r"\overset{{{1}}}{{{0}}}",
    "munderover": "{}_{{{}}}^{{{}}}",
}
_SEPARATORS = {"mtable": r" \\ ", "mtr": " & ", "mfenced": ", "}
_WRAPPERS = {
    "msqrt": r"\sqrt{{{}}}",
    "mfenced": "({})",
    "mtable": r"\begin{{matrix}}{}\end{{matrix}}",
}
_DEEPEST = 50


def formula_of(node: LexborNode) -> str | None:
    """The formula as Markdown, or None if the node holds none that can be read."""
    math = node if node.tag == "math" else node.css_first("math")
    is_display = node.tag == "div"
    if math:
        source = math.css_first("annotation[encoding*=tex]")
        tex = source.text() if source else math.attributes.get("alttext") or _tex_of(math, 0)
        is_display = math.attributes.get("display") == "block"
        if node.tag != "math" and len(node.css("math")) > 1:
            return None
    elif node.tag == "script":
        tex, is_display = node.text(), "display" in (node.attributes.get("type") or "")
    elif node.tag == "img":
        tex = node.attributes.get("alt") or ""
    elif found := _DELIMITED.fullmatch(node.text().strip()):
        tex, is_display = found[found.lastindex or 0], found.lastindex in (2, 3, 5)
    else:
        return None
    dollars = "$$" if is_display else "$"
    return f"{dollars}{tex}{dollars}" if (tex := _harmless(tex)) else None


def _harmless(tex: str) -> str:
    """TeX ignores these spaces, and with them a Markdown reader sees no HTML or link."""
    tex = squeeze(_COMMENT.sub("\n", tex)).replace("`", "'")
    return re.sub(r"<(?! )|\](?=[(:])", r"\g<0> ", tex)


def _tex_of(node: LexborNode, depth: int) -> str:
    tag = node.tag or ""
    children = [child for child in node.iter() if not (child.tag or "-").startswith(("-", "annot"))]
    if not children or depth > _DEEPEST:
        text = re.sub("[\u2061-\u2064]", "", node.text().strip())
        text = re.sub(r"[{}$%#&]", r"\\\g<0>", text)
        return rf"\text{{{text}}}" if tag == "mtext" and text else text
    parts = [_tex_of(child, depth + 1) for child in children]
    if tag in _TEMPLATES and len(parts) == (3 if tag in ("msubsup", "munderover") else 2):
        return _TEMPLATES[tag].format(*parts)
    return _WRAPPERS.get(tag, "{}").format(_SEPARATORS.get(tag, "").join(parts))
