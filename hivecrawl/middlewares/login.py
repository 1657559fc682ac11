"""Sign in before the first page, and again when the session ends. Loaded only with `login`."""

from collections.abc import AsyncIterator
from functools import partial
from typing import Any, NamedTuple

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from hivecrawl.core import limits
from hivecrawl.core.policy import http_rules
from hivecrawl.core.reasons import Reason
from hivecrawl.core.urls.parts import split
from hivecrawl.core.visits import HttpResponse, Visit
from hivecrawl.crawling.control import ABANDONED
from hivecrawl.crawling.session import Doubt, Session
from hivecrawl.crawling.sign_in import Answer, Outgoing
from hivecrawl.messages import (
    Refused,
    give_room_back,
    header_text,
    plain_request,
    reason_for,
    spider_of,
    take_room,
    visit_of,
)
from hivecrawl.middlewares.base import Middleware
from hivecrawl.middlewares.cookies import add_cookies

_BYTES_HELD = limits.MIB // 4  # a larger body waits for its check in the spill buffer


class _Held(NamedTuple):
    doubt: Doubt
    head: Response


class LoginMiddleware(Middleware):
    """It stands between the cache and the network, so the cache sees only what counts."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        spider = spider_of(crawler)
        self._context, self._memory = spider.context, spider.memory
        self.session = Session(spider.context, spider.control, self._send)

    async def process_request(self, request: Request) -> Request | Response | None:
        if not (visit_of(request) and self._context.trust.has_account(request.url)):
            return None
        if held := request.meta.pop("held", None):
            return await self._resume(request, held)
        give_room_back(self._memory, request)  # of an answer that led to this retry
        if not await self.session.open():
            raise Refused(ABANDONED)
        if self._context.cookies.has_session(request.url):
            request.meta["on_turn"] = partial(self._use_newest_cookies, request)
        return None

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if not request.meta.pop("is_in_session", False) or "stored" in response.flags:
            return response
        answer = Answer(request.url, _plain(response), self.options.login or "")
        doubt = self.session.doubt(request.url, request.meta["session"], answer)
        del answer  # its tree is many times the size of the page
        if doubt is None:
            return response
        # The check may queue behind downloads that wait for this room.
        give_room_back(self._memory, request)
        if len(response.body) > _BYTES_HELD:
            return self._hold(request, response, doubt)
        if not await self._counts(request, response, doubt):
            return request.replace()
        await take_room(self._memory, request, len(response.body))
        return response

    def _use_newest_cookies(self, request: Request) -> None:
        """The session may have changed while the request waited for its host."""
        add_cookies(request, self._context.cookies)
        request.meta["is_in_session"] = True

    def _hold(self, request: Request, response: Response, doubt: Doubt) -> Request:
        """Scrapy keeps a response until we return, so it comes back with the request."""
        head = response.replace(body=b"")
        head.headers.pop("Set-Cookie", None)
        self._memory.idle.append(head, response.body)
        return request.replace(meta=request.meta | {"held": _Held(doubt, head)})

    async def _resume(self, request: Request, held: _Held) -> Request | Response:
        idle = self._memory.idle
        try:
            if not await self._counts(request, held.head, held.doubt):
                return request.replace()
            await take_room(self._memory, request, idle.size_of(held.head))
            return held.head.replace(body=idle.read(held.head))
        finally:
            idle.drop(held.head)

    async def _counts(self, request: Request, response: Response, doubt: Doubt) -> bool:
        verdict = await self.session.settle(doubt)
        if isinstance(verdict, Reason):
            raise Refused(verdict)
        # A site that swaps its session's cookie may have taken this request for a stranger's.
        is_suspect = response.status != 304 and (response.status >= 300 or _is_html(response))
        if verdict and is_suspect and not request.meta.get("was_repeated"):
            sent = request.headers.get("Cookie")
            add_cookies(request, self._context.cookies)
            request.meta["was_repeated"] = sent != request.headers.get("Cookie")
            return not request.meta["was_repeated"]
        return verdict

    async def _send(self, outgoing: Outgoing) -> HttpResponse | Reason:
        """The response is not masked, since it is never stored."""
        url, jar, meta = outgoing.url, outgoing.jar, dict[str, Any]()
        meta |= {"first_bytes": limits.SIGN_IN_BYTES, "holder": object(), "dont_cache": True}
        meta |= {"dont_obey_robotstxt": not outgoing.is_check, "jar": jar}
        if self._context.trust.tokens.seed_request(url):
            meta["for_visit"] = Visit(url)  # so that the seed's token is sent
        request = plain_request(url, self._context, **meta)
        if outgoing.form is not None:
            request = request.replace(method="POST", body=outgoing.form)
            request.meta["dont_retry"] = True
            request.headers["Content-Type"] = "application/x-www-form-urlencoded"
            request.headers.update({"Origin": split(url).origin, "Referer": outgoing.form_url})
        if jar is None:
            request.meta["on_turn"] = partial(self._begin_check, request)
        try:
            return _plain(await self.crawler.engine.download_async(request))
        except Exception as error:
            return reason_for(error, request, self.crawler)
        finally:
            give_room_back(self._memory, request)

    def _begin_check(self, request: Request) -> None:
        add_cookies(request, self._context.cookies)
        self.session.note_sending()


class RenderedLoginMiddleware(Middleware):
    """A page's scripts fetch after the page itself has counted, so the session is checked again."""

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        async for item in result:
            request = response.request
            if request and isinstance(item, Visit) and not await self._counts(item, request):
                yield request.replace()
            else:
                yield item

    async def _counts(self, visit: Visit, request: Request) -> bool:
        login = self.crawler.get_downloader_middleware(LoginMiddleware)
        was_sent = request.meta.keys() >= {"on_turn", "session"}
        is_made = visit.source == "network" and visit.response and visit.response.kept_as == "made"
        if not (login and was_sent and (is_made or visit.reason)):
            return True
        if not (doubt := login.session.doubt(visit.url, request.meta["session"], None)):
            return True
        give_room_back(spider_of(self.crawler).memory, request)
        verdict = await login.session.settle(doubt)
        if isinstance(verdict, Reason):
            http_rules.give_up(visit, verdict)
        return verdict is not False


def _is_html(response: Response) -> bool:
    return "html" in (header_text(response.headers, "Content-Type") or "")


def _plain(response: Response) -> HttpResponse:
    names = ("Content-Type", "Location")
    headers = [(name, text) for name in names if (text := header_text(response.headers, name))]
    return HttpResponse(response.status, headers, response.body, 0, [])
