"""Find a page's running text: its paragraphs, and the boxes and sections that hold them."""

from functools import cached_property
from itertools import accumulate

from hivecrawl.extraction.html.select.outline import Box, Outline
from hivecrawl.extraction.html.tags import CODE_BLOCKS, HEADINGS

_SENTENCE = 50  # characters outside links
_WRAPPERS = 3  # boxes between a figure and the text that it stands in


class Flow:
    def __init__(self, outline: Outline) -> None:
        self._boxes, self._blocks = boxes, blocks = outline.boxes, outline.blocks
        self.prose = [  # the size of each block that is a paragraph or code
            block.size
            if (block.size - block.linked >= _SENTENCE and 2 * block.linked < block.size)
            or boxes[block.box].tag in CODE_BLOCKS
            else 0
            for block in blocks
        ]
        self._running = list(accumulate(self.prose, initial=0))

    def between(self, start: int, end: int) -> int:
        """The size of the prose in a run of blocks."""
        return self._running[max(start, end)] - self._running[start]

    def within(self, box: Box) -> int:
        return self._running[box.end] - self._running[box.start]

    @cached_property
    def paragraphs(self) -> dict[int, list[int]]:
        """For each box, the prose that stands in it directly, rather than in a box of its own."""
        found: dict[int, list[int]] = {}
        for place, size in enumerate(self.prose):
            if size:
                holder = self._blocks[place].box
                box = self._boxes[holder]
                is_paragraph = holder and box.end - box.start == 1
                found.setdefault(box.parent if is_paragraph else holder, []).append(place)
        return found

    def sides(self, box: Box) -> tuple[bool, bool]:
        """Whether the box has paragraphs for siblings before it, and after it."""
        places = self.paragraphs.get(box.parent)
        return (places[0] < box.start, places[-1] >= box.end) if places else (False, False)

    def text_around(self, box: Box) -> tuple[int, list[int]]:
        """The nearest box around this one that has paragraphs of its own, and those."""
        holder = box.parent
        for _ in range(_WRAPPERS):
            if holder > 0 and holder not in self.paragraphs:
                holder = self._boxes[holder].parent
        return holder, self.paragraphs.get(holder, [])

    def opens_with_heading(self, box: Box) -> bool:
        return box.start < box.end and self._boxes[self._blocks[box.start].box].tag in HEADINGS

    def is_section(self, box: Box) -> bool:
        """Whether it is one of several titled boxes that differ only in id, or a part of one."""
        if not self._is_titled(box):
            return False
        parent = self._boxes[box.parent]
        is_part = (parent.tag, parent.classes) == (box.tag, box.classes)
        return is_part or self._sections[box.parent, box.tag, box.classes] > 1

    def _is_titled(self, box: Box) -> bool:
        return bool(box.classes or box.tag == "section") and self.opens_with_heading(box)

    @cached_property
    def _sections(self) -> dict[tuple[int, str, str], int]:
        counts: dict[tuple[int, str, str], int] = {}
        for box in filter(self._is_titled, self._boxes):
            is_whole_text = self._boxes[self._blocks[box.start].box].tag == "h1"
            key = (box.parent, box.tag, box.classes)
            counts[key] = counts.get(key, 0) + (not is_whole_text)
        return counts
