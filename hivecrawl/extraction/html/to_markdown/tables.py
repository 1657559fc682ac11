"""Tables of data as pipe tables; rows that only lay a page out are left as blocks."""

import re
from itertools import pairwise

from selectolax.lexbor import LexborNode

from hivecrawl.extraction.html.dom import shown_text
from hivecrawl.extraction.html.tags import NEVER_TEXT, names
from hivecrawl.extraction.html.to_markdown.code import code_of

MAX_COLUMNS = 200  # that spans can add; real cells are never dropped
_BLOCKS_IN_CELLS = "pre, table, h1, h2, h3, h4, div.fragment"
_FRAME, _CELLS = names("thead tbody tfoot tr"), names("td th caption")
_BOLD = re.compile(r"(?:\*\*(?:[^*\\]|\\.)++\*\* ?)++")
_LONG_CELL = 250
_LONGEST_REPEAT = 100  # a longer cell stands only in the first row that it spans
_SPARE_CELLS = 10_000


def rows_of(table: LexborNode) -> list[LexborNode]:
    parts: dict[str | None, list[LexborNode]] = {"thead": [], "tbody": [], "tfoot": []}
    for part in table.iter():
        if part.tag in parts:
            parts[part.tag] += (row for row in part.iter() if row.tag == "tr")
    return [row for rows in parts.values() for row in rows]


def has_strays(table: LexborNode) -> bool:
    """Whether text stands outside its cells, as it may once the page has been made plain."""
    for part in table.iter(include_text=True, skip_empty=True):
        tag = part.tag
        if tag in _CELLS or tag in NEVER_TEXT:
            continue
        if has_strays(part) if tag in _FRAME else shown_text(part):
            return True
    return False


def cells_of(row: LexborNode) -> list[LexborNode]:
    return [cell for cell in row.iter() if cell.tag in ("td", "th")]


def layout_rows(table: LexborNode, rows: list[list[LexborNode]], skipped: set[int]) -> list[bool]:
    """For each row, whether it holds what a pipe table cannot."""
    if table.attributes.get("role") in ("presentation", "none") or all(len(r) < 2 for r in rows):
        return [True] * len(rows)
    has_header = any(cell.tag == "th" for row in rows[:2] for cell in row)
    # A menu beside the text: with the menu's cell gone, no row has two.
    if not has_header and all(sum(c.mem_id not in skipped for c in row) < 2 for row in rows):
        return [True] * len(rows)
    if not has_header and len(rows) <= 4 and any(_is_story(cell) for row in rows for cell in row):
        return [True] * len(rows)
    inner = (node for node in table.css(_BLOCKS_IN_CELLS) if node.mem_id != table.mem_id)
    has_columns = bool(rows[0]) and rows[0][-1].tag == "th"
    if all(has_columns and _is_line_of_code(node) for node in inner):
        return [False] * len(rows)
    return [any(cell.css_first(_BLOCKS_IN_CELLS) for cell in row) for row in rows]


def _is_line_of_code(node: LexborNode) -> bool:
    """A span of code in a cell can hold it exactly."""
    if node.tag != "pre" or len(node.css("pre")) > 1:
        return False
    code = code_of(node, set(), set())
    return not code.is_diff and code.text.strip() == " ".join(code.text.split())


def _is_story(cell: LexborNode) -> bool:
    return len(cell.text()) > _LONG_CELL and len(cell.css("p, br, li, div")) > 2


def without_gutter(rows: list[list[LexborNode]]) -> list[list[LexborNode]]:
    """The cells, less those that number the lines of a code block. A status code is data."""
    cells = list(map(_numbers_beside_code, rows))
    has_line_each = all(
        numbers == [str(line)] and "\n" not in row[1].text().strip()
        for line, (row, numbers) in enumerate(zip(rows, cells, strict=True), 1)
    )
    return [
        row[1:] if has_line_each or len(numbers) > 1 else row
        for row, numbers in zip(rows, cells, strict=True)
    ]


def _numbers_beside_code(row: list[LexborNode]) -> list[str]:
    words = row[0].text(separator=" ").split() if len(row) == 2 and row[1].css_first("pre") else []
    if not all(word.isdecimal() and len(word) < 9 for word in words):
        return []
    return words if all(int(b) == int(a) + 1 for a, b in pairwise(words)) else []


class Grid:
    """Rows of cells, with each spanning cell given its place."""

    def __init__(self) -> None:
        self.rows: list[list[str]] = []
        self._has_header = False
        self._from_above: dict[int, tuple[int, str]] = {}  # by column: last row, and text
        self._spare = _SPARE_CELLS

    def add_row(self, cells: list[LexborNode], texts: list[str]) -> None:
        row: list[str] = []
        self._spare += 4 * len(cells)
        for cell, text in zip(cells, texts, strict=True):
            self._fill_from_above(row)
            attributes = cell.attributes
            if "colspan" not in attributes and "rowspan" not in attributes:
                row.append(text.replace("|", "\\|"))
                continue
            across = min(_span(attributes.get("colspan")), MAX_COLUMNS - len(row), self._spare)
            last_row = len(self.rows) + _span(attributes.get("rowspan")) - 1
            for part in [text.replace("|", "\\|"), *[""] * (across - 1)]:
                if last_row > len(self.rows) and len(row) < MAX_COLUMNS:
                    repeated = part if len(part) <= _LONGEST_REPEAT else ""
                    self._from_above[len(row)] = (last_row, repeated)
                row.append(part)
            self._spare -= max(across - 1, 0)
        self._fill_from_above(row)
        if not self.rows and cells:
            group = cells[0].parent.parent if cells[0].parent else None
            self._has_header = cells[-1].tag == "th" or bool(group and group.tag == "thead")
        self.rows.append(row)

    def _fill_from_above(self, row: list[str]) -> None:
        while self._spare > 0 and (above := self._from_above.get(len(row))):
            if above[0] < len(self.rows):
                return
            row.append(above[1])
            self._spare -= 1

    def markdown(self) -> str:
        for row in self.rows:
            while row and not row[-1]:
                row.pop()
        rows = [row for row in self.rows if row]
        if not rows:
            return ""
        width = max(map(len, rows))
        has_header = self.rows[0] and (self._has_header or _opens_with_bold_names(rows))
        header = rows.pop(0) if has_header else []
        # A reader pads short rows itself, so a ragged giant need not grow to its full area.
        if width * len(rows) < _SPARE_CELLS + 4 * sum(map(len, rows)):
            rows = [row + [""] * (width - len(row)) for row in rows]
        lines = [header + [""] * (width - len(header)), ["---"] * width, *rows]
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _opens_with_bold_names(rows: list[list[str]]) -> bool:
    """Whether bold sets the first row apart. One bold cell is a title, or the name of its row."""

    def is_bold(row: list[str]) -> bool:
        return all(map(_BOLD.fullmatch, filter(None, row)))

    return len(rows[0]) > 1 and is_bold(rows[0]) and not all(map(is_bold, rows[1:]))


def _span(value: str | None) -> int:
    digits = (value or "").strip()[:9]
    return max(int(digits), 1) if digits.isdecimal() else 1
