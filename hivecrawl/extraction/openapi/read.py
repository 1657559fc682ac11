"""Read an API description, or a viewer's settings that name one, into a Page."""

from hivecrawl.core.decoding import text_to_unicode
from hivecrawl.core.errors import UnreadableError
from hivecrawl.core.pages import ExtractOptions, Page
from hivecrawl.core.text import without_controls
from hivecrawl.extraction.openapi import labels, settings
from hivecrawl.extraction.openapi.description import is_description, mapping
from hivecrawl.extraction.openapi.loading import loaded
from hivecrawl.extraction.openapi.writer import page_of
from hivecrawl.extraction.readers import media_type
from hivecrawl.extraction.text.read import read_text


def read_openapi(body: bytes, url: str, content_type: str | None, options: ExtractOptions) -> Page:
    text, media = text_to_unicode(content_type, body, url)[1], media_type(content_type)
    if labels.is_viewer_script(url) or labels.is_viewer_settings(url):
        return _from_settings(text, url, content_type)
    try:
        data = loaded(without_controls(text))
    except ValueError as error:
        if media not in labels.PLAIN_TYPES:
            raise UnreadableError(f"it is truncated or damaged: {error}") from None
        data = None
    if is_description(data):
        return page_of(mapping(data), url, content_type, len(body))
    # It only mentions a version, as package.json may, and is read as it would be without that.
    if media in labels.PLAIN_TYPES:
        return read_text(body, url, content_type, options)
    return Page(url, "text", content_type, reason=f"not text: {media}", kind="asset")


def _from_settings(text: str, url: str, content_type: str | None) -> Page:
    if data := settings.embedded(text):
        return page_of(data, url, content_type, len(text))
    page = Page(url, "openapi", content_type)
    page.reason = "this viewer names no API description; give the description's URL as a seed"
    return settings.leading_to(page, url, settings.addresses(text))
