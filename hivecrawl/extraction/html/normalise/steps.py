"""The steps in their order. A new kind of markup is one more function here."""

from selectolax.lexbor import LexborHTMLParser

from hivecrawl.extraction.html.normalise.listings import plain_listings
from hivecrawl.extraction.html.normalise.manuals import plain_manuals

_STEPS = (
    plain_listings,
    plain_manuals,
)


def normalise(tree: LexborHTMLParser) -> None:
    for step in _STEPS:
        step(tree)
