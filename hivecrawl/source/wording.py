"""A crawl's messages for a caller, who can set the source's parameters and nothing else."""

import re

from hivecrawl.core.reasons import ADVICE, Cause
from hivecrawl.source.parameters import OPTION_NAMES
from hivecrawl.source.policy import Policy

# Advice for any other cause is left out, so new advice is unsaid until it is listed here.
_CALLERS_ADVICE: dict[str, str] = {
    Cause.NOT_IN_CONTENT: "crawl-all-links=true follows menus too",
    Cause.LINK_PATTERN: "change or drop crawl-link-pattern",
    Cause.SCOPE: "widen crawl-scope",
    Cause.EXCLUDE: "change or drop crawl-exclude",
    Cause.MAX_DEPTH: "raise crawl-depth",
    Cause.EMPTY: "crawl-content-selector names the content",
    Cause.SAYS_GONE: "crawl-content-selector takes such a page as it is",
    Cause.BOT_CHECK: "a longer crawl-delay-ms may help",
    Cause.MAINTENANCE: "try again when the site is back",
}
_ROBOTS_ADVICE: dict[str, str] = dict.fromkeys(
    (Cause.ROBOTS, Cause.NOINDEX, Cause.NOFOLLOW),
    "crawl-robots=false ignores it, on a site that you may crawl",
)
_PHRASES = {
    "; attachments=true reads PDF, Office and CSV files": "; ingest the URL of each that you need",
    "; editions=all takes those in scope": "; ingest the URL of each that you need",
    " The same command carries on.": " A refresh carries on.",
    " (max_mb)": "",
}


def in_callers_words(text: str, policy: Policy) -> str:
    allowed = _CALLERS_ADVICE | (_ROBOTS_ADVICE if policy.allow_no_robots else {})
    for cause, advice in ADVICE.items():
        text = text.replace(f"; {advice}", f"; {allowed[cause]}" if cause in allowed else "")
    for phrase, instead in _PHRASES.items():
        text = text.replace(phrase, instead)
    for parameter, name in OPTION_NAMES.items():
        text = re.sub(rf"(?<!\S){name}=", f"{parameter}=", text)
    return text
