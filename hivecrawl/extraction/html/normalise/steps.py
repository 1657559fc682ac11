"""The steps in their order. A new kind of markup is one more function here."""

from selectolax.lexbor import LexborHTMLParser

from hivecrawl.extraction.html.normalise import admonitions, listings, signatures, tabs, widgets

_STEPS = (
    tabs.label_panels,
    admonitions.admonitions_as_quotes,
    signatures.signatures_as_code,
    widgets.editors_as_listings,
    widgets.diagrams_as_listings,
    widgets.loose_code_as_listings,
    listings.without_prompts,
    listings.without_pop_ups,
    listings.without_gutters,
    listings.without_toolbars,
    listings.mark_changed_lines,
)


def normalise(tree: LexborHTMLParser) -> None:
    for step in _STEPS:
        step(tree)
