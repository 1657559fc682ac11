"""Tell a site's real pages from its listings, and from the views of its pages."""

from dataclasses import replace

from hivecrawl.core.options.model import Options
from hivecrawl.core.policy.link_rules import Stage
from hivecrawl.core.policy.links import follow_only_reason
from hivecrawl.core.policy.scope import is_asked_for
from hivecrawl.core.policy.views import linked_view
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.visits import Visit
from hivecrawl.middlewares.base import LinkMiddleware, VisitMiddleware


class ListingsMiddleware(VisitMiddleware):
    """Keeps listings and `follow_only` pages out of the output. Their links are followed."""

    @staticmethod
    def is_needed(options: Options) -> bool:
        return bool(options.follow_only) or options.listings == "follow"

    def process_visit(self, visit: Visit) -> None:
        page, options = visit.page, self.options
        if not page or page.kind != "page" or visit.reason or visit.redirect:
            return
        if page.is_blank or page.needs_scripts:
            return  # its links may be missing, which a refresh must know
        visit.reason = follow_only_reason(visit.url, options)
        is_listing = page.listing and options.listings == "follow"
        if is_listing and not (visit.reason or is_asked_for(visit.url, visit.hops, options)):
            visit.reason = Reason(Cause.FOLLOWED, page.listing)


class ViewsMiddleware(LinkMiddleware):
    """With views=skip, refuses links to views, and follows the page itself in their place."""

    stage = Stage.VIEWS

    def process_visit(self, visit: Visit) -> None:
        super().process_visit(visit)
        pages = []  # a list may only ever be linked with a sort order
        for link in visit.outlinks:
            view = link.refusal and link.refusal.cause == Cause.VIEW and linked_view(link, visit)
            if view and view.page and view.page != visit.url:
                # The link has passed the rule on menus, or that rule's middleware is off.
                pages.append(replace(link, url=view.page, in_content=True, refusal=None))
        self.check_new_links(pages, visit)
        visit.outlinks += pages
