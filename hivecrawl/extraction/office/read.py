"""Read an Office file, an RTF file or an e-book into a Page."""

import re
from collections.abc import Callable
from typing import NamedTuple

import anydoc

from hivecrawl.core.errors import UnreadableError
from hivecrawl.core.pages import ExtractOptions, Format, Page
from hivecrawl.extraction.office import compound, ooxml, package
from hivecrawl.extraction.office.anydoc_html import html_of
from hivecrawl.extraction.office.delimited import read_csv
from hivecrawl.extraction.office.doc import revise_doc
from hivecrawl.extraction.office.epub import revise_epub
from hivecrawl.extraction.office.marks import Extras
from hivecrawl.extraction.office.opendocument import revise_opendocument
from hivecrawl.extraction.office.ppt import revise_ppt
from hivecrawl.extraction.office.rtf import revised_rtf
from hivecrawl.extraction.office.writing import add_html, as_title, finished
from hivecrawl.extraction.office.xls import revise_xls
from hivecrawl.extraction.readers import format_of, is_binary, read_page, reader_for

_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")
_OTHER_MARKUP = re.compile(rb"(?i)\W*(mime-version:|\?xml(?!.*<html))", re.DOTALL)
_PACKAGES: dict[Format, Callable[[package.Parts, Extras], None]] = {
    "docx": ooxml.revise_docx,
    "pptx": ooxml.revise_pptx,
    "xlsx": ooxml.revise_xlsx,
    "odt": revise_opendocument,
    "ods": revise_opendocument,
    "odp": revise_opendocument,
    "epub": revise_epub,
}
_STREAMS: dict[str, tuple[Format, Callable[[compound.Streams, Extras], None]]] = {
    "worddocument": ("doc", revise_doc),
    "powerpoint document": ("ppt", revise_ppt),
    "workbook": ("xls", revise_xls),
    "book": ("xls", revise_xls),
}


class _File(NamedTuple):
    format: Format  # by its bytes, whatever it is called
    body: bytes  # revised for the parser
    metadata: dict[str, str]


def read_office(body: bytes, url: str, content_type: str | None, options: ExtractOptions) -> Page:
    reader, extras = reader_for(url, content_type, body), Extras()
    assert reader
    if body.startswith(b"PK"):
        file = _from_package(body, reader.format, extras)
    elif body.startswith(compound.MAGIC[:4]):
        file = _from_compound(body, reader.format, extras)
    elif body.startswith(rb"{\rtf"):
        file = _File("rtf", revised_rtf(body), {})
    else:
        return _read_export(body, url, reader.format, options, content_type)
    page = Page(url, file.format, content_type, title=as_title(file.metadata.pop("title", "")))
    page.metadata = file.metadata
    html = html_of(_parsed(file.body), extras, is_book=file.format == "epub")
    return finished(page, [add_html(page, html)])


def _from_package(body: bytes, named: Format, extras: Extras) -> _File:
    with package.open_package(body) as archive:
        if package.is_rights_managed(archive):
            raise UnreadableError("it is protected by DRM")
        found = anydoc.format_from_bytes(body)
        format, parts = next((n for n in _PACKAGES if n == found), named), package.Parts(archive)
        if format in _PACKAGES:
            _PACKAGES[format](parts, extras)
        return _File(format, parts.packed() if parts.revised else body, package.properties(archive))


def _from_compound(body: bytes, named: Format, extras: Extras) -> _File:
    if _ENCRYPTED_STREAM in body and not anydoc.format_from_bytes(body):
        raise UnreadableError(package.PROTECTED)  # a newer file, which Office wraps in this way
    streams, metadata = compound.unpacked(body)
    for name, (format, revise) in _STREAMS.items():
        if name in streams:
            revise(streams, extras)
            return _File(format, compound.packed(streams), metadata)
    raise _not_of(named)


def _read_export(
    body: bytes, url: str, named: Format, options: ExtractOptions, content_type: str | None
) -> Page:
    """Many sites offer HTML or CSV as a Word or Excel file, since those programs open it."""
    if named not in ("doc", "xls") or is_binary(body) or _OTHER_MARKUP.match(body[:2000]):
        raise _not_of(named)
    if format_of("about:blank", None, body) == "html":
        page = read_page(body, url, "text/html", options)
        page.format, page.content_type = named, content_type
        return page
    if named == "xls":
        return read_csv(body, url, content_type, options)
    raise _not_of(named)


def _not_of(named: Format) -> UnreadableError:
    return UnreadableError(f"its bytes are not those of a {named} file")


def _parsed(body: bytes) -> anydoc.Document:
    """`to_markdown` and `to_markdown_bytes` can upload a file for OCR. `to_document` cannot."""
    try:
        return anydoc.to_document(body)
    except anydoc.EncryptedError:
        raise UnreadableError(package.PROTECTED) from None
    except anydoc.ResourceLimitError as error:
        raise UnreadableError(f"unpacked, it is over a limit: {error}") from None
    except anydoc.ConvertError as error:
        raise UnreadableError(f"it is damaged: {error}") from None
