"""Pages that repeat another under a second URL: print and AMP copies, and Markdown twins."""

import re
from functools import lru_cache
from zlib import crc32

from hivecrawl.core.urls.parts import split

_COPY_WORD = re.compile(
    r"(?<![a-z])(?:amp(?:html)?|print(?:able|er|view|page|friendly)?)(?![a-z;])", re.IGNORECASE
)
_LINK_TARGET = re.compile(rb"\]\([^)\n]*\)")
_MARKUP = b" \t#*_`>[]!\\|"
_MOST_LINES = 2000
# What a copy may add, such as "Printed from ...".
_MOST_ADDED_BYTES, _MOST_ADDED_SHARE = 300, 0.2
_MARKDOWN = re.compile(r"(?:/index)?(?:\.html?)?\.mdx?$")
_HTML = re.compile(r"(?:/index)?(?:\.html?)?/?$")

Lines = dict[int, int]  # the length of each line of text, by its hash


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
    return {crc32(line): len(line) for line in text.split()}


def sketch_of(lines: Lines) -> list[int]:
    """What is kept of a document. Lines past the limit count as new, which loses no page."""
    return list(lines)[:_MOST_LINES]


def repeats(later: Lines, earlier: set[int], may_add: bool) -> bool:
    """Whether the later text is most of the earlier one, and says nothing of its own."""
    added = sum(length for line, length in later.items() if line not in earlier)
    allowed = min(_MOST_ADDED_BYTES, _MOST_ADDED_SHARE * sum(later.values())) if may_add else 0
    return added <= allowed and 2 * len(earlier & later.keys()) >= len(earlier) > 0


def is_markdown(url: str) -> bool:
    return url.endswith((".md", ".mdx"))


def twins_of(url: str) -> list[str]:
    """Where a manual would serve a Markdown file as HTML, or an HTML page as Markdown."""
    if is_markdown(url):
        stem, endings = _MARKDOWN.sub("", url, 1), ["", "/", ".html", "/index.html"]
    else:
        stem, endings = _HTML.sub("", url, 1), [".md", ".html.md", "/index.md", "/index.html.md"]
    return [stem + ending for ending in endings]
