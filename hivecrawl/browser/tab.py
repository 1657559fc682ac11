"""One page in the browser, from its served HTML until its text stands still."""

import asyncio
from contextlib import suppress

from playwright.async_api import BrowserContext, Error, Page, Route

from hivecrawl.browser.resources import Asked, Fetch
from hivecrawl.core import limits
from hivecrawl.core.reasons import Reason, Rule
from hivecrawl.core.visits import Answer

_FETCHED_TYPES = ("script", "xhr", "fetch")
_METHODS = ("GET", "HEAD", "POST")
_FRAMING_HEADERS = ("content-length", "content-encoding", "transfer-encoding", "refresh")
_LOOK_SECONDS = 0.1
_FEW_CHARACTERS = 200  # so little text may be a placeholder, and is given longer
_STILL_SECONDS, _STILL_SECONDS_IF_FEW, _STILL_SECONDS_IF_BUSY = 0.4, 3, 10
_TEXT_LENGTH = "document.body ? document.body.innerText.length : 0"


def _has_settled(length: int, text_still: float, network_still: float) -> bool:
    if length < _FEW_CHARACTERS:
        return min(text_still, network_still) >= _STILL_SECONDS_IF_FEW
    # Some pages animate their text for ever, and others poll.
    shorter, longer = sorted((text_still, network_still))
    return shorter >= _STILL_SECONDS or longer >= _STILL_SECONDS_IF_BUSY


class Tab:
    def __init__(self, url: str, answer: Answer, fetch: Fetch) -> None:
        self._url, self._answer, self._fetch = url, answer, fetch
        self._page: Page | None = None
        self._has_begun = False
        self._destination: str | None = None
        self._asked = self._pending = 0
        self._deadline = self._seconds_at_gates = 0.0

    async def run(self, context: BrowserContext, seconds: float) -> bytes | str | Reason:
        """The rendered HTML, or the URL that the page's scripts lead to."""
        await context.route("**/*", self._route)
        self._page = await context.new_page()
        self._deadline, work = (
            self._own_time() + seconds,
            asyncio.create_task(self._settled(self._page)),
        )
        try:
            while not (work.done() or self._destination):
                if self._own_time() > self._deadline and not self._pending:
                    detail = f"its scripts did not finish within {seconds:g} s"
                    return Reason(Rule.TIMEOUT, detail)
                await asyncio.wait([work], timeout=_LOOK_SECONDS)
            return self._destination or work.result().encode(errors="replace")
        finally:
            work.cancel()
            await asyncio.gather(work, return_exceptions=True)

    async def _settled(self, page: Page) -> str:
        await page.goto(self._url, wait_until="domcontentloaded", timeout=0)
        length, changed_at, busy_at = -1, self._own_time(), self._own_time()
        while True:
            previous, length = length, await page.evaluate(_TEXT_LENGTH)
            now = self._own_time()
            changed_at = now if length != previous else min(changed_at, now)
            busy_at = now if self._pending else min(busy_at, now)
            if not self._pending and _has_settled(length, now - changed_at, now - busy_at):
                return await page.content()
            await asyncio.sleep(_LOOK_SECONDS)

    def _own_time(self) -> float:
        """Our politeness is not the page's fault, so waiting at gates does not count."""
        return asyncio.get_running_loop().time() - self._seconds_at_gates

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
            await _fulfill(route, self._answer)
            return
        is_main = self._page and request.frame == self._page.main_frame
        if is_main and request.method == "GET":
            self._destination = request.url
        await route.fulfill(status=204)

    async def _load(self, route: Route) -> None:
        request, answer = route.request, None
        self._asked += 1
        if self._asked <= limits.BROWSER_REQUESTS and self._own_time() < self._deadline:
            body, is_script = request.post_data_buffer or b"", request.resource_type == "script"
            self._pending += 1
            try:
                asked = Asked(request.url, request.method, request.headers, body, is_script)
                answer, seconds_at_gates = await self._fetch(asked)
                self._seconds_at_gates += seconds_at_gates
            finally:
                self._pending -= 1
        await (_fulfill(route, answer) if answer else route.abort())


async def _fulfill(route: Route, answer: Answer) -> None:
    headers = {
        name: value for name, value in answer.headers if name.lower() not in _FRAMING_HEADERS
    }
    await route.fulfill(status=answer.status, headers=headers, body=answer.body)
