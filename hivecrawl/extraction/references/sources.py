"""Which bodies can name URLs, and their text."""

import re
from typing import Literal, NamedTuple

from w3lib.encoding import html_to_unicode, http_content_type_encoding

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
    rule = CHARSET_RULE.match(body[:64].decode("latin-1")) if syntax == "css" else None
    if rule and not http_content_type_encoding(content_type) and "utf-16" not in rule[1].lower():
        content_type = f"text/css; charset={rule[1]}"
    encoding, text = html_to_unicode(content_type, body, url=url)
    # Browsers refuse a few encodings, whose whole text they replace with one character.
    return None if encoding == "replacement" else Source(syntax, encoding, text)
