"""Keep a crawl from acting on a site: as links are found, and again as they are requested."""

from scrapy import Request
from scrapy.http import Response

from hivecrawl.core.policy.actions import action_refusal, is_embedded
from hivecrawl.core.policy.links import without_actions
from hivecrawl.core.policy.scope import is_seed
from hivecrawl.core.visits import Ticket, Visit
from hivecrawl.messages import refusal
from hivecrawl.middlewares.base import Middleware, VisitMiddleware


class ActingLinksMiddleware(VisitMiddleware):
    def process_visit(self, visit: Visit) -> None:
        secrets_for = self.session.seeding.trust.secrets_for
        visit.leads = without_actions(visit.leads, visit.ticket, lambda url: bool(secrets_for(url)))


class ActingRequestsMiddleware(Middleware):
    """A URL may have entered the frontier under other rules, or before there were credentials."""

    def process_request(self, request: Request) -> Response | None:
        ticket: Ticket = request.meta["ticket"]
        is_page = request.callback is not None  # and not robots.txt, or a script's request
        if is_page and is_seed(ticket.hops):
            return None
        url = ticket.url if is_page else request.url
        signed_in = bool(self.session.seeding.trust.secrets_for(url))
        reason = action_refusal(url, signed_in, is_embedded(ticket.hops) or not is_page)
        return refusal(request, reason) if reason else None
