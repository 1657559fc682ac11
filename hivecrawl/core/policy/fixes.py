"""The advice that lifts each reason for skipping a URL. A link rule states its own."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from hivecrawl.core.advice import DEBUG, THE_URL, Advice, Dialect
from hivecrawl.core.options.model import MOST_MB, MOST_SECONDS
from hivecrawl.core.pages import Hop
from hivecrawl.core.policy.attachments import is_attachment
from hivecrawl.core.policy.common_fixes import (
    AS_SEED,
    BY_ITSELF,
    IGNORE_ROBOTS_TAGS,
    RENDER,
    accepting,
    literal,
    without_matches,
)
from hivecrawl.core.policy.link_rules import RULES, LinkContext
from hivecrawl.core.policy.links import follow_only_reason
from hivecrawl.core.reasons import Cause, Reason, describe
from hivecrawl.core.visits import Outlink

_LOGIN = re.compile(r"(?<![a-z])((user)?(log|sign)[-_]?[io]n|sso|o?auth)(?![a-z])", re.IGNORECASE)
_AT_A_LOGIN = (Cause.ROBOTS, Cause.NOINDEX, Cause.SCOPE, Cause.REPEATED, Cause.REDIRECTS)
_COOKIE = "Cookie: NAME=VALUE"
_SEEDS_NAMED = 20
_MORE = 4  # times a limit, when it is not known how much would do

SIGN_IN = Advice("signs in, as do the options login and cookies", "headers", _COOKIE)
AUTHORISE = Advice("signs in, as does a Cookie header", "headers", "Authorization: Bearer TOKEN")
_REFUSED = Advice("your credentials did not open it; renew them, or use an account that may see it")
_TRACEBACK = Advice("shows the traceback", DEBUG, True)

_OF_LINK_RULES = {rule.cause: rule.fix for rule in reversed(RULES) if rule.fix}

# The advice that is the same for every URL. `fix` has the rest.
FIXES: dict[str, Advice] = {
    **{cause: fix for cause, fix in _OF_LINK_RULES.items() if isinstance(fix, Advice)},
    Cause.MAX_PAGES: Advice("takes more pages", "max_pages", None),
    Cause.MAX_DEPTH: Advice("lifts the limit", "max_depth", None),
    Cause.SHAPE: Advice("takes all such URLs", "views", "follow", BY_ITSELF),
    Cause.FOLLOWED: Advice("writes listings", "listings", "write", BY_ITSELF),
    Cause.ROBOTS: Advice("ignores robots.txt, on a site that you may crawl", "robots", False),
    Cause.NOT_STORED: Advice("asks the server", "offline", False),
    Cause.TYPE: Advice("reads PDF, Office and CSV files", "attachments", True, BY_ITSELF),
    Cause.NOINDEX: IGNORE_ROBOTS_TAGS,
    Cause.EMPTY: Advice(
        "names the content, on every page that it matches", "content_selector", "CSS"
    ),
    Cause.NOTHING_TO_READ: Advice("writes such pages", "listings", "write", BY_ITSELF),
    Cause.NEEDS_SCRIPTS: RENDER,
    Cause.FORBIDDEN: Advice("signs in as a user who may read it", "headers", _COOKIE),
    Cause.SIGN_IN: SIGN_IN,
    Cause.CONSENT: Advice("gives the cookie that the form sets in a browser", "headers", _COOKIE),
    Cause.MAINTENANCE: Advice("run again when the site is back"),
    Cause.REPEATED: AS_SEED._replace(words=f"if a browser shows a real page, {AS_SEED.words}"),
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


def advice_in(reasons: Iterable[SkipReason]) -> tuple[Advice, ...]:
    return tuple(advice for reason in reasons for advice in reason.advice)


def naming_url(reasons: Iterable[SkipReason], url: str) -> tuple[SkipReason, ...]:
    """Put this URL in place of the word URL in the advice."""

    def named(advice: Advice) -> Advice:
        if not (isinstance(advice.value, tuple) and advice.is_for_one_url):
            return advice
        return advice._replace(
            value=tuple(literal(url) if v == THE_URL else v for v in advice.value)
        )

    return tuple(reason._replace(advice=tuple(map(named, reason.advice))) for reason in reasons)


def keeping_seeds(advice: Advice, seeds: list[str], seed_file: str | None) -> tuple[Advice, ...]:
    """Advice to add a seed names the present ones too, since new seeds replace a project's."""
    if advice.option != "url":
        return (advice,)
    if len(seeds) > _SEEDS_NAMED:
        return (Advice(f"{advice.words} give it beside your {len(seeds):,} seeds"),)
    whole = advice._replace(value=(*seeds, THE_URL))
    return (whole, Advice("keeps your seed file", "seeds", seed_file)) if seed_file else (whole,)


def after_signing_in(advice: Advice) -> Advice:
    """For a user who gave credentials, and so needs no advice to give some."""
    return _REFUSED if advice.option == "headers" and advice != FIXES[Cause.CONSENT] else advice


def is_login(reason: Reason, url: str, hops: str) -> bool:
    """Whether the site redirected to a sign-in page. Lifting a rule to reach that gains nothing."""
    return reason.cause in _AT_A_LOGIN and hops.endswith(Hop.REDIRECT) and bool(_LOGIN.search(url))


def fix(reason: Reason, link: Outlink, context: LinkContext) -> tuple[Advice, ...]:
    """The advice that lifts this one reason. Empty if nothing helps."""
    (cause, detail), url, options = reason, link.url, context.options
    if of_rule := _OF_LINK_RULES.get(cause):
        advice = of_rule if isinstance(of_rule, Advice) else of_rule(link, context)
        return (advice,) if advice else ()
    match cause:
        case Cause.PRIVATE:
            typed = Advice("lets the hosts that you name be private", "private", "typed")
            named = accepting(url, options)._replace(words="names that host", otherwise="")
            return (typed, named) if options.private == "never" else (named,)
        case Cause.FOLLOWED if follow_only_reason(url, options):
            return (without_matches("follow_only", options.follow_only, url),)
        case Cause.TYPE if options.attachments or not is_attachment(url, detail):
            return ()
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


def _raised(option: str, now: float, most: int, words: str) -> Advice:
    return Advice(words, option, min(max(round(_MORE * now), 1), most))
