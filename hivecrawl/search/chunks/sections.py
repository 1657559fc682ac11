"""A document's sections, each with the headings above it and the anchor that leads to it."""

from collections import Counter, deque
from collections.abc import Iterator
from typing import NamedTuple

from hivecrawl.search.chunks.blocks import Block, blocks_of


class Section(NamedTuple):
    trail: list[str]
    anchor: str  # its own, or that of the nearest section around it
    blocks: list[Block]


class _Heading(NamedTuple):
    level: int
    text: str
    anchor: str


def sections_of(markdown: str, anchors: list[list[str]]) -> Iterator[Section]:
    """A heading with nothing but a subheading under it joins that subheading's section."""
    blocks = blocks_of(markdown)
    ids = _ids([text for block in blocks for text in block.headings], anchors)
    trail: list[_Heading] = []
    body: list[Block] = []
    for block in blocks:
        own_ids = [next(ids) for _ in block.headings]
        if block.level:
            if body and not 0 < body[-1].level < block.level:
                yield _section(trail, body)
                body = []
            trail = [heading for heading in trail if heading.level < block.level]
            trail.append(_Heading(block.level, block.headings[0], own_ids[0]))
        body.append(block)
    if body:
        yield _section(trail, body)


def _section(trail: list[_Heading], body: list[Block]) -> Section:
    anchor = next((heading.anchor for heading in reversed(trail) if heading.anchor), "")
    return Section([heading.text for heading in trail if heading.text], anchor, body)


def _ids(headings: list[str], anchors: list[list[str]]) -> Iterator[str]:
    """Each heading's id, or "". Both lists are in order, and either may lack some of the other."""
    waiting = deque((_key(text), name) for text, name in anchors)
    ahead = Counter(map(_key, headings))
    for key in map(_key, headings):
        while waiting and not ahead[waiting[0][0]]:
            waiting.popleft()
        yield waiting.popleft()[1] if waiting and waiting[0][0] == key else ""
        ahead[key] -= 1


def _key(text: str) -> str:
    return "".join(filter(str.isalnum, text))
