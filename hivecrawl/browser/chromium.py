"""The browser's process."""

import asyncio
import os
from contextlib import suppress

from playwright.async_api import Browser, Error, Playwright, async_playwright

from hivecrawl.browser.resources import Fetch, Rendered, RenderOptions
from hivecrawl.browser.tab import Tab
from hivecrawl.core.cookies import PageCookies
from hivecrawl.core.errors import CrawlError
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.visits import HttpResponse

_IS_ROOT = getattr(os, "geteuid", lambda: None)() == 0
_TABS = 3
_SECONDS_TO_CLOSE = 10
_FLAGS = [
    # Nothing that the browser might send by itself, such as a WebSocket, can find an address.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--js-flags=--max-old-space-size=512",
]


class Chromium:
    def __init__(self, program: str) -> None:
        self._program = program
        self._tabs = asyncio.Semaphore(_TABS)
        self._playwright: Playwright | None = None
        self._launch: asyncio.Task[Browser] | None = None

    async def render(
        self,
        url: str,
        response: HttpResponse,
        fetch: Fetch,
        cookies: PageCookies,
        options: RenderOptions,
    ) -> Rendered | str | Reason:
        async with self._tabs:
            context = None
            try:
                browser = await self._browser()
                context = await browser.new_context(
                    user_agent=options.user_agent, service_workers="block", accept_downloads=False
                )
                return await Tab(url, response, fetch, options).run(context, cookies)
            except Error as error:
                return Reason(Cause.UNREADABLE, f"in the browser: {error.message.splitlines()[0]}")
            finally:
                if context:
                    with suppress(Error, TimeoutError):
                        await asyncio.wait_for(context.close(), _SECONDS_TO_CLOSE)

    async def close(self) -> None:
        if self._launch:
            with suppress(CrawlError, Error, TimeoutError):
                await asyncio.wait_for((await self._launch).close(), _SECONDS_TO_CLOSE)
        if self._playwright:
            await self._playwright.stop()

    async def _browser(self) -> Browser:
        launch = self._launch
        if launch is None or (launch.done() and not launch.result().is_connected()):
            launch = self._launch = asyncio.create_task(self._start())
        return await asyncio.shield(launch)

    async def _start(self) -> Browser:
        self._playwright = self._playwright or await async_playwright().start()
        try:
            return await self._playwright.chromium.launch(
                executable_path=self._program,
                args=_FLAGS,
                chromium_sandbox=not _IS_ROOT,  # Chromium has none for root
                handle_sigint=False,
            )
        except Error as error:
            cause = error.message.splitlines()[0]
            raise CrawlError(f"cannot start {self._program}: {cause}") from None
