"""With preset=docs, leave out a manual's sources and views, and look for its lists of pages."""

from hivecrawl.core.pages import GUESSED_LIST, Hop
from hivecrawl.core.policy.duplicates import is_markdown
from hivecrawl.core.policy.link_rules import Stage
from hivecrawl.core.policy.manuals import declared_view, generated_view, likely_lists
from hivecrawl.core.policy.scope import is_asked_for, is_seed
from hivecrawl.core.urls.parts import is_web
from hivecrawl.core.visits import Outlink, Visit
from hivecrawl.middlewares.base import LinkMiddleware


class ManualMiddleware(LinkMiddleware):
    stage = Stage.MANUAL

    def process_visit(self, visit: Visit) -> None:
        if visit.page is None:
            return
        document = visit.document
        as_view = document and (declared_view(visit.url, visit.page) or generated_view(document))
        if as_view and not is_asked_for(visit.url, visit.hops, self.options):
            visit.reason = as_view
        if visit.page.kind == "list" and self.options.editions == "one":
            visit.outlinks = [link for link in visit.outlinks if not _is_translation(link)]
        super().process_visit(visit)
        for link in visit.outlinks:
            if not link.refusal and is_markdown(link.url):
                _defer(link)
        if is_seed(visit.hops) and is_web(visit.url) and not visit.redirect:
            visit.outlinks += self._links_to_lists(visit.url)

    def _links_to_lists(self, seed_url: str) -> list[Outlink]:
        options = self.options
        is_declined = "sitemaps" in options.model_fields_set and not options.sitemaps
        if is_declined or options.max_depth is not None:  # what a list names would cost no depth
            return []
        hops, urls = GUESSED_LIST, likely_lists(seed_url)
        links = [Outlink(url, Hop.LIST, True, hops, taken_by="preset=docs") for url in urls]
        self.check_new_links(links, Visit(seed_url))  # not on the page, so not under its nofollow
        return [link for link in links if not link.refusal]


def _is_translation(link: Outlink) -> bool:
    """Whether a sitemap names it only as the alternate of an entry."""
    return link.hop == Hop.LISTED and link.in_content is False


def _defer(link: Outlink) -> None:
    """Put a Markdown file after all HTML pages, a sitemap's too, to compare it with its own."""
    if link.hop in (Hop.LINK, Hop.LISTED):
        is_deeper = link.hop == Hop.LINK or link.hops.startswith(Hop.LATE)
        link.hops = Hop.LATE + (Hop.LINK if is_deeper else link.hops)
