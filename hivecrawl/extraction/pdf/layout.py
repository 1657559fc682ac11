"""The structured reading of a page: liteparse's blocks, and its links and form fields."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from liteparse import LiteParse
from liteparse.types import AnnotationRect, LayoutBlock, ParsedPage, TextItem, WordBox

from hivecrawl.core.errors import UnreadableError
from hivecrawl.core.text import one_line
from hivecrawl.extraction.pdf.page_model import Box, Kind, Word
from hivecrawl.extraction.pdf.plain import PlainPage, standard

_KINDS: dict[str, Kind] = {
    "heading": "heading",
    "list_item": "item",
    "table": "table",
    "grid_fallback": "table",
}
_FORMULA = r"\$(?=[^$]{0,400}?(?:[_^]\{|\\[a-zA-Z]))[^$]{1,400}\$"  # as liteparse writes one
_WORD = re.compile(rf"({_FORMULA})|(?:(?!{_FORMULA})\S)+")
_INLINE_MARKUP = re.compile(
    rf"\\([!-/:-@\[-`{{-~])|({_FORMULA})|(\*{{1,3}}|`|~~)(?=\S)(.{{1,2000}}?)(?<![\s\\])\3"
)
_PASSWORD = 1 << 13  # among a text field's flags

_Place = Callable[[AnnotationRect | TextItem | WordBox], Box]


class Text(NamedTuple):
    text: str
    box: Box | None


class Field(NamedTuple):
    box: Box
    value: str
    is_tick: bool  # a check box or a radio button


@dataclass(slots=True, eq=False)
class Area:
    """Where liteparse sees a block."""

    kind: Kind
    box: Box
    text: str = ""
    level: int = 0
    marker: str = ""
    cells: list[list[Text]] = field(default_factory=list)

    def words(self) -> list[Word]:
        """Its own text, in which each formula is one word."""
        text = one_line(standard(f"{self.marker} {_plain(self.text)}"))
        return [Word(word[0], mark="$" if word[1] else "") for word in _WORD.finditer(text)]


@dataclass(slots=True)
class Layout:
    areas: list[Area] = field(default_factory=list)  # in reading order
    words: list[Text] = field(default_factory=list)  # only if they were asked for
    links: list[Text] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)


class Layouts:
    """Reads a file's pages in batches, from the first on.

    It calls liteparse's native object, since its wrapper copies every run of text into Python.
    """

    def __init__(self, body: bytes, pages: int, has_form: bool) -> None:
        self._body, self._pages, self._has_form = body, pages, has_form
        self._session: Any = None

    def of(self, pages: list[PlainPage]) -> list[Layout]:
        """With positions as on the plain pages."""
        first, last = pages[0].number, pages[-1].number
        doubted = [not p.runs or any(w.is_guessed for r in p.runs for w in r.words) for p in pages]
        try:
            if first == 1:
                parser = self._parser(pages, with_words=any(doubted) or last < self._pages)
                self._session = parser.open_batch_session_bytes(self._body, len(pages))
            batch = self._session.next_batch()
            parsed = batch.result.pages if batch else []
            if first > 1 and any(page.rotation for page in pages):  # the session did not know
                parser = self._parser(pages, any(doubted), f"{first}-{last}")
                parsed = parser.parse_bytes(self._body).pages
        except RuntimeError as error:
            raise UnreadableError(f"the PDF file is damaged: {one_line(str(error))}") from error
        if len(parsed) != len(pages):
            raise UnreadableError(f"the PDF file is damaged between pages {first} and {last}")
        return list(map(_layout, parsed, pages, doubted))

    def _parser(self, pages: list[PlainPage], with_words: bool, only: str | None = None) -> Any:
        return LiteParse(
            ocr_enabled=False,
            max_pages=self._pages,
            target_pages=only,
            page_orientation_corrections=[(p.number, p.rotation) for p in pages if p.rotation],
            image_mode="off",
            quiet=True,
            extract_blocks=True,
            emit_word_boxes=with_words,
            extract_annotations=True,
            extract_form_fields=self._has_form,
            extract_links=False,
            keep_headers_footers=True,
        )._native


def _layout(page: ParsedPage, plain: PlainPage, with_words: bool) -> Layout:
    scale = plain.width / page.width if page.width and plain.runs else 1  # a page may set its unit

    def place(area: AnnotationRect | TextItem | WordBox) -> Box:
        left, top, width = area.x * scale, area.y * scale, area.width * scale
        left = plain.width - left - width if plain.is_mirrored else left
        return Box(left, top, left + width, top + area.height * scale)

    blocks = (block for block in page.blocks or [] if block.kind not in ("rule", "figure"))
    layout = Layout([_area(block, place(block.bbox), place) for block in blocks if block.bbox])
    for link in page.annotations or []:
        if link.uri:
            boxes = [place(area) for area in link.quadpoint_rects or filter(None, [link.rect])]
            layout.links += [Text(link.uri, box) for box in boxes] or [Text(link.uri, None)]
    for item in page.text_items if with_words else ():
        parts: list[WordBox] | list[TextItem] = item.words or [item]
        layout.words += [Text(standard(word.text).strip(), place(word)) for word in parts]
    fields: list[Any] = page.form_fields or []
    layout.fields = [_field(found, place(found.rect)) for found in fields if found.rect]
    return layout


def _area(block: LayoutBlock, box: Box, place: _Place) -> Area:
    area = Area(_KINDS.get(block.kind, "paragraph"), box, block.text or "", block.level or 0)
    area.marker = block.marker or ""
    for row in filter(None, [block.header, *(block.rows or [])]):
        area.cells.append(
            [Text(cell.text, place(cell.bbox) if cell.bbox else None) for cell in row]
        )
    return area


def _field(found: Any, box: Box) -> Field:
    if found.field_type in ("checkbox", "radio"):
        return Field(box, "☒" if found.checked else "", True)
    is_shown = (
        found.field_type in ("text", "combobox", "listbox") and not found.field_flags & _PASSWORD
    )
    value = ", ".join(found.selected_options) or found.value or ""
    return Field(box, one_line(standard(value)) if is_shown else "", False)


def _plain(markdown: str) -> str:
    return _INLINE_MARKUP.sub(lambda found: found[1] or found[2] or _plain(found[4]), markdown)
