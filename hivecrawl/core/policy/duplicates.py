"""Whether a page repeats another. `classify` decides, and the first row that fits is its answer.

| the page is | if |
|---|---|
| a soft error | it is short, and many unrelated URLs give the same text |
| a duplicate | a document has the same content hash |
| a canonical copy | a canonical link joins it to a document, which has its lines |
| a Markdown alternate | a manual has it as both HTML and Markdown, and the other is a document |
| contained | with `views=skip`: a related document holds all that it says; see containment.py |

The first page to commit is the one that is written, so a page waits for its `plainer_pages`.
store/frontier/duplicates.py acts on the answers, and revises them when later pages show more.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple, Protocol

from hivecrawl.core.options.model import Options
from hivecrawl.core.pages import Document, Hop, Record
from hivecrawl.core.policy.containment import Held, adds_nothing, likely_holders, terms_of
from hivecrawl.core.policy.scope import is_asked_for, is_seed
from hivecrawl.core.policy.texts import lines_of, repeats_words, words_of
from hivecrawl.core.policy.views import is_copy_of
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.pagination import is_numbered
from hivecrawl.core.urls.parts import clean, host_key, split
from hivecrawl.core.visits import Visit

_MOST_LINES = 2000  # in a fingerprint; later ones count as new, which loses no page
# What a copy may add, such as "Printed from ...".
_MOST_ADDED_BYTES, _MOST_ADDED_SHARE = 300, 0.2
_URL_OR_YEAR = re.compile(rb"://|(?:19|20)\d\d")  # of the printing; any other figure is a fact
_MARKDOWN = re.compile(r"(?:/index)?(?:\.html?)?\.mdx?$")
_HTML = re.compile(r"(?:/index)?(?:\.html?)?/?$")

_LONGEST_SHORT_PAGE = 600  # characters of Markdown
_MANY = 4
_MOST_URLS_COMPARED = 200
_NO_NAME = re.compile(r"(/(index|default|print|amp))?(\.\w+)?/*$")


class Match(StrEnum):
    """What a duplicate has in common with its document. The values are stored in projects."""

    CONTENT = "content"
    CANONICAL = "canonical"
    ALTERNATE = "alternate"
    CONTAINED = "contained"


_REASONS = {
    Match.CONTENT: (Cause.DUPLICATE, "the same content as"),
    Match.CANONICAL: (Cause.DUPLICATE, "by its canonical link, the same text as"),
    Match.ALTERNATE: (Cause.MANUAL_VIEW, "a twin of"),
    Match.CONTAINED: (Cause.VIEW, "all that it says is in"),
}


class Duplicate(NamedTuple):
    """A page that is skipped, because the document at `of` says what it says."""

    of: str
    match: Match
    is_deferred: bool = False  # this run has yet to reach `of`, and may find it gone

    @property
    def reason(self) -> Reason:
        cause, words = _REASONS[self.match]
        return Reason(cause, f"{words} {self.of}")


class SoftError(NamedTuple):
    """An error page with the status of a success. Each of the `urls` that gave it has failed."""

    urls: list[str]

    @property
    def reason(self) -> Reason:
        return Reason(Cause.REPEATED, f"{self.urls[0]} and others give this same short page")


Repeat = Duplicate | SoftError


class Fingerprint(NamedTuple):
    """What later pages are compared with, since a temporary store keeps no text."""

    lines: Sequence[int] = ()  # their hashes
    words: Sequence[int] = ()  # likewise; for a whole site, its `terms_of`
    original: str | None = None  # its canonical URL, if its own looks like that of a copy


class OtherPages(Protocol):
    """What `classify` may ask about the rest of the crawl."""

    def soft_error(self, content_hash: str) -> SoftError | None:
        """What `soft_error_in` makes of the short pages with this content."""

    def holder(self, content_hash: str) -> str | None:
        """The document of this run that has this content."""

    def earlier_holder(self, content_hash: str) -> str | None:
        """The document of an earlier run that has this content."""

    def is_unvisited(self, url: str) -> bool:
        """Whether this run may yet reach the URL."""

    def redirect_of(self, url: str) -> str | None:
        """Where the URL redirected to in this run."""

    def copies_of(self, url: str) -> list[str]:
        """The pages whose fingerprint has this URL as its original."""

    def written_among(self, urls: list[str]) -> list[str]:
        """Those that are documents of this run, in the same order."""

    def fingerprint(self, url: str) -> Fingerprint:
        """That of a document of this run."""


def classify(document: Document, hops: str, others: OtherPages, options: Options) -> Repeat | None:
    """How the page repeats others, or None if it is to be written."""
    return (
        others.soft_error(document.content_hash)
        or _same_content(document, others)
        or _canonical_copy(document, others)
        or _markdown_alternate(document, hops, others, options)
        or _contained(document, hops, others, options)
    )


def _same_content(document: Document, others: OtherPages) -> Duplicate | None:
    """Match by content hash.

    Hosts are crawled side by side, so which comes first is chance. Content that another host had
    in an earlier run therefore stays there, as long as this run may yet reach it.
    """
    if holder := others.holder(document.content_hash):
        return Duplicate(holder, Match.CONTENT) if holder != document.url else None
    earlier = others.earlier_holder(document.content_hash)
    if earlier and host_key(earlier) != host_key(document.url) and others.is_unvisited(earlier):
        return Duplicate(earlier, Match.CONTENT, is_deferred=True)
    return None


def _canonical_copy(document: Document, others: OtherPages) -> Duplicate | None:
    """Match the page that it names as canonical, or else a copy that named it and came first."""
    canonical, copies = canonical_of(document, others.redirect_of), others.copies_of(document.url)
    written = others.written_among([canonical, *copies] if canonical else copies)
    lines = lines_of(document.markdown) if written else {}
    for other in written:
        may_add = other in copies or is_copy_of(document.url, other)
        if _repeats_lines(lines, set(others.fingerprint(other).lines), may_add):
            return Duplicate(other, Match.CANONICAL)
    return None


def _markdown_alternate(
    document: Document, hops: str, others: OtherPages, options: Options
) -> Duplicate | None:
    """Match the same page of a manual in its other form, unless the user asked for this one."""
    if options.preset != "docs" or is_seed(hops) or options.is_in_focus(document.url):
        return None
    for other in others.written_among(alternates_of(document.url)):
        if repeats_words(words_of(document.markdown), set(others.fingerprint(other).words)):
            return Duplicate(other, Match.ALTERNATE)
    return None


def _contained(
    document: Document, hops: str, others: OtherPages, options: Options
) -> Duplicate | None:
    """Match a related document that holds all that the page says."""
    if not _may_be_contained(document, hops, options):
        return None
    canonical = canonical_of(document, others.redirect_of)
    named = [canonical] if canonical and split(canonical).path != "/" else []
    for other in others.written_among(list(dict.fromkeys(named + likely_holders(document)))):
        lines, terms, _ = others.fingerprint(other)
        if lines and adds_nothing(document, other, Held(set(lines), set(terms))):
            return Duplicate(other, Match.CONTAINED)
    return None


def _may_be_contained(document: Document, hops: str, options: Options) -> bool:
    """Further pages always stay."""
    if not judges_pages(options) or document.format != "html":
        return False
    url = document.url
    return not (is_asked_for(url, hops, options) or Hop.NEXT_PAGE in hops or is_numbered(url))


def plainer_pages(document: Document, hops: str, options: Options) -> list[str]:
    """The URLs that may hold the page. Each is shorter, so no two pages wait for each other."""
    if not _may_be_contained(document, hops, options):
        return []
    return [url for url in likely_holders(document) if len(url) < len(document.url)]


def judges_pages(options: Options) -> bool:
    """Whether pages are judged by what they add. A mirror needs all, and a manual has few views."""
    return options.views == "skip" and options.assets == "none" and options.preset != "docs"


# What URLs and canonical links suggest. These choose what to compare, and alone drop nothing.


def canonical_of(
    document: Document, redirect_of: Callable[[str], str | None] = lambda _: None
) -> str | None:
    """The other page that the document names as canonical, past a redirect if one is known."""
    named = document.metadata.get("canonical")
    if not isinstance(named, str) or (url := clean(named)) == clean(document.url):
        return None
    target = redirect_of(url) or url
    return None if target == document.url else target


def plainer_canonical(document: Document) -> str | None:
    """The canonical URL, if the page's own is that with more folders before it or with a query."""
    if (canonical := canonical_of(document)) is None:
        return None
    own, named = split(document.url), split(canonical)
    is_plainer = own.origin == named.origin and own.path.endswith(named.path) and not named.query
    return canonical if is_plainer and named.path != "/" else None


