"""robots.txt for requests, and meta robots and X-Robots-Tag for pages."""

import asyncio
import time
from typing import NamedTuple

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from hivecrawl.core import limits
from hivecrawl.core.pages import Hop
from hivecrawl.core.policy import captures
from hivecrawl.core.policy.robots import Robots, page_directives, product_token, robots_from
from hivecrawl.core.reasons import Reason, Rule
from hivecrawl.core.urls.parts import clean, host_key, is_web, split
from hivecrawl.core.visits import Answer, Ticket, Visit
from hivecrawl.crawling.session import ABANDONED
from hivecrawl.messages import outcome_of, plain_request, refusal
from hivecrawl.middlewares.base import Middleware, VisitMiddleware

_ORIGINS_KEPT = 1024
_SECONDS_KEPT = 24 * 3600
_SECONDS_KEPT_IF_UNREACHABLE = 300


class _Known(NamedTuple):
    robots: Robots
    until: float
    holds: int  # of the URL for which it was asked

    def is_outdated(self, ticket: Ticket) -> bool:
        """A URL that was put off for want of robots.txt asks for it again."""
        is_later_try = self.robots.unreachable and ticket.holds > self.holds
        return bool(is_later_try) or self.until < time.monotonic()


class RobotsMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not self.options.robots:
            raise NotConfigured
        self._token = product_token(self.options.user_agent)
        self._known: dict[str, asyncio.Task[_Known]] = {}

    async def process_request(self, request: Request) -> Response | None:
        if request.meta.get("dont_obey_robotstxt") or not is_web(request.url):
            return None
        robots = await self._robots_for(request)
        if reason := robots.refusal(request.url):
            return refusal(request, reason)
        if request.url.endswith("/robots.txt") and request.meta["ticket"].hops.endswith(Hop.LIST):
            # It is wanted for its sitemaps, and has just been read.
            lines = "".join(f"Sitemap: {url}\n" for url in robots.sitemaps)
            return Response(request.url, body=lines.encode(), flags=["made"])
        return None

    async def _robots_for(self, request: Request) -> Robots:
        origin = split(request.url).origin
        task = self._known.pop(origin, None)
        if task is None or (task.done() and task.result().is_outdated(request.meta["ticket"])):
            task = asyncio.create_task(self._load(origin, request.meta["ticket"]))
        self._known[origin] = task
        if len(self._known) > _ORIGINS_KEPT:
            del self._known[next(iter(self._known))]
        robots = (await task).robots
        if robots.unreachable == ABANDONED and request.meta["ticket"] in self.session.window:
            return robots if self.session.is_stopping else await self._robots_for(request)
        return robots

    async def _load(self, origin: str, ticket: Ticket) -> _Known:
        outcome = await self._fetch(f"{origin}/robots.txt", ticket)
        if isinstance(outcome, Answer):
            robots = robots_from(outcome.status, outcome.body, self._token)
        elif outcome.rule in (Rule.PRIVATE, Rule.GIVEN_UP):
            robots = Robots(unreachable=outcome)
        else:
            robots = Robots(unreachable=Reason(Rule.NO_ROBOTS, outcome.detail))
        self.session.gates.pace(host_key(origin)).obey_crawl_delay(robots.crawl_delay)
        kept = _SECONDS_KEPT_IF_UNREACHABLE if robots.unreachable else _SECONDS_KEPT
        return _Known(robots, 0 if outcome == ABANDONED else time.monotonic() + kept, ticket.holds)

    async def _fetch(self, url: str, ticket: Ticket) -> Answer | Reason:
        meta = {"dont_obey_robotstxt": True, "any_type": True, "first_bytes": limits.ROBOTS_BYTES}
        for _ in range(limits.ROBOTS_REDIRECTS + 1):
            request = plain_request(url, ticket, self.session, **meta)
            outcome = outcome_of(await self.crawler.engine.download_async(request), self.session)
            if isinstance(outcome, Reason):
                break
            self.session.keep_robots_answer(url, outcome._replace(whole=True))
            target = (
                captures.redirect_target(url, outcome) if captures.is_redirect(outcome) else None
            )
            if not (isinstance(target, str) and is_web(target)):
                break
            url = clean(target)[: limits.URL_LENGTH]
        return outcome


class RobotsTagsMiddleware(VisitMiddleware):
    def process_visit(self, visit: Visit) -> None:
        answer, reading = visit.answer, visit.reading
        if not (self.options.robots and answer and reading and reading.kind == "page"):
            return
        tags, headers = reading.page.robots_tags, answer.values("x-robots-tag")
        if visit.redirect or not (tags or headers):
            return
        directives = page_directives(headers, tags, product_token(self.options.user_agent))
        # A sign-in form says noindex of itself, and robots=false would not bring the page.
        if "noindex" in directives and not reading.page.stands_in:
            visit.reason = Reason(Rule.NOINDEX, "the page asks not to be indexed")
        if "nofollow" in directives:
            for lead in visit.leads:
                if lead.hop != Hop.EMBED:
                    lead.refusal = lead.refusal or Reason(Rule.NOFOLLOW, f"on {visit.ticket.url}")
