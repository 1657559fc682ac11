"""Content that a page writes twice, for phone and desktop or for light and dark, is kept once.

A name only says where to look. A copy goes when a sibling is seen to hold the same.
"""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.extraction.html.normalise.edits import remove
from hivecrawl.extraction.html.normalise.finding import (
    Classes,
    Nesting,
    ancestors,
    attribute,
    descendants,
    is_hidden,
    siblings,
    unique,
)
from hivecrawl.extraction.html.tags import BLOCKS

_HINTS = ("hid", "none", "visible", "show", "mobile", "phone", "desktop", "dark", "light", "ssr-")
_VARIANT = re.compile(
    r"(?<![a-z])(?:mobile|phone|desktop|dark|light)(?![a-z])|:hidden$|^hidden$|^ssr-variant$"
    r"|^d-(?:\w\w-)?none$|(?:hidden|visible|hide|show)-(?:for-|on-)?(?:xs|sm|md|lg|medium|large)",
    re.IGNORECASE,
)
# The copy for small screens or for the dark, which gives way to the other.
_LESSER = re.compile(
    r"(?<!\S)(?:(?:sm|md|lg|xl):hidden|d-(?:sm|md|lg|xl)-none|visible-xs\S*|hidden-(?:md|lg)"
    r"|dark:(?:block|inline\S*|flex)|show-for-small-only|hide-for-(?:medium|large)"
    r"|\S*hid(?:e|den)[-_](?:on-|in-)?(?:desktop|light)|(?:desktop|light)[-_:]hid(?:e|den)"
    r"|(?!\S*(?:hid|:))\S*(?<![a-z])(?:mobile|phone|dark)(?![a-z])\S*)(?!\S)",
    re.IGNORECASE,
)
_OTHER_VARIANTS = "img[src*='#only-'], img[src*='-mode-only'], [data-theme]"
_WORD = re.compile(r"\w+")
_LEAST_SHARED = 0.9  # of a copy's words
_DEEPEST = 3  # copies within copies


def drop_copies(tree: LexborHTMLParser, classes: Classes) -> None:
    named = filter(_VARIANT.search, classes.containing(*_HINTS))
    nodes = unique(map(_with_wrapper, [*classes.having(named), *tree.css(_OTHER_VARIANTS)]))
    variants = {node.mem_id for node in nodes}
    pairs = [
        (node, other)
        for node in nodes
        for other in siblings(node, forward=True)
        if other.mem_id in variants
    ]
    paired = {node.mem_id for pair in pairs for node in pair}
    nesting = Nesting(lambda node: node.mem_id in paired)
    words: dict[int, list[str]] = {}
    gone: set[int] = set()
    for pair in pairs:
        kept, copy = sorted(pair, key=_is_lesser)
        if kept.mem_id in gone or copy.mem_id in gone or _names(kept) == _names(copy):
            continue
        if is_hidden(kept) or nesting.of(kept) > _DEEPEST:
            continue
        for node in pair:
            if node.mem_id not in words:
                words[node.mem_id] = _words(node)
        if _repeats(copy, kept, words[copy.mem_id], words[kept.mem_id]):
            gone.add(copy.mem_id)
            remove(copy)


def _with_wrapper(node: LexborNode) -> LexborNode:
    """An image stands beside its twin, but each may be within a link or a picture of its own."""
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


def _is_lesser(node: LexborNode) -> bool:
    return any(_LESSER.match(name[:80]) for name in _names(node).split())


def _words(node: LexborNode) -> list[str]:
    return _WORD.findall(" ".join(n.text_content or "" for n in descendants(node)).lower())


def _repeats(copy: LexborNode, kept: LexborNode, own: list[str], others: list[str]) -> bool:
    is_lesser = _is_lesser(copy) and not _is_lesser(kept)
    if not own:
        images = [node.css("img") for node in (copy, kept)]
        if others or not images[0] or len(images[0]) != len(images[1]):
            return False
        sources = [[attribute(image, "data-src", "src") for image in found] for found in images]
        if sources[0] == sources[1]:
            return True
        alts = [[attribute(image, "alt") for image in found] for found in images]
        is_one_picture = alts[0] == alts[1] or len(images[0]) == 1
        return is_lesser and is_one_picture and not _is_styled_only(copy)
    if "".join(own) == "".join(others):
        return is_lesser or not (_is_styled_only(copy) and _is_styled_only(kept))
    if not is_lesser or not others or _is_styled_only(copy):
        return False
    if copy.tag not in BLOCKS and len(own) <= len(others) and others[0].startswith(own[0]):
        return len(own) <= 3  # a short form, such as "Jan"
    return len(set(own) & set(others)) >= _LEAST_SHARED * len(set(own))


def _is_styled_only(node: LexborNode) -> bool:
    """`bg-dark` and `text-light` are colours."""
    names = [name for name in _names(node).split() if _VARIANT.search(name)]
    return all(
        re.match(r"(?:bg|text|btn|border|font|table|badge|alert|has)-|dark:[bt][ge]", n)
        for n in names
    )
