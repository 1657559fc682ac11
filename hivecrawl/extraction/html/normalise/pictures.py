"""The image that a <picture> or an <object> shows."""

import re

from selectolax.lexbor import LexborHTMLParser

from hivecrawl.extraction.html.normalise.edits import append, element, remove
from hivecrawl.extraction.html.normalise.finding import Classes, attribute, is_hidden, sibling
from hivecrawl.extraction.html.to_markdown.images import is_placeholder, source_of

_IMAGE_OBJECTS = "object[data][type^=image], object[data$='.svg']"


def fill_pictures(tree: LexborHTMLParser) -> None:
    for picture in tree.tags("picture"):
        before = sibling(picture, forward=False)
        if before and before.tag == "img" and attribute(before, "aria-hidden") == "true":
            remove(before)  # a blurred preview
        image = picture.css_first("img")
        shown = source_of(image.attributes) if image else None
        if shown and not is_placeholder(shown):
            continue
        sources = [node for node in picture.iter() if node.tag == "source"]
        sources.sort(key=lambda node: bool(re.search("dark|max-width", attribute(node, "media"))))
        if address := next(filter(None, (source_of(node.attributes) for node in sources)), None):
            if image is None:
                append(picture, image := element(picture, "img"))
            image.attrs["data-src"] = address


def show_objects(tree: LexborHTMLParser, classes: Classes) -> None:
    """What an object holds stays too: for a graph, that may be its source."""
    for node in classes.css(_IMAGE_OBJECTS):
        if not is_hidden(node) and all(child.tag != "img" for child in node.iter()):
            alt, source = attribute(node, "aria-label", "title"), attribute(node, "data")
            node.insert_child(element(node, "img", src=source, alt=alt), move=True)
