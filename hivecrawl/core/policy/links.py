"""Which links to follow. The scope has a module of its own."""

import re
from collections.abc import Callable, Iterable

from hivecrawl.core import limits
from hivecrawl.core.options.model import Options
from hivecrawl.core.pages import Hop
from hivecrawl.core.policy import traps
from hivecrawl.core.policy.actions import action_refusal, is_embedded, mark_refusal
from hivecrawl.core.reasons import Reason, Rule, printable
from hivecrawl.core.urls.pagination import is_next_page
from hivecrawl.core.urls.parts import (
    clean,
    host_key,
    is_web,
    split,
    without_credentials,
    without_fragment,
    without_parameters,
)
from hivecrawl.core.visits import Lead, Ticket

_LONGEST_OTHER_URL = 200  # a data: URL is recorded, but not whole
_MARKS = frozenset({Hop.SENT, Hop.CONFIRMED, Hop.SIGN_OUT, Hop.REMOVAL})


def next_hops(source: Ticket, url: str, hop: Hop) -> str:
    if hop != Hop.LINK:
        return source.hops + hop
    if traps.is_calendar_step(source.url, url):
        return Hop.CALENDAR * (source.hops.count(Hop.CALENDAR) + 1)
    return Hop.LINK


def costs_depth(hops: str) -> bool:
    return hops.endswith((Hop.LINK, Hop.CALENDAR))


def without_query(url: str, drop_query: tuple[str, ...]) -> str:
    everything = drop_query == ("all",)
    return without_parameters(url, lambda pair: everything or pair.partition("=")[0] in drop_query)


def crawlable(leads: Iterable[Lead], source: Ticket, drop_query: tuple[str, ...]) -> list[Lead]:
    """The leads with the URLs to request, each kind of link to a URL once."""
    from_file = source.url.startswith("file:")
    is_paging = source.hops.rstrip(Hop.REDIRECT).endswith(Hop.NEXT_PAGE)
    unique: dict[tuple[str, Hop, bool | None], Lead] = {}
    for lead in leads:
        as_given, lead.url = lead.url, clean(lead.url)
        if lead.hop == Hop.REDIRECT and source.returned and lead.url == source.url:
            lead.url = without_credentials(without_fragment(as_given))  # the site insists on it
        if drop_query and lead.hop not in (Hop.LIST, Hop.REDIRECT):
            lead.url = without_query(lead.url, drop_query)
        # Alone, /story-3 may be another story. After /story and /story-2 it is their next page.
        if is_paging and lead.hop == Hop.LINK and is_next_page(source.url, lead.url, in_pager=True):
            lead.hop, lead.in_content = Hop.NEXT_PAGE, True
        key = (lead.url, lead.hop, lead.in_content)
        if key in unique or (lead.url == source.url and lead.hop != Hop.REDIRECT):
            continue
        unique[key] = lead
        lead.hops = next_hops(source, lead.url, lead.hop)
        if is_web(lead.url) or (from_file and lead.url.startswith("file:///")):
            lead.refusal = traps.trap_refusal(lead.url, lead.hops)
            lead.url = lead.url[: limits.URL_LENGTH + 1]
        else:
            lead.url, lead.refusal = printable(lead.url[:_LONGEST_OTHER_URL]), Reason(Rule.SCHEME)
    return list(unique.values())


def without_actions(
    leads: list[Lead], source: Ticket, is_signed_in: Callable[[str], bool]
) -> list[Lead]:
    """Refuse the leads that act, and drop the marks that turn out to mean nothing."""
    marked: dict[str, Reason] = {}
    for lead in leads:
        if lead.hop in _MARKS and not lead.refusal:
            lead.refusal = mark_refusal(lead.url, lead.hop, is_signed_in(lead.url))
            # DELETE /posts/7 says nothing against GET /posts/7. The other marks are about a GET.
            if lead.refusal and lead.hop != Hop.SENT:
                marked[lead.url] = lead.refusal
    kept = [lead for lead in leads if lead.refusal or lead.hop not in _MARKS]
    for lead in kept:
        if lead.refusal or (lead.hop == Hop.REDIRECT and _is_respelling(source.url, lead.url)):
            continue
        by_url = action_refusal(lead.url, is_signed_in(lead.url), is_embedded(lead.hops))
        lead.refusal = by_url or marked.get(lead.url)
    return kept


def _is_respelling(url: str, target: str) -> bool:
    """A typed URL is still that URL with https, www or a final slash."""
    old, new = split(url), split(target)
    is_same_place = host_key(url) == host_key(target) and old.query == new.query
    return is_same_place and old.path.rstrip("/") == new.path.rstrip("/")


def link_refusal(lead: Lead, options: Options) -> Reason | None:
    if lead.hop in (Hop.REDIRECT, Hop.EMBED):
        return None
    if lead.hop == Hop.LIST:
        asked_for = options.sitemaps or lead.in_content
        return None if asked_for else Reason(Rule.FEED)
    if lead.in_content is False and options.links == "content":
        return Reason(Rule.NOT_IN_CONTENT)
    if lead.hop == Hop.FRAME:
        return None
    if options.link_pattern and not re.search(options.link_pattern, lead.url):
        return Reason(Rule.LINK_PATTERN, f"it does not match {options.link_pattern}")
    most = options.max_pagination
    if most is not None and lead.hops.count(Hop.NEXT_PAGE) > most:
        return Reason(Rule.MAX_PAGINATION, f"more than {most} further pages")
    return None
