"""The steps in their order. A new kind of markup is one more function here."""

from selectolax.lexbor import LexborHTMLParser

from hivecrawl.extraction.html.declared import Declared
from hivecrawl.extraction.html.normalise import admonitions, listings, signatures, tabs, widgets
from hivecrawl.extraction.html.normalise.addresses import unmask_addresses
from hivecrawl.extraction.html.normalise.boxes import separate_boxes
from hivecrawl.extraction.html.normalise.buttons import open_buttons
from hivecrawl.extraction.html.normalise.copies import drop_copies
from hivecrawl.extraction.html.normalise.declared_article import show_declared_article
from hivecrawl.extraction.html.normalise.echoes import drop_echoes
from hivecrawl.extraction.html.normalise.fields import show_fields
from hivecrawl.extraction.html.normalise.finding import Classes
from hivecrawl.extraction.html.normalise.icons import plain_icons
from hivecrawl.extraction.html.normalise.katex import read_katex
from hivecrawl.extraction.html.normalise.loose_code import loose_code_as_listings
from hivecrawl.extraction.html.normalise.mathjax import read_mathjax
from hivecrawl.extraction.html.normalise.notes import place_notes
from hivecrawl.extraction.html.normalise.pictures import fill_pictures, show_objects
from hivecrawl.extraction.html.normalise.players import mark_players
from hivecrawl.extraction.html.normalise.quotes import lift_quoted_posts
from hivecrawl.extraction.html.normalise.roles import plain_roles
from hivecrawl.extraction.html.normalise.shadows import attach_shadow_roots
from hivecrawl.extraction.html.normalise.streams import place_streamed_blocks
from hivecrawl.extraction.html.normalise.tasks import mark_tasks

# Content is put in its place first, so that the other steps find it.
_TEMPLATE_STEPS = (place_streamed_blocks, attach_shadow_roots)
_STEPS_BEFORE_NOTES = (unmask_addresses, read_katex, read_mathjax, drop_copies, drop_echoes)
_STEPS_BY_CLASS = (
    show_fields,
    show_objects,
    plain_icons,
    mark_tasks,
    separate_boxes,
)
_STEPS = (fill_pictures, open_buttons, lift_quoted_posts)
_LAST_STEPS = (
    mark_players,
    tabs.label_panels,
    admonitions.admonitions_as_quotes,
    signatures.signatures_as_code,
    widgets.editors_as_listings,
    widgets.diagrams_as_listings,
    loose_code_as_listings,
    listings.plain_listings,
)


def normalise(tree: LexborHTMLParser, declared: Declared) -> Classes:
    """Returns the page's class names and attributes, which spare later steps many a walk."""
    for step in _TEMPLATE_STEPS if tree.css_first("template") else ():
        step(tree)
    plain_roles(tree)
    show_declared_article(tree, declared)
    classes = Classes(tree)
    for step_by_class in _STEPS_BEFORE_NOTES:
        step_by_class(tree, classes)
    place_notes(tree, classes, declared)
    for step_by_class in _STEPS_BY_CLASS:
        step_by_class(tree, classes)
    for step in _STEPS:
        step(tree)
    for step_by_class in _LAST_STEPS:
        step_by_class(tree, classes)
    return classes
