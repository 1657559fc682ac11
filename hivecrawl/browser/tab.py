"""One page in the browser, from its served HTML until all of it has been read."""

import asyncio
import re
from contextlib import suppress

from playwright.async_api import BrowserContext, Error, Request, Route

from hivecrawl.browser.cookies import TabCookies
from hivecrawl.browser.notes import route_heading, with_notes
from hivecrawl.browser.opening import WATCH, Opening, Snapshot
from hivecrawl.browser.presses import PressRules, Verdict, is_paging
from hivecrawl.browser.resources import Asked, Fetch, Rendered, RenderOptions
from hivecrawl.core import limits, rendered_notes
from hivecrawl.core.cookies import PageCookies
from hivecrawl.core.policy.http_rules import status_reason
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.text import one_line
from hivecrawl.core.urls.parts import host_key
from hivecrawl.core.visits import HttpResponse

_FETCHED_TYPES = ("script", "xhr", "fetch", "stylesheet")
_METHODS = ("GET", "HEAD", "POST")
_FRAMING_HEADERS = ("content-length", "content-encoding", "transfer-encoding", "refresh")
_LOOK_SECONDS = 0.1
_FEW_CHARACTERS = 200  # so little text may be a placeholder, and is given longer
_STILL_SECONDS, _STILL_SECONDS_IF_FEW, _STILL_SECONDS_IF_BUSY = 0.4, 3, 10
_STILL_SECONDS_TO_SCROLL = 0.05
_GRACE_SECONDS, _GRACE_SECONDS_IF_OPENED = 2, 5  # to read a page whose time is up
_LONGEST_ERROR = 200
_LOOK = """selector => [
    document.body ? document.body.innerText.length : 0,
    !selector || document.querySelector(selector) !== null,
]"""


def _seconds_to_settle(length: int, text_still: float, network_still: float, pause: float) -> float:
    shorter, longer = sorted((text_still, network_still))
    if length < _FEW_CHARACTERS:
        return _STILL_SECONDS_IF_FEW - shorter
    # Some pages animate their text for ever, and others keep a request open.
    return min(pause - shorter, _STILL_SECONDS_IF_BUSY - longer)


