"""Markdown as lines and words, for comparing pages by hashes."""

import re
from zlib import crc32

_LINK_TARGET = re.compile(rb"\]\([^)\n]*\)")
_MARKUP = b" \t#*_`>[]!\\|"
_WORD = re.compile(r"[^\W_]+")
_MOST_SOURCE_ONLY = 0.2  # of a Markdown file's words, such as its directives and components

IMAGE = re.compile(r"!\[(?:\\.|[^\[\]\\])*+\]\(([^\s)]*+)[^)]*+\)")
LINK = re.compile(r"\[((?:\\.|[^\[\]\\])*+)\]\(<?([^\s)>]++)[^)]*+\)")  # its label and target
CODE_BLOCK = re.compile(r"^(`{3,}+).*?(?:^\1$|\Z)", re.DOTALL | re.MULTILINE)
TIMESTAMP = re.compile(r"(?:19|20)\d\d\b.{0,20}\d:\d\d|\d:\d\d.{0,30}\b(?:19|20)\d\d")
HEADING = re.compile(r"[\s>]*+(?:(?:[-*+]|\d+[.)]) +)?(#{1,6}) (.*)")  # its marks and text


def key_of(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def bare(markdown: str) -> bytes:
    """The text without its markup, its spaces and the targets of its links."""
    return _LINK_TARGET.sub(b"", markdown.encode(errors="replace")).translate(None, _MARKUP)


def lines_of(markdown: str) -> dict[int, bytes]:
    """Each bare line, by its hash."""
    return {crc32(line): line for line in bare(markdown).split()}


def words_in(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def words_of(markdown: str) -> set[int]:
    """The hash of each word. Lines would not do: a source and its HTML wrap them differently."""
    text = _LINK_TARGET.sub(b"", markdown.encode(errors="replace")).decode()
    return {crc32(word.encode()) for word in set(words_in(text))}


def repeats_words(later: set[int], earlier: set[int]) -> bool:
    """Whether the later text has half of the earlier one's words, and few others."""
    adds_little = len(later - earlier) <= _MOST_SOURCE_ONLY * len(later)
    return adds_little and 2 * len(later & earlier) >= len(earlier) > 0


def unlinked(line: str) -> str:
    """The line without its links and images."""
    return LINK.sub(" ", IMAGE.sub("", line)) if "](" in line else line
