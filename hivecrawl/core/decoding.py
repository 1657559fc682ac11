"""The text of a body that is no HTML, and in which a `<meta charset>` is therefore only quoted."""

from frostwork.encoding import autodetect_encoding
from w3lib.encoding import html_body_declared_encoding, html_to_unicode, http_content_type_encoding


def text_to_unicode(
    content_type: str | None, body: bytes, url: str | None = None, declared: str | None = None
) -> tuple[str, str]:
    """`html_to_unicode`, with the encoding that the format has `declared` in place of the tag's."""
    label = http_content_type_encoding(content_type) or declared
    return html_to_unicode(f"charset={label or autodetect_encoding(body, url=url)}", body)


def xml_to_unicode(content_type: str | None, body: bytes, url: str) -> tuple[str, str]:
    declaration = body[: body.find(b">") + 1].lstrip()
    return text_to_unicode(content_type, body, url, html_body_declared_encoding(declaration))
