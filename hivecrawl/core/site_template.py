"""What a site's pages share, as learnt from its first few."""

import zlib
from typing import Any, NamedTuple

from hivecrawl.core import limits

SAMPLE_PAGES = 10
SAMPLE_BYTES = 8 * limits.MIB
LEAST_PAGES = 3


class Template(NamedTuple):
    """With no fields set, it leaves each page to be read alone."""

    content: tuple[str, ...] = ()  # CSS for boxes whose prose and code are the page's own
    drop: tuple[str, ...] = ()  # CSS for boxes to leave out, where they hold only `lines`
    lines: tuple[int, ...] = ()  # the `line_key` of each text that most pages repeat
    title_start: str = ""  # the site's name in titles, with its separator
    title_end: str = ""
    pages: int = 0  # that it was learnt from

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Template":
        lists: dict[str, Any] = {name: tuple(data[name]) for name in ("content", "drop", "lines")}
        return cls(**data | lists)


def line_key(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))
