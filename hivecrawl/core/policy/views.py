"""Whether a URL shows by itself that it is a view of a page, such as its history.

A word alone proves little: /about/history is a page, and so may be ?sort=apple. What these rules
leave open, shapes.py learns.
"""

import re
from functools import cache, lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from hivecrawl.core.pages import Hop
from hivecrawl.core.platforms import BY_NAME
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import split, without_parameters

# A redirect to a sign-in form must be seen, and a pager keeps the order of the page that it is on.
JUDGED_HOPS = (Hop.LINK, Hop.LIST, Hop.LISTED)

_ASKS = r"[?&;](?:action|do|act|mode|op|cmd|task)="
_END = r"(?:[&;]|$)"
_SIGN_IN = r"(?:log|sign)[-_]?[io]n"
_JOIN = r"(?:register|sign[-_]?up|(?:lost|forgot|reset)[-_]?password)"
_OF_ITEM = r"^[^?]*/(?!(?:19|20)\d\d/)[a-z][\w-]*/\d+/"  # as in /issues/7/, and no date
_COMMIT = r"(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{7,64}(?![\w-])"
_SORT_KEY = (
    r"(?:[^&;]*[-_.:+ ,])?(?:asc|desc|(?:a|de)scending|date|time|name|title|price|size|rating"
    r"|popular(?:ity)?|relevance|new(?:est)?|old(?:est)?|latest|recent|created|updated|modified"
    r"|votes|views|score|author|id|status|priority)(?:[-_.:+ ,][^&;]*)?"
)

# Parameters that only present a page, so that the URL without them is that page.
_MANNERS = {
    "sort order": rf"(?:sort|order)[-_]?(?:by|order|dir|direction|key|field)?={_SORT_KEY}"
    r"|(?:dir|direction)=(?:asc|desc)|(?:asc|desc)=[01]|(?-i:C=[NMSD](?:;O=[AD])?|O=[AD])",
    "print": r"print(?:able|view)?(?:=(?:1|true|yes|y|on|print|pdf)?)?"
    r"|(?:view|format|layout|output|mode)=print(?:able)?",
    "reply": r"(?:replytocom|reply[-_]?to)=\d+",
}
_VIEWS = {
    "edit": rf"{_ASKS}edit{_END}|{_OF_ITEM}edit/?(?:\?|$)",
    "diff": rf"{_ASKS}diff{_END}|{_OF_ITEM}diff/?(?:\?|$)"
    rf"|/(?:diff|blame|annotate|compare)(?:/|\?(?:.*[&;])?\w+=){_COMMIT}",
    "print": rf"{_ASKS}print(?:page)?{_END}|{_OF_ITEM}print/?(?:\?|$)",
    "reply": rf"{_ASKS}(?:reply|quote)(?=[&;].*=\d)|{_OF_ITEM}reply/?(?:\?|$)"
    r"|/(?:newreply|newthread|posting)\.php",
    # On a small site, index.php?action=history alone is the story of the firm.
    "history": rf"{_ASKS}(?:history|revisions)[&;].|\?.+{_ASKS}(?:history|revisions){_END}"
    rf"|{_OF_ITEM}revisions/?(?:\?|$)",
    "search": rf"{_ASKS}(?:full)?search{_END}"
    r"|/search(?:\.\w+|/)?\?(?:.*[&;])?(?:q|s|query|search\w*|keywords?|keys|terms?)=",
    "sign-in": rf"{_ASKS}{_SIGN_IN}{_END}|/wp-login\.php|/ucp\.php\?mode="
    rf"|^/{_SIGN_IN}(?:\.(?:php|aspx?|jsp|cgi)|/)?(?:\?|$)"
    rf"|^/(?:users?|accounts?)/(?:{_SIGN_IN}|{_JOIN})/?(?:\?|$)"
    rf"|/(?:{_SIGN_IN}|{_JOIN})(?:\.\w+|/)?\?(?:.*&)?(?:next|return\w*|redirect\w*|back_?url"
    r"|destination|continue|came_from|goto)=",
}
_MANNER = {kind: re.compile(rule, re.IGNORECASE) for kind, rule in _MANNERS.items()}


class View(NamedTuple):
    reason: Reason
    page: str | None = None  # the URL of the page itself, where the view's URL tells it


@lru_cache(maxsize=4096)  # a site's menu comes again on every page
def view_at(url: str, platform: str = "") -> View | None:
    """`platform` names the software of the URL's site, if that is known."""
    path, query = split(url)[3:]
    address = unquote(f"{path}?{query}" if query else path)
    for detail, pattern in _rules(platform):
        if pattern.search(address):
            return View(Reason(Cause.VIEW, detail))
    if query and (kind := next(filter(None, map(_manner_of, query.split("&"))), None)):
        return View(Reason(Cause.VIEW, kind), without_parameters(url, _manner_of))
    return None


def is_comment_feed(url: str, page_url: str, platform: str) -> bool:
    """WordPress announces one under each post and page, and the site's own under the front page."""
    return platform == "WordPress" and url == f"{page_url.rstrip('/')}/feed/"


def _manner_of(pair: str) -> str | None:
    text = unquote(pair)
    return next((kind for kind, pattern in _MANNER.items() if pattern.fullmatch(text)), None)


@cache
def _rules(platform: str) -> list[tuple[str, re.Pattern[str]]]:
    own = BY_NAME[platform].views if platform in BY_NAME else {}
    general = [(kind, re.compile(rule, re.IGNORECASE)) for kind, rule in _VIEWS.items()]
    return general + [(f"{kind}, in {platform}", re.compile(rule)) for kind, rule in own.items()]
