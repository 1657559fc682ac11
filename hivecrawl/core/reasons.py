"""Why a URL gave no document, and what would change that."""

import re
from enum import StrEnum
from typing import NamedTuple

_LONGEST_DETAIL = 3000
_LOGIN = re.compile(r"(?<![a-z])((user)?(log|sign)[-_]?[io]n|sso|o?auth)(?![a-z])", re.IGNORECASE)
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Rule(StrEnum):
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
    # A request that is not made, or an answer that is not a document
    ROBOTS = "robots.txt"
    PRIVATE = "private address"
    NOT_STORED = "not stored"
    TYPE = "not text"
    NOINDEX = "noindex"
    EMPTY = "no content"
    NEEDS_SCRIPTS = "needs JavaScript"
    DUPLICATE = "duplicate"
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
    INTERNAL = "internal error"
    STALE = "stale"


ABSENCES = frozenset({Rule.GONE, Rule.SAYS_GONE, Rule.FORBIDDEN})
FAILURES = ABSENCES | frozenset(
    {
        Rule.SIGN_IN,
        Rule.CONSENT,
        Rule.BOT_CHECK,
        Rule.MAINTENANCE,
        Rule.REPEATED,
        Rule.STATUS,
        Rule.NETWORK,
        Rule.TIMEOUT,
        Rule.TOO_LARGE,
        Rule.REDIRECTS,
        Rule.NO_ROBOTS,
        Rule.GIVEN_UP,
        Rule.UNREADABLE,
        Rule.INTERNAL,
        Rule.STALE,
    }
)

ADVICE: dict[str, str] = {
    Rule.NOT_IN_CONTENT: "links=all follows menus too",
    Rule.LINK_PATTERN: "change or drop link_pattern",
    Rule.SCOPE: "widen scope, or add the URL to accept",
    Rule.EXCLUDE: "change or drop exclude",
    Rule.NOFOLLOW: "robots=false ignores it, on a site that you may crawl",
    Rule.FEED: "sitemaps=true reads feeds",
    Rule.MAX_DEPTH: "raise max_depth",
    Rule.MAX_PAGINATION: "raise max_pagination",
    Rule.TRAP: "give the URL as a seed",
    Rule.ACTION: "give the URL as a seed, if it only reads",
    Rule.ROBOTS: "robots=false ignores it, on a site that you may crawl",
    Rule.PRIVATE: "name the host as a seed or in accept",
    Rule.NOT_STORED: "run again without offline",
    Rule.TYPE: "hivecrawl mirror saves files of any type",
    Rule.NOINDEX: "robots=false ignores it, on a site that you may crawl",
    Rule.EMPTY: "content_selector names the content",
    Rule.NEEDS_SCRIPTS: "render=auto runs the page in a browser (needs the extra `browser`)",
    Rule.SAYS_GONE: "mend the link; content_selector takes such a page as it is",
    Rule.FORBIDDEN: "headers can carry the cookie or token of a user who may read it",
    Rule.SIGN_IN: "sign in with a browser, and give its current cookie in headers",
    Rule.CONSENT: "answer the form in a browser, and give the cookie that it sets in headers",
    Rule.BOT_CHECK: "ask the site's owner to admit your user_agent, or raise delay_ms",
    Rule.MAINTENANCE: "run again when the site is back",
    Rule.REPEATED: "open it in a browser; if it is a real page, give one of its URLs as a seed",
    Rule.TIMEOUT: "raise timeout",
    Rule.TOO_LARGE: "raise max_mb",
}


def advice_for(rule: str | None, url: str) -> str | None:
    """A login is closed to robots too, but lifting that is no way in."""
    is_login = rule in (Rule.ROBOTS, Rule.NOINDEX) and _LOGIN.search(url)
    return ADVICE.get(Rule.SIGN_IN if is_login else rule or "")


class Reason(NamedTuple):
    rule: Rule
    detail: str = ""

    @property
    def is_failure(self) -> bool:
        return self.rule in FAILURES

    @property
    def leaves_doubt(self) -> bool:
        """It is a failure that says nothing of the page, so an earlier copy still holds."""
        return self.is_failure and self.rule not in ABSENCES

    def __str__(self) -> str:
        return describe(self.rule, self.detail)


def describe(rule: str, detail: str | None) -> str:
    return printable(f"{rule}: {detail}" if detail else str(rule))


def printable(text: str) -> str:
    """One bounded line that is safe on a terminal and in a database, whatever a server sent."""
    return _UNPRINTABLE.sub(" ", text[:_LONGEST_DETAIL])
