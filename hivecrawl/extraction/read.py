"""Read a body of any textual format into a Page."""

from w3lib.encoding import html_to_unicode

from hivecrawl.core.media import format_of, media_type
from hivecrawl.core.records import Choice, Page
from hivecrawl.extraction.html import read_html
from hivecrawl.extraction.text import read_markdown, read_text


def read_page(body: bytes, url: str, content_type: str | None, choice: Choice) -> Page:
    """The Page comes back without its body, which the caller already has."""
    source_format = format_of(url, content_type, body)
    if source_format is None:
        return Page(url, "text", content_type, reason=f"not text: {media_type(content_type)}")
    _, text = html_to_unicode(content_type, body, url=url)
    if source_format == "html":
        return read_html(text, url, content_type, choice)
    reader = read_markdown if source_format == "markdown" else read_text
    return reader(text, url, content_type)
