"""Answer from the project's store, or ask the server whether what is stored still holds."""

import time

from scrapy import Request
from scrapy.http import Response

from hivecrawl.core.policy import captures
from hivecrawl.core.reasons import Reason, Rule
from hivecrawl.core.urls.parts import is_web
from hivecrawl.core.visits import Ticket
from hivecrawl.messages import refusal
from hivecrawl.middlewares.base import Middleware


class CacheMiddleware(Middleware):
    def process_request(self, request: Request) -> Response | None:
        ticket: Ticket = request.meta["ticket"]
        stored, options = ticket.stored, self.options
        if not options.project or not request.callback:  # robots.txt has no callback
            return None
        if stored is None or not captures.is_enough(
            ticket, stored.answer, options.assets != "none"
        ):
            return refusal(request, Reason(Rule.NOT_STORED)) if options.offline else None
        if not options.offline and captures.awaits_rendering(stored, options.render):
            return None
        may_reuse = is_web(ticket.url) and not ticket.returned
        if options.offline or (
            may_reuse and captures.is_fresh(stored, options.expire_seconds, time.time())
        ):
            return Response(request.url, status=stored.answer.status, flags=["stored"])
        request.headers.update(captures.validators(stored.answer))
        return None
