"""What a worker does with one body."""

from hivecrawl.core import limits
from hivecrawl.core.gunzip import MAGIC, TooLargeError, gunzip
from hivecrawl.core.media import format_of
from hivecrawl.core.pages import Choice, Hop, Link, Page
from hivecrawl.core.policy.actions import is_embedded
from hivecrawl.core.policy.captures import expects_list
from hivecrawl.core.reasons import Reason, Rule
from hivecrawl.core.urls.parts import without_fragment
from hivecrawl.core.visits import Job, Reading
from hivecrawl.extraction.read import read_page
from hivecrawl.extraction.text.lists import is_llms_txt, is_named_as_list, read_list


def run(job: Job) -> Reading | Reason:
    try:
        reading = _as_list(job) or _as_page(job)
    except TooLargeError:
        limit = limits.SITEMAP_BYTES // limits.MIB
        return Reason(Rule.TOO_LARGE, f"unpacked, it is over the limit of {limit} MiB")
    except Exception as error:  # whatever one page does, it costs only that page
        return Reason(Rule.UNREADABLE, str(error) or type(error).__name__)
    page = reading.page
    if page.is_past_limit:
        return Reason(Rule.UNREADABLE, page.reason)
    whole_pages = (Link(without_fragment(url), hop, flag) for url, hop, flag in page.links)
    page.links = list(dict.fromkeys(whole_pages))
    if len({link.url for link in page.links}) > limits.LINKS_ON_A_PAGE:
        return Reason(Rule.UNREADABLE, f"it has more than {limits.LINKS_ON_A_PAGE:,} links")
    return reading


def _as_list(job: Job) -> Reading | None:
    body, url, content_type = job.body, job.url, job.content_type
    links = None
    if is_llms_txt(url, content_type, body):
        # Reached by an ordinary link, it must not bring in a whole site at no depth.
        hop = Hop.LISTED if expects_list(job.hops) else Hop.LINK
        links = [Link(link.url, hop, True) for link in read_page(*job[:3], Choice()).links]
    elif expects_list(job.hops):
        if body.startswith(MAGIC) and not (job.assets and Hop.LIST not in job.hops):
            body, content_type = gunzip(body, limits.SITEMAP_BYTES), None
        links = read_list(body, url, content_type)
        if links is None and Hop.LIST in job.hops:
            raise ValueError("it is neither a sitemap nor a feed")
    elif is_named_as_list(url) and not job.assets:
        named = read_list(body, url, content_type)
        links = named and [Link(n.url, Hop.LINK, True) for n in named if n.hop == Hop.LISTED]
    return None if links is None else Reading("list", Page(url, "text", links=links))


def _as_page(job: Job) -> Reading:
    if format_of(job.url, job.content_type, job.body) and not is_embedded(job.hops):
        reading = Reading("page", read_page(job.body, job.url, job.content_type, job.choice))
    else:
        reading = Reading("asset", Page(job.url, "text", job.content_type))
    if job.assets:
        from hivecrawl.extraction.references.embeds import (
            find_embeds,  # only a mirror pays for the import
        )

        reading.page.links += find_embeds(*job[:3], with_links=reading.kind == "asset")
    return reading
