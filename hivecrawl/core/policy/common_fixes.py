"""Advice that lifts several rules. A list is advised whole, as a new one replaces a project's."""

import re
from functools import lru_cache

from hivecrawl.core.advice import THE_URL, Advice
from hivecrawl.core.options.model import Options
from hivecrawl.core.urls.parts import split
from hivecrawl.core.urls.seeds import split_urls, without_secret

BY_ITSELF = "ingest the URL of each that you need"  # for a caller who may not set the option

AS_SEED = Advice("make it a seed too:", "url", (THE_URL,), BY_ITSELF)
ALL_ASSETS = Advice("fetches what pages embed from any host", "assets", "all")
IGNORE_ROBOTS_TAGS = Advice("ignores it, on a site that you may crawl", "robots_tags", False)
RENDER = Advice("runs the page in a browser (needs the extra `browser`)", "render", "auto")


def literal(url: str) -> str:
    """Escape a URL for use as one seed. Braces would make a template, and a comma two seeds."""
    url = url if split_urls(url) == [url] else url.replace(",", "%2C")
    return url.replace("{", "%7B").replace("}", "%7D")


def accepting(url: str, options: Options) -> Advice:
    """Advice to add the URL's origin to `accept`."""
    return _accepting(split(url).origin, options.accept)


@lru_cache(maxsize=1024)
def _accepting(origin: str, accept: tuple[str, ...]) -> Advice:
    entries = (*map(without_secret, accept), literal(origin))
    return Advice("takes that host too", "accept", entries, BY_ITSELF)


def accepting_one(options: Options) -> Advice:
    entries = (*map(without_secret, options.accept), THE_URL)
    return Advice("takes that URL, and any beneath it", "accept", entries, BY_ITSELF)


def without_matches(option: str, patterns: tuple[str, ...], url: str) -> Advice:
    """Advice to keep only the patterns that do not match the URL."""
    others = tuple(pattern for pattern in patterns if not re.search(pattern, url))
    return Advice("in place of your patterns lets it in", option, others)
