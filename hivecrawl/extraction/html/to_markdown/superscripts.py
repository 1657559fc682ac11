"""Superscripts and subscripts whose meaning would change if they ran into their line."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from hivecrawl.extraction.html.patterns import lazy_pattern

_RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_INTEGER = lazy_pattern(r"[-+−–]?[0-9]+")
_BASE = re.compile(r"(?:[\d)]|\b[^\W\d_]|\blog)\Z")  # a number or a symbol, not a word
_TERM = r"(?:\d++(?:\.\d++)?+[^\W\d_]?+|[^\W\d_])"
_EXPRESSION = lazy_pattern(rf"[-+−–]?\(?{_TERM}(?: ?[-+−–*/×·] ?{_TERM})*+\)?")
_INDEX = re.compile(r"[^\W_]++(?:,[^\W_]++)*+")
_ORDINAL = re.compile(r"(?:(?<![\d.,])\d+|\b[Nn])[aeèosºª]\Z")  # or a decade
_LOGOS = ("lat", "tex")  # LaTeX raises its A and lowers its E
_MOST_NODES = 8


def script_of(node: LexborNode, skipped: set[int]) -> str | None:
    """The script as text, so that 10<sup>3</sup> is not 103. None for 2nd, H2O or a linked note."""
    parts = list(islice(node.traverse(include_text=True), _MOST_NODES + 1))
    if len(parts) > _MOST_NODES or any(
        part.mem_id in skipped or part.tag in ("a", "img", "sup", "sub") for part in parts[1:]
    ):
        return None
    text, before = node.text(), _text_beside(node.prev, last=True)[-4:]
    after = _text_beside(node.next, last=False)[:1]
    has_base = _BASE.search(before) and (before[-1] + text + after).lower() not in _LOGOS
    if node.tag == "sup":
        is_expression = has_base and _EXPRESSION.fullmatch(text)
        is_figures = text[:1].isdecimal() and not any(map(str.isalpha, text))  # 1,2 or 2+ or 99€
        if _INTEGER.fullmatch(text) or (is_figures and not is_expression):
            return text.translate(_RAISED)
        is_ending = len(text) == 1 and _ORDINAL.search(before + text)
        sign, is_script = "^", text[:1].isdecimal() or bool(is_expression and not is_ending)
    elif text.isdecimal():
        return text.translate(_LOWERED) if before[-1:].isdecimal() or after.isdecimal() else None
    else:
        sign, is_script = "_", bool(_EXPRESSION.fullmatch(text) or _INDEX.fullmatch(text))
    if not is_script or not has_base:
        return None
    is_one_term = text.replace(".", "").isalnum() and not after.isalnum()
    is_whole = is_one_term or text[0] + text[-1] == "()"
    return f"{sign}{text}" if is_whole else f"{sign}({text})"


def _text_beside(node: LexborNode | None, last: bool) -> str:
    for _ in range(_MOST_NODES):
        if node is None or node.is_text_node:
            break
        node = node.last_child if last else node.first_child
    return (node and node.text_content) or ""
