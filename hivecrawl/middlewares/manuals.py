"""With preset=docs, leave out a manual's sources and views, and look for its lists of pages."""

from scrapy.crawler import Crawler

from hivecrawl.core.options.model import Options
from hivecrawl.core.pages import Hop
from hivecrawl.core.policy.duplicates import is_markdown
from hivecrawl.core.policy.manuals import is_guessed_list, likely_lists, view_refusal
from hivecrawl.core.policy.scope import is_seed
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import is_web
from hivecrawl.core.visits import Outlink, Visit
from hivecrawl.middlewares.base import VisitMiddleware

_DECLARED_VIEW = Reason(Cause.MANUAL_VIEW, "a page for printing or searching")
_FEW_SITEMAPS = 10


class ManualMiddleware(VisitMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        options = self.options
        is_declined = "sitemaps" in options.model_fields_set and not options.sitemaps
        # A list has no depth, and would lift a limit on it.
        self._seeks_lists = options.max_depth is None and not is_declined

    @staticmethod
    def is_needed(options: Options) -> bool:
        return options.preset == "docs"

    def process_visit(self, visit: Visit) -> None:
        page = visit.page
        if page is None:
            return
        if visit.document and visit.url in page.views and self._may_skip(visit.url, visit.hops):
            visit.reason = _DECLARED_VIEW
        for link in visit.outlinks:
            if not link.refusal:
                self._judge(link, page.views)
        if is_guessed_list(visit.hops):
            self._keep_to_the_manual(visit.outlinks)
        elif self._seeks_lists and is_seed(visit.hops) and is_web(visit.url) and not visit.redirect:
            visit.outlinks += filter(None, map(self._list_link, likely_lists(visit.url)))

    def _judge(self, link: Outlink, views: list[str]) -> None:
        refusal = _DECLARED_VIEW if link.url in views else view_refusal(link.url)
        if refusal and self._may_skip(link.url, link.hops):
            link.refusal = refusal
        elif link.hop in (Hop.LINK, Hop.LISTED) and is_markdown(link.url):
            # After every page in HTML, those of the sitemaps too, so that a twin can be told.
            is_deeper = link.hop == Hop.LINK or link.hops.startswith(Hop.LATE)
            link.hops = Hop.LATE + (Hop.LINK if is_deeper else link.hops)

    def _may_skip(self, url: str, hops: str) -> bool:
        return not (is_seed(hops) or self.options.is_in_focus(url))

    def _list_link(self, url: str) -> Outlink | None:
        hops = Hop.LATE + Hop.LIST
        if not self.session.seeding.scope.decide(url, hops).inside:
            return None
        return Outlink(url, Hop.LIST, True, hops, taken_by="preset=docs")

    def _keep_to_the_manual(self, links: list[Outlink]) -> None:
        """A large site around the manual may have thousands of sitemaps."""
        sitemaps = [link for link in links if link.hop == Hop.LIST]
        for link in sitemaps if len(sitemaps) > _FEW_SITEMAPS else ():
            verdict = self.session.seeding.scope.decide(link.url, Hop.LINK)
            link.refusal = link.refusal or verdict.refusal
