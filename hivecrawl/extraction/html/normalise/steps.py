"""The steps in their order. A new kind of markup is one more function here."""

from selectolax.lexbor import LexborHTMLParser

from hivecrawl.extraction.html.declared import Declared
from hivecrawl.extraction.html.dom import Classes
from hivecrawl.extraction.html.normalise import admonitions, code_blocks, code_widgets, tabs
from hivecrawl.extraction.html.normalise.ages import ages_as_times
from hivecrawl.extraction.html.normalise.aria import plain_roles
from hivecrawl.extraction.html.normalise.code_widgets import loose_code_as_blocks
from hivecrawl.extraction.html.normalise.css_blocks import separate_boxes
from hivecrawl.extraction.html.normalise.footnotes import place_notes
from hivecrawl.extraction.html.normalise.form_controls import mark_tasks, open_buttons, show_fields
from hivecrawl.extraction.html.normalise.formulas import read_katex, read_mathjax
from hivecrawl.extraction.html.normalise.icons import plain_icons
from hivecrawl.extraction.html.normalise.media import (
    fill_pictures,
    lift_quoted_posts,
    mark_players,
    show_objects,
)
from hivecrawl.extraction.html.normalise.scripted_content import (
    attach_shadow_roots,
    place_streamed_blocks,
    show_declared_article,
    unmask_addresses,
)
from hivecrawl.extraction.html.normalise.visual_duplicates import (
    drop_copies,
    drop_visual_duplicates,
)


def normalise(tree: LexborHTMLParser, declared: Declared) -> Classes:
    """Make the tree plain HTML, and return its class names, which spare later steps a walk."""
    # Content is put in its place first, so that the other steps find it.
    if tree.tags("template"):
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
    drop_visual_duplicates(tree, classes)
    place_notes(tree, classes, declared)
    show_fields(tree, classes)
    show_objects(tree, classes)
    plain_icons(tree, classes)
    mark_tasks(tree, classes)
    separate_boxes(tree, classes)
    fill_pictures(tree, classes)
    open_buttons(tree, classes)
    lift_quoted_posts(tree)
    mark_players(tree, classes)

    tabs.label_panels(tree, classes)
    admonitions.admonitions_as_quotes(tree, classes)
    code_widgets.signatures_as_code(tree, classes)
    code_widgets.editors_as_code_blocks(tree, classes)
    code_widgets.diagrams_as_code_blocks(tree, classes)
    loose_code_as_blocks(tree, classes)
    code_blocks.plain_code_blocks(tree, classes)
    return classes
