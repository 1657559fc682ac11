"""The two ends of our spider middlewares. A visit is no item, and never reaches the engine."""

from collections.abc import AsyncIterator
from typing import Any

from scrapy import Request
from scrapy.http import Response

from hivecrawl.core.pages import Hop
from hivecrawl.core.urls.parts import resolve
from hivecrawl.core.urls.seeds import make_seed
from hivecrawl.core.visits import Outlink, Visit
from hivecrawl.messages import spider_of, visit_of
from hivecrawl.middlewares.base import Middleware


class PipelinesMiddleware(Middleware):
    """It comes after the user's middlewares. Their requests, and a profile's links, are links."""

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for item in start:
            if self._is_link(item):
                spider_of(self.crawler).feeder.add_seed(make_seed(item.url))
            else:
                yield item

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        visit, links = None, []
        async for item in result:
            if isinstance(item, Visit):
                visit = item
            elif visit_of(response.request) and self._is_link(item):
                links.append(Outlink(resolve(response.url, item.url) or item.url, Hop.LINK, True))
            else:
                yield item
        if visit:
            visit.outlinks += links
            await spider_of(self.crawler).pipelines.process(visit)
            yield visit

    def _is_link(self, item: Any) -> bool:
        """Not a retry of a visit, nor a request whose maker awaits the response."""
        if not isinstance(item, Request) or item.method != "GET":
            return False
        is_ours = item.callback in (None, getattr(self.crawler.spider, "parse", None))
        return is_ours and not (visit_of(item) and item.url == item.meta["first_url"])


class FrontierMiddleware(Middleware):
    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        async for item in result:
            if isinstance(item, Visit):
                spider_of(self.crawler).feeder.report(item)
            else:
                yield item
