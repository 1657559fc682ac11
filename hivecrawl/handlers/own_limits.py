"""Our limits on time and size, in place of those of Scrapy's streaming handlers."""

from typing import Any

from scrapy import Request
from scrapy.core.downloader.handlers._base_streaming import BaseStreamingDownloadHandler
from scrapy.http import Response

from hivecrawl.handlers.guard import current
from hivecrawl.scrapy_parts.messages import is_wanted

_NO_TIMEOUT = 10**8  # `guarded` keeps the time


class OwnLimits(BaseStreamingDownloadHandler[Any]):
    def _make_request(self, request: Request, timeout: float) -> Any:
        return super()._make_request(request, _NO_TIMEOUT)  # type: ignore[safe-super]

    async def _read_response(self, response: Any, request: Request) -> Response:
        """Scrapy would fail a linked film as too large before we could skip it as no text."""
        meta, content_type = request.meta, response.headers.get("content-type")
        if is_wanted(request, content_type, current.get().session) and "first_bytes" not in meta:
            return await super()._read_response(response, request)
        limit = meta.get("download_maxsize", self._default_maxsize)
        meta["download_maxsize"] = 0
        try:
            return await super()._read_response(response, request)
        finally:
            meta["download_maxsize"] = limit
