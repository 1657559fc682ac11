"""HTTP/1.1, by aiohttp."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from contextvars import ContextVar
from typing import Any

import aiohttp
from aiohttp.client_proto import ResponseHandler
from aiohttp.http_exceptions import HttpProcessingError
from scrapy.exceptions import DownloadFailedError, ResponseDataLossError
from yarl import URL

from hivecrawl.handlers.clients import Incoming, Outgoing, current
from hivecrawl.handlers.connecting import Connector, basic_authorization
from hivecrawl.handlers.framing import LONGEST_HEAD, ResponseNormaliser

_NO_LIMIT = 2 * LONGEST_HEAD  # the normaliser bounds the head, which may grow as it is rewritten


class _Protocol(ResponseHandler):
    """Gives aiohttp's parser a well-formed response. aiohttp has no public hook for that."""

    _normaliser: ResponseNormaliser | None = None

    def __init__(self, writer: asyncio.StreamWriter) -> None:
        super().__init__(asyncio.get_running_loop())
        self._writer = writer  # it would close its transport once it is collected
        self.address: str = writer.get_extra_info("peername")[0]
        tls = writer.get_extra_info("ssl_object")
        self.certificate: bytes | None = tls and tls.getpeercert(binary_form=True)
        writer.transport.set_protocol(self)
        self.connection_made(writer.transport)

    def set_response_params(self, **params: Any) -> None:
        self._normaliser = ResponseNormaliser(to_head_request=params.get("skip_payload", False))
        super().set_response_params(**params)

    def data_received(self, data: bytes) -> None:
        if not (data and (normaliser := self._normaliser)):
            super().data_received(data)
            return
        if normalised := normaliser.feed(data):
            if normaliser.is_doubtful:  # now, as aiohttp frees the connection at the body's end
                self.force_close()
            super().data_received(normalised)
        if normaliser.error:
            error = aiohttp.ClientConnectionError(normaliser.error)
            self._fail_body(error)
            self.set_exception(error)
        if (normaliser.error or normaliser.has_surplus) and self.transport:
            self.transport.close()

    def set_exception(self, exc: BaseException, *cause: Any, **named: Any) -> None:
        if isinstance(exc, HttpProcessingError):  # aiohttp would tell of a 400 that nobody sent
            exc = aiohttp.ClientConnectionError(f"the answer is malformed: {exc.message}")
        super().set_exception(exc, *cause, **named)

    def connection_lost(self, exc: BaseException | None) -> None:
        if exc:  # for a body with no stated length, aiohttp would take a reset for the end
            self._fail_body(aiohttp.ClientPayloadError(str(exc)))
        super().connection_lost(exc)

    def _fail_body(self, error: Exception) -> None:
        if self._payload and not self._payload.is_eof():
            self._payload.set_exception(error)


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


_in_use: ContextVar[_Protocol] = ContextVar("protocol")  # a short response has already let it go


class _Pool(aiohttp.BaseConnector):
    def __init__(self, connector: Connector) -> None:
        super().__init__(limit=0)
        self._connector = connector

    async def connect(self, req: Any, traces: Any, timeout: Any) -> aiohttp.connector.Connection:
        connection = await super().connect(req, traces, timeout)
        protocol: Any = connection.protocol
        try:
            current.get().on_send()
        except BaseException:
            connection.release()
            raise
        if not all(map(str.isascii, req.headers.values())):
            protocol.transport = _Latin1Head(protocol)
        _in_use.set(protocol)
        return connection

    async def _create_connection(self, req: Any, traces: Any, timeout: Any) -> ResponseHandler:
        """The method that aiohttp's docs ask a connector to implement."""
        reader, writer = await self._connector.connect(current.get().route)
        if writer.is_closing() or reader.at_eof():
            writer.close()
            raise aiohttp.ServerDisconnectedError
        return _Protocol(writer)


async def _only_once(
    request: aiohttp.ClientRequest, handler: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """After its own errors aiohttp would try again at once, which would undercut the delay."""
    try:
        return await handler(request)
    except aiohttp.ClientError as error:
        raise DownloadFailedError(str(error)) from error


async def _chunks(response: aiohttp.ClientResponse) -> AsyncIterator[bytes]:
    try:
        while chunk := await response.content.readany():
            yield chunk
    except aiohttp.ClientPayloadError as error:
        raise ResponseDataLossError(str(error)) from error


class Http11Client:
    def __init__(self, connector: Connector) -> None:
        self._session = aiohttp.ClientSession(
            connector=_Pool(connector),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            middlewares=(_only_once,),
            timeout=aiohttp.ClientTimeout(total=None),
            skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
            max_line_size=_NO_LIMIT,
            max_field_size=_NO_LIMIT,
            max_headers=_NO_LIMIT,
        )

    @asynccontextmanager
    async def send(self, outgoing: Outgoing) -> AsyncIterator[Incoming]:
        current.set(outgoing)
        headers = [(name.decode(), value.decode("latin-1")) for name, value in outgoing.headers]
        proxy = outgoing.route.proxy if outgoing.route.is_forwarded else None
        if proxy and proxy.credentials:
            headers.append(("Proxy-Authorization", basic_authorization(proxy)))
        async with self._session.request(
            outgoing.method,
            URL(outgoing.url, encoded=True),
            data=outgoing.body or None,
            headers=headers,
            allow_redirects=False,
            proxy=proxy.url if proxy else None,
        ) as response:
            protocol, version = _in_use.get(), response.version or aiohttp.HttpVersion11
            yield Incoming(
                response.status,
                response.raw_headers,
                _chunks(response),
                f"HTTP/{version.major}.{version.minor}",
                protocol.address,
                protocol.certificate,
            )

    async def close(self) -> None:
        await self._session.close()
