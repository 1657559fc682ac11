"""Keep a crawl from acting on a site: as links are found, and again as they are requested."""

from scrapy import Request

from hivecrawl.core.policy.actions import MARKS, action_refusal, is_embedded
from hivecrawl.core.policy.link_rules import Stage
from hivecrawl.core.policy.scope import is_seed
from hivecrawl.core.visits import Visit
from hivecrawl.messages import Refused, context_of, owner_of, visit_of
from hivecrawl.middlewares.base import LinkMiddleware, Middleware


class ActingLinksMiddleware(LinkMiddleware):
    """Refuses the links that act, and drops the marks that prove harmless."""

    stage = Stage.ACTIONS

    def process_visit(self, visit: Visit) -> None:
        super().process_visit(visit)
        visit.outlinks = [link for link in visit.outlinks if link.refusal or link.hop not in MARKS]


class ActingRequestsMiddleware(Middleware):
    """Refuses a request that acts. Its URL may have been queued before there were credentials."""

    def process_request(self, request: Request) -> None:
        visit, is_page = owner_of(request), bool(visit_of(request))
        if visit is None or (is_page and is_seed(visit.hops)):
            return
        url = visit.url if is_page else request.url
        signed_in = bool(context_of(request, self.crawler).trust.secrets_for(url))
        if reason := action_refusal(url, signed_in, is_embedded(visit.hops) or not is_page):
            raise Refused(reason)
