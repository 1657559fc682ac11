"""Which bodies can name URLs, and edits that leave the rest of their text as it was."""

import re
from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import Literal, NamedTuple

from w3lib.encoding import html_to_unicode, resolve_encoding

from hivecrawl.core.decoding import text_to_unicode, xml_to_unicode
from hivecrawl.core.urls.parts import split
from hivecrawl.extraction.readers import format_of, media_type

Syntax = Literal["html", "xhtml", "svg", "css"]

VAGUE_TYPES = ("", "text/plain", "application/octet-stream", "binary/octet-stream")
CHARSET_RULE = re.compile(r'@charset "([\w.:-]{1,40})";', re.ASCII)

_BY_TYPE: dict[str, Syntax] = {
    "text/html": "html",
    "application/xhtml+xml": "xhtml",
    "image/svg+xml": "svg",
    "text/css": "css",
}
_BY_SUFFIX: dict[str, Syntax] = {"css": "css", "svg": "svg"}


# Changes to a source text that leave the rest of it as it was written.


class Role(Enum):
    EMBED = auto()
    FRAME = auto()
    LINK = auto()
    MENTION = auto()  # named, but neither shown nor followed: a form's action, a <link rel=next>


# Is shown each reference as written, and gives the text to put in its place.
Visitor = Callable[[str, Role], str]


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def edited(text: str, edits: Iterable[Edit]) -> str:
    pieces, done = [], 0
    for edit in sorted(edits):
        pieces += [text[done : edit.start], edit.text]
        done = edit.end
    return "".join([*pieces, text[done:]])


# Which bodies can name URLs, and their text.


class Source(NamedTuple):
    syntax: Syntax
    encoding: str
    text: str


def syntax_of(url: str, content_type: str | None, body: bytes) -> Syntax | None:
    """The body counts only when there is no Content-Type."""
    media = media_type(content_type)
    if media not in VAGUE_TYPES:
        return _BY_TYPE.get(media)
    by_suffix = _BY_SUFFIX.get(split(url).path.rpartition(".")[2].lower())
    return by_suffix or ("html" if format_of(url, content_type, body) == "html" else None)


def read_source(url: str, content_type: str | None, body: bytes) -> Source | None:
    syntax = syntax_of(url, content_type, body)
    if syntax is None:
        return None
    if syntax == "css":
        encoding, text = text_to_unicode(content_type, body, url, _charset_rule(body))
    elif syntax == "svg":
        encoding, text = xml_to_unicode(content_type, body, url)
    else:
        encoding, text = html_to_unicode(content_type, body, url=url)
    # Browsers refuse a few encodings, whose whole text they replace with one character.
    return None if encoding == "replacement" else Source(syntax, encoding, text)


def _charset_rule(css: bytes) -> str | None:
    rule = CHARSET_RULE.match(css[:64].decode("latin-1"))
    encoding = resolve_encoding(rule[1]) if rule else None
    return "utf-8" if encoding and encoding.startswith("utf-16") else encoding
