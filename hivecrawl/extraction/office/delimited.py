"""Read a CSV or TSV file into a Page that holds one table."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from hivecrawl.core.decoding import text_to_unicode
from hivecrawl.core.errors import UnreadableError
from hivecrawl.core.pages import ExtractOptions, Page
from hivecrawl.core.text import escape_inline, escape_line, one_line, without_controls
from hivecrawl.extraction.office.writing import as_title, finished
from hivecrawl.extraction.readers import is_binary

_DELIMITERS = "\t;,|"  # in a tie the first wins: a comma may be decimal, a tab is never text
_DECLARED = re.compile(r'"?sep=([^"\n])"?[,;\t]*\n', re.IGNORECASE)  # as Excel reads it
_QUOTED = re.compile(rf'"(?<![^{_DELIMITERS}\n]")(?:[^"]++|"")*+"(?![^{_DELIMITERS}\n])')
_SAMPLED_ROWS = 200
_SAMPLED_CELLS = 10_000


def read_csv(body: bytes, url: str, content_type: str | None, _: ExtractOptions) -> Page:
    if is_binary(body):
        raise UnreadableError("its bytes are not those of a csv file")
    # The header is passed over: servers call every text UTF-8, while Excel saves in a code page.
    text = without_controls(text_to_unicode(None, body, url)[1])
    if declared := _DECLARED.match(text):
        text, delimiter = text[declared.end() :], declared[1]
    else:
        # The lines within a long cell must not outvote the rows.
        sample = _QUOTED.sub("x", text, count=_SAMPLED_CELLS)[:100_000]
        delimiter = max(_DELIMITERS, key=lambda each: _fit(sample, each))
    rows = [row for row in map(_trimmed, _rows(text, delimiter)) if row]
    start = _header_at(rows)
    title = as_title(", ".join(filter(None, rows[0]))) if rows else ""
    above = [escape_line(" ".join(filter(None, row))) for row in rows[:start]]
    return finished(Page(url, "csv", content_type, title=title), [*above, _table(rows[start:])])


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    """A quote opens a cell only if another closes it at a cell's end; otherwise it is text.

    The csv module would take the rest of the file into that cell, or refuse the file.
    """
    mark = re.escape(delimiter)
    # Many TSV files know no quoting, so there a quote reaches over tabs or lines, but not both.
    inside = r'(?:[^"\t]++|"")*+|(?:[^"\n]++|"")*+' if delimiter == "\t" else r'(?:[^"]++|"")*+'
    row: list[str] = []
    for cell in re.finditer(rf'(?: *"({inside})" *|([^{mark}\n]*))({mark}|\n|\Z)', text):
        quoted, bare, end = cell.groups()
        row.append(bare if quoted is None else quoted.replace('""', '"'))
        if end != delimiter:
            yield row
            row = []


def _fit(text: str, delimiter: str) -> int:
    """How many of the first rows this delimiter cuts into the same number of cells."""
    widths = Counter(map(len, islice(_rows(text, delimiter), _SAMPLED_ROWS)))
    return max((rows for width, rows in widths.items() if width > 1), default=0)


def _trimmed(row: list[str]) -> list[str]:
    cells = list(map(one_line, row))
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _header_at(rows: list[list[str]]) -> int:
    """Titles and notes may stand above the header. They fill one cell, or under half of a row."""
    filled = [sum(map(bool, row)) for row in rows[:_SAMPLED_ROWS]]
    usual = max(Counter(filled).items(), key=lambda pair: pair[0] * pair[1], default=(0, 0))[0]
    for place, number in enumerate(filled):
        if (number > 1 and 2 * number >= usual) or len(rows[place]) >= usual:
            return place
    return 0


def _table(rows: list[list[str]]) -> str:
    if not rows:
        return ""
    width = max(map(len, rows))
    is_dense = width * len(rows) < 4 * sum(map(len, rows))  # else padding could be most of it
    lines: list[str] = []
    for row in rows:
        cells = [escape_inline(cell).replace("|", "\\|") for cell in row]
        padding = [""] * (width - len(row)) if is_dense or not lines else []
        lines.append(f"| {' | '.join(cells + padding)} |")
    lines.insert(1, "|" + " --- |" * width)
    return "\n".join(lines)
