"""A button is a control, but it may hold words of a sentence, a column's title or a picture."""

import re
from collections import Counter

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

_ENLARGES = re.compile(
    r"zoom|lightbox|enlarge|expand|full.?(?:size|screen)|(?:open|view) (?:image|photo)", re.I
)
_UNFOLDS = re.compile(r"more|less|show|copy", re.IGNORECASE)
_ARROWS = "↑↓↕▲▼ \n\t"
_IN_PROSE = (TEXT, "code", "em", "strong", "b", "i")
_LEAST_WIDTH = 200  # pixels; less is an icon or a thumbnail


def open_buttons(tree: LexborHTMLParser) -> None:
    enclosed = Nesting(lambda node: node.tag == "button" or node.tag in CODE_BLOCKS)
    in_cells = []
    for button in tree.tags("button"):
        if not button.text(strip=True) and not button.css_first("img"):
            continue  # only an icon, as most are
        if _is_words(button):
            if not enclosed.of(button):
                retag(button, "span")
        elif cell := _cell_filled_by(button):
            in_cells.append((button, cell.tag, shown_text(button)))
        else:
            for image in button.css("img"):
                if _is_picture(image, button) and not enclosed.of(button):
                    button.insert_before(image, move=True)
    # An action, such as "Edit", comes again in every row.
    counts = Counter(label for _, _, label in in_cells)
    for button, tag, label in in_cells:
        if (tag == "th" or counts[label] == 1) and not enclosed.of(button):
            retag(button, "span")


def _is_words(button: LexborNode) -> bool:
    if button.css_first("code"):
        return True
    node = button
    for above in ancestors(button, 4):
        before, after = sibling(node, forward=False), sibling(node, forward=True)
        if before or after:
            ends_clause = above.tag in ("p", "li") and _ends_clause(before, button)
            is_in_sentence = ends_clause or _is_in_sentence(before, after)
            return is_in_sentence and "copy" not in attribute(button, "class")
        if above.tag in BLOCKS and above.tag != "div":
            break
        node = above
    return False


def _ends_clause(before: LexborNode | None, button: LexborNode) -> bool:
    """As in "press <button>Run</button>"."""
    if before is None or before.tag != TEXT or not shown_text(before)[-1:].islower():
        return False
    return "aria-expanded" not in button.attrs and not _UNFOLDS.search(shown_text(button))


def _cell_filled_by(button: LexborNode) -> LexborNode | None:
    for above in ancestors(button, 4):
        if above.tag in ("th", "td"):
            label = shown_text(button)
            is_all = label and label == shown_text(above).strip(_ARROWS)
            return above if is_all and "copy" not in attribute(button, "class") else None
        if above.tag in BLOCKS and above.tag != "div":
            break
    return None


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
    own = f"{attribute(image, 'class')} {attribute(image, 'src')[:200]}"
    is_drawing = ".svg" in own
    if "icon" in own or (is_drawing and (_ENLARGES.search(own) or not attribute(image, "alt"))):
        return False
    if _ENLARGES.search(" ".join(value or "" for value in button.attributes.values())):
        return not is_drawing or not _ENLARGES.search(attribute(image, "alt"))
    return not is_drawing and any(above.tag in ("figure", "p") for above in ancestors(button, 2))
