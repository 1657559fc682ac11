"""A browser's requests go through Scrapy, so that they meet the same checks as any other."""

import asyncio
import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.crawler import Crawler

from hivecrawl.browser.acting import request_refusal
from hivecrawl.browser.chromium import find_chromium
from hivecrawl.browser.resources import Asked, Rendered, ScriptCache
from hivecrawl.browser.thread import BrowserThread
from hivecrawl.core import limits
from hivecrawl.core.cookies import PageCookies
from hivecrawl.core.errors import HivecrawlError
from hivecrawl.core.policy import http_rules
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import is_web, split, without_credentials, without_fragment
from hivecrawl.core.visits import HttpResponse, Visit
from hivecrawl.crawling.session import ABANDONED, Session
from hivecrawl.messages import fetch, plain_request

if TYPE_CHECKING:
    from hivecrawl.browser.chromium import Chromium

_OUR_HEADERS = ("host", "cookie", "user-agent", "accept-encoding", "content-length", "connection")


class Rendering:
    """The browser starts at the first page that needs it."""

    def __init__(self, crawler: Crawler, session: Session) -> None:
        self._crawler, self._session = crawler, session
        self._scripts = ScriptCache()
        self._chromium: Chromium | None = None
        if session.options.render != "never":
            named = crawler.settings["HIVECRAWL_CHROMIUM"] or os.environ.get("HIVECRAWL_CHROMIUM")
            self._program = find_chromium(named)
            self._thread = BrowserThread()

    async def render(self, visit: Visit, response: HttpResponse) -> bytes | str | Reason:
        from hivecrawl.browser.chromium import Chromium

        session, options = self._session, self._session.options
        self._chromium = self._chromium or Chromium(self._program, options.user_agent)
        fetch_for_page = self._thread.calling_back(partial(self._fetch, visit, []))
        try:
            async with session.deadlines.after(None):
                result = await self._thread.run(
                    self._chromium.render(
                        visit.url,
                        response,
                        fetch_for_page,
                        options.timeout,
                        self._cookies(visit.url),
                    )
                )
        except TimeoutError:
            return ABANDONED
        except HivecrawlError as error:
            session.fail(str(error))
            session.stop()
            return ABANDONED
        if not isinstance(result, Rendered):
            return result
        if len(result.html) > options.max_mb * limits.MIB:
            return Reason(
                Cause.TOO_LARGE, f"rendered, it is over the limit of {options.max_mb} MiB"
            )
        was_rendered = bool(visit.stored and visit.stored.response.kept_as == "made")
        return result.refusal(visit.url, was_rendered) or result.html

    async def close(self) -> None:
        if self._chromium:
            await self._thread.run(self._chromium.close())
        if self._session.options.render != "never":
            self._thread.close()

    def _cookies(self, url: str) -> PageCookies:
        return self._session.cookies.for_scripts(
            url, self._crawler.settings.getbool("COOKIES_ENABLED")
        )

    async def _fetch(
        self, visit: Visit, sizes: list[int], asked: Asked, on_turn: Callable[[], None]
    ) -> HttpResponse | Reason:
        """`sizes` has those of the page's answers so far, all of which the browser may keep."""
        outcome = await self._answer(visit, asked, on_turn)
        most = max(limits.BROWSER_BYTES, self._session.options.max_mb * limits.MIB)
        if isinstance(outcome, HttpResponse):
            if sum(sizes) + len(outcome.body) > most:
                detail = f"the page's requests are over the limit of {most // limits.MIB} MiB"
                return Reason(Cause.TOO_LARGE, detail)
            sizes.append(len(outcome.body))
        return outcome

    async def _answer(
        self, visit: Visit, asked: Asked, on_turn: Callable[[], None]
    ) -> HttpResponse | Reason:
        key = (split(visit.url).origin, asked.url)
        if asked.is_script and (response := self._scripts.get(key)):
            return response
        # By the page, and not the target: its scripts may hold a token for another origin.
        signed_in = bool(self._session.seeding.trust.secrets_for(visit.url))
        for _ in range(limits.REDIRECTS + 1):
            if reason := request_refusal(asked, signed_in):
                return reason
            if (request := self._request(visit, asked)) is None:
                return Reason(Cause.PRIVATE)
            request.meta["on_turn"] = on_turn
            # Shielded, because Scrapy must see the end of every request that it has begun.
            outcome = await asyncio.shield(fetch(self._crawler, request))
            if isinstance(outcome, Reason):
                return outcome
            if not http_rules.is_redirect(outcome):
                if asked.is_script and outcome.status == 200:
                    self._scripts.put(key, outcome)
                return outcome
            target = http_rules.redirect_target(asked.url, outcome)
            if isinstance(target, Reason):
                return target
            asked = asked._replace(url=target)
            if outcome.status not in (307, 308):
                asked = asked._replace(method="GET", body=b"")
        return Reason(Cause.REDIRECTS, f"more than the limit of {limits.REDIRECTS} in a row")

    def _request(self, visit: Visit, asked: Asked) -> Request | None:
        url = without_credentials(without_fragment(asked.url))
        page, target, trust = split(visit.url), split(url), self._session.seeding.trust
        if not is_web(url) or (trust.is_private(target.host) and not trust.is_private(page.host)):
            return None
        is_foreign = target.origin != page.origin
        meta = {"for_visit": visit, "dont_obey_robotstxt": True, "asker": page.host}
        meta |= {"dont_retry": asked.method != "GET", "dont_merge_cookies": is_foreign}
        request = plain_request(url, self._session, **meta)
        headers = {name: value for name, value in asked.headers.items() if name not in _OUR_HEADERS}
        if not is_foreign:  # another origin's script gets no use of the user's secrets
            headers |= {name.lower(): value for name, value in trust.headers_for(url).items()}
        return request.replace(method=asked.method, body=asked.body, headers=headers)
