"""Calendar dates in text. One that is relative, partial or ambiguous is not a date."""

import re
from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from hivecrawl.extraction.html.metadata.byline_words import MONTHS

_YEAR = r"(?:19|20)\d\d"
_DAY = r"(\d\d?)(?:st|nd|rd|th|er|º|°)?"
_MONTH = r"([^\W\d_]{3,12})"
HAS_YEAR = re.compile(_YEAR)
CLOCK = re.compile(r"\d\d?[:h]\d\d(?::\d\d)?(?: ?[ap]\.?m)?", re.IGNORECASE)
_FORMATS = (
    ("ymd", rf"(?<![\d.])({_YEAR}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)(?!\d) ?[日일]?"),
    ("dmy", rf"(?<![\d:]){_DAY}\.?[ -]?(?:de |of )?{_MONTH}\.?,?[ -]?(?:del? )?({_YEAR})(?!\d)"),
    ("mdy", rf"\b{_MONTH}\.? {_DAY}(?: ?, ?| )(?:[\d:]{{8}} )?({_YEAR})(?!\d)"),
    ("dmy", rf"(?<![\d.])(\d\d?)\. ?(\d\d?)\. ?({_YEAR})(?!\d)"),
    ("either", rf"(?<![\d/-])(\d\d?)[/-](\d\d?)[/-]({_YEAR})(?!\d)"),
)
_PATTERNS = [(order, re.compile(pattern, re.IGNORECASE)) for order, pattern in _FORMATS]
_COMPACT = re.compile(rf"({_YEAR})(\d\d)(\d\d)(?:T|$)")
_IN_URL = re.compile(rf"/({_YEAR})[/-](\d\d?)[/-](\d\d?)[/-](?!page/)[^/?#]*[^\W\d]")


class Dated(NamedTuple):
    start: int
    end: int
    day: str  # ISO 8601


@lru_cache(maxsize=64)  # a byline is looked at several times
def dates_in(text: str, language: str = "") -> tuple[Dated, ...]:
    """In the order of the text. `language` says whether 03/04/2021 is in March or April."""
    return tuple(sorted(_dates(text, language.lower()))) if HAS_YEAR.search(text) else ()


def date_of(value: object, language: str = "") -> str | None:
    """The date in an attribute or in a field of JSON-LD."""
    if not isinstance(value, str):
        return None
    if compact := _COMPACT.match(value):
        return _iso(*compact.groups())
    found = dates_in(value[:100], language)
    return found[0].day if found else None


def date_in_url(url: str) -> str | None:
    """Of a post at /2021/05/19/name, but not of that day's archive."""
    found = _IN_URL.search(url.partition("?")[0])
    return _iso(*found.groups()) if found else None


def _dates(text: str, language: str) -> Iterator[Dated]:
    for order, pattern in _PATTERNS:
        for found in pattern.finditer(text):
            parts = found.groups()
            known = _order(int(parts[0]), int(parts[1]), language) if order == "either" else order
            if known and (day := _iso(*(parts[known.index(part)] for part in "ymd"))):
                yield Dated(found.start(), found.end(), day)


def _order(first: int, second: int, language: str) -> str | None:
    if first > 12 or first == second:
        return "dmy"
    if second > 12 or language == "en-us":
        return "mdy"
    return None if language in ("", "en", "en-ca") else "dmy"


def _iso(year: str, month: str, day: str) -> str | None:
    number = int(month) if month.isdecimal() else MONTHS.get(month.lower(), 0)
    try:
        found = date(int(year), number, int(day))
    except ValueError:
        return None
    return None if found == date(1970, 1, 1) else found.isoformat()  # a timestamp that is not set
