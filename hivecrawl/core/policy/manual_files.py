"""What a manual has beside its pages: lists of them, their sources and views of them."""

import re
from functools import lru_cache

from hivecrawl.core.pages import Hop
from hivecrawl.core.policy.captures import expects_list
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import split
from hivecrawl.core.urls.prefixes import folder_of

_VIEWS = {
    "Sphinx's copy of a page's source": r"/_sources/.*\.\w+$",
    "Sphinx's listing of source code": r"/_modules/",
    "the whole manual in one file": r"/llms-(?:full|small|ctx|ctx-full)\.txt$",
    "a page for printing": r"/_print/|/print_page(?:/|\.html$)|[?&]print(?:able)?=(?:1|true|yes)\b",
}
_PATTERNS = {what: re.compile(pattern) for what, pattern in _VIEWS.items()}


@lru_cache(maxsize=4096)
def view_refusal(url: str) -> Reason | None:
    """By names that only a generator gives. `print.html` may be a chapter, and is not here."""
    found = (what for what, pattern in _PATTERNS.items() if pattern.search(url))
    return next((Reason(Cause.MANUAL_VIEW, what) for what in found), None)


def likely_lists(seed_url: str) -> list[str]:
    """A generator writes its lists at its own root, which is the seed's folder or one above."""
    parts = split(seed_url)
    names = folder_of(parts.path).split("/")
    folders = [parts.origin + "/".join(names[:end]) for end in range(len(names), 0, -1)]
    lists = [f"{folder}/{name}" for name in ("sitemap.xml", "llms.txt") for folder in folders]
    return [*lists, f"{parts.origin}/robots.txt"]


def is_guessed_list(hops: str) -> bool:
    return hops.startswith(Hop.LATE + Hop.LIST) and expects_list(hops)
