"""One page in the browser, from its served HTML until its text stands still."""

import asyncio
import re
from contextlib import suppress
from importlib.resources import files

from playwright.async_api import BrowserContext, Error, Page, Route

from hivecrawl.browser.cookies import TabCookies
from hivecrawl.browser.resources import Asked, Fetch, Rendered
from hivecrawl.core import limits
from hivecrawl.core.cookies import PageCookies
from hivecrawl.core.policy.http_rules import status_reason
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.visits import HttpResponse

_FETCHED_TYPES = ("script", "xhr", "fetch")
_METHODS = ("GET", "HEAD", "POST")
_FRAMING_HEADERS = ("content-length", "content-encoding", "transfer-encoding", "refresh")
_LOOK_SECONDS = 0.1
_FEW_CHARACTERS = 200  # so little text may be a placeholder, and is given longer
_STILL_SECONDS, _STILL_SECONDS_IF_FEW, _STILL_SECONDS_IF_BUSY = 0.4, 3, 10
_GRACE_SECONDS = 2  # to read a page whose time is up
_TEXT_LENGTH = "document.body ? document.body.innerText.length : 0"
_SNAPSHOT = files(__package__).joinpath("snapshot.js").read_text("utf-8")


def _has_settled(length: int, text_still: float, network_still: float) -> bool:
    shorter, longer = sorted((text_still, network_still))
    if length < _FEW_CHARACTERS:
        return shorter >= _STILL_SECONDS_IF_FEW
    # Some pages animate their text for ever, and others keep a request open.
    return shorter >= _STILL_SECONDS or longer >= _STILL_SECONDS_IF_BUSY


class Tab:
    def __init__(self, url: str, response: HttpResponse, fetch: Fetch, seconds: float) -> None:
        self._url, self._response, self._fetch, self._seconds = url, response, fetch, seconds
        self._page: Page | None = None
        self._has_begun = False
        self._destination: str | None = None
        self._asked: list[tuple[str, bytes]] = []
        self._pending: set[int] = set()  # by place in `_asked`; polls are left out
        self._at_gates: set[int] = set()
        self._failures: dict[str, Reason] = {}
        self._withheld: Reason | None = None
        self._age = 0.0  # our politeness is not the page's fault, so waits at gates do not count

    async def run(self, context: BrowserContext, cookies: PageCookies) -> Rendered | str | Reason:
        """The rendered page, or the URL that its scripts lead to."""
        self._cookies = TabCookies(context, cookies)
        await self._cookies.exchange()
        await context.route("**/*", self._route)
        self._page = await context.new_page()
        clock, work = asyncio.get_running_loop().time, asyncio.create_task(self._settle(self._page))
        try:
            while not (work.done() or self._destination):
                if self._age > self._seconds + _GRACE_SECONDS:
                    detail = f"its scripts did not finish within {self._seconds:g} s"
                    return Reason(Cause.TIMEOUT, detail)
                before = clock()
                await asyncio.wait([work], timeout=_LOOK_SECONDS)
                self._age += 0 if self._at_gates else clock() - before
            await self._cookies.exchange()
            return self._destination or work.result()
        finally:
            work.cancel()
            await asyncio.gather(work, return_exceptions=True)

    async def _settle(self, page: Page) -> Rendered:
        await page.goto(self._url, wait_until="domcontentloaded", timeout=0)
        length, changed_at, busy_at = -1, self._age, self._age
        while True:
            previous, length = length, await page.evaluate(_TEXT_LENGTH)
            changed_at = self._age if length != previous else changed_at
            busy_at = self._age if self._pending else busy_at
            is_scant = length < _FEW_CHARACTERS
            is_due = self._age > self._seconds and not is_scant
            if is_due or _has_settled(length, self._age - changed_at, self._age - busy_at):
                html = await page.evaluate(_SNAPSHOT)
                withheld = None if length else self._withheld
                return Rendered(html.encode(errors="replace"), is_scant, self._failures, withheld)
            await asyncio.sleep(_LOOK_SECONDS)

    async def _route(self, route: Route) -> None:
        request = route.request
        with suppress(Error):  # the tab may have closed meanwhile
            if request.is_navigation_request():
                await self._navigate(route)
            elif request.resource_type == "stylesheet":  # scripts may wait for it, but no text does
                await route.fulfill(content_type="text/css", body="")
            elif request.resource_type in _FETCHED_TYPES and request.method in _METHODS:
                await self._load(route)
            else:
                await route.abort()

    async def _navigate(self, route: Route) -> None:
        """Only the crawl navigates: frames and destinations come back to it as links."""
        request = route.request
        if not self._has_begun:
            self._has_begun = True
            await _fulfill(route, self._response)
            return
        is_main = self._page and request.frame == self._page.main_frame
        if is_main and request.method == "GET":
            self._destination = request.url
        await route.fulfill(status=204)

    async def _load(self, route: Route) -> None:
        request, place = route.request, len(self._asked)
        if place >= limits.BROWSER_REQUESTS:
            await route.abort()
            return
        body, is_script = request.post_data_buffer or b"", request.resource_type == "script"
        key = (re.sub(r"\d{10,}", "", request.url), body)  # less any time stamp
        if key not in self._asked:
            self._pending.add(place)
            self._at_gates.add(place)
        self._asked.append(key)
        try:
            asked = Asked(request.url, request.method, request.headers, body, is_script)
            await self._cookies.exchange()
            outcome = await self._fetch(asked, lambda: self._at_gates.discard(place))
            await self._cookies.exchange()
        finally:
            self._pending.discard(place)
            self._at_gates.discard(place)
        if isinstance(outcome, Reason):
            self._failures |= {request.url: outcome} if outcome.is_failure else {}
            if outcome.cause == Cause.ACTION:
                detail = f"it is empty without {request.url.partition('?')[0]}: {outcome.detail}"
                self._withheld = self._withheld or Reason(Cause.UNREADABLE, detail)
            await route.abort()
            return
        if outcome.status == 429 or outcome.status >= 500:
            self._failures[request.url] = status_reason(outcome.status)
        await _fulfill(route, outcome)


async def _fulfill(route: Route, response: HttpResponse) -> None:
    headers = {n: value for n, value in response.headers if n.lower() not in _FRAMING_HEADERS}
    await route.fulfill(status=response.status, headers=headers, body=response.body)
