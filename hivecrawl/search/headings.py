"""A page's headings, and the stretch of its Markdown that an anchor or a heading names."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from hivecrawl.core.pages import Record
from hivecrawl.core.text import without_controls
from hivecrawl.search.chunks.sections import Section, sections_of

_RUN_ON = 2000  # a hit cites the PDF page on which its passage starts, and may be this long


class Heading(NamedTuple):
    level: int  # from 1
    text: str
    anchor: str  # empty if it has none of its own
    start: int


class Span(NamedTuple):
    start: int
    end: int


class Outline:
    def __init__(self, record: Record) -> None:
        metadata = record.get("metadata") or {}
        self.markdown = without_controls(record["markdown"])
        self._anchors: list[list[str]] = metadata.get("anchors") or []
        self._page_offsets: list[int] = metadata.get("page_offsets") or []
        self._sections = list(sections_of(self.markdown, self._anchors))

    def headings(self) -> Iterator[Heading]:
        uses = Counter(text for text, _ in self._anchors)
        sure = {text: name for text, name in self._anchors if uses[text] == 1}
        seen, before = {""}, list[str]()
        for section in self._sections:
            goes_on = before[: len(section.trail)] == section.trail and section.anchor in seen
            if goes_on and not section.blocks[0].level:  # after the entry of an API symbol
                continue
            # A heading with only a subheading under it shares that one's section.
            for level, text in enumerate(trail := section.trail, 1):
                is_last = level == len(trail)
                if is_last or trail[:level] != before[:level]:
                    anchor = section.anchor if is_last else sure.get(text, "")
                    yield Heading(level, text, "" if anchor in seen else anchor, _start(section))
                    seen.add(anchor)
            before = trail

    def at_anchor(self, anchor: str) -> Span | None:
        """The section with its subsections. The anchor may be percent-encoded."""
        if self._page_offsets and (page := re.fullmatch(r"page=([0-9]{1,9})", anchor)):
            return self._pdf_page(int(page[1]))
        ids = [name for _, name in self._anchors]
        spellings = (name for name in ids if unquote(name) == unquote(anchor))
        name = anchor if anchor in ids else next(spellings, None)
        if not name:
            return None
        # Its heading may share a subheading's section. With no other ids, all below it inherit its.
        alone = [[text, other if other == name else ""] for text, other in self._anchors]
        readings = (self._sections, list(sections_of(self.markdown, alone)))
        spans = filter(None, (self._span(sections, name) for sections in readings))
        return min(spans, key=lambda span: span.start, default=None)

    def at_heading(self, text: str, within: Span) -> Span | None:
        """The first section with that heading, or else with one that begins so."""
        headings = [h for h in self.headings() if within.start <= h.start < within.end]
        wanted, texts = text.casefold(), [heading.text.casefold() for heading in headings]
        begun = (at for at, whole in enumerate(texts) if whole.startswith(wanted))
        at = texts.index(wanted) if wanted in texts else next(begun, None)
        if at is None:
            return None
        ends = (h.start for h in headings[at + 1 :] if h.level <= headings[at].level)
        return Span(headings[at].start, next(ends, within.end))

    def _span(self, sections: list[Section], anchor: str) -> Span | None:
        own = [at for at, section in enumerate(sections) if section.anchor == anchor]
        if not own:
            return None
        trail = sections[own[0]].trail
        ends = (
            _start(section)
            for section in sections[own[-1] + 1 :]
            if section.trail[:-1][: len(trail)] != trail
        )
        return Span(_start(sections[own[0]]), next(ends, len(self.markdown)))

    def _pdf_page(self, number: int) -> Span | None:
        if not 1 <= number <= len(self._page_offsets):
            return None
        whole = len(self.markdown)
        start, end = [*self._page_offsets, whole][number - 1 : number + 1]
        section_end = next((at for at in map(_start, self._sections) if at >= end), whole)
        line_end = self.markdown.find("\n", end + _RUN_ON)
        return Span(start, min(section_end, whole if line_end < 0 else line_end))


def _start(section: Section) -> int:
    return section.blocks[0].start
