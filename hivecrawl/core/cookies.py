"""Cookies by RFC 6265, section 5.

`http.cookiejar` follows older rules: it drops a cookie for one bad attribute, and sends a host's
own cookies to its subdomains. aiohttp's jar cannot send two of one name.
"""

import re
from collections.abc import Callable, Iterable
from email.utils import mktime_tz, parsedate_tz
from itertools import count
from threading import Lock
from typing import NamedTuple

from hivecrawl.core.urls.parts import split

_COOKIES_KEPT, _LONGEST_PAIR, _LONGEST_LIFE = 180, 4096, 400 * 24 * 3600  # as in Chromium
_FIRST_KEPT = 30
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")  # one would fail every later request
_BLANK = " \t"

Key = tuple[str, str, str]


class Cookie(NamedTuple):
    name: str
    value: str
    domain: str  # with a dot before it if it is for subdomains too
    path: str
    expires: float | None = None
    secure: bool = False
    http_only: bool = False

    @property
    def key(self) -> Key:
        return self.name, self.domain, self.path

    @property
    def pair(self) -> str:
        return f"{self.name}={self.value}" if self.name else self.value

    @property
    def is_sendable(self) -> bool:
        return not _CONTROL.search(self.pair)

    def is_alive(self, now: float) -> bool:
        return self.expires is None or self.expires > now

    def is_for_host(self, host: str) -> bool:
        return f".{host}".endswith(self.domain) if self.domain[:1] == "." else host == self.domain

    def is_for_path(self, path: str) -> bool:
        return path == self.path or path.startswith(self.path.removesuffix("/") + "/")


def is_address(host: str) -> bool:
    return bool(re.fullmatch(r"[\d.]+|\[.*", host))


def parse_cookie(line: str, url: str, now: float) -> Cookie | None:
    """A Set-Cookie header. An attribute that makes no sense is ignored."""
    pair, *attributes = line.split(";")
    name, _, value = pair.partition("=") if "=" in pair else ("", "", pair)
    if _CONTROL.search(line) or len(pair) > _LONGEST_PAIR or not pair.strip(" \t="):
        return None
    parts = split(url)
    domain, path, flags = parts.host, "", set()
    by_age = by_date = None
    for attribute in attributes:
        key, _, text = (part.strip(_BLANK) for part in attribute.partition("="))
        match key.lower():
            case "domain" if text:
                domain = "." + text.removeprefix(".").lower()
            case "path":
                path = text if text.startswith("/") else ""
            case "max-age" if re.fullmatch(r"-?[0-9]+", text):
                by_age = now + float(text)
            case "expires" if (date := _date(text)) is not None:
                by_date = date
            case flag:
                flags.add(flag)
    if is_address(parts.host):  # an address has no subdomains
        domain = domain.removeprefix(".")
    expires = by_date if by_age is None else by_age
    cookie = Cookie(
        name.strip(_BLANK),
        value.strip(_BLANK),
        domain,
        path or parts.path.rpartition("/")[0] or "/",
        None if expires is None else min(expires, now + _LONGEST_LIFE),
        "secure" in flags,
        "httponly" in flags,
    )
    return cookie if cookie.is_for_host(parts.host) else None


def _date(text: str) -> float | None:
    try:
        fields = parsedate_tz(text.strip('"'))
        # Servers delete a cookie with the year 0001 too.
        return fields and (0 if re.search(r"[ -]0001 ", text) else mktime_tz((*fields[:9], 0)))
    except (ValueError, OverflowError):
        return None


class Jar:
    """The browser's thread uses it too."""

    def __init__(self, clock: Callable[[], float], cookies: Iterable[Cookie] = ()) -> None:
        self._cookies: dict[Key, Cookie] = {}  # oldest first
        self._used: dict[Key, int] = {}  # the turn at which each was last set or sent
        self._turns = count()
        self._clock, self._lock = clock, Lock()
        for cookie in cookies:
            self.put(cookie)

    @property
    def cookies(self) -> list[Cookie]:
        return list(self._cookies.values())

    def receive(self, lines: Iterable[str], url: str) -> None:
        for line in lines:
            if cookie := parse_cookie(line, url, self._clock()):
                self.put(cookie)

    def put(self, cookie: Cookie) -> None:
        with self._lock:
            now, every = self._clock(), self._cookies | {cookie.key: cookie}
            alive = {key: each for key, each in every.items() if each.is_alive(now)}
            self._used[cookie.key] = next(self._turns)
            if len(alive) > _COOKIES_KEPT:
                del alive[self._least_needed(list(alive.values())).key]
            self._cookies, self._used = alive, {key: self._used[key] for key in alive}

    def _least_needed(self, cookies: list[Cookie]) -> Cookie:
        """The one used longest ago, as in RFC 6265, 5.3.

        By that alone a flood of new cookies would end the session. Its cookie is among a site's
        first, which stay, or is HttpOnly, and those go last. The newest may begin a session.
        """
        return min(cookies[_FIRST_KEPT:-1], key=lambda c: (c.http_only, self._used[c.key]))

    def for_origin(self, url: str) -> list[Cookie]:
        parts, now = split(url), self._clock()
        return [
            cookie
            for cookie in self._cookies.values()
            if cookie.is_alive(now) and cookie.is_for_host(parts.host)
            if parts.scheme == "https" or not cookie.secure
        ]

    def header(self, url: str, given: str = "") -> str:
        """The longest path comes first. A cookie of the site's replaces a given one of its name."""
        path = split(url).path
        own = [cookie for cookie in self.for_origin(url) if cookie.is_for_path(path)]
        own.sort(key=lambda cookie: -len(cookie.path))
        with self._lock:
            self._used |= dict.fromkeys((cookie.key for cookie in own), next(self._turns))
        names = {cookie.name for cookie in own}
        pairs = filter(None, (pair.strip(_BLANK) for pair in given.split(";")))
        kept = [pair for pair in pairs if pair.partition("=")[0] not in names]
        return "; ".join(kept + [cookie.pair for cookie in own])


class PageCookies:
    """A jar as one page's scripts may use it. To them, the user's secrets are HttpOnly."""

    def __init__(self, jar: Jar, url: str, given: str = "", secrets: str = "") -> None:
        self._jar, self._url = jar, url
        self._given_names = {pair.partition("=")[0].strip() for pair in given.split(";") if pair}
        self._secrets = re.findall(r"[\w.~+/%-]{8,}", secrets)

    def read(self) -> list[Cookie]:
        return [c for c in self._jar.for_origin(self._url) if not self._is_hidden(c)]

    def write(self, cookie: Cookie) -> None:
        hidden = {c.key for c in self._jar.for_origin(self._url) if self._is_hidden(c)}
        is_fit = cookie.is_for_host(split(self._url).host) and cookie.is_sendable
        if is_fit and not self._is_hidden(cookie) and cookie.key not in hidden:
            self._jar.put(cookie)

    def _is_hidden(self, cookie: Cookie) -> bool:
        is_echo = any(secret in cookie.value for secret in self._secrets)
        return cookie.http_only or cookie.name in self._given_names or is_echo
