"""Documents in parts of a bounded size, for a search or vector index."""

import hashlib
from bisect import bisect_right
from collections import Counter
from collections.abc import Generator, Iterable
from typing import Any, NamedTuple
from urllib.parse import quote

from hivecrawl.core.text import one_line, without_controls
from hivecrawl.core.urls.parts import is_route
from hivecrawl.search.chunks.sections import sections_of
from hivecrawl.search.chunks.sizing import LONGEST_NAME, Sizing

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
    text: str = ""  # to embed: the title and headings, then the Markdown without link targets


def chunks_of(
    records: Iterable[dict[str, Any]], size: int | Sizing
) -> Generator[Chunk, None, None]:
    """A plain `size` is the most characters of Markdown in each."""
    sizing = size if isinstance(size, Sizing) else Sizing(size)
    seen = Counter[str]()
    for record in records:
        page, title = record["url"], one_line(record.get("title") or "")[:LONGEST_NAME]
        metadata = record.get("metadata") or {}
        anchors, version = metadata.get("anchors") or [], metadata.get("version")
        offsets = _page_offsets(metadata)
        sections = sections_of(without_controls(record["markdown"]), anchors)
        for position, part in enumerate(sizing.parts(title, sections)):
            digest = hashlib.sha256(f"{page}\0{part.markdown}".encode()).hexdigest()[:32]
            seen[digest] += 1
            name = digest if seen[digest] == 1 else f"{digest}-{seen[digest]}"
            sheet = bisect_right(offsets, part.start)
            url = _with_anchor(page, f"page={sheet}" if sheet else part.anchor)
            text = sizing.text(title, part)
            yield Chunk(
                name, url, page, position, title, part.headings, part.markdown, version, text
            )


def _page_offsets(metadata: dict[str, Any]) -> list[int]:
    """Where each page of a PDF file starts. A record from elsewhere may hold anything there."""
    offsets = metadata.get("page_offsets")
    is_valid = isinstance(offsets, list) and all(type(offset) is int for offset in offsets)
    return list(offsets or []) if is_valid else []


def _with_anchor(url: str, anchor: str) -> str:
    if not anchor or is_route(url):
        return url
    return f"{url.partition('#')[0]}#{quote(anchor, _SAFE_IN_FRAGMENT, errors='replace')}"
