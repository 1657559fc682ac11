"""Our limits on time and size, in place of those of Scrapy's streaming handlers.

A request also gets its secrets here, past every part that logs or stores it.
"""

from typing import Any

from scrapy import Request
from scrapy.core.downloader.handlers._base_streaming import BaseStreamingDownloadHandler
from scrapy.http import Response

from hivecrawl.handlers.guard import current
from hivecrawl.messages import is_wanted, url_to_send

_NO_TIMEOUT = 10**8  # `guarded` keeps the time


class OwnLimits(BaseStreamingDownloadHandler[Any]):
    def _make_request(self, request: Request, timeout: float) -> Any:
        url = url_to_send(request, current.get().session)
        sent = request if url == request.url else request.replace(url=url)
        return super()._make_request(sent, _NO_TIMEOUT)  # type: ignore[safe-super]

    def _extract_proxy_url_with_creds(self, request: Request) -> str | None:
        """Scrapy leaves a slash in the password unescaped, which makes part of it the host."""
        scheme, mark, rest = (super()._extract_proxy_url_with_creds(request) or "").partition("://")
        credentials, at, address = rest.rpartition("@")
        return f"{scheme}{mark}{credentials.replace('/', '%2F')}{at}{address}" or None

    async def _read_response(self, response: Any, request: Request) -> Response:
        """Scrapy would fail a linked film as too large before we could skip it as no text."""
        meta, content_type = request.meta, response.headers.get("content-type")
        if is_wanted(request, content_type) and "first_bytes" not in meta:
            return await super()._read_response(response, request)
        limit = meta.get("download_maxsize", self._default_maxsize)
        meta["download_maxsize"] = 0
        try:
            return await super()._read_response(response, request)
        finally:
            meta["download_maxsize"] = limit
