"""What is drawn for the eye alone, beside text that already says it."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.extraction.html.normalise.edits import remove
from hivecrawl.extraction.html.normalise.finding import Classes, shown_text, sibling

# On a phone, each cell of a responsive table shows its column's name.
_CELL_LABELS = "td > .tablesaw-cell-label, td > .ui-table-cell-label"
# Its cents are raised, with no point: $12.99 would read as $1299.
_DRAWN_PRICES = ".a-offscreen + [aria-hidden=true]"


def drop_echoes(tree: LexborHTMLParser, classes: Classes) -> None:
    for label in classes.css(_CELL_LABELS):
        remove(label)
    for price in classes.css(_DRAWN_PRICES):
        if (spoken := sibling(price, forward=False)) and _spelling(price) in _spelling(spoken):
            remove(price)


def _spelling(node: LexborNode) -> str:
    return "".join(filter(str.isalnum, shown_text(node)))
