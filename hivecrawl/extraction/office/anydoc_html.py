"""The document model of anydoc as plain HTML."""

import re
from html import escape
from itertools import takewhile

from anydoc import Block, Cell, CellSlot, Document, Inline, List, Style, Table

from hivecrawl.core.text import one_line
from hivecrawl.extraction.office.marks import LEVEL, LOWERED, RAISED, ROW_LINKS, Extras

_MOST_CAPTIONS = 6
_STYLES = {"code": "code", "strike": "del", "italic": "em", "bold": "strong"}
_STYLES_IF_STRUCK_IS_RAISED = {"code": "code", "italic": "em", "bold": "strong", "strike": "sup"}
_SCRIPT_TAGS = {RAISED: "sup", LOWERED: "sub", LEVEL: ""}
_MARK = re.compile(f"([{RAISED}{LOWERED}{LEVEL}])")
_ADDED_CELL = re.compile(f"{ROW_LINKS}([0-9]{{1,9}})")


def html_of(document: Document, extras: Extras, is_book: bool) -> str:
    numbers = {note.id: number for number, note in enumerate(document.notes, 1)}
    markup = _Markup(numbers, extras, is_book)
    notes = "".join(f"<li>{markup.blocks(note.blocks)}</li>" for note in document.notes)
    html = markup.body(document.blocks) + (f"<hr><ol>{notes}</ol>" if notes else "")
    # A word processor cuts a script into runs wherever it was edited.
    return _MARK.sub("", html).replace("</sup><sup>", "").replace("</sub><sub>", "")


def _plain(block: Block) -> str:
    return "".join(inline.text or "" for inline in block.content or ())


def _paragraphs(texts: list[str]) -> str:
    return "".join(f"<p>{escape(text)}</p>" for text in texts)


def _is_caption(row: list[Cell]) -> bool:
    """A title or an empty row above a sheet's header."""
    if not row or row[0].row_span > 1 or sum(cell.col_span for cell in row) < 3:
        return False
    return not any(cell.blocks for cell in row[1:])


