"""POST to a caller's URL, over a connection that is opened and checked as a crawl's is."""

import asyncio
import os
from functools import cache

import h11
from scrapy.settings import Settings

from hivecrawl.core.errors import HivecrawlError
from hivecrawl.core.options.model import Options
from hivecrawl.core.policy import proxies
from hivecrawl.core.policy.trust import Trust
from hivecrawl.core.reasons import Cause
from hivecrawl.core.urls.parts import split
from hivecrawl.core.urls.seeds import Seed, make_seed
from hivecrawl.handlers.connecting import Connector, Route, basic_authorization, check_behind_proxy
from hivecrawl.library.policy import Policy, private_refusal
from hivecrawl.messages import Refused

_SECONDS = 10


async def check(url: str, policy: Policy) -> None:
    """Raises RefusalError if the operator does not allow the address that the URL has now."""
    try:
        await check_behind_proxy(_route(make_seed(url), policy))
    except Refused as error:
        raise _told(error) from None


async def post(url: str, headers: dict[str, str], body: bytes, policy: Policy) -> None:
    """Raises HivecrawlError unless the answer is a 2xx. A redirect is not followed."""
    seed = make_seed(url)
    route = _route(seed, policy)
    try:
        async with asyncio.timeout(_SECONDS):
            status = await _exchange(route, _request(seed, route, headers, len(body)), body)
    except Refused as error:
        raise _told(error) from None
    except Exception as error:  # its text could quote a header
        raise HivecrawlError(f"the request failed ({type(error).__name__})") from None
    if not 200 <= status < 300:
        raise HivecrawlError(f"it answered {status}")


def _told(error: Refused) -> HivecrawlError:
    reason = error.reason
    is_private = reason.cause == Cause.PRIVATE
    return private_refusal(f"webhook: {reason.detail}") if is_private else HivecrawlError(reason)


def _route(seed: Seed, policy: Policy) -> Route:
    if refusal := policy.site_refusal(seed.url):
        raise refusal
    trust, parts = Trust(Options(private=policy.bounded({})["private"])), split(seed.url)
    trust.add_typed(seed)
    setting = proxies.setting_for(parts.scheme, os.environ)
    is_direct = not setting or proxies.is_exempt(seed.url, os.environ)
    proxy = proxies.parse_proxy(setting) if setting and not is_direct else None
    is_secure = parts.scheme == "https"
    port = int(parts.port or (443 if is_secure else 80))
    return Route(parts.host, port, is_secure, proxy, trust, None)


def _request(seed: Seed, route: Route, given: dict[str, str], length: int) -> h11.Request:
    url = seed.with_tokens or seed.url
    parts = split(url)
    headers = {"Host": parts.authority, "User-Agent": Options().user_agent}
    headers |= route.trust.headers_for(url) | given
    headers |= {"Content-Length": str(length), "Connection": "close"}
    if route.is_forwarded and route.proxy and route.proxy.credentials:
        headers["Proxy-Authorization"] = basic_authorization(route.proxy)
    target = url if route.is_forwarded else url.removeprefix(parts.origin)
    pairs = [(name.encode(), value.encode()) for name, value in headers.items()]
    return h11.Request(method="POST", target=target, headers=pairs)


async def _exchange(route: Route, request: h11.Request, body: bytes) -> int:
    if route.proxy:
        await check_behind_proxy(route)
    reader, writer = await _connector().connect(route)
    try:
        http = h11.Connection(h11.CLIENT)
        for event in (request, h11.Data(body), h11.EndOfMessage()):
            writer.write(http.send(event) or b"")
        while not isinstance(answer := http.next_event(), h11.Response):
            if answer is h11.NEED_DATA:
                http.receive_data(await reader.read(65536))  # h11 raises if it ends too soon
            elif not isinstance(answer, h11.InformationalResponse):
                raise ConnectionError
        return answer.status_code
    finally:
        writer.transport.abort()


@cache
def _connector() -> Connector:
    return Connector(Settings({"DOWNLOAD_VERIFY_CERTIFICATES": True}))
