"""The ZIP archive around an Office file or e-book: whether it can be read, and its properties."""

import io
import re
import zipfile
import zlib
from datetime import date

from lxml import etree

from hivecrawl.core import limits
from hivecrawl.core.errors import UnreadableError
from hivecrawl.core.text import one_line

PROTECTED = "it is password-protected"

_PROPERTIES = re.compile(r"docProps/core\.xml|meta\.xml|.*\.opf")
_ELEMENTS = {
    "title": ("title",),
    "author": ("initial-creator", "creator"),
    "description": ("description",),
    "language": ("language",),
    "published": ("created", "creation-date", "date"),
    "modified": ("modified",),
}
_PLACEHOLDER = re.compile(r"(?i)untitled|unknown|(powerpoint )?presentation\d*|word document")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError)


def open_package(body: bytes) -> zipfile.ZipFile:
    """Only its directory is read here, so a bomb is refused before any of it is unpacked."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(body))
    except _DAMAGE:
        raise UnreadableError("it is truncated or damaged: its archive has no directory") from None
    if any(entry.flag_bits & 1 for entry in archive.infolist()):
        raise UnreadableError(PROTECTED)
    if sum(entry.file_size for entry in archive.infolist()) > limits.ARCHIVE_BYTES:
        limit = limits.ARCHIVE_BYTES // limits.MIB
        raise UnreadableError(f"unpacked, it is over the limit of {limit} MiB")
    return archive


def is_rights_managed(archive: zipfile.ZipFile) -> bool:
    """Whether an e-book's chapters are encrypted. Many free ones encrypt only their fonts."""
    listed = _part(archive, "META-INF/encryption.xml")
    return bool(re.search(rb"""URI=["'][^"']*\.x?html?["']""", listed))


def properties(archive: zipfile.ZipFile) -> dict[str, str]:
    """The title and metadata. All three families of formats use Dublin Core's names."""
    name = next(filter(_PROPERTIES.fullmatch, archive.namelist()), "")
    try:
        root = etree.fromstring(_part(archive, name), etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError:
        return {}
    found = {}
    for key, elements in _ELEMENTS.items():
        texts = (one_line(root.findtext(f".//{{*}}{element}") or "") for element in elements)
        text = next(filter(None, texts), "")
        text = _day(text) if key in ("published", "modified") else text
        if text and not _PLACEHOLDER.fullmatch(text):
            found[key] = text
    return found


def _part(archive: zipfile.ZipFile, name: str) -> bytes:
    try:
        with archive.open(name) as part:
            return part.read(limits.MIB)
    except (KeyError, *_DAMAGE):
        return b""


def _day(text: str) -> str:
    try:
        return date.fromisoformat(text[:10]).isoformat()
    except ValueError:
        return ""
