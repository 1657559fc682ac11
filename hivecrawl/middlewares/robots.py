"""robots.txt for requests, and meta robots and X-Robots-Tag for pages."""

from functools import partial

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response, TextResponse

from hivecrawl.core import limits
from hivecrawl.core.options.model import Options
from hivecrawl.core.pages import Hop
from hivecrawl.core.policy.robots import Robots, page_directives, product_token
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import host_key, is_web
from hivecrawl.core.visits import HttpResponse, Visit
from hivecrawl.crawling.control import ABANDONED
from hivecrawl.crawling.robots_files import RobotsFiles
from hivecrawl.messages import Refused, fetch, plain_request, spider_of, visit_of
from hivecrawl.middlewares.base import Middleware, VisitMiddleware


class RobotsMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._spider = spider = spider_of(crawler)
        self._control, self._limiters = spider.control, spider.limiters
        self._files = RobotsFiles(product_token(self.options.user_agent), spider.memory)

    @staticmethod
    def is_needed(options: Options) -> bool:
        return options.robots

    async def process_request(self, request: Request) -> Response | None:
        if request.meta.get("dont_obey_robotstxt") or not is_web(request.url):
            return None
        visit = visit_of(request)
        robots = await self._robots_for(request.url, visit)
        if robots.crawl_delay:
            self._limiters.backoff(host_key(request.url)).obey_crawl_delay(robots.crawl_delay)
        if reason := robots.refusal(request.url):
            raise Refused(reason)
        if visit and request.url.endswith("/robots.txt") and visit.hops.endswith(Hop.LIST):
            # It is wanted for its sitemaps, and has just been read.
            lines = "".join(f"Sitemap: {url}\n" for url in robots.sitemaps)
            return TextResponse(request.url, body=lines.encode(), flags=["made"])
        return None

    async def _robots_for(self, url: str, visit: Visit | None) -> Robots:
        """The rules for a URL. A fetch that was abandoned with another visit is made again."""
        retries = visit.retries if visit else 0
        while True:
            robots = await self._files.for_url(url, partial(self._fetch, visit), retries)
            if robots.unreachable != ABANDONED:
                return robots
            self._files.forget_failure(url)
            if self._control.is_stopping or (visit and not visit.is_claimed):
                return robots

    async def _fetch(self, visit: Visit | None, url: str) -> HttpResponse | Reason:
        meta = {"dont_obey_robotstxt": True, "first_bytes": limits.ROBOTS_BYTES}
        outcome = await fetch(
            self.crawler, plain_request(url, self._spider.context, for_visit=visit, **meta)
        )
        if isinstance(outcome, HttpResponse):
            outcome = outcome._replace(body=outcome.body[: limits.ROBOTS_BYTES + 1])
            self._spider.feeder.keep_robots_response(url, outcome._replace(whole=True))
        return outcome


class RobotsTagsMiddleware(VisitMiddleware):
    """Notes a page's noindex and nofollow, from meta robots and X-Robots-Tag."""

    @staticmethod
    def is_needed(options: Options) -> bool:
        return options.obeys_robots_tags

    def process_visit(self, visit: Visit) -> None:
        response, page = visit.response, visit.page
        if not (response and page and page.kind == "page"):
            return
        tags, headers = page.robots_tags, response.values("x-robots-tag")
        if visit.redirect or not (tags or headers):
            return
        directives = page_directives(headers, tags, product_token(self.options.user_agent))
        if "noindex" in directives:
            visit.reason = Reason(Cause.NOINDEX, "the page asks not to be indexed")
        if "nofollow" in directives:
            visit.nofollow = Reason(Cause.NOFOLLOW, f"on {visit.url}")
