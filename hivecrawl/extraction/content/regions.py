"""What a page's own markup says about its parts: where the main one is, and what is chrome."""

from hivecrawl.extraction.content.outline import Box, Outline
from hivecrawl.extraction.content.words import KIND_BIT, kinds_of, name_words
from hivecrawl.extraction.tags import HEADINGS, names

_CHROME_KINDS = names("navigation footer aside related comments promotion overlay")
_CHROME = sum(KIND_BIT[kind] for kind in _CHROME_KINDS)
_NOTE_WORDS = names("note admonition callout warning tip caution footnote footnotes endnotes")
_CONTENTS_WORDS = names("toc contents index")
_TRAIL_WORDS = names("breadcrumb breadcrumbs pagination pager sidebar")
_LEAST_ENTRIES = 3
_PROSE_TAGS = HEADINGS | names("pre dt dd")


class Regions:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        boxes, blocks = outline.boxes, outline.blocks
        self._sizes = [0]
        for block in blocks:
            self._sizes.append(self._sizes[-1] + block.size)
        mains = [box for box in boxes if box.is_main and box.start < box.end]
        is_single = bool(mains) and mains[-1].end <= mains[0].end
        self.main = mains[-1] if is_single else None
        self.headline = self._headline()
        chrome = [False]
        for box in boxes[1:]:
            chrome.append(chrome[box.parent] or self._is_chrome(box))
        self.box_is_chrome = chrome
        self.is_chrome = [chrome[block.box] for block in blocks]

    def size(self, box: Box) -> int:
        return self._sizes[box.end] - self._sizes[box.start]

    def comments(self) -> list[bool]:
        """For each block, whether it is among the readers' comments."""
        boxes, inside = self.outline.boxes, [False]
        for box, is_chrome in zip(boxes[1:], self.box_is_chrome[1:], strict=True):
            is_named = is_chrome and kinds_of(box.tag, box.label) & KIND_BIT["comments"]
            inside.append(inside[box.parent] or bool(is_named))
        return [inside[block.box] for block in self.outline.blocks]

    def _headline(self) -> int | None:
        """The block of the page's h1, rather than of a site's name in another h1."""
        boxes, blocks = self.outline.boxes, self.outline.blocks
        within = self.main or boxes[0]
        found = [
            b.start
            for b in boxes
            if b.tag == "h1" and within.start <= b.start < b.end <= within.end
        ]
        unlinked = [place for place in found if not blocks[place].linked]
        return (unlinked or found)[0] if found else None

    def _is_chrome(self, box: Box) -> bool:
        if box.tag in _PROSE_TAGS or box.tag == "main":
            return False
        kinds = kinds_of(box.tag, box.label)
        if not kinds & (_CHROME | KIND_BIT["header"]):
            return False
        main, headline = self.main, self.headline
        if main and box.start <= main.start and main.end <= box.end:
            return False
        in_main = bool(main and main.start <= box.start and box.end <= main.end)
        if headline is not None and box.start <= headline < box.end:
            return False
        if not kinds & _CHROME:  # a header is the site's only above the content
            return box.end <= (main.start if main else headline or 0)
        words = name_words(box.label)
        if not words.isdisjoint(_NOTE_WORDS) and not kinds_of("", box.label) & _CHROME:
            return False
        if box.tag == "section" and self._is_named_after_heading(box):
            return False
        under_headline = headline is not None and box.start > headline
        may_be_contents = box.tag == "nav" and (in_main or (under_headline and not main))
        return not (may_be_contents and self._is_contents(box, words))

    def _is_named_after_heading(self, box: Box) -> bool:
        """A manual's <section id="cookie-objects"> is about cookies; it is no notice."""
        if box.start == box.end or len(words := name_words(box.label)) < 2:
            return False
        return words <= name_words(self.outline.blocks[box.start].text[:200])

    def _is_contents(self, box: Box, words: frozenset[str]) -> bool:
        """A <nav> that lists other pages, and says so or is most of what this page holds."""
        blocks = self.outline.blocks[box.start : min(box.end, box.start + 50)]
        entries = sum(max(block.links - block.local_links, 0) for block in blocks)
        if entries < _LEAST_ENTRIES or not words.isdisjoint(_TRAIL_WORDS):
            return False
        region = self.main or self.outline.boxes[0]
        return 2 * self.size(box) > self.size(region) or not words.isdisjoint(_CONTENTS_WORDS)
