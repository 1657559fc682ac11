"""The letters and Roman numerals of a list, by which its text may cite the items."""

import re

from selectolax.lexbor import LexborNode

# Sphinx and Asciidoctor name the style in a class, as "loweralpha".
_STYLE = re.compile(r"(lower|upper)-?(alpha|latin|roman)|\b(?:decimal|none|disc)\b")
_STYLE_PROPERTY = re.compile(r"list-style(?:-type)?\s*:([^;]*)")
_TYPES = ("a", "A", "i", "I")
_NUMERALS = (
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l")),
    *((40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
)
_LARGEST = 3999


def numbering_of(node: LexborNode, inherited: str = "1") -> str:
    """How a list or an item is numbered, as a value of HTML's `type`: 1, a, A, i or I."""
    if not (attributes := node.attributes):
        return inherited
    styles = _STYLE_PROPERTY.findall(attributes.get("style") or "")
    classes = (attributes.get("class") or "").split() if node.tag == "ol" else []
    found = _STYLE.search(styles[-1]) if styles else None
    if found := found or next(filter(None, map(_STYLE.fullmatch, classes)), None):
        kind = "1" if not found[1] else "i" if found[2] == "roman" else "a"
        return kind.upper() if found[1] == "upper" else kind
    kind = attributes.get("type") or ""
    return kind if kind in ("1", *_TYPES) else inherited


def label_of(number: int, numbering: str) -> str:
    """The item's letter or numeral. Empty where a browser shows digits."""
    if numbering not in _TYPES or number > _LARGEST:
        return ""
    label = ""
    if numbering.lower() == "i":
        for value, numeral in _NUMERALS:
            count, number = divmod(number, value)
            label += numeral * count
    while number:
        number, letter = divmod(number - 1, 26)
        label = chr(ord("a") + letter) + label
    return label.upper() if numbering.isupper() else label
