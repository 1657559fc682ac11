"""Turn a URL into that page and what it cites, as clean Markdown."""

from hivecrawl.core.records import Document
from hivecrawl.core.version import VERSION as __version__
from hivecrawl.single import extract

__all__ = ["Document", "__version__", "extract"]
