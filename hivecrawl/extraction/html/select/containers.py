"""Find the container in which a known platform puts a page's content."""

from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.core.platforms import PLATFORMS, Platform
from hivecrawl.extraction.html.dom import Classes, ancestors_of

_KNOWN_BY_CONTENT = [platform for platform in PLATFORMS if platform.is_known_by_content]
_CONTAINERS = ", ".join(platform.content for platform in _KNOWN_BY_CONTENT)


class Container(NamedTuple):
    roots: list[LexborNode]
    boilerplate: set[int]  # ids of the nodes within them to leave out
    holds_the_page: bool  # a front page has its text around the container too


def find_container(
    tree: LexborHTMLParser, classes: Classes, declared: Platform | None
) -> Container | None:
    """That of the platform which the page declares, or else one that is known by its markup."""
    platform = declared if _has_own_container(classes, declared) else _by_content(classes)
    if platform is None or not (roots := tree.css(platform.content)):
        return None
    boilerplate = classes.css(platform.boilerplate) if platform.boilerplate else []
    return Container(roots, {node.mem_id for node in boilerplate}, not _is_front_page(tree, roots))


def _has_own_container(classes: Classes, platform: Platform | None) -> bool:
    if platform is None or platform.is_known_by_content or not platform.content:
        return False
    # A site may put its own header and menus around a generator's output.
    return platform.content != "body" or not classes.css_first("body > header, nav, main")


def _by_content(classes: Classes) -> Platform | None:
    containers = classes.css(_CONTAINERS)
    if len(containers) != 1:
        return None
    return next((p for p in _KNOWN_BY_CONTENT if _is(containers[0], p.content)), None)


def _is_front_page(tree: LexborHTMLParser, roots: list[LexborNode]) -> bool:
    """Whether the headline and the text stand outside the container, as on many front pages."""
    if len(roots) > 1 or roots[0].tag == "body":
        return False
    root, first = roots[0], tree.css_first("h1")
    if first is None or first.css_first("a[href]") or root.mem_id in ancestors_of([first]):
        return False
    inside = len("".join(root.text().split()))
    paragraphs = _paragraph_size(tree.css("p")) - _paragraph_size(root.css("p"))
    return paragraphs > inside or not (inside or root.css_first("img"))


def _paragraph_size(paragraphs: list[LexborNode]) -> int:
    return sum(len(node.text(deep=False, strip=True)) for node in paragraphs)


def _is(node: LexborNode, selector: str) -> bool:
    found = node.css_first(selector)
    return found is not None and found.mem_id == node.mem_id
