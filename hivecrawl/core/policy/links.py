"""Make a page's links ready for the frontier. link_rules.py decides which are followed."""

import re
from collections.abc import Iterable
from functools import lru_cache

from hivecrawl.core import limits
from hivecrawl.core.options.model import Options
from hivecrawl.core.pages import Hop
from hivecrawl.core.policy import traps
from hivecrawl.core.policy.page_tools import tool_links
from hivecrawl.core.policy.queries import adds_to_a_page
from hivecrawl.core.policy.scope import is_seed
from hivecrawl.core.policy.views import looks_like_copy
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.text import safe_line
from hivecrawl.core.urls.pagination import is_next_page
from hivecrawl.core.urls.parts import (
    clean,
    without_credentials,
    without_fragment,
    without_parameters,
)
from hivecrawl.core.visits import Outlink, Visit

_LONGEST_OTHER_URL = 200  # a data: URL is recorded, but not whole


def next_hops(source: Visit, url: str, hop: Hop) -> str:
    """The hops of a link to `url`. An ordinary link starts them afresh."""
    if hop != Hop.LINK:
        return source.hops + hop
    if traps.is_calendar_step(source.url, url):
        return Hop.CALENDAR * (source.hops.count(Hop.CALENDAR) + 1)
    return Hop.LATE + Hop.LINK if looks_like_copy(url) else Hop.LINK


@lru_cache(maxsize=256)
def costs_depth(hops: str) -> bool:
    return hops.endswith((Hop.LINK, Hop.CALENDAR))


def without_query(url: str, drop_query: tuple[str, ...]) -> str:
    everything = drop_query == ("all",)
    return without_parameters(url, lambda pair: everything or pair.partition("=")[0] in drop_query)


def crawlable(
    links: Iterable[Outlink], source: Visit, drop_query: tuple[str, ...]
) -> list[Outlink]:
    """Give the links their hops and the URLs to request, and keep one of each kind for a URL."""
    is_paging = source.hops.rstrip(Hop.REDIRECT).endswith(Hop.NEXT_PAGE)
    unique: dict[tuple[str, Hop, bool | None], Outlink] = {}
    seen, ordinary = source.seen, Hop.LINK
    for link in links:
        as_given, link.url = link.url, clean(link.url)
        if source.returned and link.hop == Hop.REDIRECT and link.url == source.url:
            link.url = without_credentials(as_given)  # the site insists on it
        if drop_query and link.hop not in (Hop.LIST, Hop.REDIRECT):
            link.url = without_query(link.url, drop_query)
        if "#" in as_given:  # whether it counts is for the fragments middleware to say
            link.url = without_fragment(link.url) + as_given[as_given.index("#") :]
        # Alone, /story-3 may be another story. After /story and /story-2 it is their next page.
        if is_paging and link.hop == Hop.LINK and is_next_page(source.url, link.url, in_pager=True):
            link.hop, link.in_content = Hop.NEXT_PAGE, True
        key = (link.url, link.hop, link.in_content)
        if key in unique or (link.url == source.url and link.hop != Hop.REDIRECT):
            continue
        unique[key] = link
        if seen and link.hop == ordinary and seen.is_followed(link.url, source.depth + 1):
            link.hops, link.is_seen = ordinary, True
        else:
            link.hops = next_hops(source, link.url, link.hop)
    return list(unique.values())


def defer_likely_views(source: Visit) -> None:
    """Put behind the rest of the host the links to a page's own tools, and to forms of other pages.

    The first page to commit is the one that is written, so the plainer URL has to come first.
    """
    tools = tool_links(source.page) if source.page else {}
    linked = {link.url for link in source.outlinks}
    for link in source.outlinks:
        is_own_feed = link.hop == Hop.LIST and link.url in tools and not is_seed(source.hops)
        is_page = link.hop in (Hop.LINK, Hop.LISTED)
        if link.refusal or not (is_page or is_own_feed) or Hop.LATE in link.hops:
            continue
        plain = link.url.partition("?")[0]
        has_plainer = plain not in (link.url, source.url) and adds_to_a_page(
            link.url, plain in linked
        )
        if has_plainer or (link.url in tools and tools[link.url].is_marked):
            link.hops = Hop.LATE + link.hops


def parents_first(links: list[Outlink]) -> list[Outlink]:
    """Move a link such as /issues/7 before the first to a page beneath it, which it may hold."""
    places: dict[str, int] = {}
    for place, link in enumerate(links):
        if link.hop == Hop.LINK and not link.refusal:
            parent = link.url.rstrip("/").rpartition("/")[0]
            places.setdefault(parent, place)
            places.setdefault(parent.rpartition("/")[0], place)

    def order(placed: tuple[int, Outlink]) -> tuple[int, int]:
        place, link = placed
        return min(place, places.get(link.url.rstrip("/"), place)), len(link.url)

    return [link for _, link in sorted(enumerate(links), key=order)]


def shorten(refused: Outlink) -> None:
    """Cut a refused link's URL to the length that the frontier records."""
    if refused.refusal and refused.refusal.cause == Cause.SCHEME:
        refused.url = safe_line(refused.url[:_LONGEST_OTHER_URL])
    else:
        refused.url = refused.url[: limits.URL_LENGTH + 1]


def stored_link(url: str, hops: str, in_content: bool = True) -> Outlink:
    """The link that led to a row of the frontier, so that rules can be asked about it again."""
    is_ordinary = not hops or hops.endswith(Hop.CALENDAR)
    return Outlink(url, Hop.LINK if is_ordinary else Hop(hops[-1]), in_content, hops)


def follow_only_reason(url: str, options: Options) -> Reason | None:
    """Why the page's links are followed but its text is not written, if a pattern says so."""
    for pattern in options.follow_only:
        if re.search(pattern, url):
            return Reason(Cause.FOLLOWED, f"it matches the follow_only pattern '{pattern}'")
    return None
