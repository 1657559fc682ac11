"""Lead every request through its host's limiter, and tell the limiter how the host answered."""

import time
from functools import partial

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError, DownloadTimeoutError, IgnoreRequest
from scrapy.http import Response

from hivecrawl.core.policy.backoff import retry_after_seconds
from hivecrawl.core.urls.parts import host_key, is_web
from hivecrawl.crawling.host_limiter import RefusedError
from hivecrawl.messages import Refused, give_room_back, header_text, owner_of, spider_of
from hivecrawl.middlewares.base import Middleware


class PolitenessMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        spider = spider_of(crawler)
        self._limiters, self._control, self._memory = spider.limiters, spider.control, spider.memory

    async def process_request(self, request: Request) -> None:
        if not is_web(request.url):
            return
        give_room_back(self._memory, request)  # of an answer that led to this retry
        visit = owner_of(request)
        may_send, is_retry = partial(self._control.may_send, visit), bool(visit and visit.retries)
        if is_retry:
            request.meta["dont_retry"] = True
        try:
            delay = request.meta.get("delay")
            permit = await self._limiters.enter(host_key(request.url), may_send, delay)
        except RefusedError as error:
            raise Refused(error.reason) from None
        permit.is_retry, request.meta["permit"] = is_retry, permit
        if on_turn := request.meta.get("on_turn"):
            on_turn()

    def process_response(self, request: Request, response: Response) -> Response:
        if permit := request.meta.pop("permit", None):
            wait, date = (header_text(response.headers, name) for name in ("Retry-After", "Date"))
            seconds = retry_after_seconds(wait, date, time.time()) if wait else 0
            permit.answered(response.status, seconds)
            permit.leave()
        return response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        is_unsent = request.meta.pop("is_unsent", False)
        if permit := request.meta.pop("permit", None):
            if not (is_unsent or isinstance(exception, IgnoreRequest | DownloadCancelledError)):
                permit.answered(None)
            permit.leave()
        if isinstance(exception, DownloadTimeoutError):
            # Waiting is dear: silence gets one more try, and a body that drips gets none.
            request.meta["max_retry_times"] = 0 if "download_latency" in request.meta else 1
        return request.replace(dont_filter=True) if is_unsent else None  # back to the limiter
