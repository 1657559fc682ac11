"""On whose behalf a request is made. Like a browser's contexts, two share no secrets."""

from hivecrawl.core.options.model import Options
from hivecrawl.core.policy.trust import Trust
from hivecrawl.crawling.cookie_jars import CookieJars


class RequestContext:
    def __init__(self, options: Options, trust: Trust) -> None:
        self.options, self.trust, self.cookies = options, trust, CookieJars(trust)
