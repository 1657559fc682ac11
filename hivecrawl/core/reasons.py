"""Why a URL gave no document, and what would change that."""

import re
from enum import StrEnum
from typing import NamedTuple

from hivecrawl.core.text import safe_line

_LOGIN = re.compile(r"(?<![a-z])((user)?(log|sign)[-_]?[io]n|sso|o?auth)(?![a-z])", re.IGNORECASE)


class Cause(StrEnum):
    """The values are stored in projects, so they never change."""

    # A link that is not followed
    SCHEME = "not http(s)"
    NOT_IN_CONTENT = "not in content"
    LINK_PATTERN = "link_pattern"
    SCOPE = "out of scope"
    EXCLUDE = "excluded"
    NOFOLLOW = "nofollow"
    FEED = "feed"
    MAX_DEPTH = "max_depth"
    MAX_PAGINATION = "max_pagination"
    TRAP = "trap"
    ACTION = "acts on the site"
    VIEW = "view of a page"
    SHAPE = "fruitless URL shape"
    EDITION = "other edition"
    MANUAL_VIEW = "source or view of a manual"
    ROUTE = "hash route"
    # A request that is not made, or an answer that is not a document
    ROBOTS = "robots.txt"
    PRIVATE = "private address"
    NOT_STORED = "not stored"
    TYPE = "not text"
    NOINDEX = "noindex"
    FOLLOWED = "followed only"
    EMPTY = "no content"
    NEEDS_SCRIPTS = "needs JavaScript"
    DUPLICATE = "duplicate"
    NO_LIST = "no such list"
    DROPPED = "dropped by a component"
    # An earlier document that a run did not write
    MOVED = "moved"
    UNLINKED = "no longer linked"
    MAX_PAGES = "max_pages"
    # Failures that tell what became of the page
    GONE = "not found"
    SAYS_GONE = "says not found"
    FORBIDDEN = "forbidden"
    # Failures in which another page stands in for it
    SIGN_IN = "sign-in form"
    CONSENT = "consent form"
    BOT_CHECK = "bot check"
    MAINTENANCE = "maintenance page"
    REPEATED = "one page for many URLs"
    # Other failures
    STATUS = "HTTP error"
    NETWORK = "network error"
    TIMEOUT = "timeout"
    TOO_LARGE = "too large"
    REDIRECTS = "redirect error"
    NO_ROBOTS = "robots.txt unreachable"
    GIVEN_UP = "host given up"
    UNREADABLE = "unreadable"
    BAD_FILE = "unreadable file"
    INTERNAL = "internal error"
    PROFILE = "profile error"
    STALE = "stale"


ABSENCES = frozenset({Cause.GONE, Cause.SAYS_GONE, Cause.FORBIDDEN})
FAILURES = ABSENCES | frozenset(
    {
        Cause.SIGN_IN,
        Cause.CONSENT,
        Cause.BOT_CHECK,
        Cause.MAINTENANCE,
        Cause.REPEATED,
        Cause.STATUS,
        Cause.NETWORK,
        Cause.TIMEOUT,
        Cause.TOO_LARGE,
        Cause.REDIRECTS,
        Cause.NO_ROBOTS,
        Cause.GIVEN_UP,
        Cause.UNREADABLE,
        Cause.BAD_FILE,
        Cause.INTERNAL,
        Cause.PROFILE,
        Cause.STALE,
    }
)

ADVICE: dict[str, str] = {
    Cause.NOT_IN_CONTENT: "links=all follows menus too",
    Cause.LINK_PATTERN: "change or drop link_pattern",
    Cause.SCOPE: "widen scope, or add the URL to accept",
    Cause.EXCLUDE: "change or drop exclude",
    Cause.NOFOLLOW: "robots_tags=false ignores it, on a site that you may crawl",
    Cause.FEED: "sitemaps=true reads feeds",
    Cause.MAX_DEPTH: "raise max_depth",
    Cause.MAX_PAGINATION: "raise max_pagination",
    Cause.TRAP: "give the URL as a seed",
    Cause.ACTION: "give the URL as a seed, if it only reads",
    Cause.VIEW: "views=follow takes all views, and focus those that match a pattern",
    Cause.SHAPE: "views=follow takes all such URLs, and focus those that match a pattern",
    Cause.FOLLOWED: "listings=write or focus writes a listing, unless follow_only matches it",
    Cause.EDITION: "editions=all takes every version and language, and focus takes some",
    Cause.MANUAL_VIEW: "give the URL as a seed, or a pattern for it in focus",
    Cause.ROUTE: "render=auto runs the page in a browser (needs the extra `browser`)",
    Cause.ROBOTS: "robots=false ignores it, on a site that you may crawl",
    Cause.PRIVATE: "name the host as a seed or in accept",
    Cause.NOT_STORED: "run again without offline",
    Cause.TYPE: "attachments=true reads PDF and Office files, and hivecrawl mirror saves any type",
    Cause.NOINDEX: "robots_tags=false ignores it, on a site that you may crawl",
    Cause.EMPTY: "content_selector names the content",
    Cause.NEEDS_SCRIPTS: "render=auto runs the page in a browser (needs the extra `browser`)",
    Cause.SAYS_GONE: "mend the link; content_selector takes such a page as it is",
    Cause.FORBIDDEN: "headers can carry the cookie or token of a user who may read it",
    Cause.SIGN_IN: "sign in with a browser, and give its current cookie in headers",
    Cause.CONSENT: "answer the form in a browser, and give the cookie that it sets in headers",
    Cause.BOT_CHECK: "ask the site's owner to admit your user_agent, or raise delay_ms",
    Cause.MAINTENANCE: "run again when the site is back",
    Cause.REPEATED: "open it in a browser; if it is a real page, give one of its URLs as a seed",
    Cause.INTERNAL: "--debug shows the traceback",
    Cause.PROFILE: "--debug shows the traceback",
    Cause.TIMEOUT: "raise timeout",
    Cause.TOO_LARGE: "raise max_mb",
}


def advice_for(cause: str | None, url: str) -> str | None:
    """A login is closed to robots too, but lifting that is no way in."""
    is_login = cause in (Cause.ROBOTS, Cause.NOINDEX) and _LOGIN.search(url)
    return ADVICE.get(Cause.SIGN_IN if is_login else cause or "")


class Reason(NamedTuple):
    cause: Cause
    detail: str = ""

    @property
    def is_failure(self) -> bool:
        return self.cause in FAILURES

    @property
    def leaves_doubt(self) -> bool:
        """It is a failure that says nothing of the page, so an earlier copy still holds."""
        return self.is_failure and self.cause not in ABSENCES

    def __str__(self) -> str:
        return describe(self.cause, self.detail)


def describe(cause: str, detail: str | None) -> str:
    return safe_line(f"{cause}: {detail}" if detail else str(cause))
