"""A cookie jar for each host.

Scrapy's own middleware downloads the public suffix list, and drops a Cookie header that the user
gave. With a jar for each host, no list is needed.
"""

from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from hivecrawl.core.cookies import Jar, PageCookies
from hivecrawl.core.urls.parts import host_key, split
from hivecrawl.middlewares.base import Middleware

_JARS_KEPT = 1024


class CookiesMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        self._jars: dict[str, Jar] = {}

    def process_request(self, request: Request) -> None:
        if request.meta.get("dont_merge_cookies"):
            return
        url, origin = request.url, split(request.url).origin
        # A request that is tried again, or redirected, comes back with the header that we made.
        given = request.meta.setdefault("given_cookies", {origin: _values(request, "Cookie")})
        if request.cookies and origin in given:
            self._jar(url).receive(_lines(request), url)
        jar = self._jars.get(self._owner(url)) or Jar()
        request.headers.pop("Cookie", None)
        if header := jar.header(url, ";".join(given.get(origin, ()))):
            request.headers["Cookie"] = header.encode(errors="surrogateescape")

    def process_response(self, request: Request, response: Response) -> Response:
        if b"Set-Cookie" in response.headers and not request.meta.get("dont_merge_cookies"):
            self._jar(request.url).receive(_values(response, "Set-Cookie"), request.url)
        return response

    def for_scripts(self, url: str) -> PageCookies:
        trust = self.session.seeding.trust
        given = trust.headers_for(url).get("Cookie", "")
        return PageCookies(self._jar(url), url, given, trust.secrets_for(url))

    def _jar(self, url: str) -> Jar:
        owner = self._owner(url)
        self._jars[owner] = jar = self._jars.pop(owner, None) or Jar()
        if len(self._jars) > _JARS_KEPT:
            del self._jars[next(iter(self._jars))]
        return jar

    def _owner(self, url: str) -> str:
        """A cookie that was set in answer to the user's secrets is as secret as they are."""
        return split(url).origin if self.session.seeding.trust.secrets_for(url) else host_key(url)


def _values(message: Request | Response, name: str) -> list[str]:
    return [value.decode(errors="surrogateescape") for value in message.headers.getlist(name)]


def _lines(request: Request) -> list[str]:
    """A request's own cookies, in either of Scrapy's forms, as a server would set them."""
    cookies: Any = request.cookies
    if isinstance(cookies, dict):
        cookies = [{"name": name, "value": value} for name, value in cookies.items()]
    lines = []
    for cookie in cookies:
        text = {k: v.decode() if isinstance(v, bytes) else v for k, v in cookie.items()}
        where = "".join(f"; {key}={text[key]}" for key in ("domain", "path") if text.get(key))
        lines.append(
            f"{text['name']}={text['value']}{where}{'; Secure' * bool(text.get('secure'))}"
        )
    return lines
