"""Give each link of a visit its verdict."""

from scrapy.crawler import Crawler

from hivecrawl.core.policy.links import content_refusal, crawlable, option_refusal
from hivecrawl.core.policy.manuals import manual_folder
from hivecrawl.core.policy.scope import is_seed
from hivecrawl.core.urls.parts import without_fragment
from hivecrawl.core.visits import AddedSeed, Visit
from hivecrawl.middlewares.base import VisitMiddleware


class FragmentsMiddleware(VisitMiddleware):
    """/a#x and /a#y are one page."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.session.visitor.keeps_fragments = False

    def process_visit(self, visit: Visit) -> None:
        for link in visit.outlinks:
            link.url = without_fragment(link.url)


class HopsMiddleware(VisitMiddleware):
    """It makes links fit for the frontier, so the crawl cannot do without it."""

    def process_visit(self, visit: Visit) -> None:
        visit.outlinks = crawlable(visit.outlinks, visit, self.options.drop_query)


class ContentLinksMiddleware(VisitMiddleware):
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
                verdict = seeding.scope.decide(link.url, link.hops)
                link.refusal, link.taken_by = verdict.refusal, verdict.detail or verdict.rule
        target = visit.redirect
        if target and not target.refusal and is_seed(target.hops):
            self._add_seed(visit, AddedSeed(target.url, moved_from=visit.url))
            visit.outlinks += seeding.sitemap_outlinks([target.url])

    def _add_seed(self, visit: Visit, seed: AddedSeed | None) -> None:
        if seed:
            visit.new_seed = seed
            self.session.seeding.add(seed)
