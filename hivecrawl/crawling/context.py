"""On whose behalf a request is made. Like a browser's contexts, two share no secrets."""

import asyncio
import time
from pathlib import Path

from hivecrawl.core import limits
from hivecrawl.core.cookies import Cookie
from hivecrawl.core.errors import OptionError
from hivecrawl.core.options.model import Options
from hivecrawl.core.policy.account_keys import session_masks
from hivecrawl.core.policy.trust import Trust
from hivecrawl.core.urls.secrets import Mask
from hivecrawl.crawling.cookie_jars import CookieJars


class RequestContext:
    """A crawl has one, and each call of a `Fetcher` has its own.

    A crawl's options are in Scrapy's settings. A call's differ from those, so it
    `overrides_settings` in each request.
    """

    def __init__(self, options: Options, trust: Trust, overrides_settings: bool = False) -> None:
        self.options, self.trust = options, trust
        # A Fetcher's file serves all its calls, also those to sites that it has no cookie for.
        needed = [] if overrides_settings or options.login else trust.first_seeds
        is_read = options.cookies and not options.offline
        given = _cookies_in(options.cookies or "", needed) if is_read else []
        self.cookies = CookieJars(trust, given)
        self.overrides_settings = overrides_settings
        self.downloads: set[asyncio.Timeout] = set()  # the deadlines of those under way

    def session_masks(self, url: str) -> list[Mask]:
        if not self.trust.has_account(url):
            return []
        return session_masks(self.cookies.for_origin(url), self.options.login_password)

    def end_downloads(self) -> None:
        for deadline in self.downloads:
            if not deadline.expired():
                deadline.reschedule(0)


def _cookies_in(name: str, seeds: list[str]) -> list[Cookie]:
    """The cookies of a file, which must have one to send to one of the seeds, if there are any."""
    from hivecrawl.core.cookie_files import read_cookie_file, why_useless

    try:
        with Path(name).open("rb") as file:
            data = file.read(limits.COOKIE_FILE_BYTES + 1)
    except OSError as error:
        if "=" in name:  # and so must not be shown
            raise OptionError("cookies names a file; give a cookie itself in headers") from None
        raise OptionError(f"cannot read the cookie file {name}: {error.strerror}") from None
    if len(data) > limits.COOKIE_FILE_BYTES:
        limit = limits.COOKIE_FILE_BYTES // limits.MIB
        raise OptionError(f"{name} is over the limit of {limit} MiB")
    cookies = read_cookie_file(data, name)
    if seeds and (why := why_useless(cookies, seeds, time.time())):
        raise OptionError(f"{name} cannot sign in: {why}")
    return cookies
