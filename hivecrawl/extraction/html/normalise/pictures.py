"""A <picture> whose image is only a placeholder shows one of its sources."""

import re

from selectolax.lexbor import LexborHTMLParser

from hivecrawl.extraction.html.normalise.edits import append, element
from hivecrawl.extraction.html.normalise.finding import attribute
from hivecrawl.extraction.html.to_markdown.images import source_of

_PLACEHOLDER = re.compile(r"(?:placeholder|blank|spacer|transparent|pixel|1x1)[^/]{0,20}$", re.I)


def fill_pictures(tree: LexborHTMLParser) -> None:
    for picture in tree.css("picture"):
        image = picture.css_first("img")
        shown = source_of(image.attributes) if image else None
        if shown and not _PLACEHOLDER.search(shown):
            continue
        sources = [node for node in picture.iter() if node.tag == "source"]
        sources.sort(key=lambda node: bool(re.search("dark|max-width", attribute(node, "media"))))
        if address := next(filter(None, (source_of(node.attributes) for node in sources)), None):
            if image is None:
                append(picture, image := element(picture, "img"))
            image.attrs["data-src"] = address
