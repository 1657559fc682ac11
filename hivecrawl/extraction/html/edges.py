"""The boxes that were kept above and below a page's text. Only they can be a site's boilerplate."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.extraction.html.select.outline import Box
from hivecrawl.extraction.html.select.regions import Regions
from hivecrawl.extraction.html.select.verdicts import Verdicts, kept_sizes
from hivecrawl.extraction.html.tags import names

_CONTAINERS = names("div section main article td")
_LONGEST_SIDE = 1500  # characters; more than that is a part of the text


class Edge(NamedTuple):
    node_id: int
    markdown: str


class Edges(NamedTuple):
    """The boxes above and below the text, in order. The Markdown begins and ends with them."""

    above: list[Edge]
    below: list[Edge]


def find_edges(
    tree: LexborHTMLParser, verdicts: Verdicts, markdown: str, write: Callable[[LexborNode], str]
) -> Edges:
    """The kept boxes outside the text. `write` gives an element's part of the page's `markdown`."""
    regions = verdicts.page.regions
    sums = kept_sizes(regions, verdicts.kept)
    edges, box = Edges([], []), _text_box(regions, sums)
    sides = (sums[box.start], sums[-1] - sums[box.end])
    has_above, has_below = (0 < size <= _LONGEST_SIDE for size in sides)
    if not (has_above or has_below):
        return edges
    text = next(node for node in tree.tags(box.tag) if node.mem_id == box.node_id)
    for node_id, line in _written(text, "prev", write) if has_above else ():
        if not markdown.startswith(f"{line}\n\n"):
            break
        markdown = markdown[len(line) + 2 :]
        edges.above.append(Edge(node_id, line))
    for node_id, line in _written(text, "next", write) if has_below else ():
        if not markdown.endswith(f"\n\n{line}"):
            break
        markdown = markdown[: -len(line) - 2]
        edges.below.insert(0, Edge(node_id, line))
    return edges


def _text_box(regions: Regions, sums: list[int]) -> Box:
    """The innermost container of the headline and most that was kept, or the article around it."""
    holders = [
        box
        for box in regions.outline.boxes
        if box.tag in _CONTAINERS
        and 2 * (sums[box.end] - sums[box.start]) > sums[-1]
        and (regions.headline is None or regions.holds_headline(box))
    ]
    articles = [box for box in holders if box.tag == "article"]
    return (articles or holders or regions.outline.boxes[:1])[-1]


def _written(text: LexborNode, side: str, write: Callable[[LexborNode], str]) -> Iterator[Edge]:
    """The elements on one side of the text, from the page's end inwards."""
    beside: list[LexborNode] = []
    node: LexborNode | None = text
    while node is not None and node.tag != "body":
        sibling = node
        while (sibling := getattr(sibling, side)) is not None:
            beside += [sibling] * sibling.is_element_node
        node = node.parent
    return (Edge(one.mem_id, line) for one in reversed(beside) if (line := write(one)))
