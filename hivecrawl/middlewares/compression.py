"""Ask for compressed bodies and decompress them, with a reason for each that is not whole."""

import asyncio
import sys

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.responsetypes import responsetypes

from hivecrawl.core import limits
from hivecrawl.core.compression import ACCEPTED, TooLargeError, decompress
from hivecrawl.core.errors import UnreadableError
from hivecrawl.core.policy.http_rules import REDIRECTS
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.extraction.readers import is_binary
from hivecrawl.messages import (
    Refused,
    encodings_of,
    size_limit,
    spider_of,
    too_large,
    visit_of,
    without_body,
)
from hivecrawl.middlewares.base import Middleware


class CompressionMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not crawler.settings.getbool("COMPRESSION_ENABLED"):
            raise NotConfigured
        self._bodies = spider_of(crawler).memory.bodies

    def process_request(self, request: Request) -> None:
        request.headers.setdefault("Accept-Encoding", ACCEPTED)

    async def process_response(self, request: Request, response: Response) -> Response:
        if not (response.body and (encodings := encodings_of(response.headers))):
            return response
        limit = size_limit(request, self.crawler) or sys.maxsize - 1
        try:
            result = _decompressed(response, encodings, min(limit, limits.SMALL_BODY_BYTES))
        except TooLargeError:
            result = await asyncio.to_thread(_decompressed_or_too_large, response, encodings, limit)
            if (visit := visit_of(request)) and isinstance(result, Response):
                stored = visit.stored.left_out if visit.stored else 0
                self._bodies.shrink(visit, len(response.body) + len(result.body) + stored)
        if isinstance(result, Response):
            self.crawler.stats.inc_value("httpcompression/response_bytes", len(result.body))
            self.crawler.stats.inc_value("httpcompression/response_count")
            return result
        if response.status in REDIRECTS and b"Location" in response.headers:
            return without_body(response)
        raise Refused(result)


def _decompressed_or_too_large(
    response: Response, encodings: list[str], limit: int
) -> Response | Reason:
    """Returns the reason, since an exception's traceback would hold all that was decompressed."""
    try:
        return _decompressed(response, encodings, limit)
    except TooLargeError:
        return too_large(limit, "decompressed, ")


def _decompressed(response: Response, encodings: list[str], limit: int) -> Response | Reason:
    try:
        body, unknown = decompress(response.body, encodings, limit)
    except UnreadableError as error:
        return Reason(Cause.UNREADABLE, f"cannot decompress it: {error}")
    if unknown and is_binary(body):
        return Reason(Cause.UNREADABLE, "cannot decompress it: its Content-Encoding is unknown")
    headers = response.headers.copy()
    headers.pop("Content-Encoding")
    if unknown:
        headers["Content-Encoding"] = unknown
    kind = responsetypes.from_args(headers, response.url, body=body)
    about = {name: getattr(response, name) for name in Response.attributes}
    about.update(headers=headers, body=body)  # `replace` would keep an encoding that was guessed
    return kind(**about)
