"""A button is a control, but it may hold words of a sentence, a column's title or a picture."""

import re
from collections import defaultdict
from itertools import islice, takewhile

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
_TWO_WORDS = re.compile(r"[a-z][A-Za-z\d]")
_MOST_COLUMNS = 50
_ARROWS = "↑↓↕▲▼ \n\t"
_IN_PROSE = (TEXT, "code", "em", "strong", "b", "i")
_LEAST_WIDTH = 200  # pixels; less is an icon or a thumbnail


def open_buttons(tree: LexborHTMLParser) -> None:
    enclosed = Nesting(lambda node: node.tag == "button" or node.tag in CODE_BLOCKS)
    columns: defaultdict[tuple[int, int], list[LexborNode]] = defaultdict(list)
    for button in tree.tags("button"):
        if not button.text(strip=True) and not button.css_first("img"):
            continue  # only an icon, as most are
        if _is_words(button):
            if not enclosed.of(button):
                _as_words(button)
        elif cell := _cell_filled_by(button):
            columns[_column_of(cell)].append(button)
        else:
            for image in button.css("img"):
                if _is_picture(image, button) and not enclosed.of(button):
                    button.insert_before(image, move=True)
    for buttons in columns.values():
        is_action = len(buttons) > 1 and len(set(map(shown_text, buttons))) == 1  # such as "Edit"
        for button in buttons:
            is_state = "disabled" in button.attrs  # such as "Sold out"
            if (is_state or not is_action) and not enclosed.of(button):
                _as_words(button)


def _as_words(button: LexborNode) -> None:
    """Its padding may be all that parts it from the word before."""
    before = (button.prev and button.prev.text_content) or ""
    if _TWO_WORDS.fullmatch(before[-1:] + shown_text(button)[:1]):
        button.insert_before(" ")
    retag(button, "span")


def _column_of(cell: LexborNode) -> tuple[int, int]:
    """A header stands for itself."""
    if cell.tag == "th" or cell.parent is None or cell.parent.parent is None:
        return cell.mem_id, 0
    before = takewhile(lambda other: other.mem_id != cell.mem_id, cell.parent.iter())
    return cell.parent.parent.mem_id, len(list(islice(before, _MOST_COLUMNS)))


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
            acts = "copy" in attribute(button, "class") or attribute(button, "type") == "submit"
            return above if is_all and not acts else None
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
