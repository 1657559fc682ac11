"""What PDFium tells of a whole file: whether it opens, its outline and its properties."""

import re
from collections import defaultdict
from contextlib import suppress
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

    def is_picture(self, number: int) -> bool:
        """Whether images cover much of the page. A scanner may save one page as many strips."""
        try:
            page = self._document[number - 1]
        except pypdfium2.PdfiumError as error:
            raise UnreadableError(f"the PDF file is damaged at page {number}") from error
        try:
            area = 0.0
            for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
                with suppress(pypdfium2.PdfiumError):
                    left, bottom, right, top = image.get_bounds()
                    area += (right - left) * (top - bottom)
            return bool(area > _SCAN_COVERS * page.get_width() * page.get_height())
        finally:
            page.close()

    def _property(self, name: str) -> str:
        try:
            return one_line(self._document.get_metadata_value(name))
        except UnicodeError:
            return ""


def _day(stamp: str) -> str:
    with suppress(ValueError):
        if found := _DATE.match(stamp):
            return date(*map(int, found.groups())).isoformat()
    return ""
