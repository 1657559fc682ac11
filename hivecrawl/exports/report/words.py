"""Plain words for the stored values that a reader of the report would not understand."""

from hivecrawl.core import omissions, reasons
from hivecrawl.core.omissions import Why
from hivecrawl.core.reasons import Cause

# The report has room for longer words than a message has.
REASONS: dict[str, str] = {cause: reasons.in_words(cause) for cause in Cause} | {
    Cause.SCHEME: "not a web address",
    Cause.NOT_IN_CONTENT: "linked only outside the main text",
    Cause.LINK_PATTERN: "does not match --link-pattern",
    Cause.SCOPE: "outside the crawl's scope",
    Cause.EXCLUDE: "matches --exclude",
    Cause.NOFOLLOW: "linked from a nofollow page",
    Cause.MAX_DEPTH: "depth limit",
    Cause.MAX_PAGES: "page limit",
    Cause.MAX_PAGINATION: "pagination limit",
    Cause.TRAP: "looks like an endless series of URLs",
    Cause.ACTION: "might change something on the site",
    Cause.VIEW: "another view of a page",
    Cause.EDITION: "another version or language",
    Cause.MANUAL_VIEW: "source or another view of a page",
    Cause.ROBOTS: "forbidden by robots.txt",
    Cause.NOT_STORED: "not in the cache",
    Cause.NOINDEX: "marked noindex",
    Cause.FOLLOWED: "read only for its links",
    Cause.DROPPED: "dropped by a profile or plugin",
    Cause.SAYS_GONE: "its text says “not found”",
    Cause.REPEATED: "many URLs gave this same page",
    Cause.GIVEN_UP: "its host kept failing",
    Cause.STALE: "old copy, as fetching it failed",
}

_NOT_MAIN_TEXT = "judged not to be the main text"
_OMISSIONS: dict[str, str] = {
    Why.TEMPLATE: "repeated across the site",
    Why.TRAFILATURA: f"{_NOT_MAIN_TEXT} by trafilatura",
    Why.OUTSIDE_CONTAINER: "outside the page's content area",
    Why.OUTSIDE_MAIN: "outside the page's main element",
    Why.CONTROL: "buttons and form controls",
    Why.SELECTOR: "left out by --content-selector or --drop-selector",
    Why.METADATA: "moved to the record's metadata",
    Why.REST: "other, smaller parts",
    Why.UNKNOWN: "what was left out is not known",
}


def omission_heading(cause: str) -> str:
    if cause.startswith(Why.RULE):
        return _NOT_MAIN_TEXT
    return _OMISSIONS.get(cause) or omissions.in_words(cause)
