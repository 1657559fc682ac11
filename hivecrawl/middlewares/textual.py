"""Stop at its headers any response that will not become a document."""

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers

from hivecrawl.core.answers import wants_body
from hivecrawl.middlewares.base import Middleware
from hivecrawl.scrapy_parts.messages import header_text


class TextualMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self.check_headers, signals.headers_received)

    def check_headers(self, headers: Headers, request: Request) -> None:
        if request.meta.get("any_type"):
            return
        content_type = header_text(headers, "Content-Type")
        if not wants_body(request.meta["ticket"], content_type, self.options.assets != "none"):
            raise StopDownload(fail=False)
