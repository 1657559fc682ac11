"""Open a connection: the address check, proxies and TLS, for HTTP/1.1 and HTTP/2 alike.

Neither HTTP client connects by itself, so no request can go round these.
"""

import asyncio
import socket
import ssl
from base64 import b64encode
from contextlib import suppress
from functools import cache, partial
from ipaddress import ip_address
from typing import Any, NamedTuple

from aiohappyeyeballs import addr_to_addr_infos, start_connection
from scrapy.exceptions import (
    CannotResolveHostError,
    DownloadConnectionRefusedError,
    DownloadFailedError,
)
from scrapy.settings import BaseSettings

from hivecrawl.core.policy.proxies import Proxy
from hivecrawl.core.policy.trust import Trust, is_public
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.handlers.tls import tls_context
from hivecrawl.messages import Refused

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]

_NEXT_ADDRESS_SECONDS = 0.25  # RFC 8305
_NO_TIMEOUT = 10**8  # the handler keeps the time


class Route(NamedTuple):
    """Where a request goes, by which way, and whose trust decides whether it may."""

    host: str  # as in its URL
    port: int
    is_secure: bool
    proxy: Proxy | None
    trust: Trust
    page_host: str | None  # of the page whose script makes the request

    @property
    def pool(self) -> tuple[Proxy | None, bool]:
        """Only requests that agree in this may share a connection."""
        return self.proxy, self.trust.may_be_private(self.host, self.page_host)

    @property
    def is_forwarded(self) -> bool:
        """Whether the request is sent to an HTTP proxy, rather than through a tunnel."""
        return bool(self.proxy and self.proxy.scheme.startswith("http") and not self.is_secure)

    def refusal(self, address: str) -> Reason | None:
        return self.trust.address_refusal(self.host, address, self.page_host)


async def check_behind_proxy(route: Route) -> None:
    """The proxy makes the connection, so all we can do is look the name up ourselves."""
    with suppress(CannotResolveHostError):
        await _all_checked(route)


def basic_authorization(proxy: Proxy) -> str:
    return f"Basic {b64encode(proxy.credentials).decode()}"


class Connector:
    def __init__(self, settings: BaseSettings) -> None:
        self._tls = cache(partial(tls_context, settings))
        local = settings["DOWNLOAD_BIND_ADDRESS"]
        self._local: Any = (local, 0) if isinstance(local, str) else local and tuple(local)

    async def connect(self, route: Route, protocols: tuple[str, ...] = ()) -> Streams:
        """Raises Refused, or one of Scrapy's errors. `protocols` are those to offer by ALPN."""
        try:
            reader, writer = await asyncio.open_connection(sock=await self._socket(route))
            try:
                await self._set_up(route, reader, writer, protocols)
            except BaseException:
                writer.transport.abort()
                raise
        except ssl.SSLCertVerificationError as error:
            cause = getattr(error, "verify_message", error)
            raise Refused(Reason(Cause.NETWORK, f"bad certificate ({cause})")) from None
        except ConnectionRefusedError:
            raise DownloadConnectionRefusedError("connection refused") from None
        except OSError as error:
            raise DownloadConnectionRefusedError(str(error) or "connection closed") from None
        return reader, writer

    async def _socket(self, route: Route) -> socket.socket:
        if proxy := route.proxy:
            if proxy.scheme.startswith("socks"):
                return await self._through_socks(route, proxy)
            return await self._to_any(await _look_up(proxy.host, proxy.port))
        found = await _look_up(route.host, route.port)
        refusals = [route.refusal(each[4][0]) for each in found]
        if not (allowed := [each for each, no in zip(found, refusals, strict=True) if not no]):
            raise Refused(next(filter(None, refusals)))
        connected = await self._to_any(allowed)
        route.trust.connected(route.host, connected.getpeername()[0])
        return connected

    async def _to_any(self, addresses: list[Any]) -> socket.socket:
        return await start_connection(
            addresses,
            local_addr_infos=addr_to_addr_infos(self._local or None),
            happy_eyeballs_delay=_NEXT_ADDRESS_SECONDS,
        )

    async def _set_up(
        self,
        route: Route,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        protocols: tuple[str, ...],
    ) -> None:
        proxy = route.proxy
        if proxy and proxy.scheme == "https":
            await writer.start_tls(self._tls(()), server_hostname=proxy.host.strip("[]"))
        if route.is_secure:
            if proxy and proxy.scheme.startswith("http"):
                await _open_tunnel(f"{route.host}:{route.port}", proxy, reader, writer)
            name = route.host.strip("[]").rstrip(".")
            await writer.start_tls(self._tls(protocols), server_hostname=name)

    async def _through_socks(self, route: Route, proxy: Proxy) -> socket.socket:
        """Unless the proxy is to look the name up, it is given the address that was checked."""
        from python_socks import ProxyError, ProxyType
        from python_socks.async_.asyncio import Proxy as Client

        kind = ProxyType.SOCKS5 if proxy.scheme.startswith("socks5") else ProxyType.SOCKS4
        user, _, password = proxy.credentials.decode(errors="replace").partition(":")
        client = Client(kind, proxy.host.strip("[]"), proxy.port, user, password, rdns=True)
        looks_up = proxy.scheme in ("socks5h", "socks4a")
        failure: Exception | None = None
        for target in [route.host.strip("[]")] if looks_up else await _all_checked(route):
            try:
                return await client.connect(target, route.port, _NO_TIMEOUT, local_addr=self._local)
            except ProxyError as error:
                failure = error
            except UnicodeError:  # which would quote the password
                raise ConnectionError("a SOCKS user and password must be ASCII") from None
        raise ConnectionError(str(failure))


async def _look_up(host: str, port: int) -> list[Any]:
    name = host.strip("[]")
    try:
        with suppress(ValueError):
            ip_address(name)  # an address needs no thread
            return socket.getaddrinfo(name, port, type=socket.SOCK_STREAM)
        return await asyncio.get_running_loop().getaddrinfo(name, port, type=socket.SOCK_STREAM)
    except (socket.gaierror, UnicodeError) as error:
        raise CannotResolveHostError(str(error)) from None


async def _all_checked(route: Route) -> list[str]:
    """The host's addresses. All must pass, since a proxy may take any."""
    addresses = [each[4][0] for each in await _look_up(route.host, route.port)]
    if refusal := next(filter(None, map(route.refusal, addresses)), None):
        raise Refused(refusal)
    if len(set(map(is_public, addresses))) == 1:
        route.trust.connected(route.host, addresses[0])
    return addresses


async def _open_tunnel(
    target: str, proxy: Proxy, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    lines = [f"CONNECT {target} HTTP/1.1", f"Host: {target}"]
    if proxy.credentials:
        lines.append(f"Proxy-Authorization: {basic_authorization(proxy)}")
    writer.write("\r\n".join([*lines, "", ""]).encode())
    status = (await reader.readline()).decode("latin-1").partition(" ")[2].strip()
    if not status.startswith("2"):
        raise DownloadFailedError(f"the proxy answered {status[:80] or 'nothing'}")
    while (await reader.readline()).strip():
        pass
