"""Why a URL gave no document."""

from enum import StrEnum
from typing import NamedTuple

from hivecrawl.core.text import safe_line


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
    NOTHING_TO_READ = "form or empty list"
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
    # Soft errors: the server gave another page in its place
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

# For the values that say too little by themselves.
_WORDS: dict[str, str] = {
    Cause.SHAPE: "like URLs that gave nothing new",
    Cause.ROUTE: "a script's route",
    Cause.NO_LIST: "no sitemap or llms.txt there",
}


class Reason(NamedTuple):
    cause: Cause
    detail: str = ""

    @property
    def is_failure(self) -> bool:
        return self.cause in FAILURES

    @property
    def leaves_doubt(self) -> bool:
        """Whether it is a failure that says nothing of the page, so an earlier copy still holds."""
        return self.is_failure and self.cause not in ABSENCES

    def __str__(self) -> str:
        return describe(self.cause, self.detail)


def in_words(cause: str) -> str:
    """The cause as a message says it."""
    return _WORDS.get(cause, str(cause))


def describe(cause: str, detail: str | None) -> str:
    return safe_line(f"{cause}: {detail}" if detail else str(cause))
