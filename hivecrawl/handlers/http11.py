"""HTTP/1.1, on Scrapy's aiohttp handler."""

import asyncio
import socket
from collections.abc import AsyncIterator
from functools import partial
from typing import Any

import aiohttp
from aiohttp.client_proto import ResponseHandler
from scrapy import Request
from scrapy.core.downloader.handlers._aiohttp import AiohttpDownloadHandler, _ClientResponse
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response

from hivecrawl.handlers.guard import (
    current,
    first_bytes,
    guarded,
    require_hooks,
)
from hivecrawl.handlers.own_limits import OwnLimits
from hivecrawl.messages import session_of

_LONGEST_HEADER = 65536  # aiohttp's own 8 KiB is less than some Content-Security-Policy headers


def _checked_socket(address_info: aiohttp.AddrInfoType) -> socket.socket:
    family, kind, protocol, _, address = address_info
    current.get().check_address(str(address[0]))
    return socket.socket(family, kind, protocol)


class _Protocol(ResponseHandler):
    def connection_lost(self, exc: BaseException | None) -> None:
        # For a body with no stated length, aiohttp would take a reset for the end.
        if exc and self._payload and not self._payload.is_eof():
            self._payload.set_exception(aiohttp.ClientPayloadError(str(exc)))
        super().connection_lost(exc)


class _Request(aiohttp.ClientRequest):
    def update_body_from_data(self, body: Any, *args: Any, **kwargs: Any) -> None:
        # Scrapy passes an empty body, for which a GET would state a Content-Length.
        super().update_body_from_data(body or None, *args, **kwargs)

    async def send(self, conn: aiohttp.connector.Connection) -> aiohttp.ClientResponse:
        peer = conn.transport and conn.transport.get_extra_info("peername")
        if not peer:
            raise aiohttp.ServerDisconnectedError
        current.get().check_peer(peer[0])
        return await super().send(conn)


class _Response(_ClientResponse):
    async def start(self, connection: aiohttp.connector.Connection) -> aiohttp.ClientResponse:
        current.get().sent()
        return await super().start(connection)


class Http11Handler(OwnLimits, AiohttpDownloadHandler):
    experimental = False
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._crawl = session_of(crawler)
        require_hooks(self._crawl, self, "_session")
        require_hooks(self._crawl, aiohttp.ClientRequest, "send")
        self._stock_session = self._session
        connector = aiohttp.TCPConnector(
            local_addr=self._bind_address, limit=0, socket_factory=_checked_socket
        )
        require_hooks(self._crawl, connector, "_factory")
        connector._factory = partial(_Protocol, loop=asyncio.get_event_loop())  # type: ignore[assignment]
        self._session = aiohttp.ClientSession(
            connector=connector,
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            request_class=_Request,
            response_class=_Response,
            skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
            max_line_size=_LONGEST_HEADER,
            max_field_size=_LONGEST_HEADER,
        )
        require_hooks(self._crawl, self._session, "_retry_connection")
        self._session._retry_connection = False  # its instant second try would undercut the delay

    async def download_request(self, request: Request) -> Response:
        return await guarded(request, self._crawl, super().download_request)

    @staticmethod
    def _extract_headers(response: Any) -> Headers:
        return Headers(response.raw_headers)  # as bytes, since not every server sends UTF-8

    @staticmethod
    def _iter_body_chunks(response: Any) -> AsyncIterator[bytes]:
        return first_bytes(response.content.iter_any())

    async def close(self) -> None:
        await self._stock_session.close()
        await super().close()
