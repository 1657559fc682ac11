"""Tell a site's real pages from its listings, and from the views of its pages."""

import re
from dataclasses import replace

from hivecrawl.core.options.model import Options
from hivecrawl.core.pages import Hop
from hivecrawl.core.policy.links import option_refusal
from hivecrawl.core.policy.scope import is_seed
from hivecrawl.core.policy.views import JUDGED_HOPS, View, is_comment_feed, view_at
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import split
from hivecrawl.core.visits import Outlink, Visit
from hivecrawl.middlewares.base import VisitMiddleware


class ListingsMiddleware(VisitMiddleware):
    @staticmethod
    def is_needed(options: Options) -> bool:
        return bool(options.follow_only) or options.listings == "follow"

    def process_visit(self, visit: Visit) -> None:
        page, options = visit.page, self.options
        if not page or page.kind != "page" or visit.reason or visit.redirect:
            return
        if page.is_blank or page.needs_scripts:
            return  # its links may be missing, which a refresh must know
        if pattern := _match(options.follow_only, visit.url):
            visit.reason = Reason(Cause.FOLLOWED, f"follow_only has {pattern}")
        elif page.listing and options.listings == "follow" and not self._is_asked_for(visit):
            visit.reason = Reason(Cause.FOLLOWED, page.listing)

    def _is_asked_for(self, visit: Visit) -> bool:
        return is_seed(visit.hops) or self.options.is_in_focus(visit.url)


class ViewsMiddleware(VisitMiddleware):
    @staticmethod
    def is_needed(options: Options) -> bool:
        return options.views == "skip"

    def process_visit(self, visit: Visit) -> None:
        pages = []
        for link in visit.outlinks:
            view = None if link.refusal or link.hop not in JUDGED_HOPS else _view_at(link, visit)
            if view and not self.options.is_in_focus(link.url):
                if view.page and view.page != visit.url:  # a list may only ever be linked sorted
                    pages.append(self._judged(replace(link, url=view.page)))
                link.refusal = view.reason
        visit.outlinks += pages

    def _judged(self, link: Outlink) -> Outlink:
        verdict = self.session.seeding.scope.decide(link.url, link.hops)
        link.refusal = option_refusal(link, self.options) or verdict.refusal
        return link


def _view_at(link: Outlink, source: Visit) -> View | None:
    page = source.page
    if not (page and page.platform and split(link.url).origin == split(source.url).origin):
        return view_at(link.url)
    is_feed = link.hop == Hop.LIST and not is_seed(source.hops)
    if is_feed and is_comment_feed(link.url, source.url, page.platform):
        return View(Reason(Cause.VIEW, f"feed, in {page.platform}"))
    return view_at(link.url, page.platform)


def _match(patterns: tuple[str, ...], url: str) -> str | None:
    return next((pattern for pattern in patterns if re.search(pattern, url)), None)
