"""Keep a crawl signed in, and tell which responses were given to its session.

A site may answer a dead session with its public pages, so a response counts only with evidence: it
offers to sign out, or a check that was sent after it came finds the session alive.
"""

import asyncio
import logging
import time
from collections.abc import Callable
from typing import NamedTuple

from hivecrawl.core.errors import CrawlError
from hivecrawl.core.policy.logins import SessionPage, sign_in_refusal
from hivecrawl.core.reasons import Reason
from hivecrawl.crawling.context import RequestContext
from hivecrawl.crawling.control import ABANDONED, Control
from hivecrawl.crawling.sign_in import Answer, Outgoing, Send, SignIn

logger = logging.getLogger("hivecrawl")


class Doubt(NamedTuple):
    """A response that does not itself show the session."""

    url: str
    session: int  # the number of the one whose cookies were sent
    checks: int  # that had been sent when it came


class Session:
    def __init__(
        self,
        context: RequestContext,
        control: Control,
        send: Send,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._cookies, self._control, self._clock = context.cookies, control, clock
        self._sign_in, self._login = SignIn(context, send), context.options.login
        self._lock = asyncio.Lock()  # for signing in and checking
        self._is_open = False
        self._page: SessionPage | None = None
        self._asking: str | None = None  # the page on whose word alone the session was renewed
        self._times: list[float] = []  # of the sign-ins
        self._in_vain = 0  # sign-ins since a response last counted
        self._checks = 0  # that were sent
        self._last_check: tuple[int, Reason | None] = (0, None)  # its number, and why it failed

    async def open(self) -> bool:
        """Wait until there is a session. False if the crawl has ended instead."""
        if not self._is_open:
            async with self._lock:
                if not (self._is_open or self._control.is_stopping):
                    await self._renew()
        return self._is_open

    def note_sending(self) -> None:
        """A request of ours leaves the host's queue, so it can speak for all that came before."""
        self._checks += 1

    def doubt(self, url: str, session: int, answer: Answer | None) -> Doubt | None:
        """None if the response counts as it is. There is no `answer` for a rendered page."""
        if answer and answer.is_failure:
            return None  # nothing is stored or removed on its word
        if self._page:
            counts = bool(answer and self._page.sign_outs & answer.page.sign_outs)
        else:
            counts = not (answer and answer.shown.asks and self._asking is None)
        if counts and (self._page or self._is_current(session)):
            self._in_vain = 0
            return None
        return Doubt(url, session, self._checks)

    async def settle(self, doubt: Doubt) -> bool | Reason:
        """Whether the response was given to a live session, or why that cannot be known."""
        async with self._lock:
            if self._is_current(doubt.session) and self._last_check[0] <= doubt.checks:
                await self._check(doubt.url)
            if self._control.is_stopping:
                return ABANDONED
            if not self._is_current(doubt.session):
                return False
            if failure := self._last_check[1]:
                return failure._replace(detail=f"the session cannot be checked: {failure.detail}")
            self._in_vain = 0
            return True

    def _is_current(self, session: int) -> bool:
        return self._is_open and session == self._cookies.session

    async def _check(self, url: str) -> None:
        if self._page is None:  # only a new session can tell whether the page needs one
            self._is_open, self._asking = False, url
            return
        self.note_sending()
        answer = await self._sign_in.get(Outgoing(self._page.url, is_check=True))
        if isinstance(answer, Reason) or answer.is_failure:
            self._last_check = self._checks, answer if isinstance(answer, Reason) else answer.reason
        else:
            self._last_check = self._checks, None
            self._is_open = self._page.shows_session(answer.shown)

    async def _renew(self) -> None:
        try:
            if refusal := sign_in_refusal(self._times, self._in_vain, self._clock()):
                raise CrawlError(f"the session has expired, and {refusal}")
            self._times.append(self._clock())
            self._in_vain += 1
            earlier = self._page
            page = await self._sign_in.run(earlier.url if earlier else self._asking)
            if earlier and not page:
                raise CrawlError(f"the session has expired, and {self._login} gave no new one")
        except CrawlError as error:
            if not self._control.is_stopping:
                self._control.abort(error)
            return
        self._page, self._is_open = page, True
        logger.info("signed in %sat %s", "again " * (len(self._times) > 1), self._login)
        if page is None and len(self._times) == 1 and not self._control.is_stopping:
            logger.warning(
                "%s took the form, but no page shows a session. To have it checked, give a page"
                " that needs one as the first seed.",
                self._login,
            )
