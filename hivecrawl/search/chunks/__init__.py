"""Documents in parts of a bounded size, for a search or vector index."""

import hashlib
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
    url: str  # with the section's anchor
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
        parts = (
            (section, text)
            for section in sections_of(without_controls(record["markdown"]), anchors)
            for text in split(section.blocks, size)
        )
        for position, (section, text) in enumerate(parts):
            digest = hashlib.sha256(f"{page}\0{text}".encode()).hexdigest()[:32]
            seen[digest] += 1
            name = digest if seen[digest] == 1 else f"{digest}-{seen[digest]}"
            url = _with_anchor(page, section.anchor)
            yield Chunk(name, url, page, position, title, section.trail, text, version)


def _with_anchor(url: str, anchor: str) -> str:
    if not anchor or is_route(url):
        return url
    return f"{url.partition('#')[0]}#{quote(anchor, _SAFE_IN_FRAGMENT, errors='replace')}"
