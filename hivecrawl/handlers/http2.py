"""HTTP/2, on Scrapy's httpx handler: over TLS (H2) or with prior knowledge (H2C)."""

import asyncio
import socket
from collections.abc import AsyncIterator
from typing import Any

import httpcore2
import httpx2
from scrapy import Request
from scrapy.core.downloader.handlers._httpx import HttpxDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response
from scrapy.utils._download_handlers import NullCookieJar

from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.handlers.guard import (
    current,
    first_bytes,
    guarded,
    require_hooks,
)
from hivecrawl.handlers.own_limits import OwnLimits
from hivecrawl.messages import Refused, session_of


class _CheckedBackend(httpcore2.AnyIOBackend):
    async def connect_tcp(self, host: str, port: int, *args: Any, **kwargs: Any) -> Any:
        """Connects to the very address that was checked."""
        loop, download = asyncio.get_running_loop(), current.get()
        failure: Exception | None = None
        try:
            addresses = await loop.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        except socket.gaierror as error:
            raise httpcore2.ConnectError(str(error)) from error
        for *_, (address, *_) in addresses:
            try:
                download.check_address(str(address))
                stream = await super().connect_tcp(str(address), port, *args, **kwargs)
            except (OSError, httpcore2.ConnectError) as error:
                failure = error
            else:
                return stream
        raise httpcore2.ConnectError(str(failure)) from failure


async def _trace(event: str, about: dict[str, Any]) -> None:
    if event.endswith("connect_tcp.complete"):
        current.get().check_peer(about["return_value"].get_extra_info("server_addr")[0])
    elif event.endswith("send_request_headers.complete"):
        current.get().sent()


async def _follow(request: httpx2.Request) -> None:
    request.extensions["trace"] = _trace


class Http2Handler(OwnLimits, HttpxDownloadHandler):
    experimental = False
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        self._crawl = session_of(crawler)
        require_hooks(self._crawl, HttpxDownloadHandler, "_make_client")
        super().__init__(crawler)

    def _make_client(self, proxy_url: str | None = None) -> httpx2.AsyncClient:
        transport = httpx2.AsyncHTTPTransport(
            verify=self._ssl_context,
            http1="HTTP11" in self._crawl.options.protocol,
            http2=True,
            limits=self._limits,
            local_address=self._bind_host,
            proxy=proxy_url,
        )
        require_hooks(self._crawl, transport, "_pool")
        require_hooks(self._crawl, transport._pool, "_network_backend")
        transport._pool._network_backend = _CheckedBackend()
        client = httpx2.AsyncClient(
            transport=transport, cookies=NullCookieJar(), event_hooks={"request": [_follow]}
        )
        client.headers.clear()
        return client

    async def download_request(self, request: Request) -> Response:
        allowed = self._crawl.options.protocol
        needed = "H2" if request.url.startswith("https:") else "H2C"
        if needed not in allowed and "HTTP11" not in allowed:
            detail = f"protocol={','.join(allowed)} cannot fetch it; allow {needed} or HTTP11"
            raise Refused(Reason(Cause.NETWORK, detail))
        return await guarded(request, self._crawl, super().download_request)

    @staticmethod
    def _extract_headers(response: Any) -> Headers:
        return Headers(response.headers.raw)

    @staticmethod
    def _iter_body_chunks(response: Any) -> AsyncIterator[bytes]:
        return first_bytes(response.aiter_raw())
