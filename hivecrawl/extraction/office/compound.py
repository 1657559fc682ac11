"""The compound file around a DOC, XLS or PPT file: its streams and its properties."""

import io
import struct
from contextlib import suppress
from datetime import datetime

import olefile

from hivecrawl.core.errors import UnreadableError
from hivecrawl.core.text import one_line
from hivecrawl.extraction.office import package

MAGIC = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

Streams = dict[str, bytes]  # by their names in lower case

_WORD = ("worddocument", "0table", "1table", "data")
_WANTED = (*_WORD, "workbook", "book", "powerpoint document", "current user")
_SUMMARY = "\x05SummaryInformation"
_PROPERTIES = {2: "title", 4: "author", 6: "description", 12: "published", 13: "modified"}
_SECTOR = 4096
_FREE, _END, _TABLE = 0xFFFFFFFF, 0xFFFFFFFE, 0xFFFFFFFD
_TABLES_IN_HEADER = 109


def unpacked(body: bytes) -> tuple[Streams, dict[str, str]]:
    """The streams that hold text, and the title and metadata."""
    streams = {}
    try:
        with olefile.OleFileIO(io.BytesIO(body)) as file:
            for name in filter(file.exists, _WANTED):
                size = file.get_size(name)
                # A chain of sectors that loops would be followed up to the stated size.
                streams[name] = file.openstream(name).read() if size <= len(body) else b""
                if len(streams[name]) < size:
                    raise EOFError
            return streams, _properties(file)
    except Exception:  # olefile raises errors of many kinds for a damaged file
        raise UnreadableError("it is truncated or damaged: parts of it are missing") from None


def _properties(file: olefile.OleFileIO) -> dict[str, str]:
    found = {}
    with suppress(Exception):
        values = file.getproperties(_SUMMARY, convert_time=True)
        page = values.get(1, 1252) & 0xFFFF
        encoding = {65001: "utf-8", 10000: "mac-roman"}.get(page, f"cp{page}")
        for key, name in _PROPERTIES.items():
            value = values.get(key)
            if isinstance(value, bytes):
                found[name] = one_line(value.decode(encoding, "replace"))
            elif isinstance(value, str) or (isinstance(value, datetime) and value.year > 1980):
                found[name] = one_line(str(value))
    return package.telling(found)


def packed(streams: Streams) -> bytes:
    """A compound file of these streams (MS-CFB, version 4). olefile cannot write a new one.

    Each is padded with zeros to a sector at least, which spares the table for small streams.
    """
    names = sorted(streams, key=lambda name: (len(name), name.upper()))
    directory, sectors, chain = _entry("Root Entry", 5, _FREE, 1, _END, 0), [], list[int]()

    def add(data: bytes) -> int:
        start, count = len(chain), max(-(-len(data) // _SECTOR), 1)
        sectors.append(data.ljust(count * _SECTOR, b"\0"))
        chain.extend([*range(start + 1, start + count), _END])
        return start

    for place, name in enumerate(names, 1):
        following, size = place + 1 if place < len(names) else _FREE, len(streams[name])
        directory += _entry(name, 2, following, _FREE, add(streams[name]), max(size, _SECTOR))
    first = add(directory + _entry("", 0, _FREE, _FREE, 0, 0) * (_SECTOR // 128 - 1 - len(names)))
    count = -(-len(chain) // (_SECTOR // 4 - 1))
    if count > _TABLES_IN_HEADER:
        raise UnreadableError("unpacked, it is over a limit: its text takes more than 435 MiB")
    tables = [*range(len(chain), len(chain) + count), *[_FREE] * (_TABLES_IN_HEADER - count)]
    table = struct.pack(f"<{len(chain) + count}I", *chain, *[_TABLE] * count)
    header = MAGIC + struct.pack("<16x5H6x", 0x3E, 4, 0xFFFE, 12, 6)
    header += struct.pack("<118I", 1, count, first, 0, _SECTOR, _END, 0, _END, 0, *tables)
    return b"".join([header.ljust(_SECTOR, b"\0"), *sectors, table.ljust(count * _SECTOR, b"\xff")])


def _entry(name: str, kind: int, following: int, child: int, start: int, size: int) -> bytes:
    label = f"{name}\0".encode("utf-16-le") if name else b""
    links = (_FREE, following, child)
    return struct.pack("<64sHBB3I36xIQ", label, len(label), kind, 1, *links, start, size)


def integer(data: bytes | bytearray | memoryview, at: int, size: int = 2) -> int:
    """Unsigned, and 0 past the end, so that a damaged record is left for the parser to judge."""
    return int.from_bytes(data[at : at + size], "little")
