"""Crawler traps: URLs that a site can make up without end."""

import re
from functools import lru_cache

from hivecrawl.core import limits
from hivecrawl.core.pages import Hop
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import split

_DATE = re.compile(
    r"(?<![0-9])[12][0-9]{3}[-/_.](0?[1-9]|1[0-2])([-/_.][0-3]?[0-9])?(?![0-9a-z])"
    r"|(?<=[?&])(year|month|week|day|date)=[-0-9]+"
    r"|(?:(?<=/cal)|(?<=calendar)|(?<=kalender)|(?<=agenda))(\.\w+)?([/?&](\w+=)?[-0-9]+\b)+",
    re.IGNORECASE,
)
_LONGEST_CYCLE = 5


@lru_cache(maxsize=16)
def _has_date(url: str) -> bool:
    return bool(_DATE.search(url))


def is_calendar_step(source: str, target: str) -> bool:
    """Whether both URLs hold a date, and differ in nothing else."""
    if not (_has_date(source) and _has_date(target)):
        return False
    return _undated(source) == _undated(target)


def _undated(url: str) -> str:
    return re.sub("[/?&]+", "/", _DATE.sub("", url)).rstrip("/")


def _repeats(path: str) -> bool:
    # Numbers are left out: /1/1/1/1 is a fair name for a section or a map tile.
    segments = [segment for segment in path.split("/") if segment and not segment.isdigit()]
    if len(segments) - len(set(segments)) < limits.PATH_REPEATS:
        return False
    return any(
        segments[start : start + size] * (limits.PATH_REPEATS + 1)
        == segments[start : start + size * (limits.PATH_REPEATS + 1)]
        for size in range(1, _LONGEST_CYCLE + 1)
        for start in range(len(segments) - size * (limits.PATH_REPEATS + 1) + 1)
    ) or any(segments.count(segment) > 2 * limits.PATH_REPEATS for segment in set(segments))


def trap_refusal(url: str, hops: str) -> Reason | None:
    if len(url) > limits.URL_LENGTH:
        return Reason(Cause.TRAP, f"the URL is over the limit of {limits.URL_LENGTH} characters")
    if url.count("/") > limits.PATH_REPEATS + 2 and _repeats(split(url).path):
        return Reason(Cause.TRAP, f"its path repeats itself more than {limits.PATH_REPEATS} times")
    return _too_many(hops)


@lru_cache(maxsize=256)
def _too_many(hops: str) -> Reason | None:
    if hops.count(Hop.CALENDAR) > limits.CALENDAR_STEPS:
        return Reason(Cause.TRAP, f"more than {limits.CALENDAR_STEPS} steps through a calendar")
    if hops.count(Hop.FRAME) + hops.count(Hop.LIST) + hops.count(Hop.EMBED) > limits.NESTING:
        return Reason(Cause.TRAP, f"frames, embeds or sitemaps nest over {limits.NESTING} deep")
    return None


@lru_cache(maxsize=256)
def waits_until_last(hops: str) -> bool:
    """Whether a URL comes after the rest of its host, as it may be endless or a duplicate."""
    is_marked = Hop.CALENDAR in hops or Hop.LATE in hops
    return is_marked or hops.count(Hop.NEXT_PAGE) > limits.PROMPT_FURTHER_PAGES
