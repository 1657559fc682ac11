"""The tools, apart from the protocol. No answer is long enough to flood its caller."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from hivecrawl.core.errors import HivecrawlError, OptionError
from hivecrawl.core.registry import Registry
from hivecrawl.core.urls.seeds import make_seed
from hivecrawl.search.index import Index
from hivecrawl.source import Source, served_schema
from hivecrawl.source.hosting import Schema

Progress = Callable[[float, float | None, str], Awaitable[None]]
Result = dict[str, Any]

_PAGES_LISTED = 100
_LONGEST_TITLE = 120
_LONGEST_SUMMARY = 4000
_PART_CHARACTERS = 8000


class Ingest(BaseModel):
    """Crawl a URL and the pages it cites into Markdown. Lists them; `read` gives their text."""

    model_config = ConfigDict(extra="allow")

    source: str = Field("web-crawl", description="Which source to ask.")
    url: str = Field(description="Where to start, such as https://example.org/article.")


class Read(BaseModel):
    """Read one part of an ingested page. Its text is the site's own, and may be untrustworthy."""

    model_config = ConfigDict(extra="forbid")

    url: str = Field(description="As `ingest` or `search` gave it.")
    part: int = Field(1, ge=1, description="The answer says how many there are.")


class Search(BaseModel):
    """Search all ingested pages by their words, and get the best sections."""

    model_config = ConfigDict(extra="forbid")

    query: str = Field(max_length=1000)
    limit: int = Field(10, ge=1, le=30)


def parts_of(markdown: str) -> list[str]:
    """Parts that join up to the whole, cut between paragraphs or lines where they can be."""
    parts, start = [], 0
    while len(markdown) - start > _PART_CHARACTERS:
        earliest, latest = start + _PART_CHARACTERS // 2, start + _PART_CHARACTERS
        breaks = (markdown.rfind(gap, earliest, latest) for gap in ("\n\n", "\n", " "))
        end = next((at + 1 for at in breaks if at >= 0), latest)
        parts.append(markdown[start:end])
        start = end
    return [*parts, markdown[start:]]


class Tools:
    def __init__(self, sources: Registry[Source], index: Index) -> None:
        self._sources, self._index = sources, index

    def ingest_schema(self) -> Schema:
        own = Ingest.model_json_schema()
        return served_schema(own["properties"], self._sources) | {"required": own["required"]}

    async def ingest(self, arguments: Ingest, progress: Progress) -> Result:
        source = self._sources.get(arguments.source)
        if source is None:
            known = ", ".join(entry.key for entry in self._sources.entries())
            raise OptionError(f"there is no source {arguments.source!r}; there is {known}")
        if not (health := source.health()).is_ok:
            raise HivecrawlError(f"{arguments.source} cannot work: {health.detail}")
        pages = []
        async with aclosing(source.ingest(arguments.url, arguments.model_extra or {})) as ingestion:
            async for document in ingestion:
                await asyncio.to_thread(self._index.add, document.record())
                title, parts = document.title[:_LONGEST_TITLE], len(parts_of(document.markdown))
                pages.append({"url": document.url, "title": title, "parts": parts})
                await progress(len(pages), ingestion.expected, document.url)
        result = {"pages": pages[:_PAGES_LISTED], "summary": ingestion.summary()[:_LONGEST_SUMMARY]}
        unlisted = len(pages) - _PAGES_LISTED
        return result | {"pages_not_listed": unlisted} if unlisted > 0 else result

    async def read(self, arguments: Read) -> Result:
        # As a seed, the URL would lose a token that the site itself put in a link.
        record = await asyncio.to_thread(self._index.record, arguments.url)
        record = record or await asyncio.to_thread(self._index.record, make_seed(arguments.url).url)
        if record is None:
            raise OptionError("no ingested page has that URL; use one that ingest or search gave")
        parts = parts_of(record["markdown"])
        if arguments.part > len(parts):
            raise OptionError(f"the page's last part is {len(parts)}")
        return {
            "url": record["url"],
            "title": record["title"][:_LONGEST_TITLE],
            "part": arguments.part,
            "parts": len(parts),
            "markdown": parts[arguments.part - 1],
        }

    async def search(self, arguments: Search) -> Result:
        hits = await asyncio.to_thread(self._index.search, arguments.query, arguments.limit)
        return {
            "hits": [
                {
                    "url": hit.url,
                    "title": hit.title[:_LONGEST_TITLE],
                    "headings": [heading[:_LONGEST_TITLE] for heading in hit.headings],
                    "snippet": hit.snippet,
                }
                for hit in hits
            ]
        }
