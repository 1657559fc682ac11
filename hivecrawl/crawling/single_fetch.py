"""Fetch one URL as a crawl fetches its seed, past its redirects, but with no frontier."""

import time
from collections import Counter
from collections.abc import Awaitable, Callable

from hivecrawl.core.fetches import Call, Fetched
from hivecrawl.core.policy import http_rules
from hivecrawl.core.policy.link_rules import RULES, LinkContext, LinkRules
from hivecrawl.core.policy.links import crawlable
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import without_fragment
from hivecrawl.core.visits import HttpResponse, Visit
from hivecrawl.crawling.context import RequestContext
from hivecrawl.crawling.plan import Plan
from hivecrawl.crawling.seeding import Seeding

# Fills in a visit, as far as its document. It downloads, unless it is given the response.
Process = Callable[[Visit, RequestContext, HttpResponse | None], Awaitable[None]]

_ONLY_A_LIST = Reason(Cause.TYPE, "it is a sitemap, feed or folder, which only lists URLs")


class SingleFetch:
    def __init__(self, call: Call) -> None:
        self._call, self._seeding = call, Seeding(Plan(call.options, {}, [call.url], []))
        self._context = RequestContext(call.options, self._seeding.trust, overrides_settings=True)
        self._visit = Visit(self._seeding.first_url)

    def abandon(self) -> None:
        self._visit.is_claimed = False
        self._context.end_downloads()

    async def run(self, process: Process) -> Fetched:
        call, asked = self._call, Counter[str]()
        if call.upload is not None:
            headers = [("Content-Type", call.upload_type)] if call.upload_type else []
            given = HttpResponse(200, headers, call.upload, time.time(), [])
            await process(self._visit, self._context, given)
            return self._result(Reason(Cause.EMPTY, "it only redirects"))
        refusal = self._seeding.outlinks([self._visit.url])[0].refusal
        while not refusal:
            asked[self._visit.url] += 1
            await process(self._visit, self._context, None)
            if not self._visit.redirect:
                return self._result(_ONLY_A_LIST)
            refusal = self._follow_redirect(asked)
        return Fetched(self._visit.url, reason=refusal)

    def _follow_redirect(self, asked: Counter[str]) -> Reason | None:
        """Go on to the target, and say why it is not to be requested. A cookie may end a loop."""
        source, options, seeding = self._visit, self._call.options, self._seeding
        source.outlinks[0].url = without_fragment(source.outlinks[0].url)
        (link,) = crawlable(source.outlinks[:1], source, ())
        context = LinkContext(options, source, seeding.scope, seeding.trust.secrets_for)
        LinkRules(options, RULES).apply([link], context)
        self._visit = Visit(
            link.url,
            hops=link.hops,
            referrer=source.referrer,
            returned=asked[link.url] > 0,
            is_claimed=source.is_claimed,
        )
        return http_rules.loop_through(link.url) if asked[link.url] > 1 else link.refusal

    def _result(self, otherwise: Reason) -> Fetched:
        visit, call = self._visit, self._call
        response = visit.response or visit.other_response
        document = None if visit.reason else visit.document
        return Fetched(
            visit.url,
            document,
            None if document else visit.reason or otherwise,
            response.status if response else None,
            response.body if response and call.wants_body else b"",
            visit.page.links if visit.page and call.wants_links else [],
            is_list=bool(visit.page and visit.page.kind == "list"),
        )
