"""On whose behalf a request is made. Like a browser's contexts, two share no secrets."""

import asyncio

from hivecrawl.core.options.model import Options
from hivecrawl.core.policy.trust import Trust
from hivecrawl.crawling.cookie_jars import CookieJars


class RequestContext:
    """A crawl has one, and each call of a `Fetcher` has its own.

    A crawl's options are in Scrapy's settings. A call's differ from those, so it
    `overrides_settings` in each request.
    """

    def __init__(self, options: Options, trust: Trust, overrides_settings: bool = False) -> None:
        self.options, self.trust, self.cookies = options, trust, CookieJars(trust)
        self.overrides_settings = overrides_settings
        self.downloads: set[asyncio.Timeout] = set()  # the deadlines of those under way

    def end_downloads(self) -> None:
        for deadline in self.downloads:
            if not deadline.expired():
                deadline.reschedule(0)
