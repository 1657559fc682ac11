"""Where a Refresh header or a meta refresh leads."""

import re
from collections.abc import Callable

from hivecrawl.core.pages import Hop, Link
from hivecrawl.core.urls.parts import without_fragment

LONGEST_INSTANT_REFRESH = 5  # seconds: "this page has moved" gives a reader about that long
LONGEST_NOTICE = 300  # characters
_REFRESH = re.compile(r"(\d{0,9})[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?(['\"]?)(.+)", re.IGNORECASE)


def refresh_link(
    url: str, refresh: str, absolute: Callable[[str], str | None], markdown: str
) -> Link | None:
    found = _REFRESH.match(refresh)
    if not found or (seconds := int(found[1] or 0)) > LONGEST_INSTANT_REFRESH:
        return None
    target = absolute(found[3].partition(found[2])[0] if found[2] else found[3])
    if not target or without_fragment(target) == without_fragment(url):
        return None
    # A page that has something to say, and gives time to read it, is no mere redirect.
    is_read_first = len(markdown) > LONGEST_NOTICE and seconds > 1
    return Link(target, Hop.LINK if is_read_first else Hop.REDIRECT, True)
