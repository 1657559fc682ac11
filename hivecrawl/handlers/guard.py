"""What the HTTP/1.1 and HTTP/2 handlers add to Scrapy's."""

import asyncio
import re
import socket
import ssl
from collections.abc import Awaitable, Callable
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass

from scrapy import Request
from scrapy.exceptions import (
    DownloadCancelledError,
    DownloadFailedError,
    DownloadTimeoutError,
    StopDownload,
)
from scrapy.http import Response

from hivecrawl.core.errors import CrawlError
from hivecrawl.core.policy.trust import is_public
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import split
from hivecrawl.core.urls.secrets import hide
from hivecrawl.crawling.session import ABANDONED, Session
from hivecrawl.messages import NETWORK_ERRORS, Refused, masks_for, owner_of

NO_TIMEOUT = 10**8  # for the clients, since `guarded` keeps the time
_CREDENTIALS = re.compile(rb"(?<=://)[^/\s]*@")


@dataclass(eq=False)
class Download:
    """The request at hand, for hooks deep in an HTTP client that are not told of it."""

    request: Request
    session: Session
    refusal: Reason | None = None
    deadline: asyncio.Timeout | None = None
    received: int = 0
    most_bytes: int = 0  # none, if 0

    def stop_clock(self) -> None:
        """The server has done its part."""
        if self.deadline and not (self.deadline.expired() or self.session.is_stopping):
            self.deadline.reschedule(None)

    def check_address(self, address: str) -> None:
        """Called before each connection. An OSError lets the client try the host's next address."""
        if not self.request.meta.get("proxy"):
            self._check(address)

    async def check_behind_proxy(self) -> None:
        """The proxy makes the connection, so all we can do is look the name up ourselves."""
        with suppress(socket.gaierror):
            await self.checked_addresses()

    async def checked_addresses(self) -> list[str]:
        """All of the host's must pass, since a proxy may take any."""
        host, loop = split(self.request.url).host, asyncio.get_running_loop()
        found = await loop.getaddrinfo(host.strip("[]"), None, type=socket.SOCK_STREAM)
        addresses = [str(address[0]) for *_, address in found]
        for address in addresses:
            self._check(address)
        if len(set(map(is_public, addresses))) == 1:
            self.session.seeding.trust.connected(host, addresses[0])
        return addresses

    def check_peer(self, address: str) -> None:
        """Called before each request is sent, in case the check on connecting was passed over."""
        self.check_address(address)
        self.refusal = None
        if not self.request.meta.get("proxy"):
            self.session.seeding.trust.connected(split(self.request.url).host, address)

    def check_lease(self) -> None:
        """Called just before sending: the host may have gone to another node since the limiter."""
        visit = owner_of(self.request)
        if visit and not self.session.has_lease(visit):
            self.request.meta["is_unsent"] = True
            raise ConnectionAbortedError("the lease on its host has run out")

    def sent(self) -> None:
        if permit := self.request.meta.get("permit"):
            permit.sent()

    def _check(self, address: str) -> None:
        trust = self.session.seeding.trust
        host, asker = split(self.request.url).host, self.request.meta.get("asker")
        if refusal := trust.address_refusal(host, address, asker):
            self.refusal = refusal
            raise PermissionError(str(refusal))


current: ContextVar[Download] = ContextVar("download")


def require_hooks(session: Session, owner: object, *names: str) -> None:
    """These are not public. Setting one that is gone would lift the address rule unnoticed."""
    if missing := [name for name in names if not hasattr(owner, name)]:
        kind = owner if isinstance(owner, type) else type(owner)
        message = f"cannot check addresses with this version of {kind.__module__.partition('.')[0]}"
        session.fail(f"{message} ({kind.__name__} has no {missing[0]}); reinstall hivecrawl")
        session.stop()
        raise Refused(ABANDONED)


async def guarded(
    request: Request, session: Session, fetch: Callable[[Request], Awaitable[Response]]
) -> Response:
    download = Download(request, session)
    current.set(download)
    request.meta.pop("download_latency", None)
    seconds = request.meta.get("download_timeout", session.options.timeout)
    try:
        async with session.deadlines.after(seconds) as download.deadline:
            if request.meta.get("proxy"):
                await download.check_behind_proxy()
            return await fetch(request)
    except TimeoutError:
        raise (Refused(ABANDONED) if session.is_stopping else DownloadTimeoutError()) from None
    except CrawlError as error:  # the disk is full
        session.abort(error)
        raise Refused(ABANDONED) from None
    except Exception as error:
        if reason := download.refusal or _bad_certificate(error):
            raise Refused(reason) from None
        told = str(error).encode(errors="replace")  # HTTP clients quote their URLs and proxies
        if (hidden := hide(_CREDENTIALS.sub(b"", told), masks_for(request, session))) != told:
            raise DownloadFailedError(hidden.decode(errors="replace")) from None
        if isinstance(error, (*NETWORK_ERRORS, DownloadCancelledError, StopDownload, Refused)):
            raise
        raise DownloadFailedError(str(error) or type(error).__name__) from error
    finally:
        session.budget.waiting.release(download)
        session.shelf.disk.drop(download)
        session.shelf.note_garbage(download.received)


def _bad_certificate(error: BaseException | None) -> Reason | None:
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    if error is None:
        return None
    found = getattr(error, "certificate_error", error)
    return Reason(Cause.NETWORK, f"bad certificate ({getattr(found, 'verify_message', found)})")
