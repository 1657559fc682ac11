"""A browser's requests go through Scrapy, so that they meet the same checks as any other."""

import asyncio
import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from scrapy import Request
from scrapy.crawler import Crawler

from hivecrawl.browser.acting import request_refusal
from hivecrawl.browser.installed import find_chromium
from hivecrawl.browser.resources import Asked, Rendered, RenderOptions, ScriptCache
from hivecrawl.browser.thread import BrowserThread
from hivecrawl.core import limits
from hivecrawl.core.errors import HivecrawlError
from hivecrawl.core.options.model import Options
from hivecrawl.core.policy import http_rules
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import is_web, split, without_credentials, without_fragment
from hivecrawl.core.visits import HttpResponse, Visit
from hivecrawl.crawling.context import RequestContext
from hivecrawl.crawling.control import ABANDONED, Control
from hivecrawl.messages import fetch, plain_request

if TYPE_CHECKING:
    from hivecrawl.browser.chromium import Chromium

_OUR_HEADERS = ("host", "cookie", "user-agent", "accept-encoding", "content-length", "connection")


class Rendering:
    """The browser starts at the first page that needs it."""

    def __init__(self, crawler: Crawler, control: Control) -> None:
        self._crawler, self._control = crawler, control
        self._scripts = WeakKeyDictionary[RequestContext, ScriptCache]()
        self._chromium: Chromium | None = None
        self._is_prepared = False

    def prepare(self, options: Options) -> None:
        """Find the browser if these options need one, so that its absence is told at once."""
        if options.render != "never" and not self._is_prepared:
            named = self._crawler.settings["HIVECRAWL_CHROMIUM"]
            self._program = find_chromium(named or os.environ.get("HIVECRAWL_CHROMIUM"))
            self._thread, self._is_prepared = BrowserThread(), True

    async def render(
        self, context: RequestContext, visit: Visit, response: HttpResponse
    ) -> bytes | str | Reason:
        from hivecrawl.browser.chromium import Chromium

        options = context.options
        keeps_cookies = self._crawler.settings.getbool("COOKIES_ENABLED")
        self._chromium = self._chromium or Chromium(self._program)
        max_bytes = int(options.max_mb * limits.MIB)
        waits = (options.wait_for, options.wait_ms / 1000)
        wanted = RenderOptions(options.user_agent, options.timeout, max_bytes, *waits)
        fetch_for_page = self._thread.calling_back(partial(self._fetch, context, visit, []))
        try:
            async with self._control.deadlines.after(None):
                result = await self._thread.run(
                    self._chromium.render(
                        visit.url,
                        response,
                        fetch_for_page,
                        context.cookies.for_scripts(visit.url, keeps_cookies),
                        wanted,
                    )
                )
        except TimeoutError:
            return ABANDONED
        except HivecrawlError as error:
            self._control.abort(error)
            return ABANDONED
        if not isinstance(result, Rendered):
            return result
        if len(result.html) > max_bytes:
            return Reason(
                Cause.TOO_LARGE, f"rendered, it is over the limit of {options.max_mb} MiB"
            )
        was_rendered = bool(visit.stored and visit.stored.response.kept_as == "made")
        return result.refusal(visit.url, was_rendered) or result.html

    async def close(self) -> None:
        if self._chromium:
            await self._thread.run(self._chromium.close())
        if self._is_prepared:
            self._thread.close()

    async def _fetch(
        self,
        context: RequestContext,
        visit: Visit,
        sizes: list[int],
        asked: Asked,
        on_turn: Callable[[], None],
    ) -> HttpResponse | Reason:
        """`sizes` has those of the page's answers so far, all of which the browser may keep."""
        outcome = await self._answer(context, visit, asked, on_turn)
        most = max(limits.BROWSER_BYTES, context.options.max_mb * limits.MIB)
        if isinstance(outcome, HttpResponse):
            if sum(sizes) + len(outcome.body) > most:
                detail = f"the page's requests are over the limit of {most // limits.MIB} MiB"
                return Reason(Cause.TOO_LARGE, detail)
            sizes.append(len(outcome.body))
        return outcome

    async def _answer(
        self, context: RequestContext, visit: Visit, asked: Asked, on_turn: Callable[[], None]
    ) -> HttpResponse | Reason:
        scripts = self._scripts.setdefault(context, ScriptCache())
        key = (split(visit.url).origin, asked.url)
        if asked.is_script and (response := scripts.get(key)):
            return response
        # By the page, and not the target: its scripts may hold a token for another origin.
        signed_in = bool(context.trust.secrets_for(visit.url))
        for _ in range(limits.REDIRECTS + 1):
            if reason := request_refusal(asked, signed_in):
                return reason
            if (request := self._request(context, visit, asked)) is None:
                return Reason(Cause.PRIVATE)
            request.meta["on_turn"] = on_turn
            # Shielded, because Scrapy must see the end of every request that it has begun.
            outcome = await asyncio.shield(fetch(self._crawler, request))
            if isinstance(outcome, Reason):
                return outcome
            if not http_rules.is_redirect(outcome):
                if asked.is_script and outcome.status == 200:
                    scripts.put(key, outcome)
                return outcome
            target = http_rules.redirect_target(asked.url, outcome)
            if isinstance(target, Reason):
                return target
            asked = asked._replace(url=target)
            if outcome.status not in (307, 308):
                asked = asked._replace(method="GET", body=b"")
        return Reason(Cause.REDIRECTS, f"more than the limit of {limits.REDIRECTS} in a row")

    def _request(self, context: RequestContext, visit: Visit, asked: Asked) -> Request | None:
        url = without_credentials(without_fragment(asked.url))
        page, target, trust = split(visit.url), split(url), context.trust
        if not is_web(url) or (trust.is_private(target.host) and not trust.is_private(page.host)):
            return None
        is_foreign = target.origin != page.origin
        meta = {"for_visit": visit, "dont_obey_robotstxt": True, "page_host": page.host}
        meta |= {"dont_retry": asked.method != "GET", "dont_merge_cookies": is_foreign}
        request = plain_request(url, context, **meta)
        headers = {name: value for name, value in asked.headers.items() if name not in _OUR_HEADERS}
        if not is_foreign:  # another origin's script gets no use of the user's secrets
            headers |= {name.lower(): value for name, value in trust.headers_for(url).items()}
        if context.overrides_settings:
            headers["user-agent"] = context.options.user_agent
        return request.replace(method=asked.method, body=asked.body, headers=headers)
