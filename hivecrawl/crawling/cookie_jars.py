"""A cookie jar for each host. They are kept in memory alone."""

import time

from hivecrawl.core.cookies import Jar, PageCookies
from hivecrawl.core.policy.trust import Trust
from hivecrawl.core.urls.parts import host_key, split

_JARS_KEPT = 1024


class CookieJars:
    def __init__(self, trust: Trust) -> None:
        self._trust = trust
        self._jars: dict[str, Jar] = {}

    def header(self, url: str, given: str) -> str:
        return (self._jars.get(self._owner(url)) or Jar(time.time)).header(url, given)

    def receive(self, lines: list[str], url: str) -> None:
        self._jar(url).receive(lines, url)

    def for_scripts(self, url: str, is_shared: bool) -> PageCookies:
        jar = self._jar(url) if is_shared else Jar(time.time)
        given = self._trust.headers_for(url).get("Cookie", "")
        return PageCookies(jar, url, given, self._trust.secrets_for(url))

    def _jar(self, url: str) -> Jar:
        owner = self._owner(url)
        self._jars[owner] = jar = self._jars.pop(owner, None) or Jar(time.time)
        if len(self._jars) > _JARS_KEPT:
            del self._jars[next(iter(self._jars))]
        return jar

    def _owner(self, url: str) -> str:
        """A cookie that was set in answer to the user's secrets is as secret as they are."""
        return split(url).origin if self._trust.secrets_for(url) else host_key(url)
