"""The document model of anydoc as plain HTML."""

from html import escape
from itertools import takewhile

from anydoc import Block, Cell, Document, Inline, List, Table

_MOST_CAPTIONS = 6
_STYLES = {"code": "code", "strike": "del", "italic": "em", "bold": "strong"}


def html_of(document: Document, is_book: bool) -> str:
    numbers = {note.id: number for number, note in enumerate(document.notes, 1)}
    markup = _Markup(numbers, is_book)
    notes = "".join(f"<li>{markup.blocks(note.blocks)}</li>" for note in document.notes)
    return markup.blocks(document.blocks) + (f"<hr><ol>{notes}</ol>" if notes else "")


def _is_caption(row: list[Cell]) -> bool:
    """A title or an empty row above a sheet's header."""
    if not row or row[0].row_span > 1 or sum(cell.col_span for cell in row) < 3:
        return False
    return not any(cell.blocks for cell in row[1:])


class _Markup:
    def __init__(self, note_numbers: dict[str, int], is_book: bool) -> None:
        # A relative link in an e-book names a part of its archive.
        self._linked = ("external",) if is_book else ("external", "relative")
        self._note_numbers = note_numbers

    def blocks(self, blocks: list[Block] | None) -> str:
        return "".join(map(self._block, blocks or ()))

    def _block(self, block: Block) -> str:
        match block.kind:
            case "heading":
                return f"<h{block.level}>{self._inlines(block.content)}</h{block.level}>"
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
        return f"<p>{self._inlines(block.content)}</p>"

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
        rows = [[cell for slot in row if (cell := slot.cell)] for row in table.grid]
        if table.kind == "layout":
            return "".join(self.blocks(cell.blocks) for row in rows for cell in row)
        captions = list(takewhile(_is_caption, rows)) if not table.header_rows else []
        captions = captions if len(captions) <= min(len(rows) - 2, _MOST_CAPTIONS) else []
        above = "".join(self.blocks(row[0].blocks) for row in captions)
        # Few authors mark a header row, and a pipe table must have one.
        lines = (
            "".join(self._cell(cell, "td" if number else "th") for cell in row)
            for number, row in enumerate(rows[len(captions) :])
        )
        return f"{above}<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"

    def _cell(self, cell: Cell, tag: str) -> str:
        across, down, blocks = cell.col_span, cell.row_span, cell.blocks
        spans = f' colspan="{across}" rowspan="{down}"' if across * down > 1 else ""
        is_line = len(blocks) == 1 and blocks[0].kind == "paragraph"
        content = self._inlines(blocks[0].content) if is_line else self.blocks(blocks)
        return f"<{tag}{spans}>{content}</{tag}>"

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
        text, style = escape(inline.text or ""), inline.style
        for name, tag in _STYLES.items():
            if style and getattr(style, name):
                text = f"<{tag}>{text}</{tag}>"
        return text
