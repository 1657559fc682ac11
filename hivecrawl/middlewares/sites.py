"""Tell a site's real pages from its listings, and from the views of its pages."""

from dataclasses import replace

from hivecrawl.core.options.model import Options
from hivecrawl.core.pages import Hop
from hivecrawl.core.policy.duplicates import judges_pages, plainer_canonical
from hivecrawl.core.policy.link_rules import Stage
from hivecrawl.core.policy.links import defer_likely_views, follow_only_reason, parents_first
from hivecrawl.core.policy.scope import is_asked_for
from hivecrawl.core.policy.views import linked_view
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import without_repeated_pairs
from hivecrawl.core.visits import Outlink, Visit
from hivecrawl.middlewares.base import LinkMiddleware, VisitMiddleware


class ListingsMiddleware(VisitMiddleware):
    """Keeps listings, empty and `follow_only` pages out of the output, and follows their links."""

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
        if visit.reason or options.listings != "follow":
            return
        if (page.listing or page.emptiness) and not is_asked_for(visit.url, visit.hops, options):
            cause = Cause.FOLLOWED if page.listing else Cause.NOTHING_TO_READ
            visit.reason = Reason(cause, page.listing or page.emptiness)


class ViewsMiddleware(LinkMiddleware):
    """With views=skip, refuses links to views, and follows the page itself in their place."""

    stage = Stage.VIEWS

    def process_visit(self, visit: Visit) -> None:
        for link in visit.outlinks:
            if link.hop == Hop.LINK and "&" in link.url and self.options.assets == "none":
                link.url = without_repeated_pairs(link.url)
        super().process_visit(visit)
        pages = []  # a list may only ever be linked with a sort order
        for link in visit.outlinks:
            view = link.refusal and link.refusal.cause == Cause.VIEW and linked_view(link, visit)
            if view and view.page and view.page != visit.url:
                # The link has passed the rule on menus, or that rule's middleware is off.
                pages.append(replace(link, url=view.page, in_content=True, refusal=None))
        self.check_new_links(pages, visit)
        visit.outlinks += pages
        if visit.page and not visit.redirect and judges_pages(self.options):
            self._add_original(visit)
            defer_likely_views(visit)
            visit.outlinks = parents_first(visit.outlinks)

    def _add_original(self, visit: Visit) -> None:
        if visit.document and (original := plainer_canonical(visit.document)):
            link = Outlink(original, Hop.LINK, True, Hop.LINK, taken_by="its canonical link")
            self.check_new_links([link], visit)
            visit.outlinks += [] if link.refusal else [link]
