"""Read a DOCX, PPTX, XLSX, ODT or EPUB file into a Page."""

import anydoc

from hivecrawl.core.errors import UnreadableError
from hivecrawl.core.pages import ExtractOptions, Page
from hivecrawl.extraction.office import package
from hivecrawl.extraction.office.anydoc_html import html_of
from hivecrawl.extraction.office.writing import add_html, as_title, finished
from hivecrawl.extraction.readers import reader_for

_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")


def read_office(body: bytes, url: str, content_type: str | None, _: ExtractOptions) -> Page:
    reader = reader_for(url, content_type, body)
    assert reader
    if not body.startswith(b"PK"):
        # Office wraps a protected file in its older container.
        is_protected = _ENCRYPTED_STREAM in body
        wrong = f"its bytes are not those of a {reader.format} file"
        raise UnreadableError(package.PROTECTED if is_protected else wrong)
    with package.open_package(body) as archive:
        if package.is_rights_managed(archive):
            raise UnreadableError("it is protected by DRM")
        metadata = package.properties(archive)
    page = Page(url, reader.format, content_type, title=as_title(metadata.pop("title", "")))
    page.metadata = metadata
    return finished(page, [add_html(page, html_of(_parsed(body), reader.format == "epub"))])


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
