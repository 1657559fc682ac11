"""Lead every request through its host's limiter, and tell the limiter how the host answered."""

import time
from functools import partial

from scrapy import Request
from scrapy.exceptions import DownloadCancelledError, DownloadTimeoutError, IgnoreRequest
from scrapy.http import Response

from hivecrawl.core.policy.backoff import retry_after_seconds
from hivecrawl.core.urls.parts import host_key, is_web
from hivecrawl.crawling.host_limiter import RefusedError
from hivecrawl.messages import Refused, header_text, holder_of, owner_of
from hivecrawl.middlewares.base import Middleware


class PolitenessMiddleware(Middleware):
    async def process_request(self, request: Request) -> None:
        if not is_web(request.url):
            return
        self.session.budget.release(holder_of(request))  # of an answer that led to this retry
        visit = owner_of(request)
        may_send, is_held = partial(self.session.may_send, visit), bool(visit and visit.retries)
        if is_held:
            request.meta["dont_retry"] = True
        try:
            permit = await self.session.limiters.enter(host_key(request.url), may_send)
        except RefusedError as error:
            raise Refused(error.reason) from None
        permit.is_held, request.meta["permit"] = is_held, permit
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
