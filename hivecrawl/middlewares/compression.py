"""Scrapy's decompression, with a reason for each body that it cannot give whole."""

from scrapy import Request
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from hivecrawl.core.gunzip import TooLargeError, gunzip
from hivecrawl.core.reasons import Reason, Rule
from hivecrawl.middlewares.failures import too_large
from hivecrawl.scrapy_parts.messages import refusal


class CompressionMiddleware(HttpCompressionMiddleware):
    def process_response(  # type: ignore[override]
        self, request: Request, response: Response
    ) -> Request | Response:
        if not response.body or b"Content-Encoding" not in response.headers:
            return response
        try:
            return super().process_response(request, response)
        except (IgnoreRequest, TooLargeError):
            limit = request.meta.get("download_maxsize", self._max_size)
            return refusal(request, too_large(limit, "decompressed, "))
        except Exception as error:  # each codec has errors of its own
            return refusal(request, Reason(Rule.UNREADABLE, f"cannot decompress it: {error}"))

    @staticmethod
    def _decode(body: bytes, encoding: bytes, max_size: int) -> bytes:
        if encoding in (b"gzip", b"x-gzip") and max_size:
            return gunzip(body, max_size)
        return HttpCompressionMiddleware._decode(body, encoding, max_size)
