"""Our limits on time and size, in place of those of Scrapy's streaming handlers.

A request also gets its secrets here, past every part that logs or stores it.
"""

import asyncio
from typing import Any

from scrapy import Request
from scrapy.core.downloader.handlers._base_streaming import BaseStreamingDownloadHandler
from scrapy.exceptions import StopDownload
from scrapy.http import Response

from hivecrawl.core.errors import CrawlError
from hivecrawl.core.policy.http_rules import REDIRECTS
from hivecrawl.handlers.guard import NO_TIMEOUT, current
from hivecrawl.messages import is_wanted, url_to_send, without_body

_SECONDS_FOR_A_REDIRECTS_BODY = 1


class OwnLimits(BaseStreamingDownloadHandler[Any]):
    def _make_request(self, request: Request, timeout: float) -> Any:
        url = url_to_send(request, current.get().session)
        sent = request if url == request.url else request.replace(url=url)
        return super()._make_request(sent, NO_TIMEOUT)  # type: ignore[safe-super]

    async def _read_response(self, response: Any, request: Request) -> Response:
        """A redirect holds, whatever becomes of its body."""
        if "location" not in response.headers:
            return await self._read_body(response, request)
        head = self._build_base_response_args(response, request, self._extract_headers(response))
        if head["status"] not in REDIRECTS:
            return await self._read_body(response, request)
        try:
            async with asyncio.timeout(_SECONDS_FOR_A_REDIRECTS_BODY):
                return await self._read_body(response, request)
        except (StopDownload, CrawlError):
            raise
        except Exception:  # each client has errors of its own
            return without_body(Response(**head))

    async def _read_body(self, response: Any, request: Request) -> Response:
        """Scrapy would fail a linked film as too large before we could skip it as no text."""
        meta, content_type = request.meta, response.headers.get("content-type")
        limit = meta.get("download_maxsize", self._default_maxsize)
        if is_wanted(request, content_type) and "first_bytes" not in meta:
            current.get().most_bytes = limit
            return await super()._read_response(response, request)
        meta["download_maxsize"] = 0
        try:
            return await super()._read_response(response, request)
        finally:
            meta["download_maxsize"] = limit