class Tab:
    def __init__(
        self, url: str, response: HttpResponse, fetch: Fetch, options: RenderOptions
    ) -> None:
        self._url, self._response, self._fetch, self._options = url, response, fetch, options
        self._has_begun = self._has_settled = self._loads_styles = False
        self._destination: str | None = None
        self._asked: list[tuple[str, bytes]] = []
        self._pending: set[int] = set()  # by place in `_asked`; polls are left out
        self._at_gates: set[int] = set()
        self._first_step: int | None = None  # the place in `_asked` of the first scroll or press
        self._failures: dict[str, Reason] = {}
        self._withheld: Reason | None = None
        self._rules = PressRules()
        self._opening: Opening | None = None
        self._incomplete = self._script_error = ""
        self._length, self._changed_at, self._busy_at = -1, 0.0, 0.0
        self._clock = asyncio.get_running_loop().time
        self._age, self._aged_at = 0.0, self._clock()
        self._is_waiting = False  # as the user asked
        self.refusals: list[str] = []

    @property
    def age(self) -> float:
        """Our waits, for politeness or at the user's wish, are not the page's fault."""
        before, self._aged_at = self._aged_at, self._clock()
        self._age += 0 if self._at_gates or self._is_waiting else self._aged_at - before
        return self._age

    async def run(self, context: BrowserContext, cookies: PageCookies) -> Rendered | str | Reason:
        """The rendered page, or the URL that its scripts lead to."""
        self._cookies = TabCookies(context, cookies)
        await asyncio.gather(
            self._cookies.exchange(),
            context.route("**/*", self._route),
            context.add_init_script(WATCH),
        )
        self._page = await context.new_page()
        self._page.on("pageerror", self._note_error)
        self._aged_at, work = self._clock(), asyncio.create_task(self._read())
        try:
            while not (work.done() or self._destination):
                if self.age > self._deadline():
                    detail = f"its scripts did not finish within {self._options.seconds:g} s"
                    return self._unpressed("a press made it hang") or Reason(Cause.TIMEOUT, detail)
                await asyncio.wait([work], timeout=_LOOK_SECONDS)
            await self._cookies.exchange()
            return self._destination or work.result()
        finally:
            work.cancel()
            await asyncio.gather(work, return_exceptions=True)

    def _deadline(self) -> float:
        if self._opening:
            return self._opening.deadline + _GRACE_SECONDS_IF_OPENED
        return self._options.seconds + _GRACE_SECONDS

    async def _read(self) -> Rendered | Reason:
        await self._page.goto(self._url, wait_until="domcontentloaded", timeout=0)
        if self._options.least_seconds:
            self._is_waiting = True
            await asyncio.sleep(self._options.least_seconds)
            self._is_waiting = False
        if not await self._stand_still(_STILL_SECONDS_TO_SCROLL):
            self._incomplete = (
                f"nothing matched wait_for={self._options.wait_for}"
                f" within {self._options.seconds:g} s"
            )
            if self._length < _FEW_CHARACTERS:
                error = self._script_error and f"; a script failed: {self._script_error}"
                return Reason(Cause.TIMEOUT, self._incomplete + error)
        self._opening = Opening(self, self._options.seconds)
        snapshot = await self._opening.read(self._page)
        rendered = self._rendered(snapshot, self._opening.incomplete)
        if len(rendered.html) > self._options.max_bytes:
            return self._unpressed("opened, it is larger than max_mb") or rendered
        return rendered

    def _unpressed(self, why: str) -> Rendered | None:
        """The page as it was before the first press, if there was one."""
        snapshot = self._opening and self._opening.unpressed
        return self._rendered(snapshot, why) if snapshot else None

    def _rendered(self, snapshot: Snapshot, incomplete: str) -> Rendered:
        is_scant = self._length < _FEW_CHARACTERS
        notes = {
            rendered_notes.INCOMPLETE: self._incomplete or incomplete,
            rendered_notes.SCRIPT_ERROR: self._script_error if is_scant else "",
            rendered_notes.ROUTE_HEADING: route_heading(
                self._response, snapshot.title, snapshot.heading
            ),
        }
        withheld = None if self._length else self._withheld
        return Rendered(with_notes(snapshot.html, notes), is_scant, self._failures, withheld)

    def _note_error(self, error: Error) -> None:
        said = f"{error.name}: {error.message}" if error.name else error.message
        self._script_error = self._script_error or one_line(said)[:_LONGEST_ERROR]

    async def _stand_still(self, pause: float) -> bool:
        """Wait until text and requests have paused, and say whether `wait_for` is there."""
        while True:
            length, is_there = await self._page.evaluate(_LOOK, self._options.wait_for)
            age = self.age
            self._changed_at = age if length != self._length or not is_there else self._changed_at
            self._busy_at = age if self._pending else self._busy_at
            self._length, is_due = length, age > self._options.seconds
            # What the user waits for is no placeholder, however short.
            size = _FEW_CHARACTERS if self._options.wait_for else length
            left = _seconds_to_settle(size, age - self._changed_at, age - self._busy_at, pause)
            if is_due and size >= _FEW_CHARACTERS and self._pending and is_there:
                self._fall_short(f"it was still loading after timeout={self._options.seconds:g} s")
            if (is_there and left <= 0) or (is_due and size >= _FEW_CHARACTERS):
                return bool(is_there)
            await asyncio.sleep(min(_LOOK_SECONDS, left) if is_there else _LOOK_SECONDS)

    async def settle(self) -> None:
        await self._stand_still(_STILL_SECONDS)
        self._has_settled = True

    async def await_requests(self) -> bool:
        """Wait for what scrolls and presses have requested, and say if there was any."""
        began, first = self.age, self._first_step or 0
        had_any = False
        while waiting := {place for place in self._pending if place >= first}:
            had_any = True
            if self._opening and self.age > self._opening.deadline:
                break
            if self.age - began > _STILL_SECONDS_IF_BUSY:  # the page may keep it open for good
                self._pending -= waiting
                url = self._asked[min(waiting)][0].partition("?")[0]
                self._fall_short(f"{url} gave no answer within {_STILL_SECONDS_IF_BUSY} s")
            await asyncio.sleep(_LOOK_SECONDS / 10)
        return had_any

    def note_step(self, press: Verdict | None = None) -> None:
        if self._first_step is None:  # a request from before may be one that stays open
            self._first_step = len(self._asked)
        if press:
            self._rules.verdict, self._cookies.takes_changes = press, False

    def load_styles(self) -> None:
        self._loads_styles = True
        self.note_step()

    def _fall_short(self, why: str) -> None:
        self._incomplete = self._incomplete or why

    async def _route(self, route: Route) -> None:
        request = route.request
        with suppress(Error):  # the tab may have closed meanwhile
            if request.is_navigation_request():
                await self._navigate(route)
            elif request.resource_type == "stylesheet" and not self._loads_styles:
                # Scripts may wait for it, but no text does.
                headers = {"Content-Type": "text/css", "Cache-Control": "no-store"}
                await route.fulfill(headers=headers, body="")
            elif self._is_fetched(request):
                await self._load(route)
            else:
                await route.abort()

    def _is_fetched(self, request: Request) -> bool:
        """A router fetches ahead the page of each link that is scrolled into view."""
        headers = request.headers
        is_ahead = "prefetch" in " ".join([*headers, headers.get("purpose", "")])
        if is_ahead and self._first_step is not None:
            return False
        return request.resource_type in _FETCHED_TYPES and request.method in _METHODS

    async def _navigate(self, route: Route) -> None:
        """Only the crawl navigates: frames and destinations come back to it as links."""
        request = route.request
        if not self._has_begun:
            self._has_begun = True
            await _fulfill(route, self._response)
            return
        is_main = request.frame == self._page.main_frame
        if is_main and request.method == "GET" and not self._has_settled:
            self._destination = request.url
        await route.fulfill(status=204)

    async def _load(self, route: Route) -> None:
        request, place = route.request, len(self._asked)
        body, is_style = request.post_data_buffer or b"", request.resource_type == "stylesheet"
        key = (re.sub(r"\d{10,}", "", request.url), body)  # less any time stamp
        if place >= limits.BROWSER_REQUESTS:
            if key not in self._asked:
                self._fall_short(f"it needs more than {limits.BROWSER_REQUESTS} requests")
            await route.abort()
            return
        if key not in self._asked:
            self._pending.add(place)
            self._at_gates.add(place)
        self._asked.append(key)
        is_script = is_style or request.resource_type == "script"
        asked = Asked(request.url, request.method, request.headers, body, is_script)
        try:
            outcome = await self._outcome(asked, place)
        finally:
            self._pending.discard(place)
            self._at_gates.discard(place)
            self._busy_at = self.age if key not in self._asked[:place] else self._busy_at
        if not is_style:
            self._note_outcome(asked, outcome)
        await (route.abort() if isinstance(outcome, Reason) else _fulfill(route, outcome))

    async def _outcome(self, asked: Asked, place: int) -> HttpResponse | Reason:
        if isinstance(judged := self._rules.judged(asked), Reason):
            return judged
        await self._cookies.exchange()
        outcome = await self._fetch(judged, lambda: self._at_gates.discard(place))
        await self._cookies.exchange()
        return outcome

    def _note_outcome(self, asked: Asked, outcome: HttpResponse | Reason) -> None:
        if isinstance(outcome, Reason):
            reason, has_failed = outcome, outcome.is_failure
        elif outcome.status >= 400:
            reason = status_reason(outcome.status)
            has_failed = outcome.status == 429 or outcome.status >= 500
        else:
            return
        address = asked.url.partition("?")[0]
        if has_failed:
            self._failures[asked.url] = reason
        if reason.cause == Cause.ACTION:
            detail = f"it is empty without {address}: {reason.detail}"
            self._withheld = self._withheld or Reason(Cause.UNREADABLE, detail)
        if self._first_step is None or reason.cause == Cause.GONE:  # a list may end with a 404
            return
        if reason.cause == Cause.ACTION and self._rules.verdict == "guess":
            return  # so the button was no "load more"
        self.refusals.append(f"{address}, which gave {reason}")
        # What goes to other hosts is mostly for statistics, and is sent by POST.
        is_own = host_key(asked.url) == host_key(self._url)
        is_next = is_paging(asked) and (is_own or asked.method == "GET") and not asked.is_script
        if is_next or (is_own and has_failed):
            self._fall_short(f"it needs {self.refusals[-1]}")


async def _fulfill(route: Route, response: HttpResponse) -> None:
    headers = {n: value for n, value in response.headers if n.lower() not in _FRAMING_HEADERS}
    await route.fulfill(status=response.status, headers=headers, body=response.body)
