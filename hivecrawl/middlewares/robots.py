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
from hivecrawl.core.urls.parts import host_key, is_web, split
from hivecrawl.core.visits import HttpResponse, Visit
from hivecrawl.crawling.context import RequestContext
from hivecrawl.crawling.control import ABANDONED
from hivecrawl.crawling.robots_files import RobotsFiles, RobotsKey
from hivecrawl.messages import Refused, context_of, fetch, plain_request, spider_of, visit_of
from hivecrawl.middlewares.base import Middleware, VisitMiddleware


class RobotsMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        spider = spider_of(crawler)
        self._control, self._limiters = spider.control, spider.limiters
        self._files, self._keep = RobotsFiles(spider.memory), spider.keep_robots_response

    @staticmethod
    def is_needed(options: Options) -> bool:
        return options.robots

    async def process_request(self, request: Request) -> Response | None:
        if request.meta.get("dont_obey_robotstxt") or not is_web(request.url):
            return None
        visit, context = visit_of(request), context_of(request, self.crawler)
        if not context.options.robots:
            return None
        robots = await self._robots_for(request.url, visit, context)
        if robots.crawl_delay:
            self._limiters.backoff(host_key(request.url)).obey_crawl_delay(robots.crawl_delay)
        if reason := robots.refusal(request.url):
            raise Refused(reason)
        if visit and request.url.endswith("/robots.txt") and visit.hops.endswith(Hop.LIST):
            # It is wanted for its sitemaps, and has just been read.
            lines = "".join(f"Sitemap: {url}\n" for url in robots.sitemaps)
            return TextResponse(request.url, body=lines.encode(), flags=["made"])
        return None

    async def _robots_for(self, url: str, visit: Visit | None, context: RequestContext) -> Robots:
        """The rules for a URL. A fetch that was abandoned with another visit is made again."""
        key, retries = _key_for(url, context), visit.retries if visit else 0
        while True:
            robots = await self._files.get(key, partial(self._fetch, visit, context), retries)
            is_abandoned = robots.unreachable == ABANDONED
            if is_abandoned or (robots.unreachable and context.overrides_settings):
                self._files.forget_failure(key)  # a Fetcher's next call asks again
            if not is_abandoned or self._control.is_stopping or (visit and not visit.is_claimed):
                return robots

    async def _fetch(
        self, visit: Visit | None, context: RequestContext, url: str
    ) -> HttpResponse | Reason:
        meta = {"dont_obey_robotstxt": True, "first_bytes": limits.ROBOTS_BYTES}
        outcome = await fetch(self.crawler, plain_request(url, context, for_visit=visit, **meta))
        if isinstance(outcome, HttpResponse):
            outcome = outcome._replace(body=outcome.body[: limits.ROBOTS_BYTES + 1])
            self._keep(url, outcome._replace(whole=True))
        return outcome


def _key_for(url: str, context: RequestContext) -> RobotsKey:
    """Calls of a Fetcher share a file only if they would have asked for it in the same way."""
    options, origin = context.options, split(url).origin
    token = product_token(options.user_agent)
    if not context.overrides_settings:
        return RobotsKey(origin, token)
    may_be_private = context.trust.may_be_private(split(url).host)
    manner = (context.trust.secrets_for(url), may_be_private, options.timeout, options.protocol)
    return RobotsKey(origin, token, manner)


class RobotsTagsMiddleware(VisitMiddleware):
    @staticmethod
    def is_needed(options: Options) -> bool:
        return options.obeys_robots_tags

    def process_visit(self, visit: Visit) -> None:
        apply_robots_tags(visit, self.options)


def apply_robots_tags(visit: Visit, options: Options) -> None:
    """Note a page's noindex and nofollow, from meta robots and X-Robots-Tag."""
    response, page = visit.response, visit.page
    if not (response and page and page.kind == "page"):
        return
    tags, headers = page.robots_tags, response.values("x-robots-tag")
    if visit.redirect or not (tags or headers):
        return
    directives = page_directives(headers, tags, product_token(options.user_agent))
    if "noindex" in directives:
        visit.reason = Reason(Cause.NOINDEX, "the page asks not to be indexed")
    if "nofollow" in directives:
        visit.nofollow = Reason(Cause.NOFOLLOW, f"on {visit.url}")
