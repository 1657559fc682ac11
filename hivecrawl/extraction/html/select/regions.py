"""What a page's own markup says about its parts: where the main one is, and what is chrome."""

import re
from itertools import accumulate

from hivecrawl.extraction.html.select.flow import Flow
from hivecrawl.extraction.html.select.outline import Box, Outline
from hivecrawl.extraction.html.select.words import KIND_BIT, kinds_of, name_words
from hivecrawl.extraction.html.tags import ADMONITION, CODE_BLOCKS, HEADINGS, names


def _bits(kinds: str) -> int:
    return sum(KIND_BIT[kind] for kind in kinds.split())


_CHROME = _bits("navigation footer aside related comments promotion overlay")
_SUSPECT = _CHROME | _bits("header form")
_AFTERWORD = _bits("related comments")
_NOTE_WORDS = names("note admonition callout warning tip caution footnote footnotes endnotes")
_ALSO_SUBJECTS = names("menu social share sharing popular rail")  # chrome only if it has links
_CONTENTS_WORDS = names("toc contents index")
_TRAIL_WORDS = names("breadcrumb breadcrumbs pagination pager sidebar")
_NEVER_CHROME = HEADINGS | names("pre dt dd main")
_LEGAL_LINE = re.compile(r"©|copyright\W+(?:c\W+)?\d{4}|all rights reserved", re.IGNORECASE)
_SAYS_CHROME = names("nav footer dialog form")
_TEXT_TAGS = names("p dl ul ol table blockquote figure")
_SIGNS_OF_COMMENTS = _bits("comments byline")
_FEW_LINKS = 0.3  # of a box's text
_FIRST_BLOCKS = 8
_LEAST_WRAPPED = 200  # characters
_LEAST_ENTRIES = 3
_LEAST_TEXT = 100  # characters
_SHORT = 300


