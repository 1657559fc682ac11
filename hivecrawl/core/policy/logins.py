"""Whether a crawl with credentials is still signed in."""

import re
from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from hivecrawl.core import limits
from hivecrawl.core.pages import Hop, Link
from hivecrawl.core.policy.actions import mark_refusal, signs_out
from hivecrawl.core.reasons import Cause
from hivecrawl.core.urls.parts import host_key, is_web, split
from hivecrawl.core.visits import Visit

_SIGN_IN_URL = re.compile(
    r"^(?:login|sso)\.|[/+:](?:log|sign)[-_]?[io]n(?:\.\w+)?/?$", re.IGNORECASE
)


class Login(StrEnum):
    """What one answer shows of the session. The values are stored in projects."""

    ASKS = "asks to sign in"  # by a form, or a 401
    OFFERS_SIGN_OUT = "offers to sign out"
    LACKS_SIGN_OUT = "lacks sign-out"


def login_shown(visit: Visit, has_credentials: bool) -> Login | None:
    """What the visit shows of the session. A file or a server's error shows nothing."""
    failure, failed, page = visit.failure or visit.reason, visit.other_response, visit.page
    if (failure and failure.cause == Cause.SIGN_IN) or (failed and failed.status == 401):
        return Login.ASKS
    if not has_credentials or visit.failure:
        return None
    if page and page.kind == "page" and page.format == "html" and not visit.redirect:
        offers = offers_sign_out(visit.url, page.links)
        return Login.OFFERS_SIGN_OUT if offers else Login.LACKS_SIGN_OUT
    is_refused = visit.reason and visit.reason.cause == Cause.FORBIDDEN
    return Login.LACKS_SIGN_OUT if is_refused else None


def offers_sign_out(url: str, links: Iterable[Link]) -> bool:
    """Whether the page at `url` has a link that would end its own session."""
    host = host_key(url)
    return any(_is_sign_out(link.url, link.hop, host) for link in links)


@lru_cache(maxsize=4096)  # a site's menu comes again on every page
def _is_sign_out(url: str, hop: str, host: str) -> bool:
    if hop == Hop.SIGN_OUT:  # single sign-on may end on another host
        return bool(mark_refusal(url, Hop.SIGN_OUT, signed_in=True))
    return is_web(url) and host_key(url) == host and signs_out(url)


def expiry(forms: Sequence[str], checked: str | None, still_offers: bool | None) -> str | None:
    """The evidence that the session with one origin has expired, or None.

    `forms` are the documents that newly ask to sign in. `checked` is a page that offered to sign
    out, and `still_offers` whether it did so at the end of the run; None if that is unknown.
    One page may ask for the password again within a session, so a check outweighs one form.
    """
    if len(forms) > 1 or (forms and not still_offers):
        others = f", as do {len(forms) - 1:,} more" if len(forms) > 1 else ""
        return f"{forms[0]} now asks to sign in{others}"
    return f"{checked} no longer offers to sign out" if still_offers is False else None


# While a crawl that signs in by itself runs


class Shown(NamedTuple):
    """What a response shows of the session, before its page is read."""

    sign_outs: frozenset[str]  # the paths of its links and forms that sign out
    asks: bool  # to sign in: by a form, a redirect to one, or a 401
    is_page: bool  # it succeeded, and does not ask


class SessionPage(NamedTuple):
    """A page that differs with and without the session, and so can be asked whether that lasts."""

    url: str
    sign_outs: frozenset[str]  # that only a session is shown; if none, only a session gets the page

    def shows_session(self, shown: Shown) -> bool:
        return bool(self.sign_outs & shown.sign_outs) if self.sign_outs else shown.is_page


def session_page(
    url: str, inside: Shown, outside: Shown, common: frozenset[str]
) -> SessionPage | None:
    """Compare a page with and without the session. The sign-in page had the `common` sign-outs.

    Some sites have a hidden link to sign out on every page, which proves nothing.
    """
    own = inside.sign_outs - outside.sign_outs - common
    return SessionPage(url, own) if own or (inside.is_page and not outside.is_page) else None


def leads_to_sign_in(target: str, login: str) -> bool:
    """Whether a redirect's target is the sign-in page, or is named like one."""
    there, typed = split(target), split(login)
    has_query = set(typed.query.split("&")) - {""} <= set(there.query.split("&"))
    is_typed = there[:4] == typed[:4] and has_query and (typed.path != "/" or typed.query)
    return bool(is_typed or _SIGN_IN_URL.search(f"{there.host}{there.path}"))


def sign_in_refusal(times: Sequence[float], in_vain: int, now: float) -> str | None:
    """Why not to sign in again. The last `in_vain` of the earlier sign-ins gave no page."""
    if in_vain >= limits.SIGN_INS_IN_VAIN:
        return f"signing in {in_vain} times in a row gave no page"
    if sum(now - time < 60 * limits.SIGN_IN_MINUTES for time in times) >= limits.SIGN_INS:
        return f"the limit is {limits.SIGN_INS} sign-ins in {limits.SIGN_IN_MINUTES} minutes"
    return None
