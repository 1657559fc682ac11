"""A cookie jar for each host. They are kept in memory alone."""

import time
from collections.abc import Iterable

from hivecrawl.core.cookies import Cookie, Jar, PageCookies
from hivecrawl.core.policy.trust import Trust
from hivecrawl.core.urls.parts import host_key, split

_JARS_KEPT = 1024


class CookieJars:
    def __init__(self, trust: Trust, given: Iterable[Cookie] = ()) -> None:
        """`given` are those of the user's file. Only an origin that has the account gets them."""
        self._trust, self._given = trust, list(given)
        self._of_session: list[Cookie] = []
        self.session = 0  # how many sign-ins there have been
        self._jars: dict[str, Jar] = {}  # the one used longest ago first
        self._signed_in: dict[str, Jar] = {}  # by origin; no number of other hosts evicts these

    def header(self, url: str, given: str) -> str:
        has_jar = host_key(url) in self._jars or split(url).origin in self._signed_in
        has_jar = has_jar or self._trust.has_account(url)
        if not (has_jar or given):
            return ""
        return (self._jar(url) if has_jar else Jar(time.time)).header(url, given)

    def receive(self, lines: list[str], url: str) -> None:
        self._jar(url).receive(lines, url)

    def for_origin(self, url: str) -> list[Cookie]:
        return self._jar(url).for_origin(url)

    def from_file(self, url: str) -> list[Cookie]:
        return [cookie for cookie in self._given if cookie.is_for_host(split(url).host)]

    def begin_session(self, cookies: list[Cookie]) -> None:
        """Take the cookies that signing in gave, in place of all that their hosts had set."""
        self._of_session, self.session = cookies, self.session + 1
        self._signed_in = {o: jar for o, jar in self._signed_in.items() if not self.has_session(o)}

    def has_session(self, url: str) -> bool:
        host = split(url).host
        return self._trust.has_account(url) and any(c.is_for_host(host) for c in self._of_session)

    def for_scripts(self, url: str, is_shared: bool) -> PageCookies:
        jar = self._jar(url) if is_shared else Jar(time.time)
        given = self._trust.headers_for(url).get("Cookie", "")
        return PageCookies(jar, url, given, self._trust.secrets_for(url))

    def _jar(self, url: str) -> Jar:
        """A cookie that was set in answer to the user's secrets is as secret as they are."""
        if self._trust.secrets_for(url):
            if (origin := split(url).origin) not in self._signed_in:
                self._signed_in[origin] = Jar(time.time, self._first_cookies(url))
            return self._signed_in[origin]
        host = host_key(url)
        self._jars[host] = jar = self._jars.pop(host, None) or Jar(time.time)
        if len(self._jars) > _JARS_KEPT:
            del self._jars[next(iter(self._jars))]
        return jar

    def _first_cookies(self, url: str) -> list[Cookie]:
        own = [cookie for cookie in self._of_session if cookie.is_for_host(split(url).host)]
        return self.from_file(url) + own if self._trust.has_account(url) else []
