"""Give each link of a visit its verdict."""

from scrapy.crawler import Crawler

from hivecrawl.core.options.model import Options
from hivecrawl.core.pages import Hop
from hivecrawl.core.policy.links import content_refusal, crawlable, option_refusal
from hivecrawl.core.policy.manuals import manual_folder
from hivecrawl.core.policy.scope import is_seed
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import is_route, page_address, without_fragment
from hivecrawl.core.visits import AddedSeed, Outlink, Visit
from hivecrawl.middlewares.base import VisitMiddleware

_NEEDS_BROWSER = Reason(Cause.ROUTE, "only the page's script can show it")


class FragmentsMiddleware(VisitMiddleware):
    """/a#x and /a#y are one page. /a#/x is a page of its own, to a browser."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.session.visitor.keeps_fragments = False

    def process_visit(self, visit: Visit) -> None:
        routes = []
        for link in visit.outlinks:
            if "#" not in link.url:
                continue
            address, link.url = page_address(link.url), without_fragment(link.url)
            # A mirror saves files, and a route is none.
            is_link = link.hop in (Hop.LINK, Hop.NOFOLLOW)
            if address != link.url and is_link and self.options.assets == "none":
                routes.append(Outlink(address, link.hop, link.in_content))
        visit.outlinks += routes


class HopsMiddleware(VisitMiddleware):
    """It makes links fit for the frontier, so the crawl cannot do without it."""

    def process_visit(self, visit: Visit) -> None:
        visit.outlinks = crawlable(visit.outlinks, visit, self.options.drop_query)


class ContentLinksMiddleware(VisitMiddleware):
    @staticmethod
    def is_needed(options: Options) -> bool:
        return options.links == "content"

    def process_visit(self, visit: Visit) -> None:
        for link in visit.outlinks:
            link.refusal = link.refusal or content_refusal(link, self.options)


class ScopeMiddleware(VisitMiddleware):
    def process_visit(self, visit: Visit) -> None:
        seeding = self.session.seeding
        is_seed_page = is_seed(visit.hops) and visit.page and not visit.redirect
        if is_seed_page and self.options.scope == "manual":
            folder = manual_folder(visit.url, (link.url for link in visit.outlinks))
            self._add_seed(visit, AddedSeed(folder) if folder else None)
        for link in visit.outlinks:
            link.refusal = link.refusal or option_refusal(link, self.options)
            if not link.refusal:
                verdict = seeding.scope.decide_link(link, visit)
                link.refusal, link.taken_by = verdict.refusal, verdict.detail or verdict.rule
            if "#" in link.url and not link.refusal and self.options.render == "never":
                link.refusal = _NEEDS_BROWSER if is_route(link.url) else None
        target = visit.redirect
        if target and not target.refusal and is_seed(target.hops):
            self._add_seed(visit, AddedSeed(target.url, moved_from=visit.url))
            visit.outlinks += seeding.sitemap_outlinks([target.url])

    def _add_seed(self, visit: Visit, seed: AddedSeed | None) -> None:
        if seed:
            visit.new_seed = seed
            self.session.seeding.add(seed)
