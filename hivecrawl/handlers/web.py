"""The download handler for http: and https: URLs.

It keeps the limits on time and size, and gives a request its secrets past every part that logs or
stores it. connecting.py opens the connections, and http11.py or http2.py speaks on them.
"""

import asyncio
import re
import time
from base64 import b64decode
from functools import partial
from ipaddress import ip_address
from typing import Any

from scrapy import Request, exceptions, signals
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes
from twisted.python.failure import Failure

from hivecrawl.core import limits
from hivecrawl.core.compression import TooLargeError, decompress
from hivecrawl.core.errors import CrawlError, UnreadableError
from hivecrawl.core.policy.http_rules import REDIRECTS
from hivecrawl.core.policy.proxies import Proxy, Setting, parse_proxy
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import split
from hivecrawl.core.urls.secrets import hide
from hivecrawl.crawling.context import RequestContext
from hivecrawl.crawling.control import ABANDONED
from hivecrawl.handlers.clients import Client, Incoming, Outgoing, SpeaksOnlyHttp1Error
from hivecrawl.handlers.connecting import Connector, Route, check_behind_proxy
from hivecrawl.handlers.http11 import Http11Client
from hivecrawl.messages import (
    NETWORK_ERRORS,
    Refused,
    context_of,
    encodings_of,
    is_wanted,
    masks_for,
    owner_of,
    size_limit,
    spider_of,
    take_room,
    url_to_send,
    without_body,
)

_SECONDS_FOR_A_REDIRECTS_BODY = 1
_SECONDS_TO_WAIT_FOR_ROOM = 0.25
_HTTP1_HOSTS_KEPT = 10_000
_CREDENTIALS = re.compile(rb"(?<=://)[^/\s]*@")
_OWN_ERRORS = (*NETWORK_ERRORS, exceptions.DownloadCancelledError, exceptions.StopDownload, Refused)


