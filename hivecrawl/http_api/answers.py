"""Documents and errors, in the shapes that the clients read."""

import json
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from starlette.responses import Response
from w3lib.encoding import html_to_unicode

from hivecrawl.core.errors import HivecrawlError, OptionError
from hivecrawl.core.pages import Document, Hop, Link
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import is_web
from hivecrawl.library.jobs import BusyError
from hivecrawl.library.policy import RefusalError

Json = dict[str, Any]

_MARKDOWN = MarkdownIt("js-default")  # with tables; any HTML in crawled text stays text
_THEIR_NAMES = {
    "published": "publishedTime",
    "modified": "modifiedTime",
    "site": "ogSiteName",
}
_FOLLOWED = (Hop.LINK, Hop.CALENDAR, Hop.NEXT_PAGE, Hop.FRAME)
# Clients repeat a call that gets a 5xx, which would only trouble the site again.
_STATUSES = {
    **dict.fromkeys((Cause.PRIVATE, Cause.ROBOTS, Cause.NOINDEX, Cause.EXCLUDE), 403),
    Cause.TIMEOUT: 408,
}
_CODES = {
    Cause.TIMEOUT: "SCRAPE_TIMEOUT",
    Cause.TYPE: "SCRAPE_UNSUPPORTED_FILE_ERROR",
    Cause.BAD_FILE: "SCRAPE_UNSUPPORTED_FILE_ERROR",
}


class ApiError(HivecrawlError):
    def __init__(self, status: int, message: str, **more: Any) -> None:
        super().__init__(message)
        self.status, self.more = status, more


class NoDocumentError(ApiError):
    def __init__(self, url: str, reason: Reason, status: int | None, told: str) -> None:
        details = {"url": url, "reason": reason.cause.value, "statusCode": status}
        code = _CODES.get(reason.cause, "SCRAPE_SITE_ERROR")
        super().__init__(_STATUSES.get(reason.cause, 422), told, code=code, details=details)
        self.cause = reason.cause


def encoded(data: Any) -> bytes:
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace")  # which is JSON's own escape


def success(**fields: Any) -> Response:
    return Response(encoded({"success": True, **fields}), media_type="application/json")


def failure(error: HivecrawlError) -> Response:
    more: Json = {}
    match error:
        case ApiError():
            status, more = error.status, error.more
        case OptionError():
            status, more = 400, {"code": "BAD_REQUEST"}
        case RefusalError():
            status = 403
        case BusyError():
            status = 429
        case _:
            status = 500
    headers = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "2"}}.get(status)
    body = encoded({"success": False, "error": str(error), **more})
    return Response(body, status, headers, "application/json")


def document_json(
    document: Document, asked_url: str, formats: Collection[str], body: bytes, links: Iterable[Link]
) -> Json:
    """`body` is needed only for rawHtml, and `links` only for links."""
    answer: Json = {}
    if "markdown" in formats:
        answer["markdown"] = document.markdown
    if "html" in formats:
        answer["html"] = _MARKDOWN.render(document.markdown)
    if "rawHtml" in formats:
        is_text = body and document.format in ("html", "text", "markdown")
        answer["rawHtml"] = (
            html_to_unicode(document.content_type, body)[1]
            if is_text
            else _MARKDOWN.render(document.markdown)
        )
    if "links" in formats:
        found = (link.url for link in links if link.hop in _FOLLOWED and is_web(link.url))
        answer["links"] = list(dict.fromkeys(found))
    if "images" in formats:
        answer["images"] = list(dict.fromkeys(_images(_MARKDOWN.parse(document.markdown))))
    return answer | {"metadata": _metadata(document, asked_url)}


def _images(tokens: Iterable[Token]) -> Iterator[str]:
    for token in tokens:
        if token.type == "image":
            yield str(token.attrs["src"])
        yield from _images(token.children or ())


def _metadata(document: Document, asked_url: str) -> Json:
    """Flat, since applications hand it to vector stores that take no lists or objects."""
    own = document.metadata.items()
    fields: Json = {_THEIR_NAMES.get(n, n): v for n, v in own if isinstance(v, str | int | float)}
    fields |= {
        "title": document.title,
        "sourceURL": asked_url,
        "url": document.url,
        "statusCode": document.status,
        "contentType": document.content_type,
        "content_hash": document.content_hash,
        "content_kind": document.content_kind,
        "format": document.format,
        "fetched_at": document.fetched_at,
    }
    return {name: value for name, value in fields.items() if value is not None}
