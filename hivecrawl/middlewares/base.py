"""What all our middlewares share."""

from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from hivecrawl.core.options.model import Options
from hivecrawl.core.visits import Visit
from hivecrawl.messages import session_of


class Middleware:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.session = session_of(crawler)
        self.options = self.session.options

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not cls.is_needed(session_of(crawler).options):
            raise NotConfigured  # even an idle middleware costs every page
        return cls(crawler)

    @staticmethod
    def is_needed(options: Options) -> bool:
        return True


class VisitMiddleware(Middleware):
    """A spider middleware that looks at each visit on its way to the pipeline."""

    def process_visit(self, visit: Visit) -> None:
        raise NotImplementedError

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        async for item in result:
            if isinstance(item, Visit):
                self.process_visit(item)
            yield item
