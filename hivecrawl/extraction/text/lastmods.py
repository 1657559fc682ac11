"""The dates in an XML sitemap. A date that is missed here only costs a request."""

import html
import re
from datetime import UTC, datetime, timedelta, timezone

from hivecrawl.core.decoding import xml_to_unicode

_ENTRY = re.compile(r"<(?:[\w.-]+:)?url[\s>]")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_FIELD = re.compile(r"<([\w.-]+:|)(loc|lastmod)>\s*+(?:<!\[CDATA\[([^<\]]*+)\]\]>|([^<]*+))")
_REFERENCE = re.compile(r"&#?\w+;")  # html.unescape alone would also take the &copy of a query
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?P<time>[T ]\d\d:\d\d(?P<seconds>:\d\d)?.*)?")
_LAST_ZONE = timezone(timedelta(hours=-12))


def lastmods_in(body: bytes, url: str) -> dict[str, float]:
    """By each page's URL as it is written, the `end_of` its lastmod."""
    found: dict[str, float] = {}
    if b"lastmod" not in body:
        return found
    for entry in _ENTRY.split(_COMMENT.sub("", xml_to_unicode(None, body, url)[1]))[1:]:
        fields = {
            (prefix, name): verbatim or _REFERENCE.sub(lambda it: html.unescape(it[0]), text)
            for prefix, name, verbatim, text in _FIELD.findall(entry)
        }
        for (prefix, name), date in fields.items():  # an image's loc has another prefix
            location = fields.get((prefix, "loc"), "").strip()
            if name == "lastmod" and location and (end := end_of(date.strip())):
                found[location] = max(end, found.get(location, end))
    return found


def end_of(date: str) -> float | None:
    """The last moment that a W3C date can mean, since a page may change again within it.

    A date with no time lasts its whole day, and one with no zone ends in the last zone on earth.
    """
    if not (parts := _DATE.fullmatch(date)):
        return None
    length = 1 if parts["seconds"] else 60 if parts["time"] else 86400
    try:
        start = datetime.fromisoformat(date)
        return start.replace(tzinfo=start.tzinfo or _LAST_ZONE).astimezone(UTC).timestamp() + length
    except (ValueError, OverflowError):
        return None