def is_markdown(url: str) -> bool:
    return url.endswith((".md", ".mdx"))


def alternates_of(url: str) -> list[str]:
    """Where a manual would serve a Markdown file as HTML, or an HTML page as Markdown."""
    if is_markdown(url):
        stem, suffixes = _MARKDOWN.sub("", url, 1), ["", "/", ".html", "/index.html"]
    else:
        stem, suffixes = _HTML.sub("", url, 1), [".md", ".html.md", "/index.md", "/index.html.md"]
    return [stem + suffix for suffix in suffixes]


# Comparing texts.


def fingerprint_of(document: Document, others: OtherPages, options: Options) -> Fingerprint:
    canonical = canonical_of(document, others.redirect_of)
    words: Iterable[int] = ()
    if options.preset == "docs":
        words = words_of(document.markdown)
    elif judges_pages(options) and document.format == "html":
        words = terms_of(document)
    return Fingerprint(
        lines=list(lines_of(document.markdown))[:_MOST_LINES],
        words=list(words),
        original=canonical if canonical and is_copy_of(document.url, canonical) else None,
    )


def _repeats_lines(later: dict[int, bytes], earlier: set[int], may_add: bool) -> bool:
    """Whether the later text is most of the earlier one, and says nothing of its own."""
    added = [line for key, line in later.items() if key not in earlier]
    if any(re.search(rb"\d", line) and not _URL_OR_YEAR.search(line) for line in added):
        return False
    allowed = min(_MOST_ADDED_BYTES, _MOST_ADDED_SHARE * sum(map(len, later.values())))
    is_little = sum(map(len, added)) <= allowed * may_add
    return is_little and 2 * len(earlier & later.keys()) >= len(earlier) > 0