class Regions:
    def __init__(self, outline: Outline, title: str) -> None:
        self.outline = outline
        boxes, blocks = outline.boxes, outline.blocks
        self._sizes = list(accumulate((block.size for block in blocks), initial=0))
        self._linked = list(accumulate((block.linked for block in blocks), initial=0))
        self.flow = Flow(outline)
        self.is_thread = False  # until its posts are found
        self._controls = list(accumulate((block.controls for block in blocks), initial=0))
        mains = [box for box in boxes if box.is_main and box.start < box.end]
        self.main = mains[-1] if mains and mains[-1].end <= mains[0].end else None
        self.headline = self._headline(title.lower())
        self._mark_chrome(_SUSPECT)
        if any(self.is_comment) and self._text_outside_chrome() < _LEAST_TEXT:
            self._mark_chrome(_SUSPECT & ~KIND_BIT["comments"])  # the thread is the page

    def size(self, box: Box) -> int:
        return self._sizes[box.end] - self._sizes[box.start]

    def link_share(self, box: Box) -> float:
        return (self._linked[box.end] - self._linked[box.start]) / (self.size(box) or 1)

    def holds_headline(self, box: Box) -> bool:
        return self.headline is not None and box.start <= self.headline < box.end

    def _headline(self, title: str) -> int | None:
        """The block of the page's own heading, rather than of a site's name in another h1."""
        main = self.main or self.outline.boxes[0]
        ranked = []
        for box in self.outline.boxes:
            if box.tag in HEADINGS and box.start < box.end <= main.end:
                block = self.outline.blocks[box.start]
                is_title = 3 * len(block.text) >= len(title) and title.startswith(
                    block.text.lower()
                )
                leads_away = block.links > block.local_links and bool(block.linked)
                outside = box.start < main.start
                if (is_title and not leads_away) if outside else (is_title or box.tag == "h1"):
                    ranked.append((outside, leads_away, not is_title, box.tag, box.start))
        return min(ranked)[-1] if ranked else None

    def _mark_chrome(self, suspect: int) -> None:
        blocks = self.outline.blocks
        chrome, comment = [False], [False]
        cleared = [0]  # the parts of a box repeat its name: "aside__title"
        self.misnamed: list[Box] = []  # named like chrome, but part of the text
        for box in self.outline.boxes[1:]:
            kinds = kinds_of(box.tag, box.label) & suspect & ~cleared[box.parent]
            found, is_in_flow = chrome[box.parent], False
            if kinds and not found and self._is_chrome(box, kinds):
                is_in_flow = bool(kinds & _CHROME) and self._is_in_flow(box, kinds)
                found = not (is_in_flow or (kinds & _CHROME and self._wraps_the_text(box, kinds)))
                if not found:
                    self.misnamed.append(box)
            is_all_text = box.tag in CODE_BLOCKS or box.classes == ADMONITION
            own = suspect if is_all_text else kinds * is_in_flow
            cleared.append(cleared[box.parent] | own)
            chrome.append(found)
            comment.append((found and bool(kinds & KIND_BIT["comments"])) or comment[box.parent])
        self.box_is_chrome = chrome
        self.is_chrome = [chrome[block.box] for block in blocks]
        self.is_comment = [comment[block.box] for block in blocks]
        if not self.main and len(blocks) > 2 and blocks[-1].size < _SHORT:
            self.is_chrome[-1] |= bool(_LEGAL_LINE.search(blocks[-1].text))

    def _text_outside_chrome(self) -> int:
        places = range((self.headline or 0) + 1, len(self.is_chrome))
        return sum(self.outline.blocks[at].size for at in places if not self.is_chrome[at])

    def _is_chrome(self, box: Box, kinds: int) -> bool:
        main = self.main
        if box.tag in _NEVER_CHROME or self.holds_headline(box):
            return False
        if main and box.start <= main.start and main.end <= box.end:
            return False
        if kinds & _CHROME:
            return not self._is_content_after_all(box, kinds)
        if kinds & KIND_BIT["form"]:
            return box.tag == "form" and self.size(box) < _SHORT
        if main or self.headline is not None:  # a header is the site's only above the content
            return box.end <= (main.start if main else self.headline or 0)
        return box.start == 0 and self.link_share(box) > 0.5

    def _is_in_flow(self, box: Box, kinds: int) -> bool:
        """A section among its like, or prose or code among the paragraphs of the text."""
        flow, main = self.flow, self.main
        if box.tag in _SAYS_CHROME or box.start < (self.headline or 0):
            return False
        if main and not main.start <= box.start < main.end:
            return False
        if self._controls[box.end] > self._controls[box.start] or self._is_signed(box, kinds):
            return False
        is_in_id = not kinds_of(box.tag, box.classes) & _CHROME
        if is_in_id and flow.is_section(box):
            return True
        before, after = flow.sides(box)
        is_short_note = box.tag == "aside" and kinds == KIND_BIT["aside"] and before and after
        if not (flow.within(box) or is_short_note) or self.link_share(box) > _FEW_LINKS:
            return False
        is_boxed_note = kinds & _CHROME == KIND_BIT["aside"] and box.parent > 0
        is_plain = is_in_id and box.tag in _TEXT_TAGS
        return (before or after) if is_boxed_note or is_plain else (before and after)

    def _is_signed(self, box: Box, kinds: int) -> bool:
        """Whether a box named for comments does hold some, by the names of the boxes within."""
        if not kinds & KIND_BIT["comments"]:
            return False
        boxes = self.outline.boxes
        for block in self.outline.blocks[box.start : min(box.end, box.start + _FIRST_BLOCKS)]:
            holder = boxes[block.box]
            classes = f"{holder.classes} {boxes[holder.parent].classes}"
            if holder.tag not in HEADINGS and kinds_of("", classes) & _SIGNS_OF_COMMENTS:
                return True
        return False

    def _wraps_the_text(self, box: Box, kinds: int) -> bool:
        """To drop it would leave next to no prose: "layout-with-sidebar" is not the sidebar."""
        if box.tag in _SAYS_CHROME or box.tag == "aside" or kinds & KIND_BIT["comments"]:
            return False
        region = self.main or self.outline.boxes[0]
        start = region.start if self.headline is None else self.headline
        is_placed = start <= box.start < region.end
        if not is_placed or (kinds & KIND_BIT["overlay"] and "dialog" in box.label):
            return False
        prose = self.flow.within(box)
        opening = self.flow.between(start, box.start)
        is_most = 2 * prose > self.flow.between(start, region.end) and prose > 4 * opening
        return is_most and prose >= _LEAST_WRAPPED and self.link_share(box) < 0.5

    def _is_content_after_all(self, box: Box, kinds: int) -> bool:
        main, words = self.main, name_words(box.label)
        follows_headline = self.headline is not None and box.start > self.headline
        if not (main.start <= box.start < main.end if main else follows_headline):
            return False
        if box.tag == "nav":
            return self._is_contents(box, words)
        if not kinds_of("", box.label) & _CHROME:  # an <aside> or a <footer>
            in_article = box.tag == "aside" and self.outline.boxes[box.parent].tag == "article"
            return bool(words & _NOTE_WORDS) or (in_article and self.link_share(box) < 0.3)
        if not kinds_of(box.tag, " ".join(sorted(words - _ALSO_SUBJECTS))) & _CHROME:
            return not self.link_share(box) and self.size(box) > len(box.label) + 10
        return box.tag == "section" and not kinds & _AFTERWORD and self._is_subject(box, words)

    def _is_subject(self, box: Box, words: frozenset[str]) -> bool:
        """A manual's <section id="cookie-objects"> is about cookies; it is no notice."""
        if box.start == box.end or (len(words) < 2 and not self.main):
            return False
        first = self.outline.blocks[box.start]
        is_heading = self.outline.boxes[first.box].tag in HEADINGS
        return is_heading and words <= name_words(first.text[:200])

    def _is_contents(self, box: Box, words: frozenset[str]) -> bool:
        """A <nav> that lists other pages, and says so or is much of what this page holds."""
        blocks = self.outline.blocks[box.start : min(box.end, box.start + 50)]
        entries = sum(max(block.links - block.local_links, 0) for block in blocks)
        if entries < _LEAST_ENTRIES or words & _TRAIL_WORDS:
            return False
        region = self.main or self.outline.boxes[0]
        start = region.start if self.headline is None else self.headline
        rest = self._sizes[region.end] - self._sizes[start]
        return self.size(box) > 0.4 * rest or bool(words & _CONTENTS_WORDS)
