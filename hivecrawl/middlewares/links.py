"""Give each link of a visit its verdict."""

from hivecrawl.core.policy.links import crawlable, link_refusal
from hivecrawl.core.policy.manuals import manual_folder
from hivecrawl.core.policy.scope import is_seed
from hivecrawl.core.visits import AddedSeed, Visit
from hivecrawl.middlewares.base import VisitMiddleware


class FragmentsMiddleware(VisitMiddleware):
    def process_visit(self, visit: Visit) -> None:
        visit.leads = crawlable(visit.leads, visit.ticket, self.options.drop_query)


class ContentLinksMiddleware(VisitMiddleware):
    def process_visit(self, visit: Visit) -> None:
        for lead in visit.leads:
            lead.refusal = lead.refusal or link_refusal(lead, self.options)


class ScopeMiddleware(VisitMiddleware):
    def process_visit(self, visit: Visit) -> None:
        seeding, ticket = self.session.seeding, visit.ticket
        is_seed_page = is_seed(ticket.hops) and visit.reading and not visit.redirect
        if is_seed_page and self.options.scope == "manual":
            folder = manual_folder(ticket.url, (lead.url for lead in visit.leads))
            self._add_seed(visit, AddedSeed(folder) if folder else None)
        for lead in visit.leads:
            if not lead.refusal:
                verdict = seeding.scope.decide(lead.url, lead.hops)
                lead.refusal, lead.taken_by = verdict.refusal, verdict.detail or verdict.rule
        target = visit.redirect
        if target and not target.refusal and is_seed(target.hops):
            self._add_seed(visit, AddedSeed(target.url, moved_from=ticket.url))
            visit.leads += seeding.sitemap_leads([target.url])

    def _add_seed(self, visit: Visit, seed: AddedSeed | None) -> None:
        if seed:
            visit.new_seed = seed
            self.session.seeding.add(seed)
