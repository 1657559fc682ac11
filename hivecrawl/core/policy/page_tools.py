"""A page's own tools, such as its history or source, on software that we do not know.

A tool is a fixed part that many pages add to their own address in a link, under one label. That
only makes it a suspect, since translations, comments and specifications look alike. A page of it is
a view if it only repeats its own page, or says word for word what other pages of the tool said.

A tool is *marked* if its links say `rel=nofollow`, have a word such as `history`, or announce a
feed. Its pages are then views unless they have text or data of their own, and like any pattern of
URL it is given up if its first pages were all views; see url_patterns.py.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass, field
from typing import Any, NamedTuple, Self

from hivecrawl.core.pages import Document, Hop, Page
from hivecrawl.core.policy.containment import Held, files_of, repeats_body
from hivecrawl.core.policy.texts import (
    CODE_BLOCK,
    HEADING,
    IMAGE,
    TIMESTAMP,
    key_of,
    lines_of,
    unlinked,
    words_in,
    words_of,
)
from hivecrawl.core.policy.url_patterns import PatternStats
from hivecrawl.core.policy.views import Use, kind_of
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.pagination import is_numbered
from hivecrawl.core.urls.parts import clean, split

LEAST_PAGES = 5  # that link to a tool under one label, before any page is judged as one
_MOST_TOOLS = 40  # of one site
_MOST_FIXED, _MOST_TEXTS, _MOST_LABELS = 300, 20, 20
_SAME_TEXTS = 3  # pages that are written with one text, before it counts as fixed
_LONGEST_FACT = 10  # words
_LEAST_OWN_LETTERS = 10
_MOST_MARKUP = 0.2  # of the words of a page's source
_WORDS_OF_A_SENTENCE = 6
# These look like tools, and are real on some pages even if they are empty on most.
_REAL_PART = re.compile(
    r"comment|review|replies|discuss|talk|\b(?:lang\w*|locale|hl)=|/[a-z]{2}(?:[-_][a-z]{2})?(?:/|$)",
    re.IGNORECASE,
)
_UNSPACED = re.compile(r"[^\W\x00-\u0dff]{8}")  # a sentence in a script that has no spaces


class ToolPattern(NamedTuple):
    """What stands around a page's name in its tool's URL, and in its own."""

    before: str
    after: str
    page_before: str
    page_after: str

    def page_of(self, url: str) -> str | None:
        """The page whose tool the URL would be."""
        end = len(url) - len(self.after)
        if url.startswith(self.before) and url.endswith(self.after) and end > len(self.before):
            return self.page_before + url[len(self.before) : end] + self.page_after
        return None

    def __str__(self) -> str:
        return f"{self.before}*{self.after}"


class ToolLink(NamedTuple):
    pattern: ToolPattern
    is_marked: bool
    labels: list[str]


@dataclass
class Tool:
    pattern: ToolPattern
    pages: int = 0  # that link to it
    marks: int = 0  # those of them whose link is marked
    stats: PatternStats = field(default_factory=PatternStats)
    fixed: list[int] | None = None  # its first page's words and sentences, which all may have
    texts: list[int] = field(default_factory=list)  # hashes of what its first pages said
    acts: int = 0  # pages whose link to it was refused, since it may act
    labels: dict[str, int] = field(default_factory=dict)  # with the pages that link under each

    @property
    def has_one_label(self) -> bool:
        """A part that each page names in its own words is a chapter of that page."""
        return max(self.labels.values(), default=0) >= LEAST_PAGES

    @property
    def is_marked(self) -> bool:
        return self.marks >= LEAST_PAGES

    def note_links(self, links: list[ToolLink]) -> None:
        """Count one page's links to it."""
        self.pages += 1
        self.marks += any(link.is_marked for link in links)
        if len(self.labels) >= _MOST_LABELS:
            self.labels = {label: pages for label, pages in self.labels.items() if pages > 1}
        labels = dict.fromkeys(label for link in links for label in link.labels)
        for label in labels:
            if label in self.labels or len(self.labels) < _MOST_LABELS:
                self.labels[label] = self.labels.get(label, 0) + 1

    def is_view(self, document: Document, page: Held) -> bool:
        """Judge one of its pages, by what is kept of the page that it belongs to."""
        if self.texts.count(_text_key(document)) >= _SAME_TEXTS or repeats_body(document, page):
            return True
        return self.is_marked and not self._has_own_content(document.markdown, page)

    def _has_own_content(self, markdown: str, page: Held) -> bool:
        """The page's source is none, and neither is a log of its edits."""
        page_words = page.terms
        codes = "\n".join(found[0] for found in CODE_BLOCK.finditer(markdown))
        if codes and _is_source(words_of(codes), page_words):
            markdown = CODE_BLOCK.sub("", markdown)
        known = page_words.union(self.fixed or ())
        if _sentences(markdown) - page.lines - known:
            return True
        prose, data = _own_words(markdown)
        own = {word for word in prose if key_of(word) not in known and not word.isdigit()}
        if sum(map(len, own)) >= _LEAST_OWN_LETTERS:
            return True
        has_data = any(key_of(word) not in page_words for word in data) or IMAGE.search(markdown)
        return bool(has_data) and not TIMESTAMP.search(markdown)

    def note(self, document: Document | None, is_view: bool) -> None:
        """Count one of its pages. The first may seem real for no more than its instructions."""
        if is_view and self.is_marked:
            self.stats.note_miss()
        elif not is_view and (self.fixed is not None or document is None):
            self.stats.is_real = True
        if document and self.fixed is None:
            words = map(key_of, _own_words(document.markdown)[0])
            self.fixed = sorted({*words, *_sentences(document.markdown)})[:_MOST_FIXED]
        if document and len(self.texts) < _MOST_TEXTS and (key := _text_key(document)):
            self.texts.append(key)

    def reason(self, page_url: str) -> Reason:
        return Reason(Cause.VIEW, f"a tool of {page_url}, with no text of its own")

    @property
    def refusal(self) -> Reason:
        return Reason(Cause.SHAPE, f"pages like {self.pattern} were all views of other pages")


