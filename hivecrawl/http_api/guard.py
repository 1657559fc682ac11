"""What every request passes first: who may call, how much they may send, and how many at once."""

import asyncio
import hmac
import time
from collections import Counter
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hivecrawl.core.errors import HivecrawlError
from hivecrawl.core.limits import MIB
from hivecrawl.http_api import limits
from hivecrawl.http_api.answers import ApiError, failure
from hivecrawl.http_api.metrics import Metrics
from hivecrawl.library.jobs import BusyError

KEY_VARIABLE = "HIVECRAWL_API_KEY"
DOCS_FILES = "/docs/files"

_NEED_NO_KEY = ("/health", "/docs", "/openapi.json")
_NEVER_BUSY = ("/health", "/metrics")


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host.lower() == "localhost"


def caller_refusal(path: str, headers: Headers, key: str | None) -> ApiError | None:
    """With no key, anything on this machine may call, except a web page in a browser."""
    is_open = path in _NEED_NO_KEY or path.startswith(f"{DOCS_FILES}/")
    if key:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        is_right = hmac.compare_digest(given.strip().encode("latin-1"), key.encode())
        if is_open or (is_right and scheme.lower() == "bearer"):
            return None
        return ApiError(401, "the API key is missing or wrong; send Authorization: Bearer KEY")
    host, name = headers.get("host", ""), ""
    with suppress(ValueError):
        name = urlsplit(f"//{host}").hostname or ""
    if not is_loopback(name):  # a page's own name can be pointed at this machine
        return ApiError(403, f"call this server as localhost, or start it with {KEY_VARIABLE} set")
    is_own_origin = headers.get("origin", f"http://{host}") == f"http://{host}"
    is_own_site = headers.get("sec-fetch-site", "none") in ("none", "same-origin")
    if is_open or (is_own_origin and is_own_site):
        return None
    return ApiError(403, "a web page may not call this server")


class Guard:
    def __init__(self, app: ASGIApp, key: str | None, metrics: Metrics) -> None:
        self._app, self._key, self._metrics = app, key, metrics
        self._calls = Counter[str]()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.monotonic(), 500

        async def sending(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        kind = scope["path"].rstrip("/").rpartition("/")[2]
        kind = kind if kind in limits.CALLS_AT_ONCE and "/batch/" not in scope["path"] else "other"
        most_bytes = limits.UPLOAD_BYTES if kind == "parse" else limits.BODY_BYTES
        try:
            if refusal := self._refusal(scope, kind, most_bytes):
                return await failure(refusal)(scope, receive, sending)
            self._calls[kind] += 1
            try:
                with self._metrics.calls.track_inprogress():
                    await self._app(scope, _bounded(receive, most_bytes), sending)
            finally:
                self._calls[kind] -= 1
        finally:
            self._metrics.count(kind, status, time.monotonic() - started)

    def _refusal(self, scope: Scope, kind: str, most_bytes: int) -> HivecrawlError | None:
        headers = Headers(scope=scope)
        if refusal := caller_refusal(scope["path"], headers, self._key):
            return refusal
        if int(headers.get("content-length", 0)) > most_bytes:
            return ApiError(413, _too_large(most_bytes))
        if self._calls[kind] >= limits.CALLS_AT_ONCE[kind] and scope["path"] not in _NEVER_BUSY:
            return BusyError(f"{self._calls[kind]} such calls are under way; try again shortly")
        return None


def _too_large(most_bytes: int) -> str:
    return f"the request is over the limit of {most_bytes // MIB} MiB"


def _bounded(receive: Receive, most_bytes: int) -> Receive:
    """A body that declares no length is counted as it comes, and none may take for ever."""
    size, deadline = 0, asyncio.get_running_loop().time() + limits.BODY_SECONDS
    is_whole = False

    async def bounded() -> Message:
        nonlocal size, is_whole
        try:
            async with asyncio.timeout_at(None if is_whole else deadline):
                message = await receive()
        except TimeoutError:
            raise HTTPException(408, f"the request took over {limits.BODY_SECONDS} s") from None
        size, is_whole = size + len(message.get("body", b"")), not message.get("more_body")
        if size > most_bytes:
            raise HTTPException(413, _too_large(most_bytes))
        return message

    return bounded
