"""Revise a PowerPoint 97 file (MS-PPT), so that a slide's title comes first."""

from collections.abc import Iterator

from hivecrawl.extraction.office.compound import Streams, integer
from hivecrawl.extraction.office.marks import Extras

_SLIDE, _DRAWING, _SHAPES, _GROUP, _SHAPE, _TEXT_BOX = (
    0x03EE,
    0x040C,
    0xF002,
    0xF003,
    0xF004,
    0xF00D,
)
_TEXT_HEADER = 0x0F9F
_TITLES = (0, 6)
_HEADER_BYTES = 8


def revise_ppt(streams: Streams, _: Extras) -> None:
    """Shapes only change places, so every offset in the file stays right."""
    data = memoryview(bytearray(streams["powerpoint document"]))
    for group in _find(data, _SLIDE, _DRAWING, _SHAPES, _GROUP):
        shapes = sorted(_records(group), key=lambda shape: not _is_title(shape))
        ordered = b"".join(shapes)
        group[: len(ordered)] = ordered
    streams["powerpoint document"] = bytes(data)


def _is_title(shape: memoryview) -> bool:
    headers = _find(shape, _SHAPE, _TEXT_BOX, _TEXT_HEADER)
    return any(integer(header, 0, 4) in _TITLES for header in headers)


def _records(data: memoryview) -> Iterator[memoryview]:
    at = 0
    while (end := at + _HEADER_BYTES + integer(data, at + 4, 4)) <= len(data):
        yield data[at:end]
        at = end


def _find(data: memoryview, kind: int, *inner: int) -> Iterator[memoryview]:
    """The contents of the records at the end of this path."""
    for record in _records(data):
        if integer(record, 2) == kind:
            content = record[_HEADER_BYTES:]
            yield from _find(content, *inner) if inner else [content]
