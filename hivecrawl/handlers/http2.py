"""HTTP/2, on Scrapy's httpx handler: over TLS (H2) or with prior knowledge (H2C)."""

import asyncio
import socket
from collections.abc import AsyncIterator
from typing import Any

import httpcore2
import httpx2
from anyio.abc import SocketStream
from httpcore2._backends.anyio import AnyIOStream
from scrapy import Request
from scrapy.core.downloader.handlers._httpx import HttpxDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response
from scrapy.utils._download_handlers import NullCookieJar
from scrapy.utils.ssl import _make_ssl_context

from hivecrawl.core.policy.proxies import Proxy
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.handlers.bodies import within_budget
from hivecrawl.handlers.certificates import with_system_trust
from hivecrawl.handlers.framing import ResponseNormaliser
from hivecrawl.handlers.guard import (
    current,
    guarded,
    require_hooks,
)
from hivecrawl.handlers.own_limits import OwnLimits
from hivecrawl.handlers.socks import connect_through, socks_proxy_of
from hivecrawl.messages import Refused, session_of


class _NormalisedStream(httpcore2.AsyncNetworkStream):
    """Mends HTTP/1 answers, and leaves HTTP/2 alone."""

    def __init__(self, stream: httpcore2.AsyncNetworkStream) -> None:
        self._stream = stream
        self._answer: ResponseNormaliser | None = None
        self._is_asking = self._is_http2 = False

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        if buffer and not (self._is_asking or self._is_http2):  # a request begins
            self._is_asking, self._is_http2 = True, buffer.startswith(b"PRI * HTTP/2")
            self._answer = (
                None if self._is_http2 else ResponseNormaliser(buffer.startswith(b"HEAD "))
            )
        await self._stream.write(buffer, timeout)

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        self._is_asking = False
        if not (answer := self._answer):
            return await self._stream.read(max_bytes, timeout)
        while not answer.error:
            if not (data := await self._stream.read(max_bytes, timeout)):
                return b""
            if mended := answer.feed(data):
                return mended
        raise httpcore2.RemoteProtocolError(answer.error)

    async def start_tls(self, *args: Any, **kwargs: Any) -> httpcore2.AsyncNetworkStream:
        return _NormalisedStream(await self._stream.start_tls(*args, **kwargs))

    async def aclose(self) -> None:
        await self._stream.aclose()

    def get_extra_info(self, info: str) -> Any:
        if info == "is_readable" and self._answer and self._answer.is_doubtful:
            return True  # for which httpcore drops an idle connection
        return self._stream.get_extra_info(info)


class _SocksBackend(httpcore2.AnyIOBackend):
    def __init__(self, proxy: Proxy, bind_host: str | None) -> None:
        self._proxy, self._local = proxy, (bind_host, 0) if bind_host else None

    async def connect_tcp(self, host: str, port: int, *args: Any, **kwargs: Any) -> Any:
        tunnel = await connect_through(self._proxy, host, port, self._local)
        return _NormalisedStream(AnyIOStream(await SocketStream.from_socket(tunnel)))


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
                return _NormalisedStream(stream)
        raise httpcore2.ConnectError(str(failure)) from failure


async def _trace(event: str, about: dict[str, Any]) -> None:
    if event.endswith("connect_tcp.complete"):
        current.get().check_peer(about["return_value"].get_extra_info("server_addr")[0])
    elif event.endswith("send_request_headers.started"):
        current.get().check_lease()
    elif event.endswith("send_request_headers.complete"):
        current.get().sent()


async def _follow(request: httpx2.Request) -> None:
    request.extensions["trace"] = _trace


class _RawHeaders(Headers):
    def to_tuple_list(self) -> list[Any]:
        """As bytes, since httpx takes text only in ASCII."""
        return [(name, value) for name, values in self.items() for value in values]


class Http2Handler(OwnLimits, HttpxDownloadHandler):
    experimental = False
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        self._crawl = session_of(crawler)
        require_hooks(self._crawl, HttpxDownloadHandler, "_make_client")
        super().__init__(crawler)

    def _make_client(self, proxy_url: str | None = None) -> httpx2.AsyncClient:
        socks = socks_proxy_of(current.get().request) if proxy_url else None
        transport = httpx2.AsyncHTTPTransport(
            verify=with_system_trust(self._ssl_context, self.crawler.settings),
            http1="HTTP11" in self._crawl.options.protocol,
            http2=True,
            limits=self._limits,
            local_address=self._bind_host,
            proxy=self._http_proxy(current.get().request) if proxy_url and not socks else None,
        )
        require_hooks(self._crawl, transport, "_pool")
        require_hooks(self._crawl, transport._pool, "_network_backend")
        transport._pool._network_backend = (
            _SocksBackend(socks, self._bind_host) if socks else _CheckedBackend()
        )
        client = httpx2.AsyncClient(
            transport=transport, cookies=NullCookieJar(), event_hooks={"request": [_follow]}
        )
        client.headers.clear()
        return client

    def _extract_proxy_url_with_creds(self, request: Request) -> str | None:
        """Only a key for the client. For a SOCKS URL, Scrapy would ask for httpx's own support."""
        url, authorization = self._extract_proxy(request)
        return url and f"{authorization} at {url}"

    def _http_proxy(self, request: Request) -> httpx2.Proxy:
        """The header goes as it is, since httpx would encode the credentials anew."""
        (url, authorization), settings = self._extract_proxy(request), self.crawler.settings
        assert url
        headers = {"Proxy-Authorization": authorization} if authorization else {}
        is_secure = url.startswith("https:")
        context = with_system_trust(_make_ssl_context(settings), settings) if is_secure else None
        return httpx2.Proxy(url, ssl_context=context, headers=headers)

    async def download_request(self, request: Request) -> Response:
        allowed = self._crawl.options.protocol
        needed = "H2" if request.url.startswith("https:") else "H2C"
        if needed not in allowed and "HTTP11" not in allowed:
            detail = f"protocol={','.join(allowed)} cannot fetch it; allow {needed} or HTTP11"
            raise Refused(Reason(Cause.NETWORK, detail))
        return await guarded(request, self._crawl, super().download_request)

    @staticmethod
    def _request_headers(request: Request) -> Headers:
        return _RawHeaders(HttpxDownloadHandler._request_headers(request))

    @staticmethod
    def _extract_headers(response: Any) -> Headers:
        return Headers(response.headers.raw)

    @staticmethod
    def _iter_body_chunks(response: Any) -> AsyncIterator[bytes]:
        return within_budget(response.aiter_raw(), response.headers)
