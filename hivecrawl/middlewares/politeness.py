"""Lead every request through its host's gate, and tell the gate how the host answered."""

import time
from functools import partial

from scrapy import Request
from scrapy.exceptions import DownloadCancelledError, DownloadTimeoutError
from scrapy.http import Response

from hivecrawl.core.policy.pace import retry_after_seconds
from hivecrawl.core.urls.parts import host_key, is_web
from hivecrawl.crawling.gates import RefusedError
from hivecrawl.messages import header_text
from hivecrawl.middlewares.base import Middleware


class PolitenessMiddleware(Middleware):
    async def process_request(self, request: Request) -> None:
        if request.meta["ticket"].holds:
            request.meta["dont_retry"] = True
        if is_web(request.url):
            may_send = partial(self.session.may_send, request.meta["ticket"])
            request.meta["passage"] = await self.session.gates.enter(
                host_key(request.url), may_send
            )
            if on_turn := request.meta.get("on_turn"):
                on_turn()

    def process_response(self, request: Request, response: Response) -> Response:
        if passage := request.meta.pop("passage", None):
            wait, date = (header_text(response.headers, name) for name in ("Retry-After", "Date"))
            seconds = retry_after_seconds(wait, date, time.time()) if wait else 0
            passage.answered(response.status, seconds, bool(request.meta["ticket"].holds))
            passage.leave()
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if passage := request.meta.pop("passage", None):
            if not isinstance(exception, RefusedError | DownloadCancelledError):
                passage.answered(None, is_held=bool(request.meta["ticket"].holds))
            passage.leave()
        if isinstance(exception, DownloadTimeoutError):
            # Waiting is dear: silence gets one more try, and a body that drips gets none.
            request.meta["max_retry_times"] = 0 if "download_latency" in request.meta else 1
