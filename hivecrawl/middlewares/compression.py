"""Scrapy's decompression, with a reason for each body that it cannot give whole."""

import sys
import zlib

import brotli
from scrapy import Request
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from hivecrawl.core.gunzip import TooLargeError, gunzip
from hivecrawl.core.policy.captures import REDIRECTS
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.extraction.readers import is_binary
from hivecrawl.messages import Refused, too_large, without_body

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


class CompressionMiddleware(HttpCompressionMiddleware):
    def process_response(  # type: ignore[override]
        self, request: Request, response: Response
    ) -> Request | Response:
        if not response.body or b"Content-Encoding" not in response.headers:
            return response
        try:
            return self._decoded(request, response)
        except Refused:
            if response.status in REDIRECTS and b"Location" in response.headers:
                return without_body(response)
            raise

    def _decoded(self, request: Request, response: Response) -> Request | Response:
        try:
            decoded = super().process_response(request, response)
            if b"Content-Encoding" in decoded.headers and is_binary(decoded.body):
                raise ValueError("its Content-Encoding is unknown")
            return decoded
        except (IgnoreRequest, TooLargeError):
            limit = request.meta.get("download_maxsize", self._max_size)
            raise Refused(too_large(limit, "decompressed, ")) from None
        except Exception as error:  # each codec has errors of its own
            raise Refused(Reason(Cause.UNREADABLE, f"cannot decompress it: {error}")) from None

    @staticmethod
    def _decode(body: bytes, encoding: bytes, max_size: int) -> bytes:
        if encoding in (b"gzip", b"x-gzip") and max_size:
            return gunzip(body, max_size)
        decoded = HttpCompressionMiddleware._decode(body, encoding, max_size)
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
