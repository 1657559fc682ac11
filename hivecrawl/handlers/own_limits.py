"""Our limits on time and size, in place of those of Scrapy's streaming handlers."""

from typing import Any

from scrapy import Request
from scrapy.core.downloader.handlers._base_streaming import BaseStreamingDownloadHandler
from scrapy.http import Response

from hivecrawl.core.answers import wants_body
from hivecrawl.handlers.guard import current

_NO_TIMEOUT = 10**8  # `guarded` keeps the time


class OwnLimits(BaseStreamingDownloadHandler[Any]):
    def _make_request(self, request: Request, timeout: float) -> Any:
        return super()._make_request(request, _NO_TIMEOUT)  # type: ignore[safe-super]

    async def _read_response(self, response: Any, request: Request) -> Response:
        """Scrapy would fail a linked film as too large before we could skip it as no text."""
        meta, assets = request.meta, current.get().session.options.assets != "none"
        content_type = response.headers.get("content-type")
        unwanted = not meta.get("any_type") and not wants_body(meta["ticket"], content_type, assets)
        if not (unwanted or "first_bytes" in meta):
            return await super()._read_response(response, request)
        limit = meta.get("download_maxsize", self._default_maxsize)
        meta["download_maxsize"] = 0
        try:
            return await super()._read_response(response, request)
        finally:
            meta["download_maxsize"] = limit
