"""Which links to follow. The scope has a module of its own."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from hivecrawl.core import limits
from hivecrawl.core.options.model import Options
from hivecrawl.core.pages import Hop
from hivecrawl.core.policy import traps
from hivecrawl.core.policy.actions import action_refusal, is_embedded, mark_refusal
from hivecrawl.core.policy.duplicates import looks_like_copy
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.text import safe_line
from hivecrawl.core.urls.pagination import is_next_page
from hivecrawl.core.urls.parts import (
    clean,
    host_key,
    is_web,
    page_address,
    split,
    without_credentials,
    without_fragment,
    without_parameters,
)
from hivecrawl.core.visits import Outlink, Visit

_LONGEST_OTHER_URL = 200  # a data: URL is recorded, but not whole
_MARKS = frozenset({Hop.SENT, Hop.CONFIRMED, Hop.SIGN_OUT, Hop.REMOVAL, Hop.NOFOLLOW})


def next_hops(source: Visit, url: str, hop: Hop) -> str:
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
    """The links with their hops and the URLs to request, each kind of link to a URL once."""
    from_file = source.url.startswith("file:")
    is_paging = source.hops.rstrip(Hop.REDIRECT).endswith(Hop.NEXT_PAGE)
    unique: dict[tuple[str, Hop, bool | None], Outlink] = {}
    for link in links:
        as_given, link.url = link.url, clean(link.url)
        if link.hop == Hop.REDIRECT and source.returned and link.url == source.url:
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
        link.hops = next_hops(source, link.url, link.hop)
        if is_web(link.url) or (from_file and link.url.startswith("file:///")):
            link.refusal = traps.trap_refusal(link.url, link.hops)
            if source.nofollow and link.hop != Hop.EMBED:
                link.refusal = link.refusal or source.nofollow
            link.url = link.url[: limits.URL_LENGTH + 1]
        else:
            link.url, link.refusal = safe_line(link.url[:_LONGEST_OTHER_URL]), Reason(Cause.SCHEME)
    return list(unique.values())


def without_actions(
    links: list[Outlink], source: Visit, is_signed_in: Callable[[str], bool]
) -> list[Outlink]:
    """Refuse the links that act, and drop the marks that turn out to mean nothing."""
    marked: dict[str, Reason] = {}
    for link in links:
        if link.hop in _MARKS and not link.refusal:
            link.refusal = mark_refusal(link.url, link.hop, is_signed_in(link.url))
            # DELETE /posts/7 says nothing against GET /posts/7. The other marks are about a GET.
            if link.refusal and link.hop != Hop.SENT:
                marked[page_address(link.url)] = link.refusal
    kept = [link for link in links if link.refusal or link.hop not in _MARKS]
    for link in kept:
        if link.refusal or (link.hop == Hop.REDIRECT and _is_respelling(source.url, link.url)):
            continue
        by_url = action_refusal(link.url, is_signed_in(link.url), is_embedded(link.hops))
        is_part = link.hop in (Hop.EMBED, Hop.FRAME)  # which any browser requests unasked
        link.refusal = by_url or (None if is_part else marked.get(page_address(link.url)))
    return kept


def _is_respelling(url: str, target: str) -> bool:
    """A typed URL is still that URL with https, www or a final slash."""
    old, new = split(url), split(target)
    is_same_place = host_key(url) == host_key(target) and old.query == new.query
    return is_same_place and old.path.rstrip("/") == new.path.rstrip("/")


def content_refusal(link: Outlink, options: Options) -> Reason | None:
    is_chrome = link.in_content is False and link.hop not in (Hop.REDIRECT, Hop.EMBED, Hop.LIST)
    return Reason(Cause.NOT_IN_CONTENT) if is_chrome and options.links == "content" else None


def option_refusal(link: Outlink, options: Options) -> Reason | None:
    if link.hop in (Hop.REDIRECT, Hop.EMBED, Hop.FRAME):
        return None
    if link.hop == Hop.LIST:
        return None if options.sitemaps or link.in_content else Reason(Cause.FEED)
    if options.link_pattern and not re.search(options.link_pattern, link.url):
        return Reason(Cause.LINK_PATTERN, f"it does not match {options.link_pattern}")
    most = options.max_pagination
    if most is not None and link.hops.count(Hop.NEXT_PAGE) > most:
        return Reason(Cause.MAX_PAGINATION, f"more than {most} further pages")
    return None
