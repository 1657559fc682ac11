"""Read a PDF file into a Page."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache, partial
from statistics import mean
from threading import Lock

from hivecrawl.core import limits
from hivecrawl.core.errors import UnreadableError
from hivecrawl.core.ocr import ocr_seconds
from hivecrawl.core.pages import ExtractOptions, Link, Page
from hivecrawl.extraction.pdf.code import with_listings
from hivecrawl.extraction.pdf.compare import sheet_of
from hivecrawl.extraction.pdf.file import File, whole
from hivecrawl.extraction.pdf.fonts import Fonts
from hivecrawl.extraction.pdf.headings import Headings
from hivecrawl.extraction.pdf.joining import joined
from hivecrawl.extraction.pdf.layout import Layout, Layouts
from hivecrawl.extraction.pdf.margins import Margins
from hivecrawl.extraction.pdf.ocr import Ocr
from hivecrawl.extraction.pdf.page_model import Sheet
from hivecrawl.extraction.pdf.plain import read_plain
from hivecrawl.extraction.pdf.prose import Prose
from hivecrawl.extraction.pdf.tables import with_tables
from hivecrawl.extraction.pdf.writer import Writer
from hivecrawl.extraction.text.markdown.inline import target

_PDFIUM = Lock()  # it is not thread-safe
_PAGES_AT_ONCE = 100
_STAMP_WORDS = 5  # that a scanner or an archive may add to a scan
_STAMP_MARGIN = 0.06  # of the page's height
_MOST_LOST = 0.1  # of a page's characters, or it counts as missing
_SCHEMES = ("http:", "https:", "ftp:", "mailto:", "tel:")


@dataclass(slots=True)
class _Unread:
    """The numbers of the pages that have no usable text of their own."""

    scanned: list[int] = field(default_factory=list)
    missing: dict[int, float] = field(default_factory=dict)  # with the share that each lost
    recognised: list[int] = field(default_factory=list)


def read_pdf(body: bytes, url: str, content_type: str | None, options: ExtractOptions) -> Page:
    body = whole(body)
    with _PDFIUM, closing(File(body)) as file:
        ocr = (
            None if options.ocr == "off" else Ocr(options.ocr, options.ocr_data, ocr_seconds(body))
        )
        return _read(body, file, ocr, Page(url, "pdf", content_type))


def _read(body: bytes, file: File, ocr: Ocr | None, page: Page) -> Page:
    resolve = cache(partial(_absolute, page.url))
    margins, fonts, headings = Margins(file.pages), Fonts(), Headings(file.outline())
    prose, unread = Prose(resolve), _Unread()
    writer = Writer(prose)
    urls: dict[str | None, None] = {}
    for sheets in _batches(body, file):
        margins.remove(sheets)
        urls |= dict.fromkeys(resolve(url) for sheet in sheets for url in sheet.urls)
        if recognised := _recognised(sheets, file, ocr, unread):
            margins.remove(list(recognised.values()))
        sheets = [recognised.get(sheet.number, sheet) for sheet in sheets]
        fonts.learn(sheets)
        prose.learn(sheets)
        prose.has_code = not fonts.is_typewritten
        for sheet in sheets:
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
    is_lost = len(unread.missing) == file.pages > 0 and mean(unread.missing.values()) > 0.5
    if is_lost or not page.markdown:
        raise UnreadableError(_no_text(unread, bool(ocr)))
    if len(urls) > limits.LINKS_ON_A_PAGE:
        raise UnreadableError(f"it has more than the limit of {limits.LINKS_ON_A_PAGE:,} links")
    page.title = file.title() or writer.first_heading
    page.links = [Link(url, in_content=True) for url in urls if url]
    page.metadata = file.facts() | {
        "pages": file.pages,
        "scanned_pages": len(unread.scanned),
        "missing_pages": list(unread.missing),
        "ocr_pages": unread.recognised,
        "page_offsets": writer.page_offsets,
    }
    return page


def _recognised(
    sheets: list[Sheet], file: File, ocr: Ocr | None, unread: _Unread
) -> dict[int, Sheet]:
    """Notes the pages that have no usable text, and returns those that OCR could read."""
    recognised = {}
    for sheet in sheets:
        number = sheet.number
        is_scan = (
            not sheet.lost and _is_nearly_blank(sheet) and file.is_picture(number, not sheet.blocks)
        )
        if not is_scan and sheet.lost <= _MOST_LOST:
            continue
        unread.scanned += [number] * is_scan
        plain = None
        if ocr and ocr.has_time:
            with file.page(number) as page:
                plain = ocr.read(page, number)
        if plain and sum(len(run.words) for run in plain.runs) > _word_count(sheet) * is_scan:
            recognised[number] = sheet_of(plain, Layout())
            unread.recognised.append(number)
        else:
            unread.missing[number] = 1 if is_scan else sheet.lost
    return recognised


def _no_text(unread: _Unread, has_ocr: bool) -> str:
    if not unread.missing:
        return "the PDF file holds no text"
    is_scanned = len(unread.scanned) > len(unread.missing) / 2
    fault = "is scanned" if is_scanned else "has fonts whose characters cannot be decoded"
    remedy = "OCR found no text in it" if has_ocr else "needs the option ocr, as in ocr=eng"
    return f"the PDF file {fault}, and {remedy}"


def _batches(body: bytes, file: File) -> Iterator[list[Sheet]]:
    """Some pages at a time, since a page's words take far more memory than its Markdown."""
    layouts = Layouts(body, file.pages, file.has_form)
    for first in range(1, file.pages + 1, _PAGES_AT_ONCE):
        pages = []
        for number in range(first, min(file.pages + 1, first + _PAGES_AT_ONCE)):
            with file.page(number) as page:
                pages.append(read_plain(page, number))
        yield list(map(sheet_of, pages, layouts.of(pages)))


def _absolute(base: str, href: str) -> str | None:
    url = target(base, href)
    return url if url and url.startswith(_SCHEMES) else None


def _is_nearly_blank(sheet: Sheet) -> bool:
    """Apart from a line that is stamped along its edge."""
    edge = _STAMP_MARGIN * sheet.height
    lines = (line for block in sheet.blocks if not block.is_turned for line in block.lines)
    inner = (s for s in lines if not s.size or edge < s.bottom < sheet.height - edge)
    return sum(len(line.words) for line in inner) <= _STAMP_WORDS


def _word_count(sheet: Sheet) -> int:
    return sum(len(line.words) for block in sheet.blocks for line in block.lines)
