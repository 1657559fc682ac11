"""What PDFium tells of a whole file: whether it opens, its outline and its properties."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import date

import pypdfium2
from pypdfium2 import raw

from hivecrawl.core.errors import UnreadableError
from hivecrawl.core.text import one_line
from hivecrawl.extraction.pdf.page_model import Bookmark

_HEADER_WITHIN = 1024
_OBJECT = re.compile(rb"\d \d{1,5} obj\b")
_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)")
# What programs write when the author gave no title.
_NO_TITLE = re.compile(
    r"(?i)(untitled|unknown|no title|title|document|slide|(powerpoint )?presentation)[ -]?\d*"
    r"|microsoft \w+ - .*|.*\.(docx?|pptx?|xlsx?|od[tp]|rtf|pdf|dvi|tex|ps|indd|qx[dp])|\W*"
)
_SCAN_COVERS = 0.3  # of the page
_OUTLINED_TEXT = 200  # shapes, on a page whose letters may have been turned into drawings
_WRITTEN_ON = (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT)


def whole(body: bytes) -> bytes:
    """The file from its header on. liteparse would give any other format to an office program."""
    start = body.find(b"%PDF-", 0, _HEADER_WITHIN)
    if start < 0:
        raise UnreadableError("it is not a PDF file")
    # PDFium would read what is left of a cut file, and say nothing of the rest.
    end = body.rfind(b"%%EOF")
    if end < 0 or _OBJECT.search(body, end):
        raise UnreadableError("the PDF file is truncated")
    return body[start:]


class File:
    def __init__(self, body: bytes) -> None:
        try:
            self._document = pypdfium2.PdfDocument(body)
        except pypdfium2.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise UnreadableError("the PDF file is password-protected") from error
            raise UnreadableError("the PDF file is damaged") from error
        self.pages = len(self._document)
        self.has_form = self._document.get_formtype() != raw.FORMTYPE_NONE

    def close(self) -> None:
        self._document.close()

    def outline(self) -> dict[int, list[Bookmark]]:
        """By the number of the page."""
        outline = defaultdict(list)
        for entry in self._document.get_toc():
            target = entry.get_dest()
            if target is None or (index := target.get_index()) is None:
                continue
            mode, view = target.get_view()
            place = {raw.PDFDEST_VIEW_XYZ: view[1:2], raw.PDFDEST_VIEW_FITH: view[:1]}.get(mode)
            with suppress(UnicodeError):
                height = place[0] if place else None
                outline[index + 1].append(Bookmark(entry.get_title(), entry.level + 1, height))
        return outline

    def title(self) -> str:
        title = self._property("Title")
        return "" if _NO_TITLE.fullmatch(title) else title

    def facts(self) -> dict[str, str]:
        facts = {
            "author": self._property("Author"),
            "description": self._property("Subject"),
            "published": _day(self._property("CreationDate")),
            "modified": _day(self._property("ModDate")),
        }
        return {key: value for key, value in facts.items() if value}

    @contextmanager
    def page(self, number: int) -> Iterator[pypdfium2.PdfPage]:
        """With what its form fields and text boxes show made a part of its text."""
        try:
            with closing(self._document[number - 1]) as page:
                if not (_is_written_on(page) and _flatten(page)):
                    yield page
                    return
            with closing(self._document[number - 1]) as page:
                yield page
        except pypdfium2.PdfiumError as error:
            raise UnreadableError(f"the PDF file is damaged at page {number}") from error

    def is_picture(self, number: int, is_blank: bool) -> bool:
        """Whether images cover much of the page, or many shapes fill one that has no text.

        A scanner may save one page as many strips.
        """
        with self.page(number) as page:
            area, shapes = 0.0, 0
            for part in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH]):
                if part.type == raw.FPDF_PAGEOBJ_PATH:
                    shapes += 1
                    continue
                with suppress(pypdfium2.PdfiumError):
                    area += _area(part)
            is_covered = area > _SCAN_COVERS * page.get_width() * page.get_height()
            return is_covered or (is_blank and shapes > _OUTLINED_TEXT)

    def _property(self, name: str) -> str:
        try:
            return one_line(self._document.get_metadata_value(name))
        except UnicodeError:
            return ""


def _area(image: pypdfium2.PdfObject) -> float:
    """On the page. The forms that hold an image may each scale it."""
    left, bottom, right, top = image.get_bounds()
    area, form = (right - left) * (top - bottom), image.container
    while form is not None:
        scale = form.get_matrix()
        area, form = area * abs(scale.a * scale.d - scale.b * scale.c), form.container
    return float(area)


def _is_written_on(page: pypdfium2.PdfPage) -> bool:
    for n in range(raw.FPDFPage_GetAnnotCount(page.raw)):
        annotation = raw.FPDFPage_GetAnnot(page.raw, n)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        raw.FPDFPage_CloseAnnot(annotation)
        if kind in _WRITTEN_ON:
            return True
    return False


def _flatten(page: pypdfium2.PdfPage) -> bool:
    """It changes only the copy in memory, and shows once the page is loaded again."""
    return bool(raw.FPDFPage_Flatten(page.raw, raw.FLAT_NORMALDISPLAY) == raw.FLATTEN_SUCCESS)


def _day(stamp: str) -> str:
    with suppress(ValueError):
        if found := _DATE.match(stamp):
            return date(*map(int, found.groups())).isoformat()
    return ""
