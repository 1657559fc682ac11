"""When one page repeats another: print and AMP copies, Markdown sources and soft 404s."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from hivecrawl.core.pages import Document, Record
from hivecrawl.core.policy.scope import is_seed
from hivecrawl.core.urls.parts import split
from hivecrawl.core.visits import Visit

_COPY_WORD = re.compile(
    r"(?<![a-z])(?:amp(?:html)?|print(?:able|er|view|page|friendly)?)(?![a-z;])", re.IGNORECASE
)
_LINK_TARGET = re.compile(rb"\]\([^)\n]*\)")
_MARKUP = b" \t#*_`>[]!\\|"
_MOST_LINES = 2000
# What a copy may add, such as "Printed from ...".
_MOST_ADDED_BYTES, _MOST_ADDED_SHARE = 300, 0.2
_OF_THE_PRINTING = re.compile(rb"://|(?:19|20)\d\d")  # where or when; any other figure is a fact
_WORD = re.compile(r"[^\W_]+")
_MOST_SOURCE_ONLY = 0.2  # of a Markdown file's words, such as its directives and components
_MARKDOWN = re.compile(r"(?:/index)?(?:\.html?)?\.mdx?$")
_HTML = re.compile(r"(?:/index)?(?:\.html?)?/?$")

Lines = dict[int, bytes]  # each line of text, by its hash

_LONGEST = 600  # characters of Markdown
_MANY = 4
_NO_NAME = re.compile(r"(/(index|default|print|amp))?(\.\w+)?/*$")


# Pages that repeat another under a second URL: print and AMP copies, and Markdown twins.


@lru_cache(maxsize=4096)
def looks_like_copy(url: str) -> bool:
    """Only a hint: such a URL is taken last, so that its original comes first."""
    parts = split(url)
    return bool(_COPY_WORD.search(f"{parts.host.partition('.')[0]}{parts.path}?{parts.query}"))


def is_copy_of(url: str, original: str) -> bool:
    """In a shop for prints or amplifiers, both URLs have the word."""
    return looks_like_copy(url) and not looks_like_copy(original)


def lines_of(markdown: str) -> Lines:
    text = _LINK_TARGET.sub(b"", markdown.encode(errors="replace")).translate(None, _MARKUP)
    return {crc32(line): line for line in text.split()}


def sketch_of(lines: Lines) -> list[int]:
    """What is kept of a document. Lines past the limit count as new, which loses no page."""
    return list(lines)[:_MOST_LINES]


def repeats(later: Lines, earlier: set[int], may_add: bool) -> bool:
    """Whether the later text is most of the earlier one, and says nothing of its own."""
    added = [line for key, line in later.items() if key not in earlier]
    if any(re.search(rb"\d", line) and not _OF_THE_PRINTING.search(line) for line in added):
        return False
    allowed = min(_MOST_ADDED_BYTES, _MOST_ADDED_SHARE * sum(map(len, later.values())))
    is_little = sum(map(len, added)) <= allowed * may_add
    return is_little and 2 * len(earlier & later.keys()) >= len(earlier) > 0


def words_of(markdown: str) -> set[int]:
    """Their hashes. A source and its HTML wrap and mark up their lines differently."""
    text = _LINK_TARGET.sub(b"", markdown.encode(errors="replace")).decode()
    return {crc32(word.encode()) for word in set(_WORD.findall(text.lower()))}


def is_twin(later: set[int], earlier: set[int]) -> bool:
    """Whether two forms of a page, HTML and Markdown, have the same words."""
    is_held = len(later - earlier) <= _MOST_SOURCE_ONLY * len(later)
    return is_held and 2 * len(later & earlier) >= len(earlier) > 0


def is_markdown(url: str) -> bool:
    return url.endswith((".md", ".mdx"))


def twins_of(url: str) -> list[str]:
    """Where a manual would serve a Markdown file as HTML, or an HTML page as Markdown."""
    if is_markdown(url):
        stem, endings = _MARKDOWN.sub("", url, 1), ["", "/", ".html", "/index.html"]
    else:
        stem, endings = _HTML.sub("", url, 1), [".md", ".html.md", "/index.md", "/index.html.md"]
    return [stem + ending for ending in endings]


# A short page that many unrelated URLs give stands in for them, in whatever language.


class Sighting(NamedTuple):
    hash: str
    url: str
    is_seed: bool


def is_short(markdown: str) -> bool:
    return len(markdown) <= _LONGEST


def sighting_in(visit: Visit) -> Sighting | None:
    document = visit.document
    if document is None or visit.reason or not is_short(document.markdown):
        return None
    if _is_alias(document):
        return None
    return Sighting(document.content_hash, document.url, is_seed(visit.hops))


def stands_in(sightings: Collection[Sighting]) -> bool:
    """/v1/faq, /v2/faq and /faq?from=menu are one page. So is a seed that a site falls back on."""
    names = {_name(sighting.url) for sighting in sightings}
    seeds = {_name(sighting.url) for sighting in sightings if sighting.is_seed}
    return len(names) >= _MANY and len(seeds) != 1


def notices(changed: Iterable[tuple[Record, Record]]) -> list[str]:
    """Of pages that have become short, those that gave up their titles and text for one title.

    A notice that names the URL or the request differs on every page, but its title does not. The
    same is true of "Event cancelled", so these are stored, and only count against the run's health.
    """
    by_title: dict[str, dict[str, str]] = {}
    for old, new in changed:
        before, after = (set(record["markdown"].split()) for record in (old, new))
        if old["title"] != new["title"] and 2 * len(before & after) < len(before):
            by_title.setdefault(new["title"], {})[new["url"]] = old["title"]
    groups = [titles for titles in by_title.values() if len(set(titles.values())) >= _MANY]
    return [url for titles in groups for url in titles]


def _is_alias(document: Document) -> bool:
    """It names another page as the real one. Error pages often name the front page."""
    canonical = document.metadata.get("canonical")
    return isinstance(canonical, str) and _name(canonical) not in ("", _name(document.url))


def _name(url: str) -> str:
    return _NO_NAME.sub("", split(url).path.lower(), count=1).rpartition("/")[2]
