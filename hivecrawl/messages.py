"""Between Scrapy's requests and responses and our tickets and visits."""

import gzip
import time
from base64 import b64decode
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Headers, Response

from hivecrawl.core import limits
from hivecrawl.core.gunzip import MAGIC, gunzip
from hivecrawl.core.policy import captures
from hivecrawl.core.reasons import Reason
from hivecrawl.core.urls.parts import host_key
from hivecrawl.core.urls.secrets import Mask, hide
from hivecrawl.core.visits import Answer, HeaderPairs, Ticket, Visit
from hivecrawl.crawling.session import Session

_NO_ANSWER = 599
_SECRET_HEADERS = {"cookie", "set-cookie", "set-cookie2", "authorization", "proxy-authorization"}


def session_of(crawler: Crawler) -> Session:
    session = getattr(crawler.spider, "session", None)
    if not isinstance(session, Session):
        raise NotConfigured
    return session


def plain_request(url: str, ticket: Ticket, session: Session, **meta: Any) -> Request:
    """A request made for a ticket, of its own URL or another."""
    meta |= {"ticket": ticket, "verbatim_url": True, "download_slot": host_key(url)}
    headers = session.seeding.trust.headers_for(url)
    return Request(url, headers=headers, meta=meta, dont_filter=True)


def request_for(ticket: Ticket, session: Session) -> Request:
    request = plain_request(ticket.url, ticket, session, depth=ticket.depth)
    if captures.expects_list(ticket.hops) and ticket.url.endswith((".xml", ".xml.gz")):
        largest = session.options.max_mb * limits.MIB
        request.meta["download_maxsize"] = max(largest, limits.SITEMAP_BYTES)
    return request


def url_to_send(request: Request, session: Session) -> str:
    """With its tokens, which only the HTTP client gets to see."""
    ticket: Ticket = request.meta["ticket"]
    tokens = session.seeding.trust.tokens
    if request.url != ticket.url:  # a page's script asks, or it is for robots.txt
        return tokens.restored(request.url, ticket.url)
    # A site that trades the token for a cookie redirects to the seed's URL without it.
    as_typed = None if ticket.returned else tokens.seed_request(ticket.url)
    return as_typed or tokens.restored(ticket.url, ticket.referrer or ticket.url)


def masks_for(request: Request, session: Session) -> list[Mask]:
    """For the secrets that an answer or an error might repeat."""
    for_proxy = header_text(request.headers, "Proxy-Authorization")
    masks = session.seeding.trust.tokens.masks_for(request.url)
    return masks + _proxy_masks(for_proxy) if for_proxy else masks


def is_wanted(request: Request, content_type: str | None, session: Session) -> bool:
    meta, assets = request.meta, session.options.assets != "none"
    return bool(meta.get("any_type")) or captures.wants_body(meta["ticket"], content_type, assets)


def refusal(request: Request, reason: Reason) -> Response:
    """Stands for no answer. Unlike an exception, it reaches the spider middlewares."""
    request.meta["reason"] = reason
    return Response(request.url, status=_NO_ANSWER, request=request)


def outcome_of(response: Response, session: Session) -> Answer | Reason:
    assert response.request
    if isinstance(reason := response.meta.get("reason"), Reason):
        return reason
    own = {name.lower() for name in session.seeding.trust.headers_for(response.url)}
    masks = masks_for(response.request, session)
    return Answer(
        status=response.status,
        headers=_pairs(response.headers, _SECRET_HEADERS, masks),
        body=_hidden_in(response.body, masks),
        fetched_at=time.time(),
        request_headers=_pairs(response.request.headers, _SECRET_HEADERS | own, masks),
        whole="download_stopped" not in response.flags,
        kept_as="made" if "made" in response.flags else "",
    )


def visit_of(response: Response, session: Session) -> Visit:
    ticket: Ticket = response.meta["ticket"]
    if "stored" in response.flags and ticket.stored:
        return Visit(ticket, ticket.stored.answer, "cache", ticket.stored.reading)
    return captures.visit_from(ticket, outcome_of(response, session))


def header_text(headers: Headers, name: str) -> str | None:
    value = headers.get(name)
    return None if value is None else value.decode("latin-1")


@lru_cache(maxsize=64)
def _proxy_masks(authorization: str) -> list[Mask]:
    encoded = authorization.rpartition(" ")[2]
    masks = [Mask("Basic ", encoded, "***")]
    with suppress(ValueError):
        user, _, password = b64decode(encoded).decode("latin-1").partition(":")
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
