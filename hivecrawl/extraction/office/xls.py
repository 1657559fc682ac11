"""Revise an Excel 97 file (MS-XLS): open its groups, and keep its links and text boxes."""

import struct
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from hivecrawl.extraction.office.compound import Streams, integer
from hivecrawl.extraction.office.marks import Extras

_BEGIN, _END, _PASSWORD, _SHEET, _CONTINUE = 0x0809, 0x000A, 0x002F, 0x0085, 0x003C
_ROW, _COLUMNS, _MERGED, _LINK, _OBJECT, _TEXT = 0x0208, 0x007D, 0x00E5, 0x01B8, 0x005D, 0x01B6
_LABEL, _NUMBERS = 0x0204, 0x00BD
_CELLS = (_LABEL, 0x00FD, 0x00D6, 0x0203, 0x027E, 0x0205, 0x0006)
_EXCEL_97 = 0x0600
_SHAPES = (0x02, 0x03, 0x06, 0x09, 0x1E)  # the objects that are no comment, control or chart
_URL_MONIKER = bytes.fromhex("e0c9ea79f9bace118c8200aa004ba90b")
_HAS_FRAGMENT = 0x08


class _Record(NamedTuple):
    kind: int
    data: memoryview  # of the stream, which it can change
    start: int


def revise_xls(streams: Streams, extras: Extras) -> None:
    name = "workbook" if "workbook" in streams else "book"
    stream, copies, seen = memoryview(bytearray(streams[name])), bytearray(), set()
    book = list(_records(stream, 0))
    if any(record.kind == _PASSWORD for record in book):
        return
    for kind, sheet, _ in book:
        start, is_hidden = integer(sheet, 0, 4), integer(sheet, 4, 1) & 3
        if kind != _SHEET or is_hidden or start in seen or len(sheet) < 8:
            continue
        seen.add(start)
        records = list(_records(stream, start))
        _open_groups(records)
        if integer(stream, 4) != _EXCEL_97:
            continue
        extras.boxes[_string(sheet[7:], sheet[6])] = list(_box_texts(records))
        if cells := _link_cells(records, extras):
            # The longer sheet goes to the end of the stream, so that no other has to move.
            sheet[:4] = struct.pack("<I", len(stream) + len(copies))
            copies += bytes(stream[start : records[-1].start]) + cells + struct.pack("<HH", _END, 0)
    streams[name] = bytes(stream) + copies


def _records(stream: memoryview, at: int) -> Iterator[_Record]:
    """Those of the book or sheet that begins here, without its charts."""
    depth = 0
    while at + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, at)
        depth += kind == _BEGIN
        if depth == 1:
            yield _Record(kind, stream[at + 4 : at + 4 + size], at)
        depth -= kind == _END
        if depth <= 0:
            return
        at += 4 + size


def _open_groups(records: list[_Record]) -> None:
    """A row or column with a level in the outline loses its flag for being hidden."""
    for kind, data, _ in records:
        if kind == _ROW and integer(data, 12, 1) & 7:
            data[12] &= ~0x20
        elif kind == _COLUMNS and integer(data, 9, 1) & 7:
            data[8] &= ~0x01


def _string(data: memoryview, length: int) -> str:
    """Its first byte says whether a character takes two."""
    if integer(data, 0, 1) & 1:
        return bytes(data[1 : 1 + 2 * length]).decode("utf-16-le", "replace")
    return bytes(data[1 : 1 + length]).decode("latin-1")


def _box_texts(records: list[_Record]) -> Iterator[str]:
    is_shape = False
    for at, (kind, data, _) in enumerate(records):
        if kind == _OBJECT:
            is_shape = integer(data, 4) in _SHAPES
        elif kind == _TEXT and is_shape:
            text, length = "", integer(data, 10)
            for more in takewhile(lambda each: each.kind == _CONTINUE, records[at + 1 : at + 10]):
                text += _string(more.data, max(length - len(text), 0))
            yield from filter(str.strip, text.splitlines())


def _link_cells(records: list[_Record], extras: Extras) -> bytes:
    links, last = {}, 0
    for kind, data, _ in records:
        if kind in _CELLS:
            last = max(last, integer(data, 2))
        elif kind == _NUMBERS:
            last = max(last, integer(data[-2:], 0))
        elif kind == _MERGED:
            last = max([last, *(integer(data, at) for at in range(8, len(data), 8))])
        elif kind == _LINK and (url := _url(bytes(data))):
            links[integer(data, 0), integer(data, 4)] = url
    if not links or last >= 255:  # no column is left to add
        return b""
    hidden: set[int] = set()
    for kind, data, _ in records:
        if kind == _COLUMNS and integer(data, 8) & 1:
            end = min(integer(data, 2), last)
            hidden.update(range(integer(data, 0), end + 1))
            data[2:4] = struct.pack("<H", end)  # the added column must show
    return b"".join(
        struct.pack("<6HB", _LABEL, 9 + 2 * len(text), row, last + 1, 0, len(text), 1)
        + text.encode("utf-16-le")
        for row, text in extras.link_cells(links, last + 1, hidden).items()
    )


def _url(link: bytes) -> str:
    """Empty for a link to a file or to another cell."""
    rest = link.partition(_URL_MONIKER)[2]
    end = 4 + integer(rest, 0, 4)
    url, fragment = (
        part.decode("utf-16-le", "replace").partition("\0")[0]
        for part in (rest[4:end], rest[end + 4 :])
    )
    return f"{url}#{fragment}" if url and integer(link, 28) & _HAS_FRAGMENT else url
