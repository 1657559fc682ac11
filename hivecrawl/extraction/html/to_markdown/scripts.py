"""Superscripts and subscripts whose meaning would change if they ran into their line."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

_RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_INTEGER = re.compile(r"[-+−–]?[0-9]+")
_BASE = re.compile(r"(?:[\d)]|\b[^\W\d_]|\blog)\Z")  # a number or a symbol, not a word
_TERM = r"(?:\d++(?:\.\d++)?+[^\W\d_]?+|[^\W\d_])"
_EXPRESSION = re.compile(rf"[-+−–]?\(?{_TERM}(?: ?[-+−–*/×·] ?{_TERM})*+\)?")
_INDEX = re.compile(r"[^\W_]++(?:,[^\W_]++)*+")
_ENDINGS = ("a", "e", "o", "s", "º", "ª")  # of ordinals and decades
_MOST_NODES = 8


def script_of(node: LexborNode, skipped: set[int]) -> str | None:
    """10<sup>3</sup> must not read as 103. None for what reads well: 2nd, H2O, a linked note."""
    parts = list(islice(node.traverse(include_text=True), _MOST_NODES + 1))
    if len(parts) > _MOST_NODES or any(
        part.mem_id in skipped or part.tag in ("a", "img", "sup", "sub") for part in parts[1:]
    ):
        return None
    text, before = node.text(), _text_beside(node.prev, last=True)[-4:]
    if node.tag == "sup":
        if _INTEGER.fullmatch(text):
            return text.translate(_RAISED)
        sign, is_script = "^", text not in _ENDINGS and _EXPRESSION.fullmatch(text)
    elif text.isdecimal():
        touching = before[-1:] + _text_beside(node.next, last=False)[:1]
        return text.translate(_LOWERED) if any(map(str.isdecimal, touching)) else None
    else:
        sign, is_script = "_", _EXPRESSION.fullmatch(text) or _INDEX.fullmatch(text)
    if not is_script or not _BASE.search(before):
        return None
    runs_on = _text_beside(node.next, last=False)[:1].isalnum()
    is_whole = text[0] + text[-1] == "()" or (text.replace(".", "").isalnum() and not runs_on)
    return f"{sign}{text}" if is_whole else f"{sign}({text})"


def _text_beside(node: LexborNode | None, last: bool) -> str:
    for _ in range(_MOST_NODES):
        if node is None or node.is_text_node:
            break
        node = node.last_child if last else node.first_child
    return (node and node.text_content) or ""
