"""`hivecrawl map`."""

import sys
from collections.abc import Iterator
from enum import StrEnum
from typing import Annotated, Any

import typer

from hivecrawl.cli.flags import takes_options
from hivecrawl.core.errors import CrawlError
from hivecrawl.core.options.model import ABOUT
from hivecrawl.core.options.presets import MAP_DEFAULTS
from hivecrawl.core.progress import duration
from hivecrawl.core.site_maps import SiteMap, Sitemaps
from hivecrawl.core.summary import counted
from hivecrawl.core.text import safe_line

EXAMPLES = """\
Examples:

hivecrawl map https://example.org/

hivecrawl map https://example.org/docs/ --scope path --exclude /old/ > urls.txt
"""

_FAILURES_NAMED = 5
_OPTIONS = [
    *("max_depth", "max_pagination", "max_mb", "timeout"),
    *("links", "link_pattern", "drop_query", "follow_only", "views"),
    *(name for name, about in ABOUT.items() if about.group == "Scope" and name != "editions"),
    *(name for name, about in ABOUT.items() if about.group == "Requests"),
    *("attachments", "render"),
]


class Source(StrEnum):
    AUTO = "auto"
    LINKS = "links"
    SITEMAPS = "sitemaps"


_SITEMAPS: dict[Source, Sitemaps] = {
    Source.AUTO: "include",
    Source.LINKS: "skip",
    Source.SITEMAPS: "only",
}


@takes_options(_OPTIONS, MAP_DEFAULTS)
def map_urls(
    given: dict[str, Any],
    url: Annotated[str, typer.Argument(metavar="URL", help="A page of the site, or a sitemap.")],
    by: Annotated[
        Source, typer.Option(help="auto follows links only on a site with no sitemap or llms.txt.")
    ] = Source.AUTO,
    limit: Annotated[int, typer.Option(min=1, help="The most URLs to list.")] = 100_000,
    seconds: Annotated[float, typer.Option(help="The longest time to look for them.")] = 60,
) -> None:
    import asyncio

    from hivecrawl.api.fetcher import Fetcher
    from hivecrawl.api.mapping import map_site

    of_the_engine = {name: given.pop(name) for name in ("connections",) if name in given}
    with Fetcher(**of_the_engine) as fetcher:
        terms: dict[str, Any] = {"limit": limit, "sitemaps": _SITEMAPS[by], "seconds": seconds}
        found = asyncio.run(map_site(fetcher, url, **terms, **given))
    sys.stdout.writelines(f"{each.url}\n" for each in found.urls)
    sys.stdout.flush()
    print(*map(safe_line, _summary(found, limit, seconds)), sep="\n", file=sys.stderr)
    if not found.urls:
        hint = "; --by links follows the site's links" if by == Source.SITEMAPS else ""
        raise CrawlError(f"no URLs were found{hint}")


def _summary(found: SiteMap, limit: int, seconds: float) -> Iterator[str]:
    urls = counted(len(found.urls), "URL")
    if found.crawl_seconds:
        delay, time = f"{found.delay_seconds:g} s", duration(found.crawl_seconds)
        yield f"{urls}. At {delay} between requests, a crawl of them takes at least {time}."
    else:
        yield f"{urls}. With no delay, a crawl goes as fast as the site answers."
    if found.stopped_by == "limit":
        yield f"There are more; --limit {10 * limit} lists more of them."
    elif found.stopped_by == "seconds":
        yield f"Stopped after {seconds:g} s; --seconds {10 * seconds:g} looks for longer."
    if found.failures:
        yield f"Some may be missing, since {counted(len(found.failures), 'request')} failed:"
        yield from (f"  {url}: {reason}" for url, reason in found.failures[:_FAILURES_NAMED])
