"""HTTP/2, by httpcore: over TLS (H2) or with prior knowledge (H2C)."""

import asyncio
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpcore2

from hivecrawl.handlers.clients import Incoming, Outgoing, SpeaksOnlyHttp1Error, current
from hivecrawl.handlers.connecting import Connector

_IDLE_SECONDS = 5


class _Stream(httpcore2.AsyncNetworkStream):
    """One of our connections, as httpcore wants it."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self._about = {
            "ssl_object": (tls := writer.get_extra_info("ssl_object")),
            "server_addr": writer.get_extra_info("peername"),
            "certificate": tls and tls.getpeercert(binary_form=True),
        }

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        try:
            return await self._reader.read(max_bytes)
        except OSError as error:
            raise httpcore2.ReadError(str(error)) from error

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        try:
            self._writer.write(buffer)
            await self._writer.drain()
        except OSError as error:
            raise httpcore2.WriteError(str(error)) from error

    async def start_tls(self, *args: Any, **kwargs: Any) -> httpcore2.AsyncNetworkStream:
        return self  # the connector has done it

    async def aclose(self) -> None:
        self._writer.transport.abort()

    def get_extra_info(self, info: str) -> Any:
        return self._reader.at_eof() if info == "is_readable" else self._about.get(info)


class _Backend(httpcore2.AsyncNetworkBackend):
    def __init__(self, connector: Connector, offers_http1: bool) -> None:
        self._connector = connector
        self._protocols = ("h2", "http/1.1") if offers_http1 else ("h2",)

    async def connect_tcp(self, *args: Any, **kwargs: Any) -> httpcore2.AsyncNetworkStream:
        stream = _Stream(*await self._connector.connect(current.get().route, self._protocols))
        tls = stream.get_extra_info("ssl_object")
        if tls and "http/1.1" in self._protocols and tls.selected_alpn_protocol() != "h2":
            await stream.aclose()
            raise SpeaksOnlyHttp1Error
        return stream


async def _trace(event: str, about: dict[str, Any]) -> None:
    if event.endswith("send_request_headers.started"):
        current.get().on_send()


class Http2Client:
    def __init__(self, connector: Connector, offers_http1: bool) -> None:
        self._pool = httpcore2.AsyncConnectionPool(
            ssl_context=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),  # unused, but a default is slow
            max_connections=None,
            keepalive_expiry=_IDLE_SECONDS,
            http1=False,
            http2=True,
            network_backend=_Backend(connector, offers_http1),
        )

    @asynccontextmanager
    async def send(self, outgoing: Outgoing) -> AsyncIterator[Incoming]:
        current.set(outgoing)
        async with self._pool.stream(
            outgoing.method,
            outgoing.url,
            headers=outgoing.headers,
            content=outgoing.body or None,
            extensions={"trace": _trace},
        ) as response:
            about = response.extensions["network_stream"].get_extra_info
            yield Incoming(
                response.status,
                response.headers,
                aiter(response.aiter_stream()),
                "HTTP/2",
                about("server_addr")[0],
                about("certificate"),
            )

    async def close(self) -> None:
        await self._pool.aclose()
