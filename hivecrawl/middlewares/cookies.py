"""Send and keep cookies.

Scrapy's own middleware downloads the public suffix list, and drops a Cookie header that the user
gave. With a jar for each host, no list is needed.
"""

from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from hivecrawl.core.errors import OptionError
from hivecrawl.core.urls.parts import split
from hivecrawl.crawling.cookie_jars import CookieJars
from hivecrawl.messages import context_of
from hivecrawl.middlewares.base import Middleware


class CookiesMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            if self.options.login or self.options.cookies:
                raise OptionError("login and cookies need the setting COOKIES_ENABLED")
            raise NotConfigured

    def process_request(self, request: Request) -> None:
        if request.meta.get("dont_merge_cookies"):
            return
        jars = context_of(request, self.crawler).cookies
        url, origin = request.url, split(request.url).origin
        # A request that is tried again, or redirected, comes back with the header that we made.
        given = request.meta.setdefault("given_cookies", {origin: _values(request, "Cookie")})
        if request.cookies and origin in given:
            jars.receive(_lines(request), url)
        add_cookies(request, jars)

    def process_response(self, request: Request, response: Response) -> Response:
        if b"Set-Cookie" in response.headers and not request.meta.get("dont_merge_cookies"):
            jars = context_of(request, self.crawler).cookies
            # A late answer to a dead session would set a stranger's cookie over the new one.
            if request.meta.get("session", jars.session) == jars.session:
                jar = request.meta.get("jar") or jars
                jar.receive(_values(response, "Set-Cookie"), request.url)
        return response


def add_cookies(request: Request, jars: CookieJars) -> None:
    """Make the Cookie header anew. A request that signs in has a jar of its own, in meta `jar`."""
    meta, url = request.meta, request.url
    given = meta.get("given_cookies", {}).get(split(url).origin, ())
    meta["session"] = jars.session
    request.headers.pop("Cookie", None)
    if header := (meta.get("jar") or jars).header(url, ";".join(given)):
        request.headers["Cookie"] = header.encode(errors="surrogateescape")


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