class WebHandler(BaseDownloadHandler):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        spider = spider_of(crawler)
        self._control, self._memory = spider.control, spider.memory
        self._connector = Connector(crawler.settings)
        self._clients: dict[object, Client] = {}
        self._http1_hosts: set[tuple[str, int]] = set()  # that declined HTTP/2

    async def download_request(self, request: Request) -> Response:
        context, control = context_of(request, self.crawler), self._control
        request.meta.pop("download_latency", None)
        seconds = request.meta.get("download_timeout", context.options.timeout)
        try:
            async with control.deadlines.after(seconds) as deadline:
                context.downloads.add(deadline)
                try:
                    head, stop = await self._download(request, context)
                finally:
                    context.downloads.discard(deadline)
            _make_way_for_scripts(request, context)
            return await self._with_body(request, head, stop)
        except TimeoutError:
            visit = owner_of(request)
            is_ended = control.is_stopping or (visit and not visit.is_claimed)
            raise Refused(ABANDONED) if is_ended else exceptions.DownloadTimeoutError() from None
        except CrawlError as error:  # the disk is full
            control.abort(error)
            raise Refused(ABANDONED) from None
        except Exception as error:
            told = str(error).encode(errors="replace")  # HTTP clients quote their URLs and proxies
            if (hidden := hide(_CREDENTIALS.sub(b"", told), masks_for(request, context))) != told:
                raise exceptions.DownloadFailedError(hidden.decode(errors="replace")) from None
            if isinstance(error, _OWN_ERRORS):
                raise
            raise exceptions.DownloadFailedError(str(error) or type(error).__name__) from error
        finally:
            self._memory.idle.drop(request)

    async def close(self) -> None:
        for client in self._clients.values():
            await client.close()

    async def _download(
        self, request: Request, context: RequestContext
    ) -> tuple[Response, exceptions.StopDownload | None]:
        """Gives the response's head. Its body waits in the spill buffer, under the request."""
        outgoing, started = self._outgoing(request, context), time.monotonic()
        route = outgoing.route
        if route.proxy:
            await check_behind_proxy(route)
        while True:
            try:
                async with self._client(route, context.options.protocol).send(outgoing) as incoming:
                    request.meta["download_latency"] = time.monotonic() - started
                    if not route.proxy:  # the connection may have been opened for another context
                        route.trust.connected(route.host, incoming.address)
                    return await self._receive(request, incoming)
            except SpeaksOnlyHttp1Error:
                if len(self._http1_hosts) > _HTTP1_HOSTS_KEPT:
                    self._http1_hosts.clear()
                self._http1_hosts.add((route.host, route.port))

    def _outgoing(self, request: Request, context: RequestContext) -> Outgoing:
        parts, page_host = split(request.url), request.meta.get("page_host")
        is_secure = parts.scheme == "https"
        port = int(parts.port or (443 if is_secure else 80))
        route = Route(parts.host, port, is_secure, _proxy_of(request), context.trust, page_host)
        headers = [
            (name, value)
            for name, values in dict.items(request.headers)
            if name != b"Proxy-Authorization"
            for value in values
        ]
        url, on_send = url_to_send(request, context), partial(self._on_send, request)
        return Outgoing(route, request.method, url, headers, request.body, on_send)

    def _on_send(self, request: Request) -> None:
        """The host may have gone to another node since the request passed its limiter."""
        if (visit := owner_of(request)) and not self._control.has_lease(visit):
            request.meta["is_unsent"] = True
            raise exceptions.DownloadFailedError("the lease on its host has run out")
        if permit := request.meta.get("permit"):
            asyncio.get_running_loop().call_soon(permit.sent)  # by then it is written

    def _client(self, route: Route, protocols: tuple[str, ...]) -> Client:
        needed, may_be_http1 = "H2" if route.is_secure else "H2C", "HTTP11" in protocols
        if needed not in protocols and not may_be_http1:
            detail = f"protocol={','.join(protocols)} cannot fetch it; allow {needed} or HTTP11"
            raise Refused(Reason(Cause.NETWORK, detail))
        is_http2 = needed in protocols and not route.is_forwarded
        if is_http2 and may_be_http1:  # only TLS lets us ask the server
            is_http2 = route.is_secure and (route.host, route.port) not in self._http1_hosts
        key = (route.pool, is_http2, may_be_http1)
        if key not in self._clients:
            if is_http2:
                from hivecrawl.handlers.http2 import Http2Client

                self._clients[key] = Http2Client(self._connector, may_be_http1)
            else:
                self._clients[key] = Http11Client(self._connector)
        return self._clients[key]

    async def _receive(
        self, request: Request, incoming: Incoming
    ) -> tuple[Response, exceptions.StopDownload | None]:
        """A redirect holds, whatever becomes of its body."""
        head = Response(
            request.url,
            incoming.status,
            Headers(incoming.headers),
            certificate=incoming.certificate,
            ip_address=ip_address(incoming.address),
            protocol=incoming.protocol,
        )
        if head.status not in REDIRECTS or b"Location" not in head.headers:
            return head, await self._read_body(request, head, incoming)
        try:
            async with asyncio.timeout(_SECONDS_FOR_A_REDIRECTS_BODY):
                return head, await self._read_body(request, head, incoming)
        except CrawlError:
            raise
        except Exception:  # each client has errors of its own
            self._memory.idle.drop(request)
            return without_body(head), None

    async def _read_body(
        self, request: Request, head: Response, incoming: Incoming
    ) -> exceptions.StopDownload | None:
        """Returns a signal handler's wish to stop. The body ends just past meta `first_bytes`."""
        buffer, wanted = self._memory.idle, request.meta.get("first_bytes")
        content_type = (head.headers.get("Content-Type") or b"").decode("latin-1") or None
        # A linked film is to be skipped as no text, and not to fail as too large.
        is_limited = wanted is None and is_wanted(request, content_type)
        limit = size_limit(request, self.crawler) if is_limited else 0
        length = int(stated) if (stated := head.headers.get("Content-Length")) else None
        if 0 < limit < (length or 0):
            raise exceptions.DownloadCancelledError
        about = {"headers": head.headers, "body_length": length}
        if stop := self._signal(signals.headers_received, request, **about):
            return stop
        try:
            async for chunk in incoming.chunks:
                buffer.append(request, chunk)
                if stop := self._signal(signals.bytes_received, request, data=chunk):
                    return stop
                if 0 < limit < buffer.size_of(request):
                    raise exceptions.DownloadCancelledError
                if wanted is not None and buffer.size_of(request) > wanted:
                    break
        except exceptions.ResponseDataLossError:
            fails = self.crawler.settings.getbool("DOWNLOAD_FAIL_ON_DATALOSS")
            if request.meta.get("download_fail_on_dataloss", fails):
                raise
            head.flags.append("dataloss")
        return None

    async def _with_body(
        self, request: Request, head: Response, stop: exceptions.StopDownload | None
    ) -> Response:
        """Waits for room in memory, which counts against no timeout."""
        await take_room(self._memory, request, self._size_in_memory(request, head))
        body = self._memory.idle.read(request)
        kind = responsetypes.from_args(head.headers, request.url, body=body)
        flags = [*head.flags, "download_stopped"] if stop else head.flags
        response = head.replace(cls=kind, body=body, flags=flags, headers=None)
        response.headers = head.headers  # `replace` would copy them, which is slow
        if stop and stop.fail:
            stop.response = response
            raise stop
        return response

    def _size_in_memory(self, request: Request, head: Response) -> int:
        """With what it decompresses to. If that is much, it counts as the most that it may be."""
        size, encodings = self._memory.idle.size_of(request), encodings_of(head.headers)
        if not (size and encodings):
            return size
        if size <= limits.SMALL_BODY_BYTES:
            try:
                body = self._memory.idle.read(request)
                return size + len(decompress(body, encodings, limits.SMALL_BODY_BYTES)[0])
            except UnreadableError:
                return size
            except TooLargeError:
                pass
        return size + 2 * (size_limit(request, self.crawler) or self._memory.bodies.limit)

    def _signal(
        self, signal: object, request: Request, **about: Any
    ) -> exceptions.StopDownload | None:
        sent = self.crawler.signals.send_catch_log
        for _, result in sent(signal, request=request, spider=self.crawler.spider, **about):
            if isinstance(result, Failure) and isinstance(result.value, exceptions.StopDownload):
                return result.value
        return None


def _make_way_for_scripts(request: Request, context: RequestContext) -> None:
    """Free the connection of an answer that waits for room, which a page in the browser may hold.

    Otherwise it stays taken until the limiter has seen the status, which may ask for a pause.
    """
    if context.options.render != "never" and (permit := request.meta.get("permit")):
        asyncio.get_running_loop().call_later(_SECONDS_TO_WAIT_FOR_ROOM, permit.yield_connection)


def _proxy_of(request: Request) -> Proxy | None:
    """As for Scrapy's handlers, meta `proxy` has its address and a header its credentials."""
    if not (url := request.meta.get("proxy")):
        return None
    proxy = parse_proxy(Setting("meta['proxy']", url))
    basic = request.headers.get("Proxy-Authorization")
    return proxy._replace(credentials=b64decode(basic.split()[-1])) if basic else proxy
