"""Keep once what a page writes twice, as for phone and desktop.

A name only says where to look. A copy goes when a sibling is seen to hold the same.
"""

import re
from functools import lru_cache
from itertools import chain, islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.core.platforms import PLATFORMS
from hivecrawl.extraction.html.dom import (
    Classes,
    Nesting,
    ancestors,
    attribute,
    descendants,
    is_hidden,
    remove,
    shown_text,
    sibling,
    siblings,
    unique,
)
from hivecrawl.extraction.html.patterns import lazy_pattern
from hivecrawl.extraction.html.tags import BLOCKS, SHOWN, names

_HINTS = names("hid none visible show mobile phone desktop dark light ssr- fresnel-")
_VARIANT = lazy_pattern(
    r"(?<![a-z])(?:mobile|phone|desktop|dark|light)(?![a-z])|:hidden$|^hidden$|^ssr-variant$"
    r"|^d-(?:\w\w-)?none$|(?:hidden|visible|hide|show)-(?:for-|on-)?(?:xs|sm|md|lg|medium|large)"
    r"|hidden-(?:tablet|touch)|^fresnel-(?:at|less|greater|between)",
    re.IGNORECASE,
)
_COLOUR = lazy_pattern(
    r"(?:^|[-_:])(?:bg|background|text|colou?r|btn|button|border|font|table|badge|alert|has)-"
    r".{0,20}(?:dark|light)|^dark:(?!hidden|block|inline|flex)|(?:dark|light)-(?:bg|background|text)"
)
# The copy for small screens or for the dark, which gives way to the other.
_LESSER = lazy_pattern(
    r"(?<!\S)(?:(?:sm|md|lg|xl):hidden|d-(?:sm|md|lg|xl)-none|visible-xs\S*|hidden-(?:md|lg)"
    r"|dark:(?:block|inline\S*|flex)|show-for-small-only|hide-for-(?:medium|large)"
    r"|is-hidden-tablet|fresnel-lessThan\S*"
    r"|\S*hid(?:e|den)[-_](?:on-|in-)?(?:desktop|light)|(?:desktop|light)[-_:]hid(?:e|den)"
    r"|(?!\S*(?:hid|:))\S*(?<![a-z])(?:mobile|phone|dark)(?![a-z])\S*)(?!\S)",
    re.IGNORECASE,
)
_ONE_AT_A_TIME = re.compile(r"hid|none|only|show|visible|dark", re.IGNORECASE)
_SCREEN = re.compile(r"mobile|desktop", re.IGNORECASE)
_OTHER_VARIANTS = "img[src*='#'][src*=only], [data-theme]"
_TOKEN = re.compile(r"\w+|\S")
_FARTHEST = 3  # siblings between a copy and its twin
_LEAST_WORDS = 3  # fewer may well be said twice
_DEEPEST = 3  # copies within copies

# On a phone, each cell of a responsive table shows its column's name.
_CELL_LABELS = "td > .tablesaw-cell-label, td > .ui-table-cell-label"
_DRAWN = ", ".join(filter(None, (platform.visual_duplicates for platform in PLATFORMS)))


def drop_copies(tree: LexborHTMLParser, classes: Classes) -> None:
    """Keep one of the copies that a page has for phone and desktop, or for light and dark."""
    named = filter(_is_variant, classes.containing(*_HINTS))
    nodes = unique(map(_with_wrapper, [*classes.having(named), *classes.css(_OTHER_VARIANTS)]))
    ids = {node.mem_id for node in nodes}
    near = [
        (node, other)
        for node in nodes
        for other in islice(siblings(node, forward=True), _FARTHEST)
        if other.mem_id in ids
    ]
    labels = {node.mem_id: _names(node) for node in unique(chain.from_iterable(near))}
    pairs = [(node, other) for node, other in near if labels[node.mem_id] != labels[other.mem_id]]
    paired = {node.mem_id for pair in pairs for node in pair}
    nesting = Nesting(lambda node: node.mem_id in paired)
    in_menu = Nesting(lambda node: node.tag == "nav")
    texts: dict[int, str] = {}
    gone: set[int] = set()
    for pair in pairs:
        kept, copy = sorted(pair, key=lambda node: _is_lesser(labels[node.mem_id]))
        if kept.mem_id in gone or copy.mem_id in gone:
            continue
        if is_hidden(kept) or nesting.of(kept) > _DEEPEST or in_menu.of(kept):
            continue
        if copy.tag in ("td", "th"):
            continue  # each has a column of its own
        if kept.css_first("nav"):
            continue  # menus are long, and seldom content
        for node in pair:
            if node.mem_id not in texts:
                texts[node.mem_id] = " ".join(_text(node).split())
        if _repeats(copy, kept, texts[copy.mem_id], texts[kept.mem_id]):
            gone.add(copy.mem_id)
            remove(copy)
            kept.attrs[SHOWN] = ""


