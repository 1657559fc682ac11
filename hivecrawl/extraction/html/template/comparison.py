"""One page beside the lines that its site repeats: where its own text is, and what frames it."""

from collections.abc import Container
from itertools import accumulate

from hivecrawl.core.site_template import line_key
from hivecrawl.extraction.html.select.outline import Block, Box
from hivecrawl.extraction.html.select.regions import Regions
from hivecrawl.extraction.html.tags import CODE_BLOCKS, HEADINGS, names

_CONTAINERS = names("div section aside header footer nav form center address")
_TEXT_BOXES = _CONTAINERS | names("main article td")
_PARTS_OF_A_WHOLE = names("thead tbody tfoot tr td th li dt dd")
_RECORDS = _PARTS_OF_A_WHOLE | names("section p")  # alike even without a class
_ALWAYS_TEXT = CODE_BLOCKS | {"blockquote"}  # an admonition is a quote by now
_MOSTLY = 0.8
_LARGEST_FRAME = 5  # times the page's own prose


class Comparison:
    def __init__(self, regions: Regions, kept: list[bool], lines: Container[int]) -> None:
        self.regions, self.kept = regions, kept
        self._boxes, blocks = regions.outline.boxes, regions.outline.blocks
        self.repeats = [line_key(block.text) in lines for block in blocks]
        is_own = [keep and not again for keep, again in zip(kept, self.repeats, strict=True)]
        words = [own and not _is_links(b) for own, b in zip(is_own, blocks, strict=True)]
        own = words if any(words) else is_own
        self._repeated = _sums([b.size * n for b, n in zip(blocks, self.repeats, strict=True)])
        self._own = _sums([b.size * n for b, n in zip(blocks, own, strict=True)])
        self._own_prose = sum(size for size, n in zip(regions.flow.prose, own, strict=True) if n)
        self._quoted = _sums(self._quoted_blocks())
        places = [place for place, is_so in enumerate(own) if is_so]
        self._first, self._last = (places[0], places[-1]) if places else (0, 0)
        self._text_box = self._find_text_box()
        self._own_kinds = {_kind(box) for box in self._boxes if self._own_size(box)}

    def frame_boxes(self) -> list[int]:
        """The outermost boxes that only repeat the site, and stand apart from the page's text."""
        found, is_repeated = [], [False]
        for number, box in enumerate(self._boxes[1:], 1):
            repeated = self._repeated[box.end] - self._repeated[box.start]
            is_new = self._own_size(box) or repeated < _MOSTLY * self.regions.size(box)
            is_repeated.append(is_repeated[box.parent] or (bool(repeated) and not is_new))
            if is_repeated[number] and not is_repeated[box.parent] and self._stands_apart(box):
                found.append(number)
        return found if self._own[-1] else []

    def _stands_apart(self, box: Box) -> bool:
        regions, text_box = self.regions, self._text_box
        is_in_text_box = text_box.start <= box.start and box.end <= text_box.end
        is_amid = self._first < box.start and box.end <= self._last
        # One more section, row or cell, which happens to be the same on many pages.
        is_record = bool(box.classes or box.tag in _RECORDS) and _kind(box) in self._own_kinds
        if regions.link_share(box) > 0.5:
            return not (is_in_text_box and (is_amid or box.tag in _PARTS_OF_A_WHOLE))
        blocks = regions.outline.blocks[box.start : box.end]
        if is_amid or self._boxes[blocks[-1].box].tag in HEADINGS - {"h1"}:
            return False
        if self._quoted[box.end] > self._quoted[box.start]:
            return False
        if is_record:
            return False
        if prose := regions.flow.within(box):
            is_lead = regions.headline is not None and regions.headline < box.start < self._first
            if is_lead or regions.holds_headline(box) or prose > _LARGEST_FRAME * self._own_prose:
                return False  # the pages may be variants of one
        if is_in_text_box and text_box is not self._boxes[0]:
            return box.tag in _CONTAINERS and any(b.links or b.controls for b in blocks)
        return box.tag in _CONTAINERS or not is_in_text_box or box.end <= self._first

    def _own_size(self, box: Box) -> int:
        return self._own[box.end] - self._own[box.start]

    def _find_text_box(self) -> Box:
        """The innermost container of nearly all the page's own text."""
        holders = (box for box in self._boxes if self._own_size(box) >= _MOSTLY * self._own[-1])

        return [self._boxes[0], *(box for box in holders if box.tag in _TEXT_BOXES)][-1]

    def _quoted_blocks(self) -> list[int]:
        is_quoted = [False]
        for box in self._boxes[1:]:
            is_quoted.append(is_quoted[box.parent] or box.tag in _ALWAYS_TEXT)
        return [is_quoted[block.box] for block in self.regions.outline.blocks]


def _kind(box: Box) -> tuple[int, str, str]:
    return box.parent, box.tag, box.classes


def _is_links(block: Block) -> bool:
    return 2 * block.linked > block.size


def _sums(values: list[int]) -> list[int]:
    return list(accumulate(values, initial=0))
