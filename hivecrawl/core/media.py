"""Which responses are text, and in which format."""

import re

from hivecrawl.core.pages import Format
from hivecrawl.core.urls.parts import split

FOLDER_LISTING = "text/uri-list"

_FORMATS: dict[str, Format] = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "text/plain": "text",
    "text/markdown": "markdown",
    "text/x-markdown": "markdown",
}
_MARKDOWN_SUFFIXES = (".md", ".markdown", "/llms.txt", "/llms-full.txt")
_TEXT_SUFFIXES = (".txt", ".text", ".rst", ".log", ".asc")
SNIFFED_BYTES = 1445  # the resource header of the MIME Sniffing Standard
_BINARY = re.compile(rb"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]|\A(%PDF-|%!PS-|GIF8[79]a)")
_TAG = re.compile(rb"<(!doctype html|html|head|body|title|meta|div|p|h1|a|table|main)[\s>]", re.I)
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")


def media_type(content_type: str | None) -> str:
    """`Text/HTML; charset=x` gives `text/html`; a missing header gives an empty string."""
    return re.split(r"[;,]", content_type or "", maxsplit=1)[0].strip().lower()


def may_be_textual(content_type: str | None) -> bool:
    """What can be told from the headers alone."""
    media = media_type(content_type)
    return not media or media in _FORMATS


def is_binary(body: bytes) -> bool:
    return not body.startswith(_UTF16_MARKS) and bool(_BINARY.search(body[:SNIFFED_BYTES]))


def format_of(url: str, content_type: str | None, body: bytes) -> Format | None:
    """The format to read a body in, or None if it is not text."""
    media, path = media_type(content_type), split(url).path.lower()
    declared = _FORMATS.get(media)
    if media and declared != "text":
        return declared
    if is_binary(body):  # servers send text/plain for any file they do not know
        return None
    if path.endswith(_MARKDOWN_SUFFIXES):
        return "markdown"
    if declared or path.endswith(_TEXT_SUFFIXES):
        return "text"
    return "html" if _TAG.search(body[:SNIFFED_BYTES].replace(b"\0", b"")) else "text"


def may_be_list(url: str, content_type: str | None) -> bool:
    """Whether the headers allow for a sitemap or feed, which is often served as a mere file."""
    media = media_type(content_type)
    if media.endswith(("/xml", "rss+xml", "atom+xml", "rdf+xml", "gzip")):
        return True
    path = split(url).path.lower()
    return media.endswith("/octet-stream") and path.endswith((".xml", ".gz", ".rss", ".atom"))
