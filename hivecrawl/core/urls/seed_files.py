"""Seed files as people save them: lists, with or without remarks, and spreadsheets."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from hivecrawl.core.decoding import text_to_unicode
from hivecrawl.core.errors import OptionError
from hivecrawl.core.urls.prefixes import surt_prefix
from hivecrawl.core.urls.seeds import first_seed, locate, looks_like_url, split_urls

_DELIMITERS = ",;\t"
_ROWS_ABOVE_HEADER = 30
_FAULTS_NAMED = 10
_URL_HEADING = re.compile(r"\b(ur[li]s?|links?|address|web ?sites?|seeds?|href|loc|domains?)\b")
_WITH_SCHEME = re.compile(r"https?://\S+", re.IGNORECASE)
_WRAPPERS = "\"'<>“”‘’`\u200b\ufeff"


class _Header(NamedTuple):
    line: int
    column: int  # of the URLs
    width: int


def read_seed_file(data: bytes, name: str, folder: Path) -> list[str]:
    """The URLs, templates and `+` prefixes of a file. Its local paths start from `folder`."""
    text = text_to_unicode(None, data)[1].replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        raise OptionError(f"{name} is not a text file; save a spreadsheet as CSV")
    entries, faults = [], []
    try:
        for number, line in _table_cells(text, name) or enumerate(text.split("\n"), 1):
            try:
                entries += _entries(line.strip(), folder)
            except OptionError as error:
                faults.append(f"line {number}: {error}")
    except csv.Error as error:
        raise OptionError(f"{name} cannot be read as CSV: {error}") from None
    if faults:
        more = len(faults) - _FAULTS_NAMED
        named = "; ".join(faults[:_FAULTS_NAMED]) + (f"; and {more} more" if more > 0 else "")
        raise OptionError(f"{name}, {named}")
    return entries


def _entries(line: str, folder: Path) -> list[str]:
    if not line or line.startswith(("#", "```")):
        return []
    if line.startswith("+") and line[1:2].strip():
        surt_prefix(line.split()[0][1:])
        return [line.split()[0]]
    remarkless = re.split(r"\s#", line)[0].strip()
    first, *rest = [_unwrapped(word) for word in remarkless.split()]
    # Text may stand before a URL ("1. https://..."), and one line may hold several.
    later = [_unwrapped(found) for found in _WITH_SCHEME.findall(" ".join(rest))]
    if looks_like_url(first):
        entries = [*(locate(url, folder) for url in split_urls(first)), *later]
    else:
        entries = [_unwrapped(found) for found in _WITH_SCHEME.findall(remarkless)]
    entries = entries or [locate(remarkless.strip(_WRAPPERS) or remarkless, folder)]
    for entry in entries:
        first_seed(entry)
    return entries


def _unwrapped(word: str) -> str:
    word = word.rstrip(",;").strip(_WRAPPERS)
    return word[:-1] if word.endswith(")") and "(" not in word else word


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    for row in reader:
        cells = [cell.strip() for cell in row]
        if any(cells):
            yield reader.line_num, cells


def _table_cells(text: str, name: str) -> list[tuple[int, str]] | None:
    """The URL column of a table, with line numbers; None for a plain list."""
    heads = {mark: list(islice(_rows(text, mark), _ROWS_ABOVE_HEADER)) for mark in _DELIMITERS}
    delimiter = max(heads, key=lambda mark: _fit(heads[mark]))
    header = _header(heads[delimiter])
    if header is None and not name.lower().endswith((".csv", ".tsv")):
        return None
    header = header or _Header(0, _fullest_column(heads[delimiter]), 0)
    # Under a single heading, a comma belongs to the URL.
    rows = _rows(text, "\t" if header.width == 1 else delimiter)
    cells = [
        (number, _url_cell(row, header.column)) for number, row in rows if number > header.line
    ]
    return cells or [(0, "")]


def _url_cell(row: list[str], column: int) -> str:
    if row[0].startswith("#") and not row[0][1:2].isdigit():
        return ""
    cell = row[column] if column < len(row) else ""
    if len(row) > 1 and _WITH_SCHEME.match(cell) and not re.search(r"\s(#|https?://)", cell):
        return cell.replace(" ", "%20")  # remarks have columns of their own
    return cell or " ".join(row)


def _fit(rows: list[tuple[int, list[str]]]) -> tuple[int, int]:
    """How well a delimiter parts the rows: those with a URL as a cell, then those it splits."""
    split = [cells for _, cells in rows if len(cells) > 1]
    return sum(any(map(looks_like_url, cells)) for cells in split), len(split)


def _header(rows: list[tuple[int, list[str]]]) -> _Header | None:
    """The row of headings. Only a title may stand above it, so that no row of data is lost."""
    found = None
    for at, (number, cells) in enumerate(rows):
        if cells[0].startswith("#") and cells[0] != "#":
            continue
        if any(looks_like_url(cell) or _WITH_SCHEME.search(cell) for cell in cells):
            break
        names = [re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", cell).lower() for cell in cells]
        named = [i for i, name in enumerate(names) if _URL_HEADING.search(name)]
        below = rows[at + 1 :]
        if len(cells) == 1:
            is_heading = _URL_HEADING.fullmatch(names[0]) or names[0].endswith((" url", " urls"))
            found = found or (_Header(number, 0, 1) if is_heading else None)
        elif named and sum(map(bool, cells)) > 1:
            column = max(named, key=lambda i: (_urls_in(below, i), names[i] == "url"))
            return _Header(number, column, len(cells))
        elif not found and sum(map(bool, cells)) > 1:  # headings in another language
            is_table = below and len(below[0][1]) == len(cells)
            found = _Header(number, _fullest_column(below), len(cells)) if is_table else None
    return found


def _urls_in(rows: list[tuple[int, list[str]]], column: int) -> int:
    return sum(looks_like_url(cells[column]) for _, cells in rows if column < len(cells))


def _fullest_column(rows: list[tuple[int, list[str]]]) -> int:
    width = max((len(cells) for _, cells in rows), default=1)
    return max(range(width), key=lambda column: _urls_in(rows, column))
