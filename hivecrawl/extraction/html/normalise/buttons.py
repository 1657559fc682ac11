"""A button is a control, but it may hold words of a sentence, a column's title or a picture."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.extraction.html.normalise.edits import retag
from hivecrawl.extraction.html.normalise.finding import (
    Nesting,
    ancestors,
    attribute,
    is_hidden,
    shown_text,
    sibling,
)
from hivecrawl.extraction.html.tags import BLOCKS, CODE_BLOCKS, TEXT

_ENLARGES = re.compile(r"zoom|lightbox|enlarge|expand|full.?(?:size|screen)", re.IGNORECASE)
_IN_PROSE = (TEXT, "code", "em", "strong", "b", "i")
_LEAST_WIDTH = 200  # pixels; less is an icon or a thumbnail


def open_buttons(tree: LexborHTMLParser) -> None:
    enclosed = Nesting(lambda node: node.tag == "button" or node.tag in CODE_BLOCKS)
    for button in tree.css("button"):
        if enclosed.of(button):
            continue
        if _is_words(button):
            retag(button, "span")
            continue
        for image in button.css("img"):
            if _is_picture(image, button):
                button.insert_before(image, move=True)


def _is_words(button: LexborNode) -> bool:
    node = button
    for above in ancestors(button, 4):
        before, after = sibling(node, forward=False), sibling(node, forward=True)
        if before or after:
            return _is_in_sentence(before, after) and "copy" not in attribute(button, "class")
        if above.tag == "th":
            return True
        if above.tag in BLOCKS and above.tag != "div":
            break
        node = above
    return False


def _is_in_sentence(before: LexborNode | None, after: LexborNode | None) -> bool:
    """Text must go on after it: at the end of a teaser, "Read more" is a control."""
    if after is None or after.tag not in _IN_PROSE or not (rest := shown_text(after)):
        return False
    if before and before.tag in _IN_PROSE and re.search(r"\w", shown_text(before)):
        return True
    return after.tag == TEXT and (rest[0].islower() or rest[0] in ",:") and " " in rest


def _is_picture(image: LexborNode, button: LexborNode) -> bool:
    if is_hidden(button):
        return False
    if (width := attribute(image, "width")[:5]).isdecimal():
        return int(width) >= _LEAST_WIDTH
    if re.search(r"icon|\.svg", f"{attribute(image, 'class')} {attribute(image, 'src')[:200]}"):
        return False
    names = " ".join(value or "" for value in button.attributes.values())
    return bool(_ENLARGES.search(names)) or any(
        above.tag in ("figure", "p") for above in ancestors(button, 2)
    )
