"""Convert between Scrapy's requests, responses and exceptions, and our own plain data.

A request is a visit's own (meta `visit`), is made for a visit, as for robots.txt or a page's script
(meta `for_visit`), or belongs to another component and has neither.
"""

import gzip
import time
from base64 import b64decode
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any, cast

from scrapy import Request, exceptions
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes

from hivecrawl.core import limits
from hivecrawl.core.compression import MAGIC, gunzip
from hivecrawl.core.policy import http_rules
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import host_key
from hivecrawl.core.urls.secrets import Mask, hide
from hivecrawl.core.visits import HeaderPairs, HttpResponse, Visit
from hivecrawl.crawling.context import RequestContext
from hivecrawl.crawling.control import ABANDONED, Control
from hivecrawl.crawling.memory import Memory

if TYPE_CHECKING:
    from hivecrawl.spiders.web import WebSpider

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


def spider_of(crawler: Crawler) -> "WebSpider":
    """For a component that is being made. It stays off for another spider of the same project."""
    if not isinstance(getattr(crawler.spider, "control", None), Control):
        raise exceptions.NotConfigured
    return cast("WebSpider", crawler.spider)


def context_of(request: Request, crawler: Crawler) -> RequestContext:
    """Another component's request has the crawl's own."""
    context: RequestContext = request.meta.get("context") or spider_of(crawler).context
    return context


def visit_of(request: Request | None) -> Visit | None:
    return request.meta.get("visit") if request else None


def owner_of(request: Request) -> Visit | None:
    return visit_of(request) or request.meta.get("for_visit")


async def take_room(memory: Memory, request: Request, size: int) -> None:
    """Wait until a response may be in memory. Another component's is its own affair."""
    has_room = True
    if visit := visit_of(request):
        stored = visit.stored.left_out if visit.stored else 0  # it may yet have to be loaded
        has_room = await memory.bodies.take(visit, size + stored)
    elif holder := request.meta.get("holder"):
        has_room = await memory.workers.take(holder, size)
    if not has_room:
        raise Refused(ABANDONED)


def give_room_back(memory: Memory, request: Request) -> None:
    memory.bodies.release(visit_of(request))
    memory.workers.release(request.meta.get("holder"))


def size_limit(request: Request, crawler: Crawler) -> int:
    """0 for none."""
    return int(request.meta.get("download_maxsize", crawler.settings.getint("DOWNLOAD_MAXSIZE")))


def plain_request(url: str, context: RequestContext, **meta: Any) -> Request:
    """Redirects and errors come back to us, even if Scrapy's middlewares for them are on."""
    meta |= {"context": context, "verbatim_url": True, "download_slot": host_key(url)}
    meta |= {"dont_redirect": True, "handle_httpstatus_all": True}
    headers, options = context.trust.headers_for(url), context.options
    if context.overrides_settings:
        headers = {"User-Agent": options.user_agent, **headers}
        meta |= {"download_timeout": options.timeout, "delay": options.delay_ms / 1000}
        meta["download_maxsize"] = options.max_mb * limits.MIB
    return Request(url, headers=headers, meta=meta, dont_filter=True)


def request_for(visit: Visit, context: RequestContext) -> Request:
    request = plain_request(visit.url, context, visit=visit, depth=visit.depth)
    request.meta["first_url"] = request.url  # as Scrapy spells it
    if http_rules.expects_list(visit.hops) and visit.url.endswith((".xml", ".xml.gz")):
        largest = context.options.max_mb * limits.MIB
        request.meta["download_maxsize"] = max(largest, limits.SITEMAP_BYTES)
    return request


def url_to_send(request: Request, context: RequestContext) -> str:
    """With its tokens, which only the HTTP client gets to see."""
    visit, tokens = owner_of(request), context.trust.tokens
    if visit is None:
        return request.url
    if request.url != visit.url:  # a page's script asks, or it is for robots.txt
        return tokens.restored(request.url, visit.url)
    # A site that trades the token for a cookie redirects to the seed's URL without it.
    as_typed = None if visit.returned else tokens.seed_request(visit.url)
    return as_typed or tokens.restored(visit.url, visit.referrer or visit.url)


def masks_for(request: Request, context: RequestContext) -> list[Mask]:
    """For the secrets that an answer or an error might repeat."""
    for_proxy = header_text(request.headers, "Proxy-Authorization")
    masks = context.trust.tokens.masks_for(request.url)
    return masks + _proxy_masks(for_proxy) if for_proxy else masks


def is_wanted(request: Request, content_type: str | None) -> bool:
    wants = request.meta.get("wants_type")
    return wants is None or bool(wants(content_type))


async def fetch(crawler: Crawler, request: Request) -> HttpResponse | Reason:
    """For a request that goes past the scheduler and the spider."""
    request.meta["holder"] = object()
    try:
        response = await crawler.engine.download_async(request)
    except Exception as error:
        return reason_for(error, request, crawler)
    finally:
        give_room_back(spider_of(crawler).memory, request)
    return http_response_of(response, response.request or request, context_of(request, crawler))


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
            usual = context_of(request, crawler).options.timeout
            seconds = request.meta.get("download_timeout", usual)
            return Reason(Cause.TIMEOUT, f"no whole answer within {seconds:g} s")
        case exceptions.DownloadCancelledError():
            return too_large(size_limit(request, crawler))
        case exceptions.CannotResolveHostError():
            return Reason(Cause.NETWORK, "the host's name cannot be resolved")
        case exceptions.ResponseDataLossError():
            return Reason(Cause.NETWORK, "the body was cut short")
    if not isinstance(error, (*NETWORK_ERRORS, exceptions.NotSupported)):
        return Reason(Cause.INTERNAL, f"a Scrapy component raised {error!r}")
    return Reason(Cause.NETWORK, " ".join(str(error).split()) or type(error).__name__)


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


def outcome_of(response: Response, context: RequestContext) -> HttpResponse | Reason | None:
    """None if the stored response was fresh."""
    assert response.request
    if "stored" in response.flags:
        return cast(HttpResponse | Reason | None, response.meta["outcome"])
    return http_response_of(response, response.request, context)


def http_response_of(response: Response, request: Request, context: RequestContext) -> HttpResponse:
    own = {name.lower() for name in context.trust.headers_for(response.url)}
    masks = masks_for(request, context)
    return HttpResponse(
        status=response.status,
        headers=_pairs(response.headers, _SECRET_HEADERS, masks),
        body=_hidden_in(response.body, masks),
        fetched_at=time.time(),
        request_headers=_pairs(request.headers, _SECRET_HEADERS | own, masks),
        whole="download_stopped" not in response.flags,
        kept_as="made" if "made" in response.flags else "",
    )


def header_text(headers: Headers, name: str) -> str | None:
    value = headers.get(name)
    return None if value is None else value.decode("latin-1")


def encodings_of(headers: Headers) -> list[str]:
    named = b",".join(headers.getlist("Content-Encoding")).decode("latin-1")
    return named.lower().replace(",", " ").split()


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
