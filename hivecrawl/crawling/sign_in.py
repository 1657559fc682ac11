"""Fill in a site's sign-in form, send it once, and find a page that shows the session."""

import time
from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import NamedTuple

from hivecrawl.core import limits
from hivecrawl.core.cookies import Jar
from hivecrawl.core.errors import CrawlError
from hivecrawl.core.policy import http_rules
from hivecrawl.core.policy.actions import action_refusal
from hivecrawl.core.policy.logins import SessionPage, Shown, leads_to_sign_in, session_page
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import clean, host_key, is_web, split
from hivecrawl.core.urls.secrets import Mask, hide
from hivecrawl.core.visits import HttpResponse
from hivecrawl.crawling.context import RequestContext
from hivecrawl.extraction.html.sign_in_pages import SignInForm, SignInPage

_USE_COOKIES = "sign in with a browser, and give its cookies with --cookies FILE"
_LONGEST_MESSAGE = 300
_KEEP_THE_FORM = (307, 308)


class Outgoing(NamedTuple):
    url: str
    jar: Jar | None = None  # in place of the crawl's own
    form: bytes | None = None  # which is then sent by POST
    form_url: str = ""
    is_check: bool = False  # the user did not name it, so the rules for links hold


Send = Callable[[Outgoing], Awaitable[HttpResponse | Reason]]


class Answer:
    """A response, as far as it bears on the session."""

    def __init__(self, url: str, response: HttpResponse, login: str) -> None:
        self.url, self.status = url, response.status
        self.page = SignInPage(response.body, url, response.header("content-type"))
        is_redirect = http_rules.is_redirect(response)
        target = http_rules.redirect_target(url, response) if is_redirect else None
        self.target = clean(target) if isinstance(target, str) and is_web(target) else None
        self.is_failure = http_rules.is_failure(response) and self.status not in (304, 401)
        self._is_sent_away = bool(self.target and leads_to_sign_in(self.target, login))

    @cached_property
    def shown(self) -> Shown:
        page = self.page
        has_form = page.form is not None or page.stands_in == Cause.SIGN_IN
        asks = self.status == 401 or self._is_sent_away or has_form
        is_page = http_rules.is_success(self.status) and not (asks or page.stands_in)
        return Shown(page.sign_outs, asks, is_page)

    @property
    def reason(self) -> Reason:
        return http_rules.status_reason(self.status)


