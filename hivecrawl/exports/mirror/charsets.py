"""Turn rewritten text back into its own encoding, and say which now that no header does."""

import codecs
import re

from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding

from hivecrawl.extraction.references.sources import CHARSET_RULE, Source

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
# Where Python's name for an encoding is not one that browsers know.
_LABELS = {
    "big5hkscs": "big5",
    "cp874": "windows-874",
    "cp932": "shift_jis",
    "cp949": "euc-kr",
    "euc_jp": "euc-jp",
    "iso2022_jp": "iso-2022-jp",
    "mac-cyrillic": "x-mac-cyrillic",
    "mac-roman": "macintosh",
}
# Anything before the doctype would put the page in quirks mode.
_OPENING = re.compile(r"(?:\s|<!--.*?-->|<(?:[?!](?!--)|html\b|head\b)[^>]*>)*+", re.I | re.S)
_DOCTYPE = re.compile(r"(?:(?:\s|<!--.*?-->|<\?[^>]*>)*+<!doctype[^>]*>)?", re.I | re.S)
_XML_DECLARATION = re.compile(r"<\?xml\s[^>]*>")
_PRESCANNED = 900  # browsers look for the declaration in the first 1,024 bytes


def encoded(text: str, source: Source, body: bytes, content_type: str | None) -> bytes:
    """`source` was read from `body`, and `text` is its text after rewriting."""
    encoding = codecs.lookup(source.encoding).name
    mark = next((mark for mark in _MARKS if body.startswith(mark)), b"")
    if mark:
        encoding = _MARKS[mark]
    elif encoding.startswith("utf-16"):
        text = f"\ufeff{text}"
    elif not text.isascii() or encoding == "iso2022_jp":
        text = _declared(text, source, content_type)
    return body if text == source.text else mark + text.encode(encoding, "xmlcharrefreplace")


def _declared(text: str, source: Source, content_type: str | None) -> str:
    name = codecs.lookup(source.encoding).name
    label = _LABELS.get(name) or name.replace("iso8859", "iso-8859").replace("cp125", "windows-125")
    if source.syntax == "css":
        if not http_content_type_encoding(content_type):
            return text  # it has its own rule, or takes the page's encoding as it always did
        cause = CHARSET_RULE.match(text)
        return f'@charset "{label}";{text[cause.end() if cause else 0 :]}'
    if source.syntax != "html":
        old = found[0] if (found := _XML_DECLARATION.match(text)) else ""
        if (html_body_declared_encoding(old) or "utf-8") == source.encoding:
            return text
        return f'<?xml version="1.0" encoding="{label}"?>{text.removeprefix(old)}'
    if html_body_declared_encoding(text[:_PRESCANNED]) == source.encoding:
        return text
    ends = [found.end() for part in (_OPENING, _DOCTYPE) if (found := part.match(text))]
    place = next((end for end in ends if end < _PRESCANNED), ends[-1])
    return f'{text[:place]}<meta charset="{label}">{text[place:]}'  # of two, the first counts
