"""What a node finds when it was paused between a host's limiter and the sending."""

import asyncio

from hivecrawl.middlewares.base import Middleware


class LapseAfterTheGate(Middleware):
    passed = 0

    def process_request(self, request):
        if request.url.endswith("/"):
            self.passed += 1
            request.headers["X-Gates-Passed"] = str(self.passed)
            if self.passed == 1:
                self.crawler.spider.control.leased_until = 0
                renewal = (setattr, self.crawler.spider.control, "leased_until", float("inf"))
                asyncio.get_running_loop().call_later(1, *renewal)
