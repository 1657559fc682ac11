"""Scrapy's decompression, with a reason for each body that it cannot give whole."""

import asyncio
import sys
import zlib
from typing import Self

import brotli
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.utils._compression import _DecompressionMaxSizeExceeded

from hivecrawl.core import limits
from hivecrawl.core.gunzip import TooLargeError, gunzip
from hivecrawl.core.policy.http_rules import REDIRECTS
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.visits import Visit
from hivecrawl.crawling.session import ABANDONED
from hivecrawl.extraction.readers import is_binary
from hivecrawl.messages import Refused, session_of, take_room, too_large, visit_of, without_body

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_SMALL_BYTES = limits.MIB


class CompressionMiddleware(HttpCompressionMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler=crawler)
        self._session = session_of(crawler)
        self._one_at_a_time = asyncio.Lock()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("COMPRESSION_ENABLED"):
            raise NotConfigured
        return cls(crawler)

    async def process_response(  # type: ignore[override]
        self, request: Request, response: Response
    ) -> Request | Response:
        if not response.body or b"Content-Encoding" not in response.headers:
            return response
        try:
            if (visit := visit_of(request)) and "stored" not in response.flags:
                return await self._within_budget(visit, request, response)
            return self._decoded(request, response)
        except Refused:
            if response.status in REDIRECTS and b"Location" in response.headers:
                return without_body(response)
            raise

    async def _within_budget(
        self, visit: Visit, request: Request, response: Response
    ) -> Request | Response:
        """A body's size is known only once it is unpacked, so only one may then wait for room."""
        budget = self._session.budget
        if budget.bodies.try_take(visit, _SMALL_BYTES):
            if decoded := self._decoded_if_small(request, response):
                budget.bodies.shrink(visit, len(decoded.body))
                budget.packed.release(visit)
                return decoded
            budget.bodies.release(visit)
        async with self._one_at_a_time:
            if self._session.is_stopping:
                raise Refused(ABANDONED)
            try:
                decoded = await asyncio.to_thread(self._decoded, request, response)
            except Refused as error:  # its traceback holds all that was unpacked
                reason = error.reason
            else:
                await take_room(budget.bodies, request, len(response.body) + len(decoded.body))
                budget.packed.release(visit)
                return decoded
        raise Refused(reason)

    def _decoded_if_small(self, request: Request, response: Response) -> Request | Response | None:
        limit = request.meta.get("download_maxsize", self._max_size)
        request.meta["download_maxsize"] = min(limit or _SMALL_BYTES, _SMALL_BYTES)
        try:
            return self._decoded(request, response)
        except Refused as error:
            if error.reason.cause != Cause.TOO_LARGE:
                raise
            return None
        finally:
            request.meta["download_maxsize"] = limit

    def _decoded(self, request: Request, response: Response) -> Request | Response:
        try:
            decoded = super().process_response(request, response)
            if b"Content-Encoding" in decoded.headers and is_binary(decoded.body):
                raise ValueError("its Content-Encoding is unknown")
            return decoded
        except TooLargeError:
            limit = request.meta.get("download_maxsize", self._max_size)
            raise Refused(too_large(limit, "decompressed, ")) from None
        except Exception as error:  # each codec has errors of its own
            raise Refused(Reason(Cause.UNREADABLE, f"cannot decompress it: {error}")) from None

    @staticmethod
    def _decode(body: bytes, encoding: bytes, max_size: int) -> bytes:
        if encoding in (b"gzip", b"x-gzip") and max_size:
            return gunzip(body, max_size)
        try:
            decoded = HttpCompressionMiddleware._decode(body, encoding, max_size)
        except _DecompressionMaxSizeExceeded:  # for which Scrapy would log a warning
            raise TooLargeError from None
        _check_whole(body, encoding)
        return decoded


def _check_whole(body: bytes, encoding: bytes) -> None:
    """Scrapy has bounded the size, but takes a stream that was cut short for a whole one."""
    if encoding == b"br":
        brotli.decompress(body)
    elif encoding == b"zstd":
        zstd.decompress(body)
    elif encoding == b"deflate":
        has_header = body[0] % 16 == zlib.DEFLATED and int.from_bytes(body[:2]) % 31 == 0
        zlib.decompress(body, zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
