"""A cookie jar for each host. They are kept in memory alone."""

import time

from hivecrawl.core.cookies import Jar, PageCookies
from hivecrawl.core.policy.trust import Trust
from hivecrawl.core.urls.parts import host_key, split

_JARS_KEPT = 1024


class CookieJars:
    def __init__(self, trust: Trust) -> None:
        self._trust = trust
        self._jars: dict[str, Jar] = {}  # the one used longest ago first
        self._signed_in: dict[str, Jar] = {}  # by origin; no number of other hosts evicts these

    def header(self, url: str, given: str) -> str:
        has_jar = host_key(url) in self._jars or split(url).origin in self._signed_in
        return (self._jar(url) if has_jar else Jar(time.time)).header(url, given)

    def receive(self, lines: list[str], url: str) -> None:
        self._jar(url).receive(lines, url)

    def for_scripts(self, url: str, is_shared: bool) -> PageCookies:
        jar = self._jar(url) if is_shared else Jar(time.time)
        given = self._trust.headers_for(url).get("Cookie", "")
        return PageCookies(jar, url, given, self._trust.secrets_for(url))

    def _jar(self, url: str) -> Jar:
        """A cookie that was set in answer to the user's secrets is as secret as they are."""
        if self._trust.secrets_for(url):
            return self._signed_in.setdefault(split(url).origin, Jar(time.time))
        host = host_key(url)
        self._jars[host] = jar = self._jars.pop(host, None) or Jar(time.time)
        if len(self._jars) > _JARS_KEPT:
            del self._jars[next(iter(self._jars))]
        return jar
