"""Documents in parts of a bounded size, for a search or vector index."""

import hashlib
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple
from urllib.parse import quote

from hivecrawl.core.text import one_line, without_controls
from hivecrawl.core.urls.routes import is_route
from hivecrawl.search.chunks.sections import sections_of
from hivecrawl.search.chunks.splitting import split

_SAFE_IN_FRAGMENT = "!$&'()*+,/:;=?@%"


class Chunk(NamedTuple):
    id: str
    url: str  # with the section's anchor, or the page of a PDF file
    page: str  # the record's URL
    position: int  # within the page, from 0
    title: str
    headings: list[str]  # outermost first
    markdown: str
    version: str | None = None  # of the manual


def chunks_of(records: Iterable[dict[str, Any]], size: int) -> Iterator[Chunk]:
    """Each holds at most `size` characters of Markdown."""
    seen = Counter[str]()
    for record in records:
        page, title = record["url"], one_line(record.get("title") or "")
        metadata = record.get("metadata") or {}
        anchors, version = metadata.get("anchors") or [], metadata.get("version")
        offsets = _page_offsets(metadata)
        parts = (
            (section, start, text)
            for section in sections_of(without_controls(record["markdown"]), anchors)
            for start, text in split(section.blocks, size)
        )
        for position, (section, start, text) in enumerate(parts):
            digest = hashlib.sha256(f"{page}\0{text}".encode()).hexdigest()[:32]
            seen[digest] += 1
            name = digest if seen[digest] == 1 else f"{digest}-{seen[digest]}"
            sheet = bisect_right(offsets, start)
            url = _with_anchor(page, f"page={sheet}" if sheet else section.anchor)
            yield Chunk(name, url, page, position, title, section.trail, text, version)


def _page_offsets(metadata: dict[str, Any]) -> list[int]:
    """Where each page of a PDF file starts. A record from elsewhere may hold anything there."""
    offsets = metadata.get("page_offsets")
    is_valid = isinstance(offsets, list) and all(type(offset) is int for offset in offsets)
    return list(offsets or []) if is_valid else []


def _with_anchor(url: str, anchor: str) -> str:
    if not anchor or is_route(url):
        return url
    return f"{url.partition('#')[0]}#{quote(anchor, _SAFE_IN_FRAGMENT, errors='replace')}"
