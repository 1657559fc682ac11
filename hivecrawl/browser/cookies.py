"""Keeps a tab's `document.cookie` and the crawl's jar in step."""

import asyncio
from contextlib import suppress

from playwright.async_api import BrowserContext, Error

from hivecrawl.core.cookies import Cookie, Key, PageCookies

_LONG_AGO = 1


class TabCookies:
    """Only changes cross, so that a tab does not undo what another has set meanwhile."""

    def __init__(self, context: BrowserContext, cookies: PageCookies) -> None:
        self._context, self._cookies = context, cookies
        self._in_browser: dict[Key, Cookie] = {}
        self._in_jar: dict[Key, Cookie] = {}
        self._lock = asyncio.Lock()
        self.takes_changes = True  # from the browser; what a press sets is not the user's choice

    async def exchange(self) -> None:
        async with self._lock:
            before, self._in_browser = self._in_browser, await self._read_browser()
            for cookie in _changes(before, self._in_browser):
                if self.takes_changes:
                    self._cookies.write(cookie)
                    self._in_jar[cookie.key] = cookie
            before, self._in_jar = self._in_jar, {c.key: c for c in self._cookies.read()}
            if changes := _changes(before, self._in_jar):
                await self._write_browser(changes)

    async def _read_browser(self) -> dict[Key, Cookie]:
        cookies = (
            Cookie(c["name"], c["value"], c["domain"], c["path"], secure=c["secure"])._replace(
                expires=c["expires"] if c["expires"] > 0 else None
            )
            for c in await self._context.cookies()
        )
        return {cookie.key: cookie for cookie in cookies}

    async def _write_browser(self, cookies: list[Cookie]) -> None:
        for name, value, domain, path, expires, secure, _ in cookies:
            with suppress(Error, UnicodeError):  # what Chromium refuses is still sent by the crawl
                await self._context.add_cookies(
                    [
                        {
                            "name": name,
                            "value": value,
                            "domain": domain,
                            "path": path,
                            "expires": expires or -1,
                            "secure": secure,
                        }
                    ]
                )
        taken = await self._read_browser()
        for cookie in cookies:
            self._in_browser.pop(cookie.key, None)
            if cookie.key in taken and cookie.expires != _LONG_AGO:
                self._in_browser[cookie.key] = cookie


def _changes(old: dict[Key, Cookie], new: dict[Key, Cookie]) -> list[Cookie]:
    gone = [cookie._replace(expires=_LONG_AGO) for key, cookie in old.items() if key not in new]
    return gone + [c for key, c in new.items() if key not in old or old[key].value != c.value]
