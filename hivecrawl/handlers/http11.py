"""HTTP/1.1, on Scrapy's aiohttp handler."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterable
from functools import partial
from typing import Any

import aiohttp
from aiohttp.client_proto import ResponseHandler
from aiohttp.client_reqrep import ConnectionKey
from aiohttp.http_exceptions import HttpProcessingError
from scrapy import Request
from scrapy.core.downloader.handlers._aiohttp import AiohttpDownloadHandler, _ClientResponse
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response

from hivecrawl.core.policy.proxies import Proxy
from hivecrawl.handlers.bodies import within_budget
from hivecrawl.handlers.certificates import with_system_trust
from hivecrawl.handlers.framing import LONGEST_HEAD, ResponseNormaliser
from hivecrawl.handlers.guard import (
    current,
    guarded,
    require_hooks,
)
from hivecrawl.handlers.own_limits import OwnLimits
from hivecrawl.handlers.socks import connect_through, socks_proxy_of
from hivecrawl.messages import session_of

_NO_LIMIT = 2 * LONGEST_HEAD  # `ResponseNormaliser` bounds the head, which may grow as it is mended


def _checked_socket(address_info: aiohttp.AddrInfoType) -> socket.socket:
    family, kind, protocol, _, address = address_info
    current.get().check_address(str(address[0]))
    return socket.socket(family, kind, protocol)


class _Protocol(ResponseHandler):
    _answer: ResponseNormaliser | None = None

    def set_response_params(self, **params: Any) -> None:
        self._answer = ResponseNormaliser(to_head_request=params.get("skip_payload", False))
        super().set_response_params(**params)

    def data_received(self, data: bytes) -> None:
        if not (data and (answer := self._answer)):
            super().data_received(data)
            return
        if mended := answer.feed(data):
            # aiohttp frees the connection as soon as it has seen the body's end.
            self._should_close |= answer.is_doubtful
            super().data_received(mended)
        if answer.error:
            error = aiohttp.ClientConnectionError(answer.error)
            if self._payload and not self._payload.is_eof():
                self._payload.set_exception(error)
            self.set_exception(error)
        if (answer.error or answer.has_surplus) and self.transport:
            self.transport.close()

    def set_exception(self, exc: BaseException, *cause: Any, **named: Any) -> None:
        if isinstance(exc, HttpProcessingError):  # aiohttp would tell of a 400 that nobody sent
            exc = aiohttp.ClientConnectionError(f"the answer is malformed: {exc.message}")
        super().set_exception(exc, *cause, **named)

    def connection_lost(self, exc: BaseException | None) -> None:
        # For a body with no stated length, aiohttp would take a reset for the end.
        if exc and self._payload and not self._payload.is_eof():
            self._payload.set_exception(aiohttp.ClientPayloadError(str(exc)))
        super().connection_lost(exc)


class _Latin1Head:
    """Stands in for a transport until a request's head is written.

    aiohttp writes a head only as UTF-8, and a cookie must return as the bytes that were set.
    """

    def __init__(self, protocol: Any) -> None:
        self._protocol, self._transport = protocol, protocol.transport

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        self._protocol.transport = self._transport
        head, end, body = bytes(data).partition(b"\r\n\r\n")
        self._transport.write(head.decode().encode("latin-1") + end + body)

    def writelines(self, parts: Iterable[bytes]) -> None:
        self.write(b"".join(parts))


class _Request(aiohttp.ClientRequest):
    socks: Proxy | None = None

    def update_proxy(self, proxy: Any, *args: Any, **kwargs: Any) -> None:
        """To HTTP, a SOCKS tunnel is a direct connection."""
        self.socks = socks_proxy_of(current.get().request) if proxy else None
        super().update_proxy(None if self.socks else proxy, *args, **kwargs)

    @property
    def connection_key(self) -> ConnectionKey:
        key = super().connection_key
        return key._replace(proxy_headers_hash=hash(self.socks)) if self.socks else key

    def update_body_from_data(self, body: Any, *args: Any, **kwargs: Any) -> None:
        # Scrapy passes an empty body, for which a GET would state a Content-Length.
        super().update_body_from_data(body or None, *args, **kwargs)

    async def send(self, conn: aiohttp.connector.Connection) -> aiohttp.ClientResponse:
        peer = conn.transport and conn.transport.get_extra_info("peername")
        if not peer:
            raise aiohttp.ServerDisconnectedError
        current.get().check_peer(peer[0])
        current.get().check_lease()
        if conn.protocol is not None and not all(map(str.isascii, self.headers.values())):
            conn.protocol.transport = _Latin1Head(conn.protocol)  # type: ignore[assignment]
        return await super().send(conn)


class _Response(_ClientResponse):
    async def start(self, connection: aiohttp.connector.Connection) -> aiohttp.ClientResponse:
        current.get().sent()
        return await super().start(connection)


class _Connector(aiohttp.TCPConnector):
    bind_address: tuple[str, int] | None = None

    async def _create_connection(self, req: Any, traces: Any, timeout: Any) -> ResponseHandler:
        if not (proxy := getattr(req, "socks", None)):
            return await super()._create_connection(req, traces, timeout)
        host, context = req.url.raw_host, self._get_ssl_context(req)
        _, protocol = await self._wrap_existing_connection(
            self._factory,
            req=req,
            timeout=timeout,
            sock=await connect_through(proxy, host, req.port, self.bind_address),
            ssl=context,
            server_hostname=host.rstrip(".") if context else None,
        )
        return protocol


class Http11Handler(OwnLimits, AiohttpDownloadHandler):
    experimental = False
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._crawl = session_of(crawler)
        require_hooks(self._crawl, self, "_session")
        require_hooks(self._crawl, aiohttp.ClientRequest, "send", "update_proxy")
        require_hooks(self._crawl, aiohttp.TCPConnector, "_create_connection")
        self._ssl_context = with_system_trust(self._ssl_context, crawler.settings)
        self._stock_session = self._session
        connector = _Connector(
            local_addr=self._bind_address, limit=0, socket_factory=_checked_socket
        )
        connector.bind_address = self._bind_address
        require_hooks(self._crawl, connector, "_factory")
        connector._factory = partial(_Protocol, loop=asyncio.get_event_loop())  # type: ignore[assignment]
        self._session = aiohttp.ClientSession(
            connector=connector,
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            request_class=_Request,
            response_class=_Response,
            skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
            max_line_size=_NO_LIMIT,
            max_field_size=_NO_LIMIT,
            max_headers=_NO_LIMIT,
        )
        require_hooks(self._crawl, self._session, "_retry_connection")
        self._session._retry_connection = False  # its instant second try would undercut the delay

    async def download_request(self, request: Request) -> Response:
        return await guarded(request, self._crawl, super().download_request)

    def _extract_proxy_url_with_creds(self, request: Request) -> str | None:
        """Scrapy leaves a slash in the password unescaped, which makes part of it the host."""
        scheme, mark, rest = (super()._extract_proxy_url_with_creds(request) or "").partition("://")
        credentials, at, address = rest.rpartition("@")
        return f"{scheme}{mark}{credentials.replace('/', '%2F')}{at}{address}" or None

    @staticmethod
    def _request_headers(request: Request) -> Headers:
        headers = AiohttpDownloadHandler._request_headers(request)
        headers.encoding = "latin-1"  # a character for each byte; see _Latin1Head
        return headers

    @staticmethod
    def _extract_headers(response: Any) -> Headers:
        return Headers(response.raw_headers)  # as bytes, since not every server sends UTF-8

    @staticmethod
    def _iter_body_chunks(response: Any) -> AsyncIterator[bytes]:
        return within_budget(response.content.iter_any(), response.headers)

    async def close(self) -> None:
        await self._stock_session.close()
        await super().close()
