"""A quoted post stands in the text, though its wrappers are named like sharing buttons."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.extraction.html.normalise.finding import ancestors, attribute, is_hidden, siblings
from hivecrawl.extraction.html.tags import HEADINGS, names

_POST = re.compile(
    r"embed|social|tweet|twitter|instagram|tiktok|bluesky|mastodon|reddit|text-post-media|fb-",
    re.IGNORECASE,
)
_WRAPPERS = names("div figure aside section span center")
_TEXT = HEADINGS | {"p", "blockquote"}


def lift_quoted_posts(tree: LexborHTMLParser) -> None:
    for quote in tree.css("blockquote"):
        path = [quote]
        for above in ancestors(quote, 5):
            if above.tag not in _WRAPPERS or is_hidden(above) or _stands_in_text(path[-1]):
                break
            path.append(above)
        is_post = any(_POST.search(attribute(node, "class")) for node in path)
        if is_post and len(path) > 1 and _stands_in_text(path[-1]):
            path[-1].insert_before(quote, move=True)


def _stands_in_text(node: LexborNode) -> bool:
    return any(other.tag in _TEXT for side in (False, True) for other in siblings(node, side))