class _Markup:
    def __init__(self, note_numbers: dict[str, int], extras: Extras, is_book: bool) -> None:
        # A relative link in an e-book names a part of its archive.
        self._linked = ("external",) if is_book else ("external", "relative")
        self._note_numbers, self._extras = note_numbers, extras
        self._styles = _STYLES_IF_STRUCK_IS_RAISED if extras.struck_is_raised else _STYLES
        self._script = ""  # the tag for the text that comes next

    def body(self, blocks: list[Block]) -> str:
        """A sheet's text boxes follow its table. The parser names it only if there are several."""
        boxes = {one_line(name): texts for name, texts in self._extras.boxes.items() if texts}
        parts, sheet = [], None
        for block in blocks:
            parts.append(self._block(block))
            if block.kind == "table" and sheet:
                parts.append(_paragraphs(boxes.pop(sheet, [])))
            sheet = one_line(_plain(block)) if boxes and block.kind == "heading" else None
        for name, texts in boxes.items():
            is_named = name and len(self._extras.boxes) > 1
            parts += [f"<h2>{escape(name)}</h2>" if is_named else "", _paragraphs(texts)]
        return "".join(parts)

    def blocks(self, blocks: list[Block] | None) -> str:
        return "".join(map(self._block, blocks or ()))

    def _block(self, block: Block) -> str:
        match block.kind:
            case "heading":
                return f"<h{block.level}>{self._line(block)}</h{block.level}>"
            case "list" if items := block.list:
                return self._list(items)
            case "table" if table := block.table:
                return self._table(table)
            case "block_quote":
                return f"<blockquote>{self.blocks(block.blocks)}</blockquote>"
            case "code_block":
                language = f' class="language-{escape(block.lang)}"' if block.lang else ""
                return f"<pre><code{language}>{escape(block.text or '')}</code></pre>"
            case "math":
                return f'<div class="math">\\[{escape(block.text or "")}\\]</div>'
            case "rule":
                return "<hr>"
        return f"<p>{self._line(block)}</p>"

    def _list(self, found: List) -> str:
        # A text cites its clauses as "2.1" or "(a)", which Markdown's own numbers cannot show.
        labels = [item.marker_label for item in found.items]
        items = ""
        for label, item in zip(labels, found.items, strict=True):
            content = self.blocks(item.blocks)
            if label:
                content = f"<p>{escape(label)} {content.removeprefix('<p>')}"
            items += f"<li>{content}</li>"
        if found.marker == "bullet" or any(labels):
            return f"<ul>{items}</ul>"
        return f'<ol start="{found.start}">{items}</ol>'

    def _table(self, table: Table) -> str:
        grid = table.grid
        links = [self._links_in(row) for row in grid]
        end = -1 if any(links) else None  # without the added column
        rows = [[cell for slot in row[:end] if (cell := slot.cell)] for row in grid]
        if table.kind == "layout":
            return "".join(self.blocks(cell.blocks) for row in rows for cell in row)
        captions = list(takewhile(_is_caption, rows)) if not table.header_rows else []
        captions = captions if len(captions) <= min(len(rows) - 2, _MOST_CAPTIONS) else []
        start = len(captions)
        above = "".join(
            f"<div>{self._content(row[0], urls.get(0))}</div>"
            for row, urls in zip(captions, links, strict=False)
        )
        # Few authors mark a header row, and a pipe table must have one.
        lines = (
            "".join(
                self._cell(cell, "td" if number else "th", urls.get(column))
                for column, slot in enumerate(row[:end])
                if (cell := slot.cell)
            )
            for number, (row, urls) in enumerate(zip(grid[start:], links[start:], strict=True))
        )
        return f"{above}<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"

    def _links_in(self, row: list[CellSlot]) -> dict[int, str]:
        """The URLs of a sheet's row, by column."""
        known = self._extras.row_links
        cell = row[-1].cell if known and row else None
        added = _ADDED_CELL.fullmatch(_plain(cell.blocks[0])) if cell and cell.blocks else None
        if not added or int(added[1]) >= len(known):
            return {}
        return {len(row) - 1 - before: url for before, url in known[int(added[1])].items()}

    def _cell(self, cell: Cell, tag: str, url: str | None) -> str:
        across, down = cell.col_span, cell.row_span
        spans = f' colspan="{across}" rowspan="{down}"' if across * down > 1 else ""
        return f"<{tag}{spans}>{self._content(cell, url)}</{tag}>"

    def _content(self, cell: Cell, url: str | None) -> str:
        blocks = cell.blocks
        bullets = blocks[0].list if len(blocks) == 1 else None
        if bullets and bullets.marker == "bullet" and len(bullets.items) == 1:
            blocks = bullets.items[0].blocks  # a slide's table may wrap each cell in a list
        is_line = len(blocks) == 1 and blocks[0].kind == "paragraph"
        content = self._line(blocks[0]) if is_line else self.blocks(blocks)
        return f'<a href="{escape(url)}">{content}</a>' if url and content else content

    def _line(self, block: Block) -> str:
        self._script = ""
        return self._inlines(block.content)

    def _inlines(self, inlines: list[Inline] | None) -> str:
        return "".join(map(self._inline, inlines or ()))

    def _inline(self, inline: Inline) -> str:
        match inline.kind:
            case "link":
                content, target = self._inlines(inline.content), inline.target
                if target is None or target.kind not in self._linked:
                    return content
                return f'<a href="{escape(target.value)}">{content}</a>'
            case "image":
                alt, url = escape(inline.alt or ""), inline.source and inline.source.url
                return f'<img src="{escape(url)}" alt="{alt}">' if url else alt and f" {alt} "
            case "note_ref":
                number = self._note_numbers.get(inline.note_id or "")
                return f"[{number}]" if number else ""
            case "line_break":
                return "<br>"
            case "math":
                return f'<span class="math">\\({escape(inline.text or "")}\\)</span>'
            case "checkbox":
                return "☑ " if inline.checked else "☐ "
        parts = []
        for piece in _MARK.split(inline.text or ""):
            if piece in _SCRIPT_TAGS:
                self._script = _SCRIPT_TAGS[piece]
            elif piece:
                parts.append(self._styled(escape(piece), inline.style))
        return "".join(parts)

    def _styled(self, text: str, style: Style | None) -> str:
        """A script is outermost, since the Markdown writer looks at the text before it."""
        for name, tag in self._styles.items():
            if style and getattr(style, name):
                text = f"<{tag}>{text}</{tag}>"
        return f"<{self._script}>{text}</{self._script}>" if self._script else text
