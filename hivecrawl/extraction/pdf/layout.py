"""liteparse's blocks, each with the words of the page that it was made from."""

import re
import unicodedata
from collections.abc import Iterator

from liteparse import LiteParse, ParseError
from liteparse.types import AnnotationRect, LayoutBlock, ParsedPage, TextItem, WordBox

from hivecrawl.core.errors import UnreadableError
from hivecrawl.core.text import one_line
from hivecrawl.extraction.pdf.margins import FEWEST_PAGES
from hivecrawl.extraction.pdf.page_model import Block, Kind, Line, Sheet, Word, letters, rows_of

_PAGES_AT_ONCE = 100
_KINDS: dict[str, Kind] = {"heading": "heading", "list_item": "item", "table": "table"}
_CHARACTERS = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_CHARACTERS |= {0x02: "-", 0xAD: "-"}  # as a hyphen at the end of a line is written
_FORMULA = r"\$(?=[^$]{0,400}?(?:[_^]\{|\\[a-zA-Z]))[^$]{1,400}\$"  # as liteparse writes one
_WORD = re.compile(rf"({_FORMULA})|(?:(?!{_FORMULA})\S)+")
_INLINE_MARKUP = re.compile(
    rf"\\([!-/:-@\[-`{{-~])|({_FORMULA})|(\*{{1,3}}|`|~~)(?=\S)(.{{1,2000}}?)(?<![\s\\])\3"
)


def batches_of(body: bytes, pages: int) -> Iterator[list[Sheet]]:
    """Some pages at a time, since a page's words take far more memory than its Markdown."""
    parser = LiteParse(
        ocr_enabled=False,
        max_pages=pages,
        output_format="markdown",
        image_mode="off",
        quiet=True,
        extract_blocks=True,
        emit_word_boxes=True,
        extract_annotations=True,
        extract_links=False,
        keep_headers_footers=pages >= FEWEST_PAGES,
    )
    done = 0
    try:
        for batch in parser.parse_batches(body, _PAGES_AT_ONCE):
            done += len(batch.result.pages)
            yield [_sheet(page) for page in batch.result.pages]
    except ParseError as error:
        raise UnreadableError(f"the PDF file is damaged: {one_line(str(error))}") from error
    if done < pages:
        raise UnreadableError(f"the PDF file is damaged: {done} of its {pages} pages can be read")


def _sheet(page: ParsedPage) -> Sheet:
    runs = [run for run in map(_run, page.text_items) if run.words]
    links = [note for note in page.annotations or [] if note.uri]
    for link in links:
        for area in link.quadpoint_rects or filter(None, [link.rect]):
            for word in _words_in(area, runs):
                word.url = link.uri or ""
    found = [block for block in page.blocks or [] if block.kind not in ("rule", "figure")]
    areas = [(n, block.bbox) for n, block in enumerate(found) if block.bbox]
    areas.sort(key=lambda pair: pair[1].width * pair[1].height)
    owned: list[list[Line]] = [[] for _ in found]
    for run in runs:
        x, y = (run.left + run.right) / 2, (run.top + run.bottom) / 2
        for n, area in areas:
            if area.y <= y <= area.y + area.height and area.x <= x <= area.x + area.width:
                owned[n].append(run)
                break
    blocks = [_block(block, rows_of(own)) for block, own in zip(found, owned, strict=True)]
    blocks = [block for block in blocks if block.lines or block.rows]
    return Sheet(page.page_num, page.width, page.height, blocks, [n.uri or "" for n in links])


def _run(item: TextItem) -> Line:
    font = (item.font_name or "").rpartition("+")[2]  # without the tag of a subset
    size = item.font_size or item.height
    words = [
        Word(text, box.x, box.x + box.width, font, size)
        for box in item.words or [WordBox(item.text, item.x, item.y, item.width, item.height)]
        if (text := _clean(box.text))
    ]
    return Line(words, item.y, item.y + item.height, size)


def _clean(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text.strip()
    return one_line(text.translate(_CHARACTERS))


def _words_in(area: AnnotationRect, lines: list[Line]) -> Iterator[Word]:
    for line in lines:
        if area.y <= (line.top + line.bottom) / 2 <= area.y + area.height:
            for word in line.words:
                shared = min(word.right, area.x + area.width) - max(word.left, area.x)
                if shared > min(word.right - word.left, area.width) / 2:
                    yield word


def _block(found: LayoutBlock, lines: list[Line]) -> Block:
    block = Block(_KINDS.get(found.kind, "paragraph"), lines, found.level or 0, found.marker or "")
    own = letters("".join(line.text for line in lines))
    if block.kind == "table" and not (found.header or any(found.rows or [])):
        block.kind = "paragraph"
    if block.kind == "table":
        rows = filter(None, [found.header, *(found.rows or [])])
        block.rows = [[_words(cell.text, lines, cell.bbox) for cell in row] for row in rows]
        given = "".join(word.text for row in block.rows for cell in row for word in cell)
        block.is_placed = bool(lines) and sorted(own) == sorted(letters(given))
        return block
    text = " ".join(found.lines) if found.lines else _plain(found.text or "")
    text = _clean(f"{block.marker} {text}")
    has_formula = text.count("$") > sum(line.text.count("$") for line in lines)
    if not lines or has_formula or found.kind == "grid_fallback" or own != letters(text):
        # As with turned or right-to-left text, and blocks that overlap: liteparse knows better.
        texts = found.lines or [text]
        unplaced = (Line(_words(text, lines, found.bbox)) for text in texts)
        block.lines, block.is_placed = [line for line in unplaced if line.words], False
        if found.lines:
            block.kind = "code"
            block.lines = [Line([Word(text.rstrip())]) for text in texts]
    return block


def _words(text: str, lines: list[Line], area: AnnotationRect | None) -> list[Word]:
    urls = {word.text: word.url for word in _words_in(area, lines) if word.url} if area else {}
    return [
        Word(word[0], url=urls.get(word[0], ""), mark="$" if word[1] else "")
        for word in _WORD.finditer(_clean(text))
    ]


def _plain(markdown: str) -> str:
    return _INLINE_MARKUP.sub(lambda found: found[1] or found[2] or _plain(found[4]), markdown)
