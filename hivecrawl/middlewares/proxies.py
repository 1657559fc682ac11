"""Give each request its proxy, or stop the crawl if that cannot be used."""

import os
import urllib.request
from base64 import b64encode
from functools import lru_cache

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from hivecrawl.core.errors import OptionError
from hivecrawl.core.policy import proxies
from hivecrawl.core.policy.proxies import Proxy, Setting
from hivecrawl.core.urls.parts import is_web, split
from hivecrawl.crawling.control import ABANDONED
from hivecrawl.messages import Refused, spider_of
from hivecrawl.middlewares.base import Middleware

_SCHEMES = ("http", "https")


class ProxyMiddleware(Middleware):
    """As with Scrapy's, meta `proxy` has the address and Proxy-Authorization the credentials."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not crawler.settings.getbool("HTTPPROXY_ENABLED"):
            raise NotConfigured
        self._control = spider_of(crawler).control
        self._settings = {scheme: proxies.setting_for(scheme, os.environ) for scheme in _SCHEMES}
        self._is_the_systems = not any(self._settings.values())
        if self._is_the_systems and not urllib.request.getproxies_environment():
            system = urllib.request.getproxies()
            self._settings = {name: proxies.system_setting_for(name, system) for name in _SCHEMES}
        self._for_origin = lru_cache(maxsize=4096)(self._choose)

    def process_request(self, request: Request) -> None:
        if not is_web(request.url):
            return
        meta, headers = request.meta, request.headers
        # A retry or a redirect carries the last choice, which may not hold for its URL.
        if (chosen := meta.pop("chosen_proxy", None)) and chosen == meta.get("proxy"):
            del meta["proxy"]
        if "proxy" in meta:  # another component's choice
            proxy = _parse_given(meta["proxy"]) if meta["proxy"] else None
        elif proxy := self._from_settings(request.url):
            meta["chosen_proxy"] = proxy.url
        url = proxy.url if proxy else None
        if meta.pop("_auth_proxy", url) != url or not proxy:
            headers.pop("Proxy-Authorization", None)
        if proxy:
            meta["proxy"] = meta["_auth_proxy"] = url
            if proxy.credentials:
                headers["Proxy-Authorization"] = b"Basic " + b64encode(proxy.credentials)

    def _from_settings(self, url: str) -> Proxy | None:
        try:
            return self._for_origin(split(url).origin)
        except OptionError as error:
            self._control.abort(error)
            raise Refused(ABANDONED) from None

    def _choose(self, origin: str) -> Proxy | None:
        parts = split(origin)
        if not (setting := self._settings[parts.scheme]) or proxies.is_exempt(origin, os.environ):
            return None
        if self._is_the_systems and urllib.request.proxy_bypass(parts.authority):
            return None
        return proxies.parse_proxy(setting)


def _parse_given(value: str) -> Proxy:
    return proxies.parse_proxy(Setting("meta['proxy']", value))
