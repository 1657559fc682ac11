"""Stop at its headers any response that will not become a document."""

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers

from hivecrawl.messages import header_text, is_wanted
from hivecrawl.middlewares.base import Middleware


class TextualMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self.check_headers, signals.headers_received)

    def check_headers(self, headers: Headers, request: Request) -> None:
        if not is_wanted(request, header_text(headers, "Content-Type"), self.session):
            raise StopDownload(fail=False)
