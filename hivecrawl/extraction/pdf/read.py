"""Read a PDF file into a Page."""

from collections.abc import Iterator
from contextlib import closing
from functools import cache, partial
from threading import Lock

from hivecrawl.core import limits
from hivecrawl.core.errors import UnreadableError
from hivecrawl.core.pages import ExtractOptions, Link, Page
from hivecrawl.extraction.pdf.code import with_listings
from hivecrawl.extraction.pdf.compare import sheet_of
from hivecrawl.extraction.pdf.file import File, whole
from hivecrawl.extraction.pdf.fonts import Fonts
from hivecrawl.extraction.pdf.headings import Headings
from hivecrawl.extraction.pdf.joining import joined
from hivecrawl.extraction.pdf.layout import read_layouts
from hivecrawl.extraction.pdf.margins import Margins
from hivecrawl.extraction.pdf.page_model import Sheet
from hivecrawl.extraction.pdf.plain import read_plain
from hivecrawl.extraction.pdf.prose import Prose
from hivecrawl.extraction.pdf.tables import with_tables
from hivecrawl.extraction.pdf.writer import Writer
from hivecrawl.extraction.text.markdown.inline import target

_PDFIUM = Lock()  # it is not thread-safe
_PAGES_AT_ONCE = 100
_STAMP_WORDS = 5  # that a scanner or an archive may add to a scan
_SCHEMES = ("http:", "https:", "ftp:", "mailto:", "tel:")


def read_pdf(body: bytes, url: str, content_type: str | None, _: ExtractOptions) -> Page:
    body = whole(body)
    with _PDFIUM, closing(File(body)) as file:
        return _read(body, file, Page(url, "pdf", content_type))


def _read(body: bytes, file: File, page: Page) -> Page:
    resolve = cache(partial(_absolute, page.url))
    margins, fonts, headings, prose = Margins(file.pages), Fonts(), Headings(file.outline()), Prose(resolve)
    writer = Writer(prose)
    urls: dict[str | None, None] = {}
    scans = 0
    for sheets in _batches(body, file):
        margins.learn(sheets)
        fonts.learn(sheets)
        prose.learn(sheets)
        prose.has_code = not fonts.is_typewritten
        for sheet in sheets:
            margins.clear(sheet)
            scans += _word_count(sheet) <= _STAMP_WORDS and file.is_picture(sheet.number, not sheet.blocks)
            urls |= dict.fromkeys(map(resolve, sheet.urls))
            sheet.blocks = joined(sheet.blocks)
            fonts.mark(sheet)
            headings.promote(sheet)
        writer.learn(sheets)
        for sheet in sheets:
            sheet.blocks = with_tables(sheet.blocks)
            sheet.blocks = with_listings(sheet.blocks, fonts.is_typewritten)
            headings.demote(sheet)
            writer.add(sheet)
    page.markdown = writer.finish(file.pages)
    if scans and (scans == file.pages or not page.markdown):
        raise UnreadableError("the PDF file is scanned: its pages are pictures, and need OCR")
    if not page.markdown:
        raise UnreadableError("the PDF file holds no text")
    if len(urls) > limits.LINKS_ON_A_PAGE:
        raise UnreadableError(f"it has more than the limit of {limits.LINKS_ON_A_PAGE:,} links")
    page.title = file.title() or writer.first_heading
    page.links = [Link(url, in_content=True) for url in urls if url]
    counts = {"pages": file.pages, "scanned_pages": scans, "page_offsets": writer.page_offsets}
    page.metadata = {**file.facts(), **counts}
    return page


def _batches(body: bytes, file: File) -> Iterator[list[Sheet]]:
    """Some pages at a time, since a page's words take far more memory than its Markdown."""
    for first in range(1, file.pages + 1, _PAGES_AT_ONCE):
        pages = []
        for number in range(first, min(file.pages + 1, first + _PAGES_AT_ONCE)):
            with file.page(number) as page:
                pages.append(read_plain(page, number))
        yield list(map(sheet_of, pages, read_layouts(body, pages, file.has_form)))


def _absolute(base: str, href: str) -> str | None:
    url = target(base, href)
    return url if url and url.startswith(_SCHEMES) else None


def _word_count(sheet: Sheet) -> int:
    return sum(len(line.words) for block in sheet.blocks for line in block.lines)
