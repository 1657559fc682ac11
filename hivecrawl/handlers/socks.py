"""Connections through a SOCKS proxy, for both handlers."""

import socket
from base64 import b64decode

from scrapy import Request

from hivecrawl.core.policy.proxies import Proxy, Setting, parse_proxy
from hivecrawl.handlers.guard import NO_TIMEOUT, current


def socks_proxy_of(request: Request) -> Proxy | None:
    if not (url := request.meta.get("proxy") or "").startswith("socks"):
        return None
    proxy = parse_proxy(Setting("meta['proxy']", url))
    basic = request.headers.get("Proxy-Authorization")
    return proxy._replace(credentials=b64decode(basic.split()[-1])) if basic else proxy


async def connect_through(
    proxy: Proxy, host: str, port: int, local_address: tuple[str, int] | None
) -> socket.socket:
    """Unless the proxy is to look the name up, it is given the very address that was checked."""
    from python_socks import ProxyError, ProxyType
    from python_socks.async_.asyncio import Proxy as Client

    kind = ProxyType.SOCKS5 if proxy.scheme.startswith("socks5") else ProxyType.SOCKS4
    user, _, password = proxy.credentials.decode(errors="replace").partition(":")
    client = Client(kind, proxy.host.strip("[]"), proxy.port, user, password, rdns=True)
    looks_up = proxy.scheme in ("socks5h", "socks4a")
    failure: Exception | None = None
    for target in [host] if looks_up else await current.get().checked_addresses():
        try:
            return await client.connect(target, port, NO_TIMEOUT, local_addr=local_address)
        except ProxyError as error:
            failure = error
        except UnicodeError:  # which would quote the password
            raise ConnectionError("a SOCKS user and password must be ASCII") from None
    raise ConnectionError(str(failure))
