"""Answer from the project's store, or ask the server whether what is stored still holds."""

import time
from functools import cached_property, partial

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from hivecrawl.core.options.model import Options
from hivecrawl.core.policy import http_rules
from hivecrawl.core.policy.attachments import is_attachment
from hivecrawl.core.policy.scope import is_seed
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import is_web
from hivecrawl.core.visits import HttpResponse, Stored, Visit
from hivecrawl.crawling.control import ABANDONED
from hivecrawl.crawling.date_checks import DateChecks
from hivecrawl.crawling.visiting import Visitor
from hivecrawl.extraction.readers import media_type
from hivecrawl.messages import (
    Refused,
    http_response_of,
    outcome_of,
    reason_for,
    request_for,
    spider_of,
    stored_response,
    take_room,
    visit_of,
)
from hivecrawl.middlewares.base import Middleware
from hivecrawl.middlewares.robots import RobotsMiddleware
from hivecrawl.middlewares.textual import wants_type


class CacheMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._spider = spider_of(crawler)

    @staticmethod
    def is_needed(options: Options) -> bool:
        return bool(options.project)

    async def process_request(self, request: Request) -> Response | None:
        if not (visit := visit_of(request)):
            return None
        stored, options = visit.stored, self.options
        if stored and (failure := request.meta.pop("failed_with", None)):
            return stored_response(request, await self._whole(request, visit, stored), failure)
        if stored is None or not self._is_enough(visit, stored.response):
            if options.offline:
                raise Refused(Reason(Cause.NOT_STORED))
            return None
        if not options.offline and http_rules.awaits_rendering(
            stored, options.render, options.waits
        ):
            return None
        may_reuse = is_web(visit.url) and not visit.returned
        is_fresh = may_reuse and http_rules.is_fresh(stored, options.expire_seconds, time.time())
        if options.offline or is_fresh or (may_reuse and await self._is_excused(request, visit)):
            return stored_response(request, await self._whole(request, visit, stored), None)
        if not request.meta.get("is_unconditional"):
            request.headers.update(http_rules.validators(stored.response))
        return None

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        visit, status = visit_of(request), response.status
        if not (visit and visit.stored) or "stored" in response.flags:
            return response
        stored = await self._whole(request, visit, visit.stored)  # it may yet have to stand in
        if status < 304:
            return response
        received = http_response_of(response, request, self._spider.context)
        is_failure = http_rules.is_failure(received)
        if http_rules.confirms(stored, received):
            return stored_response(request, http_rules.updated(stored, received), received)
        if status == 304 and not request.meta.get("is_unconditional"):
            again = request.replace(meta=request.meta | {"is_unconditional": True})
            for name in http_rules.validators(stored):
                again.headers.pop(name, None)
            return again
        if is_failure and http_rules.stale_copy(visit, http_rules.status_reason(status)):
            return stored_response(request, stored, received)
        return response

    async def _is_excused(self, request: Request, visit: Visit) -> bool:
        """By its date in a sitemap. Today's robots.txt holds for it all the same."""
        if visit.lastmod is None:
            return False
        if robots := self.crawler.get_downloader_middleware(RobotsMiddleware):
            await robots.process_request(request)
        return await self._dates.excuses(visit)

    @cached_property
    def _dates(self) -> DateChecks:
        spider = self._spider
        render = partial(spider.rendering.render, spider.context)
        visitor = Visitor(spider.context, spider.pool.read, render)
        report = spider.summary.dates
        return DateChecks(spider.feeder, visitor, self._download, spider.memory, report)

    async def _download(self, visit: Visit) -> HttpResponse | Reason | None:
        request = request_for(visit, self._spider.context)
        try:
            response = await self.crawler.engine.download_async(request)
        except Exception as error:
            return reason_for(error, request, self.crawler)
        return outcome_of(response, self._spider.context)

    async def _whole(self, request: Request, visit: Visit, stored: Stored) -> HttpResponse:
        if stored.left_out:
            if visit not in self._spider.memory.bodies:  # a download has counted it already
                await take_room(self._spider.memory, request, 0)
            if (whole := await self._spider.feeder.load_stored(visit.url)) is None:
                raise Refused(ABANDONED)
            visit.stored = stored = whole
        return stored.response

    def _was_only_saved(self, visit: Visit, stored: HttpResponse) -> bool:
        """An attachment that was reached by a link then, and is a seed now."""
        page, options = visit.stored and visit.stored.page, self.options
        if not page or page.kind != "asset" or page.format != "text" or options.offline:
            return False
        media = media_type(stored.header("content-type"))
        return is_seed(visit.hops) and is_attachment(visit.url, media)

    def _is_enough(self, visit: Visit, stored: HttpResponse) -> bool:
        """A body that an earlier crawl refused at its headers may be wanted now."""
        if self._was_only_saved(visit, stored):
            return False
        if stored.whole or not http_rules.is_success(stored.status):
            return True
        return not wants_type(visit, self.options, stored.header("content-type"))