# Soft errors. They are told by how many URLs give them, which works in any language.


class ShortPage(NamedTuple):
    """A page that may prove to be a soft error."""

    hash: str
    url: str
    is_seed: bool


def is_short(markdown: str) -> bool:
    return len(markdown) <= _LONGEST_SHORT_PAGE


def short_page_of(visit: Visit) -> ShortPage | None:
    """The visit's page, if it is short and names no other page as the real one.

    A canonical link to the front page does not count, since error pages often have one.
    """
    document = visit.document
    if document is None or visit.reason or not is_short(document.markdown):
        return None
    canonical = canonical_of(document)
    if canonical and _name(canonical) not in ("", _name(document.url)):
        return None
    return ShortPage(document.content_hash, document.url, is_seed(visit.hops))


def soft_error_in(pages: Sequence[ShortPage]) -> SoftError | None:
    """Judge short pages that all have one content, by whether their URLs are unrelated.

    /v1/faq, /v2/faq and /faq?from=menu are one page. So is a seed that a site falls back on.
    """
    compared = pages[:_MOST_URLS_COMPARED]
    names = {_name(page.url) for page in compared}
    seeds = {_name(page.url) for page in compared if page.is_seed}
    is_error = len(names) >= _MANY and len(seeds) != 1
    return SoftError([page.url for page in pages]) if is_error else None


def suspected_soft_errors(changed: Iterable[tuple[Record, Record]]) -> list[str]:
    """Of the (old, new) records of pages that are short now, those that all took one new title.

    An error page that names the URL or the request differs each time, but its title does not. The
    same is true of "Event cancelled", so these are stored, and only count against the run's health.
    """
    by_title: dict[str, dict[str, str]] = {}
    for old, new in changed:
        before, after = (set(record["markdown"].split()) for record in (old, new))
        if old["title"] != new["title"] and 2 * len(before & after) < len(before):
            by_title.setdefault(new["title"], {})[new["url"]] = old["title"]
    groups = [titles for titles in by_title.values() if len(set(titles.values())) >= _MANY]
    return [url for titles in groups for url in titles]


def _name(url: str) -> str:
    """The path's last segment, without a file's suffix, /index or /print."""
    return _NO_NAME.sub("", split(url).path.lower(), count=1).rpartition("/")[2]
