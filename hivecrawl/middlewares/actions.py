"""Keep a crawl from acting on a site: as links are found, and again as they are requested."""

from scrapy import Request

from hivecrawl.core.policy.actions import action_refusal, is_embedded
from hivecrawl.core.policy.links import without_actions
from hivecrawl.core.policy.scope import is_seed
from hivecrawl.core.visits import Visit
from hivecrawl.messages import Refused, owner_of, visit_of
from hivecrawl.middlewares.base import Middleware, VisitMiddleware


class ActingLinksMiddleware(VisitMiddleware):
    def process_visit(self, visit: Visit) -> None:
        secrets_for = self.session.seeding.trust.secrets_for
        visit.outlinks = without_actions(visit.outlinks, visit, lambda url: bool(secrets_for(url)))


class ActingRequestsMiddleware(Middleware):
    """A URL may have entered the frontier under other rules, or before there were credentials."""

    def process_request(self, request: Request) -> None:
        visit, is_page = owner_of(request), bool(visit_of(request))
        if visit is None or (is_page and is_seed(visit.hops)):
            return
        url = visit.url if is_page else request.url
        signed_in = bool(self.session.seeding.trust.secrets_for(url))
        if reason := action_refusal(url, signed_in, is_embedded(visit.hops) or not is_page):
            raise Refused(reason)
