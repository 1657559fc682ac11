"""A site's URLs, without crawling it."""

import asyncio
from typing import Any, cast, get_args

from hivecrawl.api.fetcher import Fetcher
from hivecrawl.core.errors import OptionError
from hivecrawl.core.options.model import ABOUT, canonical, make_options
from hivecrawl.core.options.presets import MAP_DEFAULTS
from hivecrawl.core.site_maps import MappedUrl, MapTerms, SiteMap, Sitemaps

__all__ = ["MappedUrl", "SiteMap", "map_site"]

_FIXED = {"learn": False, "assets": "none", "sitemaps": False}


async def map_site(
    fetcher: Fetcher,
    url: str,
    *,
    limit: int | None = None,
    sitemaps: Sitemaps = "include",
    seconds: float | None = None,
    **options: Any,
) -> SiteMap:
    """List the URLs that a crawl from `url` may take, and store nothing.

    Sitemaps and llms.txt come first, and links are followed only on a site that has neither.
    `sitemaps="skip"` always follows links, and `"only"` never does. The map ends early at `limit`
    URLs or after `seconds`. `options` are a crawl's, and win over the fetcher's own.

    Raises FetchError if `url` gives no page and nothing else was found.
    """
    if sitemaps not in get_args(Sitemaps):
        raise OptionError(f"sitemaps={sitemaps!r}: give include, skip or only")
    for name, value in (("limit", limit), ("seconds", seconds)):
        if value is not None and not value > 0:
            raise OptionError(f"{name}={value!r}: it must be greater than 0")
    given = canonical(options)
    for name in given:
        if name in ("url", "seeds") or ABOUT[name].group == "Project":
            raise OptionError(f"{name} is an option of a crawl, and not of a map")
    call = fetcher.call(url, **{n: given[n] for n in ("private", "connections") if n in given})
    inherited = {name: getattr(call.options, name) for name in call.options.model_fields_set}
    del inherited["max_depth"]
    checked = make_options(inherited | given | _FIXED, MAP_DEFAULTS)
    call = call._replace(options=checked, maps=MapTerms(limit, sitemaps, seconds))
    return cast(SiteMap, await asyncio.wrap_future(fetcher.submit(call)))
