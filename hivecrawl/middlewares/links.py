"""Prepare a visit's links, and apply the link rules on traps, menus and scope."""

from scrapy.crawler import Crawler

from hivecrawl.core.pages import Hop
from hivecrawl.core.policy.link_rules import Stage
from hivecrawl.core.policy.links import crawlable, shorten
from hivecrawl.core.policy.manuals import manual_folder
from hivecrawl.core.policy.scope import is_seed
from hivecrawl.core.urls.parts import page_address, without_fragment
from hivecrawl.core.visits import AddedSeed, Outlink, Visit
from hivecrawl.messages import spider_of
from hivecrawl.middlewares.base import LinkMiddleware, VisitMiddleware


class FragmentsMiddleware(VisitMiddleware):
    """Makes /a#x and /a#y one page. A hash route such as /a#/x also gets a link of its own."""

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


class HopsMiddleware(LinkMiddleware):
    """Makes links ready for the frontier and refuses traps. No crawl can do without it."""

    stage = Stage.HOPS

    def process_visit(self, visit: Visit) -> None:
        visit.outlinks = crawlable(visit.outlinks, visit, self.options.drop_query)
        super().process_visit(visit)
        for link in visit.outlinks:
            if link.refusal:
                shorten(link)


class ContentLinksMiddleware(LinkMiddleware):
    """With links=content, refuses the links in menus and other boilerplate."""

    stage = Stage.CONTENT


class ScopeMiddleware(LinkMiddleware):
    """Refuses links that are out of scope, and adds the seeds that a seed's answer reveals."""

    stage = Stage.SCOPE

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._seeding, self._summary = spider_of(crawler).seeding, spider_of(crawler).summary

    def process_visit(self, visit: Visit) -> None:
        is_seed_page = is_seed(visit.hops) and visit.page and not visit.redirect
        if is_seed_page and visit.page and visit.page.has_scripted_menu:
            self._summary.has_scripted_menu = True
        if is_seed_page and self.options.scope == "manual":
            folder = manual_folder(visit.url, (link.url for link in visit.outlinks))
            self._add_seed(visit, AddedSeed(folder) if folder else None)
        super().process_visit(visit)
        for link in visit.outlinks:
            if not (link.is_seen or link.refusal):
                decision = self.scope.decide_link(link, visit)
                link.taken_by = decision.detail or decision.rule
        target = visit.redirect
        if target and not target.refusal and is_seed(target.hops):
            self._add_seed(visit, AddedSeed(target.url, moved_from=visit.url))
            visit.outlinks += self._seeding.sitemap_outlinks([target.url])

    def _add_seed(self, visit: Visit, seed: AddedSeed | None) -> None:
        if seed:
            visit.new_seed = seed
            self._seeding.add(seed)