@dataclass
class SiteTools:
    """The tools that one site's pages have linked to, so far."""

    tools: dict[ToolPattern, Tool] = field(default_factory=dict)

    @classmethod
    def unpacked(cls, *rows: Any) -> Self:
        tools = (Tool(ToolPattern(*p), n, m, PatternStats(*s), *rest) for p, n, m, s, *rest in rows)
        return cls({tool.pattern: tool for tool in tools})

    def packed(self) -> list[tuple[Any, ...]]:
        return [astuple(tool) for tool in self.tools.values()]

    def note_links(self, links: Iterable[ToolLink]) -> None:
        by_pattern: dict[ToolPattern, list[ToolLink]] = {}
        for link in sorted(links, key=lambda link: (not link.is_marked, link.pattern)):
            by_pattern.setdefault(link.pattern, []).append(link)
        if len(self.tools) >= _MOST_TOOLS:  # a link with a token is another pattern on each page
            self.tools = {pattern: tool for pattern, tool in self.tools.items() if tool.pages > 1}
        for pattern, alike in by_pattern.items():
            if pattern in self.tools or len(self.tools) < _MOST_TOOLS:
                self.tools.setdefault(pattern, Tool(pattern)).note_links(alike)

    def note_acting(self, patterns: set[ToolPattern]) -> None:
        for pattern in patterns & self.tools.keys():
            self.tools[pattern].acts += 1

    def action_refusal(self, url: str) -> Reason | None:
        """Refuse a URL of a tool that may act, even if its own link does not show that."""
        for pattern, tool in self.tools.items():
            if tool.acts >= LEAST_PAGES and 2 * tool.acts > tool.pages and pattern.page_of(url):
                return Reason(Cause.ACTION, f"other pages' links to {pattern} may act")
        return None

    def matches(self, url: str) -> Iterator[tuple[Tool, str]]:
        """Each tool that the URL may be, with the page that it would belong to."""
        for pattern, tool in self.tools.items():
            if tool.has_one_label and (page_url := pattern.page_of(url)):
                yield tool, page_url


