"""Stop at its headers any response that will not become a document."""

from functools import partial

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers

from hivecrawl.core.options.model import Options
from hivecrawl.core.pages import Hop
from hivecrawl.core.policy.http_rules import expects_list, reads_attachment
from hivecrawl.core.visits import Visit
from hivecrawl.extraction.readers import may_be_read
from hivecrawl.messages import context_of, header_text, is_wanted, visit_of
from hivecrawl.middlewares.base import Middleware


def wants_type(visit: Visit, options: Options, content_type: str | None) -> bool:
    as_list, attachments = expects_list(visit.hops), reads_attachment(visit, options.attachments)
    is_framed = visit.hops.rstrip(Hop.REDIRECT).endswith(Hop.FRAME)
    is_read = may_be_read(visit.url, content_type, as_list, attachments, is_framed)
    return is_read or options.assets != "none"


class TextualMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self.check_headers, signals.headers_received)

    def process_request(self, request: Request) -> None:
        if visit := visit_of(request):
            options = context_of(request, self.crawler).options
            request.meta["wants_type"] = partial(wants_type, visit, options)

    def check_headers(self, headers: Headers, request: Request) -> None:
        if not is_wanted(request, header_text(headers, "Content-Type")):
            request.meta["dont_cache"] = True  # Scrapy's cache would take it for a whole body
            raise StopDownload(fail=False)
