"""The table of views: URLs that show a page in another form, such as its history or for print.

A word alone proves little: /about/history is a page, and so may be ?sort=apple. What the table
leaves open, page_tools.py and url_patterns.py learn. The views that only one platform has are in
its record.
"""

import re
from collections.abc import Callable
from enum import Enum, auto
from functools import cache, lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from hivecrawl.core.pages import Hop
from hivecrawl.core.platforms import BY_NAME
from hivecrawl.core.policy.scope import is_seed
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import split, without_parameters
from hivecrawl.core.visits import Outlink, Visit


class Use(Enum):
    """When a row of `VIEWS` applies, and what its pattern is searched in."""

    ADDRESS = auto()  # with views=skip: the decoded path and query
    PARAMETER = auto()  # with views=skip: a name=value pair, without which the URL is the page's
    MANUAL = auto()  # with preset=docs: the whole URL
    BUTTON_HREF = auto()  # with preset=docs: a link's href; its label or icon must agree
    BUTTON_LABEL = auto()  # that label
    TOOL = auto()  # with views=skip: what a link adds to its own page's address; see page_tools.py
    HINT = auto()  # always, but never to skip a URL: its subdomain, path and query


_CASE_SENSITIVE = (Use.MANUAL, Use.BUTTON_HREF)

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

# Each row has the kind of view, which is a reason's detail, its use and its pattern.
# Of the rows with one use, the first that matches counts.
VIEWS = (
    ("Sphinx's copy of a page's source", Use.MANUAL, r"/_sources/.*\.\w+$"),
    ("Sphinx's listing of source code", Use.MANUAL, r"/_modules/"),
    (
        "Javadoc's index of names, uses or subclasses",
        Use.MANUAL,
        r"/(?:class-use/[A-Z][\w.$]*|index-files/index-\d+|overview-tree)\.html$",
    ),
    ("the whole manual in one file", Use.MANUAL, r"/llms-(?:full|small|ctx|ctx-full)\.txt$"),
    ("edit", Use.ADDRESS, rf"{_ASKS}edit{_END}|{_OF_ITEM}edit/?(?:\?|$)"),
    (
        "diff",
        Use.ADDRESS,
        rf"{_ASKS}diff{_END}|{_OF_ITEM}diff/?(?:\?|$)"
        rf"|/(?:diff|blame|annotate|compare)(?:/|\?(?:.*[&;])?\w+=){_COMMIT}",
    ),
    ("print", Use.ADDRESS, rf"{_ASKS}print(?:page)?{_END}|{_OF_ITEM}print/?(?:\?|$)"),
    (
        "print",
        Use.PARAMETER,
        r"print(?:able|view)?(?:=(?:1|true|yes|y|on|print|pdf)?)?"
        r"|(?:view|format|layout|output|mode)=print(?:able)?",
    ),
    (
        "a page for printing",
        Use.MANUAL,
        r"/_print/|/print_page(?:/|\.html$)|[?&]print(?:able)?=(?:1|true|yes)\b",
    ),
    # By its name alone, print.html may be a chapter about printing.
    ("print", Use.BUTTON_HREF, r"(?:^|/)print(?:able)?(?:\.html?|/)?$"),
    ("print", Use.BUTTON_LABEL, r"print (?:this|entire|the whole|all)|printable|printer.friendly"),
    ("print", Use.HINT, r"(?<![a-z])print(?:able|er|view|page|friendly)?(?![a-z;])"),
    ("AMP", Use.HINT, r"(?<![a-z])amp(?:html)?(?![a-z;])"),
    (
        "reply",
        Use.ADDRESS,
        rf"{_ASKS}(?:reply|quote)(?=[&;].*=\d)|{_OF_ITEM}reply/?(?:\?|$)"
        r"|/(?:newreply|newthread|posting)\.php",
    ),
    ("reply", Use.PARAMETER, r"(?:replytocom|reply[-_]?to)=\d+"),
    # On a small site, index.php?action=history alone is the story of the firm.
    (
        "history",
        Use.ADDRESS,
        rf"{_ASKS}(?:history|revisions)[&;].|\?.+{_ASKS}(?:history|revisions){_END}"
        rf"|{_OF_ITEM}revisions/?(?:\?|$)",
    ),
    (
        "search",
        Use.ADDRESS,
        rf"{_ASKS}(?:full)?search{_END}"
        r"|/search(?:\.\w+|/)?\?(?:.*[&;])?(?:q|s|query|search\w*|keywords?|keys|terms?)=",
    ),
    (
        "sign-in",
        Use.ADDRESS,
        rf"{_ASKS}{_SIGN_IN}{_END}|/wp-login\.php|/ucp\.php\?mode="
        rf"|^/{_SIGN_IN}(?:\.(?:php|aspx?|jsp|cgi)|/)?(?:\?|$)"
        rf"|^/(?:users?|accounts?)/(?:{_SIGN_IN}|{_JOIN})/?(?:\?|$)"
        rf"|/(?:{_SIGN_IN}|{_JOIN})(?:\.\w+|/)?\?(?:.*&)?(?:next|return\w*|redirect\w*|back_?url"
        r"|destination|continue|came_from|goto)=",
    ),
    (
        "tool",
        Use.TOOL,
        r"(?<![a-z])(?:edit|history|revisions?|versions|changes|log|diff|blame|source|raw|print"
        r"|reply|quote|share)(?![a-z])",
    ),
    (
        "sort order",
        Use.PARAMETER,
        rf"(?:sort|order)[-_]?(?:by|order|dir|direction|key|field)?={_SORT_KEY}"
        r"|(?:dir|direction)=(?:asc|desc)|(?:asc|desc)=[01]|(?-i:C=[NMSD](?:;O=[AD])?|O=[AD])",
    ),
)


