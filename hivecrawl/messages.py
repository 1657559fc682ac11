"""Between Scrapy's requests, responses and exceptions, and our visits, responses and reasons.

A request is a visit's own (meta `visit`), is made for a visit, as for robots.txt or a page's script
(meta `for_visit`), or belongs to another component and has neither.
"""

import gzip
import time
from base64 import b64decode
from collections.abc import Collection, Hashable
from contextlib import suppress
from functools import lru_cache
from typing import Any

from scrapy import Request, exceptions
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes

from hivecrawl.core import limits
from hivecrawl.core.gunzip import MAGIC, gunzip
from hivecrawl.core.policy import http_rules
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import host_key
from hivecrawl.core.urls.secrets import Mask, hide
from hivecrawl.core.visits import HeaderPairs, HttpResponse, Visit
from hivecrawl.crawling.session import ABANDONED, Session
from hivecrawl.workers.share import Share

_SECRET_HEADERS = {"cookie", "set-cookie", "set-cookie2", "authorization", "proxy-authorization"}
NETWORK_ERRORS = (
    exceptions.CannotResolveHostError,
    exceptions.DownloadConnectionRefusedError,
    exceptions.DownloadFailedError,
    exceptions.DownloadTimeoutError,
    exceptions.ResponseDataLossError,
    OSError,
)


class Refused(exceptions.IgnoreRequest):
    """A request is not made, or its response is not used, for a reason of ours."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(str(reason))
        self.reason = reason


def session_of(crawler: Crawler) -> Session:
    session = getattr(crawler.spider, "session", None)
    if not isinstance(session, Session):
        raise exceptions.NotConfigured
    return session


def visit_of(request: Request | None) -> Visit | None:
    return request.meta.get("visit") if request else None


def owner_of(request: Request) -> Visit | None:
    return visit_of(request) or request.meta.get("for_visit")


def holder_of(request: Request) -> Hashable | None:
    """In whose name its answer is in the budget. Another component's request is its own affair."""
    return visit_of(request) or request.meta.get("holder")


async def take_room(share: Share, request: Request, size: int) -> None:
    if (holder := holder_of(request)) and not await share.take(holder, size):
        raise Refused(ABANDONED)


def plain_request(url: str, session: Session, **meta: Any) -> Request:
    """Redirects and errors come back to us, even if Scrapy's middlewares for them are on."""
    meta |= {"verbatim_url": True, "download_slot": host_key(url)}
    meta |= {"dont_redirect": True, "handle_httpstatus_all": True}
    headers = session.seeding.trust.headers_for(url)
    return Request(url, headers=headers, meta=meta, dont_filter=True)


def request_for(visit: Visit, session: Session) -> Request:
    request = plain_request(visit.url, session, visit=visit, depth=visit.depth)
    request.meta["first_url"] = request.url  # as Scrapy spells it
    if http_rules.expects_list(visit.hops) and visit.url.endswith((".xml", ".xml.gz")):
        largest = session.options.max_mb * limits.MIB
        request.meta["download_maxsize"] = max(largest, limits.SITEMAP_BYTES)
    return request


def url_to_send(request: Request, session: Session) -> str:
    """With its tokens, which only the HTTP client gets to see."""
    visit, tokens = owner_of(request), session.seeding.trust.tokens
    if visit is None:
        return request.url
    if request.url != visit.url:  # a page's script asks, or it is for robots.txt
        return tokens.restored(request.url, visit.url)
    # A site that trades the token for a cookie redirects to the seed's URL without it.
    as_typed = None if visit.returned else tokens.seed_request(visit.url)
    return as_typed or tokens.restored(visit.url, visit.referrer or visit.url)


def masks_for(request: Request, session: Session) -> list[Mask]:
    """For the secrets that an answer or an error might repeat."""
    for_proxy = header_text(request.headers, "Proxy-Authorization")
    masks = session.seeding.trust.tokens.masks_for(request.url)
    return masks + _proxy_masks(for_proxy) if for_proxy else masks


def is_wanted(request: Request, content_type: str | None) -> bool:
    wants = request.meta.get("wants_type")
    return wants is None or bool(wants(content_type))


async def fetch(crawler: Crawler, request: Request) -> HttpResponse | Reason:
    """For a request that goes past the scheduler and the spider."""
    request.meta["holder"] = holder = object()
    try:
        response = await crawler.engine.download_async(request)
    except Exception as error:
        return reason_for(error, request, crawler)
    finally:
        session_of(crawler).budget.release(holder)
    response.request = response.request or request
    return http_response_of(response, session_of(crawler))


def too_large(limit: int, when: str = "") -> Reason:
    detail = f"{when}it is over the limit of {limit / limits.MIB:g} MiB (max_mb)"
    return Reason(Cause.TOO_LARGE, detail)


