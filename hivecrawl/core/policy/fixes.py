"""What lifts each rule. A list is advised whole, as a new one replaces a project's."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from hivecrawl.core.advice import DEBUG, Advice, Dialect
from hivecrawl.core.options.model import MOST_MB, MOST_SECONDS, Options
from hivecrawl.core.pages import Hop
from hivecrawl.core.policy.attachments import is_attachment
from hivecrawl.core.reasons import Cause, Reason, describe
from hivecrawl.core.urls.parts import is_web, split
from hivecrawl.core.urls.seeds import split_urls, without_secret

_LOGIN = re.compile(r"(?<![a-z])((user)?(log|sign)[-_]?[io]n|sso|o?auth)(?![a-z])", re.IGNORECASE)
_BY_ITSELF = "ingest the URL of each that you need"
_COOKIE = "Cookie: NAME=VALUE"
_MORE = 4  # times a limit, when it is not known how much would do

AS_SEED = Advice("as a further seed takes it", "url", "URL", _BY_ITSELF)
SIGN_IN = Advice("signs in, with a browser's current cookie", "headers", _COOKIE)
ALL_ASSETS = Advice("fetches what pages embed from any host", "assets", "all")
WHOLE_HOST = Advice("takes the rest of the host", "scope", "host")
_CREDENTIALS = Advice("signs in, as does a Cookie header", "headers", "Authorization: Bearer TOKEN")
_NO_TAGS = Advice("ignores it, on a site that you may crawl", "robots_tags", False)
_RENDER = Advice("runs the page in a browser (needs the extra `browser`)", "render", "auto")
_TRACEBACK = Advice("shows the traceback", DEBUG, True)

FIXES: dict[str, Advice] = {
    Cause.NOT_IN_CONTENT: Advice("follows menus too", "links", "all"),
    Cause.LINK_PATTERN: Advice("drops the pattern", "link_pattern", None),
    Cause.NOFOLLOW: _NO_TAGS,
    Cause.FEED: Advice("reads feeds", "sitemaps", True),
    Cause.MAX_PAGES: Advice("takes more pages", "max_pages", None),
    Cause.MAX_DEPTH: Advice("lifts the limit", "max_depth", None),
    Cause.MAX_PAGINATION: Advice("takes every further page", "max_pagination", None),
    Cause.TRAP: AS_SEED,
    Cause.ACTION: AS_SEED._replace(words=f"{AS_SEED.words}, if it only reads", otherwise=""),
    Cause.VIEW: Advice("takes all views", "views", "follow", _BY_ITSELF),
    Cause.SHAPE: Advice("takes all such URLs", "views", "follow", _BY_ITSELF),
    Cause.FOLLOWED: Advice("writes listings", "listings", "write", _BY_ITSELF),
    Cause.EDITION: Advice("takes every version and language", "editions", "all", _BY_ITSELF),
    Cause.MANUAL_VIEW: AS_SEED,
    Cause.ROUTE: _RENDER,
    Cause.ROBOTS: Advice("ignores robots.txt, on a site that you may crawl", "robots", False),
    Cause.NOT_STORED: Advice("asks the server", "offline", False),
    Cause.TYPE: Advice("reads PDF, Office and CSV files", "attachments", True, _BY_ITSELF),
    Cause.NOINDEX: _NO_TAGS,
    Cause.EMPTY: Advice("names the content", "content_selector", "CSS"),
    Cause.NEEDS_SCRIPTS: _RENDER,
    Cause.SAYS_GONE: Advice("takes such a page as it is", "content_selector", "body"),
    Cause.FORBIDDEN: Advice("signs in as a user who may read it", "headers", _COOKIE),
    Cause.SIGN_IN: SIGN_IN,
    Cause.CONSENT: Advice("gives the cookie that the form sets in a browser", "headers", _COOKIE),
    Cause.MAINTENANCE: Advice("run again when the site is back"),
    Cause.REPEATED: AS_SEED._replace(words=f"{AS_SEED.words}, if a browser shows a real page"),
    Cause.INTERNAL: _TRACEBACK,
    Cause.PROFILE: _TRACEBACK,
}


class SkipReason(NamedTuple):
    """A rule in the way of a URL. `str()` gives the rule and its detail."""

    cause: str  # a Cause, or "not seen" or "not reached yet"
    detail: str = ""
    advice: tuple[Advice, ...] = ()  # all of it is needed; none if nothing helps

    def said(self, dialect: Dialect) -> str:
        return dialect.say(self.advice)

    def __str__(self) -> str:
        return describe(self.cause, self.detail)


def advice_in(obstacles: Iterable[SkipReason]) -> tuple[Advice, ...]:
    return tuple(advice for obstacle in obstacles for advice in obstacle.advice)


def naming_seed(obstacles: Iterable[SkipReason], url: str) -> tuple[SkipReason, ...]:
    """With this URL where the advice says URL."""
    seed = literal(url)
    return tuple(
        o._replace(
            advice=tuple(a._replace(value=seed) if a.option == "url" else a for a in o.advice)
        )
        for o in obstacles
    )


def literal(url: str) -> str:
    """As one seed. Braces would make a template of it, and a comma may start a second seed."""
    url = url if split_urls(url) == [url] else url.replace(",", "%2C")
    return url.replace("{", "%7B").replace("}", "%7D")


def is_login(reason: Reason, url: str, hops: str) -> bool:
    """A redirect's login may be closed or elsewhere, but lifting that is no way in."""
    if reason.cause in (Cause.REPEATED, Cause.REDIRECTS) and _LOGIN.search(reason.detail):
        return True
    is_shut = reason.cause in (Cause.ROBOTS, Cause.NOINDEX, Cause.SCOPE, Cause.REPEATED)
    return is_shut and hops.endswith(Hop.REDIRECT) and bool(_LOGIN.search(url))


