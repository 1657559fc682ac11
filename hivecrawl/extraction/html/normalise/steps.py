"""The steps in their order. A new kind of markup is one more function here."""

from selectolax.lexbor import LexborHTMLParser

from hivecrawl.extraction.html.declared import Declared
from hivecrawl.extraction.html.normalise import admonitions, listings, signatures, tabs, widgets
from hivecrawl.extraction.html.normalise.addresses import unmask_addresses
from hivecrawl.extraction.html.normalise.ages import ages_as_times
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


def normalise(tree: LexborHTMLParser, declared: Declared) -> Classes:
    """Returns the page's class names and attributes, which spare later steps many a walk."""
    # Content is put in its place first, so that the other steps find it.
    if tree.css_first("template"):
        place_streamed_blocks(tree)
        attach_shadow_roots(tree)
    plain_roles(tree)
    show_declared_article(tree, declared)

    classes = Classes(tree)
    unmask_addresses(tree, classes)
    ages_as_times(tree, classes)
    read_katex(tree, classes)
    read_mathjax(tree, classes)
    drop_copies(tree, classes)
    drop_echoes(tree, classes)
    place_notes(tree, classes, declared)
    show_fields(tree, classes)
    show_objects(tree, classes)
    plain_icons(tree, classes)
    mark_tasks(tree, classes)
    separate_boxes(tree, classes)
    fill_pictures(tree)
    open_buttons(tree)
    lift_quoted_posts(tree)
    mark_players(tree, classes)

    tabs.label_panels(tree, classes)
    admonitions.admonitions_as_quotes(tree, classes)
    signatures.signatures_as_code(tree, classes)
    widgets.editors_as_listings(tree, classes)
    widgets.diagrams_as_listings(tree, classes)
    loose_code_as_listings(tree, classes)
    listings.plain_listings(tree, classes)
    return classes
