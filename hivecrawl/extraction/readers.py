"""The table of formats. The download filter, the workers and `extract` all go by it.

A reader is imported only when a body needs it, so the crawl's own process parses nothing.
"""

import re
from collections.abc import Callable
from pkgutil import resolve_name
from typing import NamedTuple

from hivecrawl.core import limits
from hivecrawl.core.pages import Choice, Format, Page
from hivecrawl.core.urls.parts import split

FOLDER_LISTING = "text/uri-list"
SNIFFED_BYTES = 1445  # the resource header of the MIME Sniffing Standard

Read = Callable[[bytes, str, str | None, Choice], Page]  # body, URL, Content-Type and choice


class Reader(NamedTuple):
    format: Format
    function: str  # a `Read`, which raises UnreadableError for a body past its limits
    media_types: tuple[str, ...]
    suffixes: tuple[str, ...] = ()  # of the URL's path, for a server that does not know the type
    signature: bytes = b"(?!)"  # a pattern in the first bytes, for one that names none
    is_text: bool = True
    seconds_a_mib: float = 5


READERS = [
    Reader(
        "markdown",
        "hivecrawl.extraction.text.read:read_markdown",
        ("text/markdown", "text/x-markdown"),
        (".md", ".markdown", "/llms.txt", "/llms-full.txt"),
    ),
    Reader(
        "html",
        "hivecrawl.extraction.html.read:read_html",
        ("text/html", "application/xhtml+xml"),
        signature=rb"(?i)<(!doctype html|html|head|body|title|meta|div|p|h1|a|table|main)[\s>]",
    ),
    Reader(
        "text",
        "hivecrawl.extraction.text.read:read_text",
        ("text/plain",),
        (".txt", ".text", ".rst", ".log", ".asc"),
        signature=b"",
    ),
    Reader(
        "pdf",
        "hivecrawl.extraction.pdf.read:read_pdf",
        ("application/pdf", "application/x-pdf"),
        (".pdf",),
        signature=rb"\A\s*%PDF-",
        is_text=False,
        seconds_a_mib=30,
    ),
]

_BINARY = re.compile(rb"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]|\A(%PDF-|%!PS-|GIF8[79]a)")
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")


def media_type(content_type: str | None) -> str:
    """`Text/HTML; charset=x` gives `text/html`; a missing header gives an empty string."""
    return re.split(r"[;,]", content_type or "", maxsplit=1)[0].strip().lower()


def is_binary(body: bytes) -> bool:
    return not body.startswith(_UTF16_MARKS) and bool(_BINARY.search(body[:SNIFFED_BYTES]))


def reader_for(url: str, content_type: str | None, body: bytes) -> Reader | None:
    media = media_type(content_type)
    if media not in ("", "text/plain"):  # servers send text/plain for any file they do not know
        return next((reader for reader in READERS if media in reader.media_types), None)
    is_text, path, head = not is_binary(body), split(url).path.lower(), body[:SNIFFED_BYTES]
    head = head.replace(b"\0", b"") if is_text else head  # as UTF-16 has them
    fitting = [reader for reader in READERS if reader.is_text == is_text]
    by_name = [reader for reader in fitting if path.endswith(reader.suffixes)]
    by_type = [reader for reader in fitting if media in reader.media_types]
    by_bytes = [reader for reader in fitting if re.search(reader.signature, head)]
    return next(iter(by_name + by_type + by_bytes), None)


def format_of(url: str, content_type: str | None, body: bytes) -> Format | None:
    reader = reader_for(url, content_type, body)
    return reader.format if reader else None


def may_be_read(url: str, content_type: str | None, as_list: bool) -> bool:
    """What the headers alone tell. A sitemap or feed is often served as a mere file."""
    media = media_type(content_type)
    if not media or any(media in reader.media_types for reader in READERS):
        return True
    is_named = split(url).path.lower().endswith((".xml", ".gz", ".rss", ".atom"))
    is_typed = media.endswith(("/xml", "rss+xml", "atom+xml", "rdf+xml", "gzip"))
    return as_list and (is_typed or (is_named and media.endswith("/octet-stream")))


def reading_seconds(body: bytes, url: str, content_type: str | None) -> float:
    """How long a worker may take over one body."""
    reader = reader_for(url, content_type, body) or READERS[-1]
    return limits.READING_SECONDS + reader.seconds_a_mib * len(body) / limits.MIB


def read_page(body: bytes, url: str, content_type: str | None, choice: Choice) -> Page:
    """The Page comes back without its body, which the caller already has."""
    if reader := reader_for(url, content_type, body):
        read: Read = resolve_name(reader.function)
        return read(body, url, content_type, choice)
    reason = f"not text: {media_type(content_type)}"
    return Page(url, "text", content_type, reason=reason, kind="asset")