class SignIn:
    """Each attempt has a new jar, so that no answer to the dead session can spoil it."""

    def __init__(self, context: RequestContext, send: Send) -> None:
        self._context, self._send, self._options = context, send, context.options
        self._login = context.options.login or ""
        self._origin = split(self._login).origin

    async def run(self, known_private: str | None) -> SessionPage | None:
        """Raises CrawlError if it fails. None if it seems to work, but no page shows that."""
        jar = Jar(time.time, self._context.cookies.from_file(self._login))
        asked = answer = self._needed(await self.get(Outgoing(self._login, jar)))
        if form := asked.page.form:
            self._check(form, asked.url)
            answer = await self._submit(form, asked.url, jar)
        elif not (self._options.cookies and asked.shown.sign_outs):  # the file's session holds
            raise self._failure(self._why_no_form(asked))
        if answer.page.asks_for_code:
            raise self._failure(f"the site asks for a second factor; {_USE_COOKIES}")
        self._context.cookies.begin_session(jar.cookies)
        seeds = self._seeds_with_session(asked, answer)
        common = asked.shown.sign_outs if form else frozenset()
        landing = None if form and answer.url == clean(form.action) else answer.url
        private = [*filter(None, [known_private]), seeds[0]]
        others = [url for url in (landing, f"{self._origin}/") if url]
        refused = answer.shown.asks or answer.is_failure or bool(answer.page.new_error(asked.page))
        refused = refused or self._is_diverted(answer) or (answer.status == 403 and not landing)
        found, seed_asks = await self._find_session_page(private, others, common)
        is_proved = found and (found.sign_outs or found.url in private)
        if not is_proved and (refused or seed_asks):
            raise self._failure(self._site_says(asked, answer))
        return found

    async def get(self, outgoing: Outgoing) -> Answer | Reason:
        """Follows redirects among the origins that the user named."""
        answer = await self._once(outgoing)
        for _ in range(limits.REDIRECTS):
            if isinstance(answer, Reason) or not self._may_follow(answer.target):
                break
            url = answer.target or ""
            if outgoing.is_check and action_refusal(url, signed_in=True):
                break
            further = await self._once(outgoing._replace(url=url))
            if isinstance(further, Reason) and further.cause == Cause.ROBOTS:
                break  # as is usual for a sign-in page
            answer = further
        return answer

    async def _once(self, outgoing: Outgoing) -> Answer | Reason:
        response = await self._send(outgoing)
        if isinstance(response, Reason):
            return response
        return Answer(outgoing.url, response, self._login)

    def _may_follow(self, url: str | None) -> bool:
        return bool(url and self._context.trust.has_account(url))

    def _check(self, form: SignInForm, url: str) -> None:
        if split(url).origin != self._origin:
            raise self._failure(self._elsewhere(url))
        if not is_web(form.action) or not form.is_posted:
            raise self._failure(f"its form is not sent by POST, or needs a script; {_USE_COOKIES}")
        if (origin := split(form.action).origin) != self._origin:
            told = f"its form would send the password to {origin}, which is not the URL's origin"
            raise self._failure(f"{told}; give --login a page there, or {_USE_COOKIES}")
        if form.user and not self._options.login_user:
            raise self._failure("its form asks for a user; give --login-user NAME")

    async def _submit(self, form: SignInForm, form_url: str, jar: Jar) -> Answer:
        """A 307 or 308 asks for the same request at another URL, which must be of this origin."""
        body = form.filled(self._options.login_user, self._options.login_password or "")
        url, paths = clean(form.action), set[str]()
        while True:
            answer = self._needed(await self._once(Outgoing(url, jar, body, form_url)))
            paths.add(split(url).path)
            url = answer.target or ""
            if self._is_diverted(answer):
                return answer
            is_repeated = answer.status in _KEEP_THE_FORM and url
            if not is_repeated or split(url).path in paths or len(paths) > limits.SIGN_IN_REDIRECTS:
                break
        if not self._may_follow(url):
            return answer
        landing = await self.get(Outgoing(url, jar))
        return answer if isinstance(landing, Reason) else landing

    def _is_diverted(self, answer: Answer) -> bool:
        target = answer.target if answer.status in _KEEP_THE_FORM else None
        return bool(target and split(target).origin != self._origin)

    def _seeds_with_session(self, asked: Answer, answer: Answer) -> list[str]:
        """A seed for each origin that gets the session, those of the form's own host first."""
        trust, cookies = self._context.trust, self._context.cookies
        seeds = [url for url in trust.first_seeds if cookies.has_session(url)]
        own = [url for url in trust.first_seeds if host_key(url) == host_key(self._login)]
        if not cookies.has_session(self._login) and not seeds:
            raise self._failure(self._site_says(asked, answer))
        if not (seeds or own):
            raise self._failure(f"it gives no cookie for the seeds' hosts; {_USE_COOKIES}")
        return sorted(seeds or own, key=lambda url: url not in own)

    async def _find_session_page(
        self, private: list[str], others: list[str], common: frozenset[str]
    ) -> tuple[SessionPage | None, bool]:
        """Compare pages with and without the session. Also says if a seed still asks to sign in."""
        best, asks = None, False
        for url in dict.fromkeys(private + others):
            if not self._may_follow(url) or action_refusal(url, signed_in=True):
                continue
            inside = await self.get(Outgoing(url, is_check=True))
            if isinstance(inside, Reason):
                continue
            asks |= inside.shown.asks and url == private[-1]
            if inside.shown.sign_outs - common or (inside.shown.is_page and not best):
                outside = await self.get(Outgoing(url, Jar(time.time), is_check=True))
                if isinstance(outside, Answer) and not outside.is_failure:
                    found = session_page(url, inside.shown, outside.shown, common)
                    if found and found.sign_outs:
                        return found, asks
                    best = best or found
        return best, asks

    def _needed(self, answer: Answer | Reason) -> Answer:
        if isinstance(answer, Reason):
            raise self._failure(str(answer))
        return answer

    def _why_no_form(self, answer: Answer) -> str:
        if answer.target and not self._may_follow(answer.target):
            return self._elsewhere(answer.target)
        if not http_rules.is_success(answer.status):
            return f"it answers {answer.reason.detail}"
        return f"it has no form with one password field; if a script makes that, {_USE_COOKIES}"

    def _elsewhere(self, url: str) -> str:
        return (
            f"it leads to {url.partition('?')[0]}, and the password goes only to the origin that"
            f" you named; give --login that page if you trust it, or {_USE_COOKIES}"
        )

    def _site_says(self, asked: Answer, answer: Answer) -> str:
        if self._is_diverted(answer):
            return self._elsewhere(answer.target or "")
        if message := answer.page.message(asked.page):
            mask = Mask("", self._options.login_password or "", "***")
            shown = hide(message.encode(), [mask]).decode()
            return f'the site says "{shown[:_LONGEST_MESSAGE]}"'
        is_error = not (http_rules.is_success(answer.status) or answer.target)
        told = (
            f"the site answers {answer.reason.detail}" if is_error else "the site gave no session"
        )
        return f"{told}; check the user and the password"

    def _failure(self, why: str) -> CrawlError:
        return CrawlError(f"cannot sign in at {self._login}: {why}")