@lru_cache(maxsize=4096)
def _is_variant(name: str) -> bool:
    return not _COLOUR.search(name) and bool(_VARIANT.search(name))


def _with_wrapper(node: LexborNode) -> LexborNode:
    """The link or picture that holds only this image, since its copy stands beside that."""
    if node.tag == "img":
        for above in ancestors(node, 2):
            if above.tag not in ("a", "picture") or len(above.css("img")) > 1:
                break
            node = above
    return node


def _names(node: LexborNode) -> str:
    image = node.css_first("img") if node.tag in ("a", "picture", "img") else None
    own = f"{attribute(node, 'class')} {attribute(node, 'data-theme')}"
    if image is None:
        return own
    return f"{own} {attribute(image, 'class')} {attribute(image, 'src').partition('#')[2]}"


@lru_cache(maxsize=1024)
def _is_lesser(label: str) -> bool:
    return any(_LESSER.match(name[:80]) and not _COLOUR.search(name) for name in label.split())


def _text(node: LexborNode) -> str:
    if node.css_first("script, style, title, text"):  # the last two in an <svg>
        return " ".join(part.text_content or "" for part in descendants(node))
    return node.text(separator=" ")


def _repeats(copy: LexborNode, kept: LexborNode, own: str, others: str) -> bool:
    is_lesser = _is_lesser(_names(copy)) and not _is_lesser(_names(kept))
    if not own:
        images = [node.css("img") for node in (copy, kept)]
        if others or not images[0] or len(images[0]) != len(images[1]):
            return False
        sources = [[attribute(image, "data-src", "src") for image in found] for found in images]
        if sources[0] == sources[1]:
            return True
        alts = [[_SCREEN.sub("", attribute(image, "alt")) for image in found] for found in images]
        if alts[0] == alts[1] or len(images[0]) > 1:
            return is_lesser and alts[0] == alts[1]
        # Screenshots of a phone and of a desktop may both be shown, each with its description.
        are_described = all(alts[0] + alts[1])
        return is_lesser and (not are_described or bool(_ONE_AT_A_TIME.search(_names(copy))))
    if own.replace(" ", "") == others.replace(" ", ""):
        is_long = len(_TOKEN.findall(own)) >= _LEAST_WORDS
        return (is_lesser or is_long) and _targets(copy) <= _targets(kept)
    if not is_lesser or not others or copy.css_first("pre") or _targets(copy) - _targets(kept):
        return False
    if copy.tag not in BLOCKS and _TOKEN.fullmatch(own):
        return others.startswith(own)  # a short form, such as "Jan"
    if not _ONE_AT_A_TIME.search(f"{_names(copy)} {_names(kept)}") and not kept.css_first("table"):
        return False  # both may be shown, and one word may be all that sets them apart
    said, known = (set(filter(str.isalnum, _TOKEN.findall(text.lower()))) for text in (own, others))
    return said <= known and 2 * len(said) > len(known)  # cards, say, in place of a table


def _targets(node: LexborNode) -> set[str]:
    links = (attribute(link, "href") for link in node.css("a"))
    return {href for href in links if not href.startswith("#")}


def drop_visual_duplicates(tree: LexborHTMLParser, classes: Classes) -> None:
    """Remove what is drawn for the eye alone, beside text that already says it.

    A price may be drawn with raised cents and no point, so that $12.99 would read as $1299.
    """
    for label in classes.css(_CELL_LABELS):
        remove(label)
    for drawn in classes.css(_DRAWN):
        if (spoken := sibling(drawn, forward=False)) and _spelling(drawn) in _spelling(spoken):
            remove(drawn)


def _spelling(node: LexborNode) -> str:
    return "".join(filter(str.isalnum, shown_text(node)))
