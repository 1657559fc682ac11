"""Which bodies can name URLs, and their text."""

import re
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
