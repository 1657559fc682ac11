"""A Content-Length counts against the size limit only if the body is wanted."""

from typing import Any

from scrapy import Request
from scrapy.core.downloader.handlers._base_streaming import BaseStreamingDownloadHandler
from scrapy.http import Response

from hivecrawl.core.answers import wants_body
from hivecrawl.handlers.guard import current


class CheckTypeBeforeSize(BaseStreamingDownloadHandler[Any]):
    """Scrapy would fail a linked film as too large before we could skip it as no text."""

    async def _read_response(self, response: Any, request: Request) -> Response:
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
