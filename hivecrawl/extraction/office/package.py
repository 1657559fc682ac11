"""The ZIP archive around an Office file or e-book: its checks, its properties and its parts."""

import io
import posixpath
import re
import zipfile
import zlib
from datetime import date
from typing import Any

from lxml import etree

from hivecrawl.core import limits
from hivecrawl.core.errors import UnreadableError
from hivecrawl.core.text import one_line

PROTECTED = "it is password-protected"

Element = Any  # of lxml, which has no type annotations

_PROPERTIES = re.compile(r"docProps/core\.xml|meta\.xml|.*\.opf")
_ELEMENTS = {
    "title": ("title",),
    "author": ("initial-creator", "creator"),
    "description": ("description",),
    "language": ("language",),
    "published": ("created", "creation-date", "date"),
    "modified": ("modified",),
}
_PLACEHOLDER = re.compile(
    r"(?i)untitled|unknown|(powerpoint )?presentation\d*|word document|slide 1|no slide title"
)
_MOST_TAGS = 4_000_000  # anydoc refuses a part with more, so no tree is built for it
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
        found[key] = next(filter(None, texts), "")
    return telling(found)


def telling(found: dict[str, str]) -> dict[str, str]:
    """The properties without those that a program filled in, and with dates as days."""
    days = {key: _day(found[key]) for key in ("published", "modified") if key in found}
    pairs = (found | days).items()
    return {key: text for key, text in pairs if text and not _PLACEHOLDER.fullmatch(text)}


class Parts:
    """An archive's parts, to be revised before they are parsed."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self.names = dict.fromkeys(archive.namelist())
        self.revised: dict[str, bytes] = {}

    def read(self, name: str) -> bytes:
        try:
            return self._archive.read(name) if name in self.names else b""
        except _DAMAGE:
            raise UnreadableError(f"it is damaged: {one_line(name)} cannot be unpacked") from None

    def tree(self, name: str, *signs: bytes) -> Element | None:
        """None if it has none of the signs, or is not XML. The parser is the judge of that."""
        data = self.read(name)
        if (signs and not any(sign in data for sign in signs)) or data.count(b"<") > _MOST_TAGS:
            return None
        try:
            return etree.fromstring(data, etree.XMLParser(resolve_entities=False))
        except etree.XMLSyntaxError:
            return None

    def find(self, name: str, tag: str) -> list[Element]:
        root = self.tree(name)
        return [] if root is None else list(root.iter(tag))

    def save(self, name: str, root: Element) -> None:
        self.revised[name] = etree.tostring(root, encoding="utf-8")

    def related(self, name: str) -> dict[str, str]:
        """The parts and URLs that a part of an OOXML file refers to, by their ids."""
        folder, file = posixpath.split(name)
        found = {}
        for each in self.find(posixpath.join(folder, "_rels", f"{file}.rels"), "{*}Relationship"):
            target = each.get("Target", "")
            if each.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join("/", folder, target)).lstrip("/")
            found[each.get("Id", "")] = target
        return found

    def packed(self) -> bytes:
        with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
            for name in filter(None, self.names):
                archive.writestr(name, self.revised.get(name) or self._intact(name))
        return data.getvalue()

    def _intact(self, name: str) -> bytes:
        """A damaged picture costs no text."""
        try:
            return self.read(name)
        except UnreadableError:
            if name.endswith(("xml", "html", ".rels")):
                raise
            return b""


def attribute(element: Element | None, name: str) -> str:
    """In any namespace, as the strict form of OOXML has its own."""
    pairs = () if element is None else element.items()
    return next((value for key, value in pairs if key.rpartition("}")[2] == name), "")


def number(text: str | None, default: int = 0) -> int:
    return int(text) if text and re.fullmatch(r"-?[0-9]{1,18}", text) else default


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
