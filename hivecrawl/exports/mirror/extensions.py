"""The extension by which a browser will know a saved file's type."""

import mimetypes
from email.message import Message

from hivecrawl.core.visits import Capture
from hivecrawl.exports.names import extension_of, last_segment
from hivecrawl.extraction.readers import media_type
from hivecrawl.extraction.references.sources import VAGUE_TYPES, syntax_of

_PYTHONS_TYPES = mimetypes.MimeTypes()  # unlike the system's table, the same on every machine
_BY_SYNTAX = {"html": [".html", ".htm"], "xhtml": [".xhtml"], "svg": [".svg"], "css": [".css"]}
_PAGES = (".html", ".htm", ".xhtml", ".shtml")
_BY_TYPE = {
    **{
        media: [".js", ".mjs", ".cjs"]
        for media in ("text/javascript", "application/javascript", "application/x-javascript")
    },
    **{f"font/{name}": [f".{name}"] for name in ("woff", "woff2", "ttf", "otf")},
    **{f"image/{name}": [f".{name}"] for name in ("webp", "avif")},
    "image/x-icon": [".ico"],
    "application/gzip": [".gz", ".tgz"],
    "application/xml": [".xml", ".xsl", ".xsd", ".rss", ".atom", ".rdf"],
    "application/rss+xml": [".rss", ".xml"],
    "application/atom+xml": [".atom", ".xml"],
    "application/json": [".json", ".map"],
    "text/markdown": [".md", ".markdown"],
}


def extension_for(url: str, capture: Capture) -> str:
    """The URL's own where that fits the type."""
    own, content_type = extension_of(last_segment(url)), capture.header("content-type")
    media = media_type(content_type)
    if syntax := syntax_of(url, content_type, capture.body):
        fitting = _BY_SYNTAX[syntax]
    elif offered := _offered_extension(capture):
        fitting = [offered]
    elif media not in VAGUE_TYPES:
        fitting = _BY_TYPE.get(media) or _PYTHONS_TYPES.guess_all_extensions(media, strict=False)
    elif media == "text/plain" and own.lower() in ("", *_PAGES):  # text must not open as a page
        fitting = [".txt"]
    else:
        fitting = []
    return own if not fitting or own.lower() in fitting else fitting[0]


def _offered_extension(capture: Capture) -> str:
    message = Message()
    message["Content-Disposition"] = capture.header("content-disposition") or ""
    try:
        return extension_of(message.get_filename("")).lower()
    except (ValueError, TypeError):  # the standard library's way with some broken parameters
        return ""