class View(NamedTuple):
    reason: Reason
    page: str | None = None  # the URL of the page itself, where the view's URL tells it


def kind_of(text: str, use: Use, platform: str = "") -> str | None:
    """The kind of view that the text shows by the rows with this use, if any."""
    for kind, matches in _matchers(use, platform):
        if matches(text):
            return kind
    return None


@lru_cache(maxsize=4096)  # a site's menu comes again on every page
def view_at(url: str, platform: str = "") -> View | None:
    """The view that `views=skip` finds at a URL. `platform` names its site's software, if known."""
    path, query = split(url)[3:]
    if kind := kind_of(unquote(f"{path}?{query}" if query else path), Use.ADDRESS, platform):
        return View(Reason(Cause.VIEW, kind))
    if query and (kind := next(filter(None, map(_kind_of_pair, query.split("&"))), None)):
        return View(Reason(Cause.VIEW, kind), without_parameters(url, _kind_of_pair))
    return None


def linked_view(link: Outlink, source: Visit) -> View | None:
    """Like `view_at`, with the platform of the linking page if the link stays on its origin."""
    page = source.page
    if not (page and page.platform and split(link.url).origin == split(source.url).origin):
        return view_at(link.url)
    is_feed = link.hop == Hop.LIST and not is_seed(source.hops)
    if is_feed and _is_comment_feed(link.url, source.url, page.platform):
        return View(Reason(Cause.VIEW, f"feed, in {page.platform}"))
    return view_at(link.url, page.platform)


@lru_cache(maxsize=4096)
def looks_like_copy(url: str) -> bool:
    """Whether the URL has a word such as `print` or `amp`. It then waits for its original."""
    parts = split(url)
    return bool(kind_of(f"{parts.host.partition('.')[0]}{parts.path}?{parts.query}", Use.HINT))


def is_copy_of(url: str, original: str) -> bool:
    """Whether only `url` looks like a copy. In a shop for prints or amplifiers, both do."""
    return looks_like_copy(url) and not looks_like_copy(original)


def _is_comment_feed(url: str, page_url: str, platform: str) -> bool:
    """Whether it is the feed that WordPress announces for the comments on each post and page."""
    return platform == "WordPress" and url == f"{page_url.rstrip('/')}/feed/"


def _kind_of_pair(pair: str) -> str | None:
    return kind_of(unquote(pair), Use.PARAMETER)


@cache
def _matchers(use: Use, platform: str) -> list[tuple[str, Callable[[str], object]]]:
    """Compile the rows with this use, and then the platform's own. Unused rows cost nothing."""
    flags = re.NOFLAG if use in _CASE_SENSITIVE else re.IGNORECASE
    own = BY_NAME[platform].views if platform in BY_NAME else {}
    rows = [(kind, re.compile(pattern, flags)) for kind, when, pattern in VIEWS if when is use]
    rows += [(f"{kind}, in {platform}", re.compile(pattern)) for kind, pattern in own.items()]
    return [(kind, p.fullmatch if use is Use.PARAMETER else p.search) for kind, p in rows]
