"""Read a body of any textual format into a Page."""

from w3lib.encoding import html_to_unicode

from hivecrawl.core import limits
from hivecrawl.core.media import format_of, media_type
from hivecrawl.core.pages import Choice, Page
from hivecrawl.extraction.html.read import read_html
from hivecrawl.extraction.text.read import read_markdown, read_text


def read_page(body: bytes, url: str, content_type: str | None, choice: Choice) -> Page:
    """The Page comes back without its body, which the caller already has."""
    source_format = format_of(url, content_type, body)
    if source_format is None:
        return Page(url, "text", content_type, reason=f"not text: {media_type(content_type)}")
    _, text = html_to_unicode(content_type, body, url=url)
    if source_format == "html":
        if reason := _too_much_markup(body):
            return Page(url, "html", content_type, reason=reason, is_past_limit=True)
        return read_html(text, url, content_type, choice)
    reader = read_markdown if source_format == "markdown" else read_text
    return reader(text, url, content_type)


def _too_much_markup(body: bytes) -> str | None:
    """A tree takes many times the memory of its tags, so they are counted first."""
    if len(body) < limits.ANCHORS_ON_A_PAGE:
        return None
    if body.count(b"<a ") + body.count(b"<A ") > limits.ANCHORS_ON_A_PAGE:
        return f"it has more than the limit of {limits.ANCHORS_ON_A_PAGE:,} links"
    if body.count(b"<") > limits.TAGS_ON_A_PAGE:
        return f"it has more than the limit of {limits.TAGS_ON_A_PAGE:,} tags"
    return None
