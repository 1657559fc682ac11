"""The table of formats. The download filter, the workers and `extract` all go by it.

A reader is imported only when a body needs it, so the crawl's own process parses nothing.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from pkgutil import resolve_name
from typing import NamedTuple

from hivecrawl.core import limits
from hivecrawl.core.pages import ExtractOptions, Format, Page
from hivecrawl.core.policy.attachments import ANY_FILE, ATTACHMENTS, may_hide_attachment
from hivecrawl.core.urls.parts import split
from hivecrawl.extraction.openapi import labels as openapi

FOLDER_LISTING = "text/uri-list"
SNIFFED_BYTES = 1445  # the resource header of the MIME Sniffing Standard

Read = Callable[
    [bytes, str, str | None, ExtractOptions], Page
]  # body, URL, Content-Type and choice


class Reader(NamedTuple):
    format: Format
    function: str  # a `Read`, which raises UnreadableError for a body past its limits
    media_types: tuple[str, ...]
    suffixes: tuple[str, ...] = ()  # of the URL's path, for a server that does not know the type
    signature: bytes = b"(?!)"  # a pattern in the first bytes, for one that names none
    is_text: bool = True
    seconds_a_mib: float = 5


def _attachment(name: Format, function: str, signature: bytes, is_text: bool = False) -> Reader:
    seconds = 5 if is_text else 30  # the others are compressed
    function = f"hivecrawl.extraction.{function}"
    return Reader(name, function, *ATTACHMENTS[name], signature, is_text, seconds)


_OPENAPI = Reader(
    "openapi",
    "hivecrawl.extraction.openapi.read:read_openapi",
    openapi.MEDIA_TYPES,
    seconds_a_mib=10,
)
_VIEWER = "hivecrawl.extraction.openapi.viewers:read_viewer"
_OFFICE = "office.read:read_office"
_ZIP_ENTRY = rb"(?s)\APK.*PK\x01\x02.{42}"
_ZIP_TYPE = rb"(?s)\APK\x03\x04.{26}mimetypeapplication/"
_COMPOUND = rb"(?s)\A\xd0\xcf\x11\xe0.*"
_NOTEBOOK = rb'\A\s*\{\s*"(cells"\s*:\s*\[\s*\{[^\0]*"cell_type"|nbformat")'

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
        ("text/plain", "text/x-rst", "text/prs.fallenstein.rst"),
        (".txt", ".text", ".rst", ".log", ".asc"),
        signature=b"",
    ),
    _OPENAPI,
    _attachment("pdf", "pdf.read:read_pdf", rb"\A\s*%PDF-"),
    _attachment("docx", _OFFICE, _ZIP_ENTRY + b"word/"),
    _attachment("pptx", _OFFICE, _ZIP_ENTRY + b"ppt/"),
    _attachment("xlsx", _OFFICE, _ZIP_ENTRY + b"xl/"),
    _attachment("odt", _OFFICE, _ZIP_TYPE + rb"vnd\.oasis\.opendocument\.text"),
    _attachment("ods", _OFFICE, _ZIP_TYPE + rb"vnd\.oasis\.opendocument\.spreadsheet"),
    _attachment("odp", _OFFICE, _ZIP_TYPE + rb"vnd\.oasis\.opendocument\.presentation"),
    _attachment("doc", _OFFICE, _COMPOUND + "WordDocument\0".encode("utf-16-le")),
    _attachment("ppt", _OFFICE, _COMPOUND + "PowerPoint Document\0".encode("utf-16-le")),
    _attachment("xls", _OFFICE, _COMPOUND + "ook\0".encode("utf-16-le")),  # Workbook, or Book
    _attachment("rtf", _OFFICE, rb"\A\{\\rtf"),
    _attachment("epub", _OFFICE, _ZIP_TYPE + rb"epub\+zip"),
    _attachment("csv", "office.delimited:read_csv", b"(?!)", is_text=True),
    _attachment("notebook", "office.notebook:read_notebook", _NOTEBOOK, is_text=True),
]

_BINARY = re.compile(rb"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]|\A(%PDF-|%!PS-|GIF8[79]a|\{\\rtf)")
_CONTAINER = re.compile(rb"\APK\x03\x04|\A\xd0\xcf\x11\xe0|%PDF-")
_HTML_START = re.compile(rb"(?i)\s*<(!doctype html|html)")
_ZIP_DIRECTORY_BYTES = 16384  # the end of an archive names its parts
_MEDIA_TYPE = re.compile(r"[-\w!#$%&'*+.^`|~]+/[-\w!#$%&'*+.^`|~]+", re.ASCII)
_UNKNOWN_TYPES = ("*/*", "unknown/unknown", "application/unknown")
_PROSE_SUFFIXES = (".md", ".markdown", ".rst", ".txt", ".text")
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")


@lru_cache(maxsize=64)
def media_type(content_type: str | None) -> str:
    """`Text/HTML; charset=x` gives `text/html`; one that names no type gives an empty string."""
    media = re.split(r"[;,]", content_type or "", maxsplit=1)[0].strip().lower()
    return media if _MEDIA_TYPE.fullmatch(media) and media not in _UNKNOWN_TYPES else ""


def is_binary(body: bytes) -> bool:
    return not body.startswith(_UTF16_MARKS) and bool(_BINARY.search(body[:SNIFFED_BYTES]))


def reader_for(
    url: str, content_type: str | None, body: bytes, attachments: bool = True
) -> Reader | None:
    media = media_type(content_type)
    found = _attachment_reader(url, media, body) if attachments else None
    return found or _page_reader(url, media, body)


def _attachment_reader(url: str, media: str, body: bytes) -> Reader | None:
    readers = [reader for reader in READERS if reader.format in ATTACHMENTS]
    if media not in ("", "text/plain") and not may_hide_attachment(url, media):
        return next((reader for reader in readers if media in reader.media_types), None)
    is_text, path, ends = not is_binary(body), split(url).path.lower(), body[:SNIFFED_BYTES]
    if body.startswith(b"PK"):
        ends += body[-_ZIP_DIRECTORY_BYTES:]
    elif body.startswith(b"\xd0\xcf"):
        ends = body  # a compound file's directory may lie anywhere
    fitting = [reader for reader in readers if reader.is_text == is_text]
    by_bytes = [reader for reader in fitting if re.search(reader.signature, ends)]
    # A truncated or encrypted file shows only its container.
    is_plausible = not _HTML_START.match(ends) if is_text else _CONTAINER.search(ends)
    by_name = [reader for reader in fitting if is_plausible and path.endswith(reader.suffixes)]
    by_type = [reader for reader in readers if media in reader.media_types]
    return next(iter(by_bytes + by_name + by_type), None)


def _is_prose_download(url: str, media: str) -> bool:
    """nginx and object stores send a file whose suffix they do not know as octet-stream."""
    return bool(ANY_FILE.fullmatch(media)) and split(url).path.lower().endswith(_PROSE_SUFFIXES)


def _page_reader(url: str, media: str, body: bytes) -> Reader | None:
    if media != "text/html" and openapi.looks_like_description(url, media, body):
        return _OPENAPI
    readers = [reader for reader in READERS if reader.format not in ATTACHMENTS]
    # Servers send text/plain for any file they do not know.
    if media not in ("", "text/plain") and not _is_prose_download(url, media):
        return next((reader for reader in readers if media in reader.media_types), None)
    is_text, path, head = not is_binary(body), split(url).path.lower(), body[:SNIFFED_BYTES]
    head = head.replace(b"\0", b"") if is_text else head  # as UTF-16 has them
    fitting = [reader for reader in readers if reader.is_text == is_text]
    by_name = [reader for reader in fitting if path.endswith(reader.suffixes)]
    by_type = [reader for reader in fitting if media in reader.media_types]
    by_bytes = [reader for reader in fitting if re.search(reader.signature, head)]
    return next(iter(by_name + by_type + by_bytes), None)


def format_of(url: str, content_type: str | None, body: bytes) -> Format | None:
    """Among the formats that every crawl reads."""
    reader = reader_for(url, content_type, body, attachments=False)
    return reader.format if reader else None


def may_be_read(
    url: str,
    content_type: str | None,
    as_list: bool,
    attachments: bool = False,
    is_framed: bool = False,
) -> bool:
    """What the headers alone tell. A sitemap or feed is often served as a mere file."""
    media = media_type(content_type)
    readers = (reader for reader in READERS if attachments or reader.format not in ATTACHMENTS)
    if not media or any(media in reader.media_types for reader in readers):
        return True
    if _is_prose_download(url, media) or (attachments and may_hide_attachment(url, media)):
        return True
    if openapi.may_be_description(url, media, is_framed or as_list):
        return True
    is_named = split(url).path.lower().endswith((".xml", ".gz", ".rss", ".atom"))
    is_typed = media.endswith(("/xml", "rss+xml", "atom+xml", "rdf+xml", "gzip"))
    return as_list and (is_typed or (is_named and media.endswith("/octet-stream")))


def reading_seconds(body: bytes, url: str, content_type: str | None) -> float:
    """How long a worker may take over one body."""
    reader = reader_for(url, content_type, body) or READERS[0]
    return limits.READING_SECONDS + reader.seconds_a_mib * len(body) / limits.MIB


def read_page(
    body: bytes,
    url: str,
    content_type: str | None,
    options: ExtractOptions,
    attachments: bool = True,
    openapi_too: bool = True,  # a mirror only saves API descriptions and the pages that show them
) -> Page:
    """The Page comes back without its body, which the caller already has."""
    reader = reader_for(url, content_type, body, attachments)
    if reader and (openapi_too or reader is not _OPENAPI):
        is_viewer = openapi_too and reader.format == "html" and openapi.may_be_viewer(body)
        read: Read = resolve_name(_VIEWER if is_viewer else reader.function)
        return read(body, url, content_type, options)
    reason = f"not text: {media_type(content_type)}"
    return Page(url, "text", content_type, reason=reason, kind="asset")