def fix(reason: Reason, url: str, options: Options) -> tuple[Advice, ...]:
    """What lifts this one rule."""
    cause, detail = reason
    match cause:
        case Cause.SCOPE:
            return (_accepting(url, options) if is_web(url) else AS_SEED,)
        case Cause.PRIVATE:
            typed = Advice("lets the hosts that you name be private", "private", "typed")
            named = _accepting(url, options)._replace(words="names that host", otherwise="")
            return (typed, named) if options.private == "never" else (named,)
        case Cause.EXCLUDE:
            return (_without_matches("exclude", options.exclude, url),)
        case Cause.FOLLOWED if any(re.search(pattern, url) for pattern in options.follow_only):
            return (_without_matches("follow_only", options.follow_only, url),)
        case Cause.TYPE if options.attachments or not is_attachment(url, detail):
            return ()
        case Cause.STATUS | Cause.STALE if "HTTP 401" in detail:
            return (_CREDENTIALS,)
        case Cause.TIMEOUT:
            return (_raised("timeout", options.timeout, MOST_SECONDS, "waits longer"),)
        case Cause.TOO_LARGE:
            return (_raised("max_mb", options.max_mb, MOST_MB, "takes larger bodies"),)
        case Cause.BOT_CHECK:
            words = "may help, or ask the site's owner to admit your user agent"
            return (_raised("delay_ms", max(options.delay_ms, 500), 1000 * MOST_SECONDS, words),)
        case Cause.NEEDS_SCRIPTS if options.render != "never":
            return ()
    return (FIXES[cause],) if cause in FIXES else ()


def _accepting(url: str, options: Options) -> Advice:
    entries = (*map(without_secret, options.accept), literal(split(url).origin))
    return Advice("takes that host too", "accept", entries, _BY_ITSELF)


def _without_matches(option: str, patterns: tuple[str, ...], url: str) -> Advice:
    others = tuple(pattern for pattern in patterns if not re.search(pattern, url))
    return Advice("in place of your patterns lets it in", option, others)


def _raised(option: str, now: float, most: int, words: str) -> Advice:
    return Advice(words, option, min(max(round(_MORE * now), 1), most))
