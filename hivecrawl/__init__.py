"""Turn a URL into that page and what it cites, as clean Markdown."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hivecrawl.core.errors import CrawlError, FetchError, HivecrawlError, OptionError, StoreError
from hivecrawl.core.pages import Document
from hivecrawl.core.version import VERSION as __version__

if TYPE_CHECKING:
    from hivecrawl.api.builder import Crawler
    from hivecrawl.api.fetcher import Fetcher
    from hivecrawl.api.project import Project
    from hivecrawl.api.single import extract
    from hivecrawl.search.chunks import Chunk

__all__ = [
    "Chunk",
    "CrawlError",
    "Crawler",
    "Document",
    "FetchError",
    "Fetcher",
    "HivecrawlError",
    "OptionError",
    "Project",
    "StoreError",
    "__version__",
    "extract",
]

# Imported on first use: a crawl's own process parses no HTML, and a worker needs no Scrapy.
_LAZY = {
    "Chunk": "hivecrawl.search.chunks",
    "Project": "hivecrawl.api.project",
    "Crawler": "hivecrawl.api.builder",
    "Fetcher": "hivecrawl.api.fetcher",
    "extract": "hivecrawl.api.single",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