def tool_links(page: Page) -> dict[str, ToolLink]:
    """The page's links that may lead to its own tools, by URL."""
    names, found = _names(page.url), dict[str, ToolLink]()
    for link in page.links if names else ():
        if names[-1][1] not in link.url or not (pattern := _pattern(url := clean(link.url), names)):
            continue
        part = _fixed_part(pattern)
        is_marked = link.hop in (Hop.NOFOLLOW, Hop.LIST) or kind_of(part, Use.TOOL)
        if not is_numbered(url) and (is_marked or url not in found):
            labels = page.tool_labels.get(url, [""])  # a feed's link has none
            found[url] = ToolLink(pattern, bool(is_marked) and not _REAL_PART.search(part), labels)
    return found


def is_form_of(url: str, page_url: str) -> bool:
    """Whether a link on a page's tool seems to show that page again, as an old version does."""
    own, other = split(page_url), split(url)
    if own.query:
        return url.startswith(f"{page_url}&")
    name = own.path.rstrip("/").rpartition("/")[2]
    return own.origin == other.origin and other.path.rstrip("/").endswith(f"/{name}")


def _names(url: str) -> list[tuple[str, str, str]]:
    """The URL cut around what names its page: its query, or else its path or last segment."""
    parts = split(url)
    if parts.query:
        return [(f"{parts.origin}{parts.path}?", parts.query, "")]
    path = parts.path.strip("/")
    end = "/" * parts.path.endswith("/")
    names = dict.fromkeys(filter(None, [path, path.rpartition("/")[2]]))
    return [(url.removesuffix(name + end), name, end) for name in names]


def _pattern(url: str, names: list[tuple[str, str, str]]) -> ToolPattern | None:
    origin = split(names[0][0]).origin
    if not url.startswith(f"{origin}/") or len(url) <= len("".join(names[0])) + 1:
        return None
    for page_before, name, page_after in names:
        at = url.rfind(name, len(origin))
        before, after = url[:at], url[at + len(name) :]
        if at > 0 and before[-1] in "/=?&" and after[:1] in "/?&;.":
            return ToolPattern(before, after, page_before, page_after)
    return None


def _fixed_part(pattern: ToolPattern) -> str:
    origin = split(pattern.before).origin
    before = pattern.before.removeprefix(pattern.page_before[:-1]).removeprefix(origin)
    return f"{before}*{pattern.after}"


def _text_key(document: Document) -> int:
    """A hash of all but its headings and links. 0 if it is short or has a figure, like a fact."""
    lines = (line for line in document.markdown.split("\n") if not HEADING.match(line))
    words = words_in(" ".join(map(unlinked, lines)))
    is_fact = len(words) <= _LONGEST_FACT or re.search("[1-9]", "".join(words))
    return 0 if is_fact else key_of(" ".join([*words, *files_of(document)]))


def _sentences(markdown: str) -> set[int]:
    """The hashes of its lines of prose. Those of a log have a time in them."""
    lines = (line for line in markdown.split("\n") if not HEADING.match(line))
    prose = (line for line in lines if any(map(_is_sentence, unlinked(line).split("|"))))
    return set(lines_of("\n".join(line for line in prose if not TIMESTAMP.search(line))))


def _is_sentence(text: str) -> bool:
    return len(re.findall(r"\w\S*", text)) >= _WORDS_OF_A_SENTENCE or bool(_UNSPACED.search(text))


def _is_source(code: set[int], page_words: set[int]) -> bool:
    """Whether the words of a code block are the page's, but for some of its markup."""
    return len(code - page_words) <= _MOST_MARKUP * len(code)


def _own_words(markdown: str) -> tuple[set[str], set[str]]:
    """The words outside headings and links: those of sentences, and those of figures and cells."""
    prose, data = set[str](), set[str]()
    for line in markdown.split("\n"):
        if HEADING.match(line):
            continue
        is_row = line.startswith("|")
        for cell in unlinked(line).split("|"):
            (data if is_row and not _is_sentence(cell) else prose).update(words_in(cell))
    return prose, data | {word for word in prose if not word.isalpha()}
