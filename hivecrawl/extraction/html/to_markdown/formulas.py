"""Formulas as TeX between dollar signs, whichever way the page typesets them."""

import re

from selectolax.lexbor import LexborNode

from hivecrawl.core.text import squeeze
from hivecrawl.extraction.html.patterns import lazy_pattern
from hivecrawl.extraction.html.to_markdown.escaping import escape

# Besides <math> and <script>, which need no search
FORMULAS = ".math, .arithmatex, .mwe-math-element, mjx-container, img.latex, img.tex"

_DELIMITED = re.compile(r"\\\((.*)\\\)|\\\[(.*)\\\]|\$\$(.*)\$\$|\$([^$]*)\$|(\\begin\{.*\})", re.S)
_IN_PROSE = lazy_pattern(
    r"\$\$([^$\0]++)\$\$|\\(?<!\\\\)\[((?:[^\\\0]|\\[^][\0])++)\\\]"
    r"|\\(?<!\\\\)\(((?:[^\\\0]|\\[^()\0])++)\\\)|\$(?<![\w\\]\$)(?! )([^$\0]++)(?<![ \\])\$(?!\w)"
)
# A backslash is not enough: Windows paths and the patterns of sed have them too.
_SURELY_TEX = lazy_pattern(
    r"(?<![a-zA-Z])[a-zA-Z\d][_^][a-zA-Z\d{]|\\[a-zA-Z]{2,}+[{^]|(?<![\w:])\\[a-zA-Z]{2}"
    r"|\\(?:[lgn]eq?|in|to|times|cdot|pm|pi|mu|sim|approx|log|sin|cos|alpha|theta)(?![a-zA-Z])"
)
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
    if node.tag == "script":
        kind = (node.attributes.get("type") or "").lower()
        is_tex = kind.startswith("math/tex")
        return _between_dollars(node.text(), "display" in kind) if is_tex else None
    math = node if node.tag == "math" else node.css_first("math")
    is_display = node.tag == "div"
    if math:
        source = math.css_first("annotation[encoding*=tex]")
        tex = source.text() if source else math.attributes.get("alttext") or _tex_of(math, 0)
        is_display = math.attributes.get("display") == "block"
        if node.tag != "math" and len(node.css("math")) > 1:
            return None
    elif node.tag == "img":
        tex = node.attributes.get("alt") or ""
    else:
        return _from_source(node)
    return _between_dollars(tex, is_display)


def escape_around_tex(text: str) -> str:
    """Prose may hold TeX for a script to typeset, whose backslashes must not be doubled."""
    pieces, end = [], 0
    for found in _IN_PROSE.finditer(text):
        if _SURELY_TEX.search(tex := found[found.lastindex or 0]):
            formula = _between_dollars(tex, is_display=found.lastindex in (1, 2))
            pieces += [escape(text[end : found.start()]), formula or ""]
            end = found.end()
    return "".join(pieces) + escape(text[end:])


def _from_source(node: LexborNode) -> str | None:
    text, tag = node.text().strip(), ""
    if number := node.css_first(".eqno"):  # Sphinx puts it first
        text = text.removeprefix(number.text().strip()).lstrip()
        tag = rf" \tag{{{number.text(deep=False).strip('() ')}}}"
    if not (found := _DELIMITED.fullmatch(text)):
        return None
    return _between_dollars(found[found.lastindex or 0] + tag, found.lastindex in (2, 3, 5))


def _between_dollars(tex: str, is_display: bool) -> str | None:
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
    if tag == "mfrac" and node.attributes.get("linethickness") in ("0", "0pt", "0px"):
        return "{" + r" \atop ".join(parts) + "}"  # a binomial is no quotient
    if tag in _TEMPLATES and len(parts) == (3 if tag in ("msubsup", "munderover") else 2):
        return _TEMPLATES[tag].format(*parts)
    return _WRAPPERS.get(tag, "{}").format(_SEPARATORS.get(tag, "").join(parts))