def reason_for(error: BaseException, request: Request, crawler: Crawler) -> Reason:
    reason, proxy = _reason_for(error, request, crawler), request.meta.get("proxy")
    if proxy and reason.cause == Cause.NETWORK:  # the fault may be the proxy's
        address = proxy.rpartition("@")[2]
        return reason._replace(detail=f"{reason.detail.rstrip('.')}, with the proxy {address}")
    return reason


def _reason_for(error: BaseException, request: Request, crawler: Crawler) -> Reason:
    match error:
        case Refused():
            return error.reason
        case exceptions.IgnoreRequest():
            return Reason(Cause.DROPPED, str(error) or "a middleware ignored the request")
        case exceptions.DownloadTimeoutError():
            seconds = request.meta.get("download_timeout", session_of(crawler).options.timeout)
            return Reason(Cause.TIMEOUT, f"no whole answer within {seconds:g} s")
        case exceptions.DownloadCancelledError():
            limit = crawler.settings.getint("DOWNLOAD_MAXSIZE")
            return too_large(request.meta.get("download_maxsize", limit))
        case exceptions.CannotResolveHostError():
            return Reason(Cause.NETWORK, "the host's name cannot be resolved")
        case exceptions.ResponseDataLossError():
            return Reason(Cause.NETWORK, "the body was cut short")
    if not isinstance(error, (*NETWORK_ERRORS, exceptions.NotSupported)):
        return Reason(Cause.INTERNAL, f"a Scrapy component raised {error!r}")
    cause = getattr(error.__cause__, "os_error", None)
    if isinstance(cause, ConnectionRefusedError):
        return Reason(Cause.NETWORK, "connection refused")
    return Reason(Cause.NETWORK, " ".join(str(cause or error).split()) or type(error).__name__)


def without_body(response: Response) -> Response:
    headers = response.headers.copy()
    for name in ("Content-Length", "Content-Encoding", "Transfer-Encoding"):
        headers.pop(name, None)
    return response.replace(headers=headers, body=b"")


def stored_response(
    request: Request, stored: HttpResponse, outcome: HttpResponse | Reason | None
) -> Response:
    """Other components see the stored page. `outcome_of` tells the spider what really came."""
    request.meta["outcome"] = outcome
    headers = Headers(stored.headers, "latin-1")
    kind = responsetypes.from_args(headers, request.url, body=stored.body)
    flags = ["cached", "stored"]
    return kind(request.url, stored.status, headers, stored.body, flags, request=request)


def outcome_of(response: Response, session: Session) -> HttpResponse | Reason | None:
    """None if the stored response was fresh."""
    return (
        response.meta["outcome"]
        if "stored" in response.flags
        else http_response_of(response, session)
    )


def http_response_of(response: Response, session: Session) -> HttpResponse:
    assert response.request
    own = {name.lower() for name in session.seeding.trust.headers_for(response.url)}
    masks = masks_for(response.request, session)
    return HttpResponse(
        status=response.status,
        headers=_pairs(response.headers, _SECRET_HEADERS, masks),
        body=_hidden_in(response.body, masks),
        fetched_at=time.time(),
        request_headers=_pairs(response.request.headers, _SECRET_HEADERS | own, masks),
        whole="download_stopped" not in response.flags,
        kept_as="made" if "made" in response.flags else "",
    )


def header_text(headers: Headers, name: str) -> str | None:
    value = headers.get(name)
    return None if value is None else value.decode("latin-1")


@lru_cache(maxsize=64)
def _proxy_masks(authorization: str) -> list[Mask]:
    encoded = authorization.rpartition(" ")[2]
    masks = [Mask("Basic ", encoded, "***")]
    with suppress(ValueError):
        user, _, password = b64decode(encoded).decode(errors="replace").partition(":")
        masks += [Mask(f"{user}:", password, "***")] if password else []
    return masks


def _hidden_in(body: bytes, masks: list[Mask]) -> bytes:
    if masks and body.startswith(MAGIC):  # such as a sitemap, whose links will be read
        with suppress(ValueError):
            plain = gunzip(body, limits.SITEMAP_BYTES)
            hidden = hide(plain, masks)
            return body if hidden == plain else gzip.compress(hidden, mtime=0)
    return hide(body, masks)


def _pairs(headers: Headers, leave_out: Collection[str], masks: list[Mask]) -> HeaderPairs:
    named = ((name.decode("latin-1"), values) for name, values in dict.items(headers))
    return [
        (name, (hide(value, masks) if masks else value).decode("latin-1"))
        for name, values in named
        if name.lower() not in leave_out
        for value in values
    ]
