"""What a page's own markup says about its parts: where the main one is, and what is boilerplate."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import accumulate

from hivecrawl.extraction.html.patterns import lazy_pattern
from hivecrawl.extraction.html.select.class_names import KIND_BIT, kinds_of, name_words
from hivecrawl.extraction.html.select.flow import Flow
from hivecrawl.extraction.html.select.outline import Box, Outline
from hivecrawl.extraction.html.tags import ADMONITION, CODE_BLOCKS, HEADINGS, names


def _bits(kinds: str) -> int:
    return sum(KIND_BIT[kind] for kind in kinds.split())


_BOILERPLATE = _bits("navigation footer aside related comments promotion overlay")
_SUSPECT = _BOILERPLATE | _bits("header form")
_AFTERWORD = _bits("related comments")
_NEVER_AFTERWORD = _bits("navigation aside comments promotion")
_CAPTIONS = _bits("footer overlay comments")  # in a figure or a quotation, these name its parts
_STATE = lazy_pattern(r"(?<![a-z])(?:has|with|without|no)[-_]\S+|[a-z]+-free\b")  # "has-comments"
_OWN_TEXT = CODE_BLOCKS | names("figure blockquote")
_MANY_COMMENTS = names("comments respond disqus replies")
_RESPONSES = names("discussion responses reply")
_NOTE_WORDS = names("note admonition callout warning tip caution footnote footnotes endnotes")
_ALSO_SUBJECTS = names("menu social share sharing popular rail")  # boilerplate only if it has links
_CONTENTS_WORDS = names("toc contents index")
_TRAIL_WORDS = names("breadcrumb breadcrumbs pagination pager sidebar")
_NEVER_BOILERPLATE = HEADINGS | names("pre dt dd main")
_LEGAL_LINE = re.compile(r"©|copyright\W+(?:c\W+)?\d{4}|all rights reserved", re.IGNORECASE)
_NOTICE = re.compile(r"©\s*[^\sa-z]|^©|all rights reserved|\d{4}")
_SAYS_BOILERPLATE = names("nav footer dialog form")
_TEXT_TAGS = names("p dl ul ol table blockquote figure")
_ENTRIES = names("tr td li dl")
_TABLE_PARTS = names("table thead tbody tfoot tr th td")
_SIGNS_OF_COMMENTS = _bits("comments byline")
_SIMPLE_DIVS = 25
_FAR_MORE = 4  # times the text
_FEW_LINKS = 0.3  # of a box's text
_FIRST_BLOCKS = 8
_LEAST_WRAPPED = 200  # characters
_LEAST_ENTRIES = 3
_LEAST_TEXT = 100  # characters
_SHORT = 300  # characters

# Past any of these, a page is unlike all that the model has seen: a single-page book, a complete
# index, or markup that never closes its boxes.
GIANT_PAGE = 5_000  # blocks
_GIANT_TEXT = 500_000  # characters
_GIANT_DEPTH = 100  # boxes


@lru_cache(maxsize=8192)
def _kinds_named(tag: str, label: str) -> int:
    """What a box is called, without the names that only tell its state."""
    return kinds_of(tag, _STATE.sub("", label))


def mark(flags: list[bool], box: Box, value: bool) -> None:
    """Set the flag of each block of the box."""
    flags[box.start : box.end] = [value] * (box.end - box.start)


class Regions:
    """A page's outline with its headline, its main landmark, and its boilerplate and comments."""

    def __init__(self, outline: Outline, title: str, url: str = "") -> None:
        self.outline, self.url = outline, url
        boxes, blocks = outline.boxes, outline.blocks
        self.sizes = [block.size for block in blocks]
        self._sizes = list(accumulate(self.sizes, initial=0))
        self._linked = list(accumulate([block.linked for block in blocks], initial=0))
        self.flow = Flow(outline)
        self._numbers: dict[str, list[int]] = defaultdict(list)  # of the boxes with text, by tag
        self._named: list[tuple[int, int]] = []  # those that may be boilerplate, with their kinds
        mains, divs = [], 0
        for number, box in enumerate(boxes):
            tag = box.tag
            divs += tag == "div"
            if box.start < box.end and number:
                self._numbers[tag].append(number)
                kinds = box.name.kinds & _SUSPECT
                if is_note := box.classes == ADMONITION:
                    self._numbers[ADMONITION].append(number)
                if kinds or is_note or tag in _OWN_TEXT:
                    self._named.append((number, kinds and kinds & _kinds_named(tag, box.label)))
                if box.is_main:
                    mains.append(box)
        self.is_simple = divs <= _SIMPLE_DIVS  # its own structure says more than the model can
        self.main = self._main(mains)
        self._read_markup(title.lower())
        if self.main and self._prose_after(self.main) > _FAR_MORE * self.size(self.main):
            self.main = None  # it holds only the top of the page
            self._read_markup(title.lower())

    @property
    def is_giant(self) -> bool:
        """Whether the page is too long or too deep for the model."""
        boxes = self.outline.boxes
        if len(self.sizes) >= GIANT_PAGE or self.size(boxes[0]) >= _GIANT_TEXT:
            return True
        depths = [0]
        for box in boxes[1:]:
            depths.append(depths[box.parent] + 1)
        return max(depths) >= _GIANT_DEPTH

    def tagged(self, tags: Iterable[str]) -> list[Box]:
        """The boxes with text that have one of the tags (or are an ADMONITION), in order."""
        boxes, numbers = self.outline.boxes, self._numbers
        return [boxes[n] for n in sorted(n for tag in tags for n in numbers.get(tag, ()))]

    @cached_property
    def box_is_boilerplate(self) -> list[bool]:
        """For each box, whether it is boilerplate. One without text has its parent's value."""
        boilerplate = [False]
        for number, box in enumerate(self.outline.boxes[1:], 1):
            boilerplate.append(boilerplate[box.parent] or number in self._boilerplate_roots)
        return boilerplate

    def is_boilerplate_without_text(self, box: Box, holder: Box) -> bool:
        """Whether a box of pictures is boilerplate. One named for an overlay may only open it."""
        kinds = _kinds_named(box.tag, box.label) & _SUSPECT & ~KIND_BIT["overlay"]
        if kinds and holder.start < holder.end:
            kinds &= ~self._cleared[holder.start]
        return bool(kinds) and self._is_boilerplate(box, kinds) and not self._is_in_flow(box, kinds)

    def keep_own(self, kept: list[bool], start: int, end: int) -> None:
        """Keep a run of blocks, less its boilerplate."""
        for place in range(start, end):
            kept[place] |= not self.is_boilerplate[place]

    def size(self, box: Box) -> int:
        return self._sizes[box.end] - self._sizes[box.start]

    def link_share(self, box: Box) -> float:
        return (self._linked[box.end] - self._linked[box.start]) / (self.size(box) or 1)

    def holds_headline(self, box: Box) -> bool:
        return self.headline is not None and box.start <= self.headline < box.end

    @cached_property
    def article(self) -> Box | None:
        """The outermost <article> that holds the headline."""
        return next(filter(self.holds_headline, self.tagged(["article"])), None)

    def _main(self, mains: list[Box]) -> Box | None:
        """The main landmark: the innermost with most of the prose. Separate ones give none."""
        if not mains or mains[-1].end > mains[0].end:
            return None
        prose = self.flow.within(mains[0])
        return next(box for box in reversed(mains) if 2 * self.flow.within(box) >= prose)

    def _prose_after(self, box: Box) -> int:
        rest = zip(self.flow.prose[box.end :], self.is_boilerplate[box.end :], strict=True)
        return sum(size for size, is_boilerplate in rest if not is_boilerplate)

    def _read_markup(self, title: str) -> None:
        self.headline = self._headline(title)
        self._mark_boilerplate(_SUSPECT)
        self._mark_responses()
        if any(self.is_comment) and self._unlinked_text() < _LEAST_TEXT:
            self._mark_boilerplate(_SUSPECT & ~KIND_BIT["comments"])  # the thread is the page

    def _headline(self, title: str) -> int | None:
        """The block of the page's own heading, rather than of a site's name in another h1."""
        main, blocks = self.main or self.outline.boxes[0], self.outline.blocks
        ranked = []
        for box in self.tagged(HEADINGS):
            if box.end <= main.end:
                block = blocks[box.start]
                is_title = _opens(title, block.text)
                leads_away = block.links > block.local_links and bool(block.linked)
                outside = box.start < main.start
                if outside and leads_away:  # a site's name leads to its front page
                    is_title &= box.tag == "h1" and 2 * len(block.text) > len(title)
                if is_title or (box.tag == "h1" and not outside):
                    ranked.append((outside, leads_away, not is_title, box.tag, box.start))
        if all(is_other for _, _, is_other, _, _ in ranked):
            last = min(ranked)[-1] if ranked else main.end
            for place in range(main.start, last):
                block = blocks[place]
                if _opens(title, block.text) and not block.links and self._is_named_title(place):
                    return place
        return min(ranked)[-1] if ranked else None

    def _is_named_title(self, place: int) -> bool:
        block = self.outline.blocks[place]
        return "title" in f"{self.outline.boxes[block.box].label} {block.label}".lower()

    def _mark_boilerplate(self, suspect: int) -> None:
        boxes, blocks = self.outline.boxes, self.outline.blocks
        self.is_boilerplate, self.is_comment = [False] * len(blocks), [False] * len(blocks)
        self._cleared = [0] * len(blocks)  # the parts of a box repeat its name: "aside__title"
        self._boilerplate_roots: set[int] = set()
        self.misnamed: list[Box] = []  # named like boilerplate, but part of the text
        for number, named in self._named:
            box = boxes[number]
            start, own = box.start, 0
            kinds = named & suspect & ~self._cleared[start]
            if kinds and not self.is_boilerplate[start] and self._is_boilerplate(box, kinds):
                if kinds & _BOILERPLATE and self._is_in_flow(box, kinds):
                    own = kinds
                if own or (kinds & _BOILERPLATE and self._wraps_the_text(box, kinds)):
                    self.misnamed.append(box)
                else:
                    self._boilerplate_roots.add(number)
                    mark(self.is_boilerplate, box, True)
            if kinds & KIND_BIT["comments"] and self.is_boilerplate[start]:
                if not self.is_comment[start]:
                    mark(self.is_comment, box, True)
            elif box.tag in CODE_BLOCKS or box.classes == ADMONITION:
                own = suspect
            elif box.tag in _OWN_TEXT:
                own |= _CAPTIONS
            if own & ~self._cleared[start]:
                self._cleared[start : box.end] = [self._cleared[start] | own] * (box.end - start)
        if not self.main and len(blocks) > 2 and blocks[-1].size < _SHORT:
            self.is_boilerplate[-1] |= _is_legal_line(blocks[-1].text)

    def _mark_responses(self) -> None:
        """Mark as comments a "discussion" among members that follows an article."""
        if self.article is None or self.flow.within(self.article) < _LEAST_WRAPPED:
            return
        blocks, done = self.outline.blocks, self.article.end
        if not any(block.profile_links for block in blocks[done:]):
            return
        for number, box in enumerate(self.outline.boxes):
            if done <= box.start < box.end and not _RESPONSES.isdisjoint(name_words(box.label)):
                done = box.end
                if any(block.profile_links for block in blocks[box.start : box.end]):
                    self._boilerplate_roots.add(number)
                    mark(self.is_boilerplate, box, True)
                    mark(self.is_comment, box, True)

    def _unlinked_text(self) -> int:
        """The size of what the page says after its headline, outside boilerplate and links."""
        places = range((self.headline or 0) + 1, len(self.is_boilerplate))
        blocks = (self.outline.blocks[at] for at in places if not self.is_boilerplate[at])
        return sum(block.size - block.linked for block in blocks)

    def _is_boilerplate(self, box: Box, kinds: int) -> bool:
        main = self.main
        if box.tag in _NEVER_BOILERPLATE or self.holds_headline(box):
            return False
        if main and box.start <= main.start and main.end <= box.end:
            return False
        if kinds & _BOILERPLATE:
            return not self._is_content_after_all(box, kinds)
        if kinds & KIND_BIT["form"]:
            return box.tag == "form" and self._is_only_fields(box)
        if main or self.headline is not None:  # a header is the site's only above the content
            return box.end <= (main.start if main else self.headline or 0)
        return box.start == 0 and self.link_share(box) > 0.5

    def _is_only_fields(self, form: Box) -> bool:
        """Whether a form has little but fields. Forums put whole posts in forms, to edit them."""
        if self.size(form) >= _SHORT:
            return False
        return self._has_controls(form) or not (self.flow.within(form) or form.end - form.start > 4)

    def _has_controls(self, box: Box) -> bool:
        return any(block.controls for block in self.outline.blocks[box.start : box.end])

    def _is_in_flow(self, box: Box, kinds: int) -> bool:
        """Whether it is a section among similar ones, or prose or code among the paragraphs."""
        flow, main = self.flow, self.main
        if box.start < (self.headline or 0) or (main and not main.start <= box.start < main.end):
            return False
        if kinds & _BOILERPLATE == KIND_BIT["footer"] and self._is_source_line(box):
            return True
        if self._is_afterword(box, kinds) or self._is_data(box):
            return True
        if box.tag in _SAYS_BOILERPLATE or self._has_controls(box) or self._is_signed(box, kinds):
            return False
        if kinds & _BOILERPLATE == KIND_BIT["comments"] and self._is_remark(box):
            return True
        is_in_id = not kinds_of(box.tag, box.classes) & _BOILERPLATE
        if is_in_id and (flow.is_section(box) or self._is_entry(box, kinds)):
            return True
        before, after = flow.sides(box)
        if (
            box.tag == "table" and kinds & _BOILERPLATE == KIND_BIT["related"]
        ):  # a manual's "see also"
            return before or after or flow.is_section(self.outline.boxes[box.parent])
        is_short_note = box.tag == "aside" and kinds == KIND_BIT["aside"] and before and after
        if not (flow.within(box) or is_short_note) or self.link_share(box) > _FEW_LINKS:
            return False
        is_boxed_note = kinds & _BOILERPLATE == KIND_BIT["aside"] and box.parent > 0
        is_plain = is_in_id and box.tag in _TEXT_TAGS
        return (before or after) if is_boxed_note or is_plain else (before and after)

    def _is_afterword(self, box: Box, kinds: int) -> bool:
        """Whether it is prose after the text with nothing to click, such as a correction."""
        if kinds & _NEVER_AFTERWORD or "dialog" in f"{box.tag} {box.label}":
            return False
        if self.link_share(box) or self._has_controls(box) or not self.flow.within(box):
            return False
        around = self.outline.boxes[box.parent]
        if box.tag == "footer":
            is_legal = _is_legal_line(self.outline.blocks[box.end - 1].text)
            return around.tag == "article" and not is_legal
        return self.flow.opens_with_heading(box) and self.holds_headline(around) and box.parent > 0

    def _is_data(self, box: Box) -> bool:
        """Whether it is a table with a header, or a part of one, with nothing to click."""
        if box.tag not in _TABLE_PARTS or self.link_share(box) or self._has_controls(box):
            return False
        boxes, table = self.outline.boxes, box
        while table.tag != "table" and boxes[table.parent].tag in _TABLE_PARTS:
            table = boxes[table.parent]
        top = self.outline.blocks[table.start : min(table.end, table.start + 2)]
        return any(boxes[block.box].tag == "th" for block in top)

    def _is_entry(self, box: Box, kinds: int) -> bool:
        """Whether it is a row or an item whose id only spells its term, such as "cookieName"."""
        if box.tag not in _ENTRIES or box.start == box.end or self.link_share(box) > _FEW_LINKS:
            return False
        return not kinds & ~kinds_of("", self.outline.blocks[box.start].text[:_LEAST_TEXT])

    def _is_source_line(self, footer: Box) -> bool:
        """Whether it is one line without links under a section or a table."""
        if footer.end - footer.start != 1 or not footer.start or self.link_share(footer):
            return False
        boxes, blocks = self.outline.boxes, self.outline.blocks
        around = boxes[footer.parent]
        is_under_section = around.tag == "section" and self.flow.opens_with_heading(around)
        is_under_table = boxes[blocks[footer.start - 1].box].tag == "td" and "table" in footer.label
        return is_under_table or (is_under_section and not self.holds_headline(around))

    def _is_remark(self, box: Box) -> bool:
        """Whether a "comment" is unsigned, and so describes an API or is a column of a table."""
        if name_words(box.label) & _MANY_COMMENTS or self.link_share(box) > 0.5:
            return False
        around = self.outline.boxes[box.parent]
        nearby = self.outline.blocks[max(box.start - 2, around.start) : box.start + _FIRST_BLOCKS]
        if any(block.profile_links for block in nearby):
            return False
        return box.tag == "td" or self._follows_a_name(box)

    def _follows_a_name(self, box: Box) -> bool:
        """Whether a heading, a term or a signature stands just above, and no word of comments."""
        boxes = self.outline.boxes
        for block in self.outline.blocks[max(box.start - 2, 0) : box.start]:
            holder = boxes[block.box]
            if holder.tag in _NEVER_BOILERPLATE and "comment" not in block.text.lower():
                return holder.tag != "h1"
        return False

    def _is_signed(self, box: Box, kinds: int) -> bool:
        """Whether a box named for comments does hold some, by the names of the boxes within."""
        if not kinds & KIND_BIT["comments"]:
            return False
        boxes = self.outline.boxes
        for block in self.outline.blocks[box.start : min(box.end, box.start + _FIRST_BLOCKS)]:
            holder = boxes[block.box]
            for part in () if holder is box else (holder, boxes[holder.parent]):
                is_sign = part is not box and kinds_of("", part.classes) & _SIGNS_OF_COMMENTS
                if is_sign and holder.tag not in HEADINGS:
                    return True
        return False

    def _wraps_the_text(self, box: Box, kinds: int) -> bool:
        """Whether it holds nearly all the prose: "layout-with-sidebar" is not the sidebar."""
        if box.tag in _SAYS_BOILERPLATE or box.tag == "aside" or kinds & KIND_BIT["comments"]:
            return False
        region = self.main or self.outline.boxes[0]
        start = region.start if self.headline is None else self.headline
        is_placed = start <= box.start < region.end
        if not is_placed or (kinds & KIND_BIT["overlay"] and "dialog" in box.label):
            return False
        if _LEGAL_LINE.match(self.outline.blocks[box.start].text):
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
        if not kinds_of("", box.label) & _BOILERPLATE:  # an <aside> or a <footer>
            around, links = self.outline.boxes[box.parent], self.link_share(box)
            is_own = links < _FEW_LINKS if around.tag == "article" else around is main and not links
            return bool(words & _NOTE_WORDS) or (box.tag == "aside" and is_own)
        if not kinds_of(box.tag, " ".join(sorted(words - _ALSO_SUBJECTS))) & _BOILERPLATE:
            return not self.link_share(box) and self.size(box) > len(box.label) + 10
        return box.tag == "section" and not kinds & _AFTERWORD and self._is_subject(box, words)

    def _is_subject(self, box: Box, words: frozenset[str]) -> bool:
        """Whether its name only repeats its heading, as in <section id="cookie-objects">."""
        if box.start == box.end or (len(words) < 2 and not self.main):
            return False
        first = self.outline.blocks[box.start]
        is_heading = self.outline.boxes[first.box].tag in HEADINGS
        return is_heading and words <= name_words(first.text[:200])

    def _is_contents(self, box: Box, words: frozenset[str]) -> bool:
        """Whether a <nav> lists other pages, and says so or is much of what this page holds."""
        blocks = self.outline.blocks[box.start : min(box.end, box.start + 50)]
        entries = sum(max(block.links - block.local_links, 0) for block in blocks)
        if entries < _LEAST_ENTRIES or words & _TRAIL_WORDS:
            return False
        region = self.main or self.outline.boxes[0]
        start = region.start if self.headline is None else self.headline
        rest = self._sizes[region.end] - self._sizes[start]
        return self.size(box) > 0.4 * rest or bool(words & _CONTENTS_WORDS)


def _is_legal_line(text: str) -> bool:
    """Whether it is a notice of copyright, rather than a sentence that speaks of one."""
    found = _LEGAL_LINE.search(text)
    return bool(found and (found[0] != "©" or _NOTICE.search(text)))


def _opens(title: str, text: str) -> bool:
    return len(text) <= len(title) <= 3 * len(text) and title.startswith(text.lower())
