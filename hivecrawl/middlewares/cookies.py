"""A cookie jar for each host.

Scrapy's own middleware downloads the public suffix list, and drops a Cookie header that the user
gave. With a jar for each host, no list is needed.
"""

import re
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from hivecrawl.core.urls.parts import host_key, split
from hivecrawl.middlewares.base import Middleware

_JARS_KEPT = 1024
_FIT = re.compile(rb"[^\x00-\x1f\x7f]+")  # one with a control character would fail every request


class CookiesMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        self._jars: dict[str, CookieJar] = {}

    def process_request(self, request: Request) -> None:
        if request.meta.get("dont_merge_cookies"):
            return
        if request.cookies:
            self._keep(request, Response(request.url, headers={"Set-Cookie": _lines(request)}))
        if (jar := self._jars.get(self._owner(request.url))) is None:
            return
        given = request.meta.setdefault("given_cookies", request.headers.get("Cookie") or b"")
        request.headers.pop("Cookie", None)
        jar.add_cookie_header(request)
        pairs = b";".join([given, *request.headers.pop("Cookie", [])]).split(b";")
        by_name = {
            pair.partition(b"=")[0].strip(): pair.strip() for pair in pairs if _FIT.fullmatch(pair)
        }
        if by_name:
            request.headers["Cookie"] = b"; ".join(by_name.values())

    def process_response(self, request: Request, response: Response) -> Response:
        if b"Set-Cookie" in response.headers:
            self._keep(request, response)
        return response

    def _keep(self, request: Request, response: Response) -> None:
        host = self._owner(request.url)
        jar = self._jars.pop(host, None)
        self._jars[host] = CookieJar() if jar is None else jar
        self._jars[host].extract_cookies(response, request)
        if len(self._jars) > _JARS_KEPT:
            del self._jars[next(iter(self._jars))]

    def _owner(self, url: str) -> str:
        """A cookie that was set in answer to the user's secrets is as secret as they are."""
        return split(url).origin if self.session.seeding.trust.secrets_for(url) else host_key(url)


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
