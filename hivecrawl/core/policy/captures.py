"""What an HTTP answer means for a crawl."""

import re
from collections.abc import Mapping
from http import HTTPStatus
from string import punctuation
from urllib.parse import quote

from hivecrawl.core import limits
from hivecrawl.core.media import may_be_list, may_be_textual
from hivecrawl.core.pages import Hop
from hivecrawl.core.reasons import Reason, Rule
from hivecrawl.core.urls.parts import resolve
from hivecrawl.core.visits import Answer, Stored, Ticket, Visit

_REDIRECTS = (300, 301, 302, 303, 307, 308)
_PHRASES = {status.value: status.phrase for status in HTTPStatus}
_ABSENCES = {403: Rule.FORBIDDEN, 404: Rule.GONE, 410: Rule.GONE, 451: Rule.FORBIDDEN}
PERMANENT_REDIRECTS = (301, 308)


def is_success(status: int) -> bool:
    return 200 <= status < 300 and status != 206  # a part of a page is not the page


def is_redirect(answer: Answer) -> bool:
    return answer.status in _REDIRECTS and answer.header("location") is not None


def is_failure(answer: Answer) -> bool:
    """The answer tells nothing of what is at the URL."""
    return not (is_success(answer.status) or is_redirect(answer) or answer.status in _ABSENCES)


def status_reason(status: int) -> Reason:
    detail = f"HTTP {status} {_PHRASES.get(status, '')}".strip()
    return Reason(_ABSENCES.get(status, Rule.STATUS), detail)


def redirect_target(url: str, answer: Answer) -> str | Reason:
    location = (answer.header("location") or "").encode("latin-1")
    target = resolve(url, quote(location, safe=punctuation + " "))
    return target or Reason(Rule.REDIRECTS, "its Location is not a URL")


def chain_refusal(hops: str) -> Reason | None:
    """Whether a URL reached by these hops may redirect once more."""
    if hops.endswith(Hop.REDIRECT * limits.REDIRECTS):
        return Reason(Rule.REDIRECTS, f"more than the limit of {limits.REDIRECTS} in a row")
    return None


def expects_list(hops: str) -> bool:
    """A seed may turn out to be a sitemap or feed."""
    return hops.rstrip(Hop.REDIRECT)[-1:] in ("", Hop.LIST)


def wants_body(ticket: Ticket, content_type: str | None, assets: bool) -> bool:
    if assets or may_be_textual(content_type):
        return True
    return expects_list(ticket.hops) and may_be_list(ticket.url, content_type)


def is_enough(ticket: Ticket, stored: Answer, assets: bool) -> bool:
    """A body that an earlier crawl refused at its headers may be wanted now."""
    if stored.whole or not is_success(stored.status):
        return True
    return not wants_body(ticket, stored.header("content-type"), assets)


def visit_from(ticket: Ticket, outcome: Answer | Reason) -> Visit:
    """A stored answer stands in when the server confirms it, or fails."""
    stored = ticket.stored
    if isinstance(outcome, Reason):
        answer, reason = None, outcome
    elif stored and outcome.status == 304:
        return Visit(ticket, _updated(stored.answer, outcome), "revalidated", stored.reading)
    elif is_failure(outcome):
        answer, reason = outcome, status_reason(outcome.status)
    else:
        return Visit(ticket, outcome)
    return stand_in(ticket, reason, answer) or Visit(ticket, reason=reason, other_answer=answer)


def _updated(stored: Answer, not_modified: Answer) -> Answer:
    """A 304 may bring newer values of the headers that say nothing of the body's bytes."""
    headers = stored.headers
    for name in ("etag", "last-modified", "x-robots-tag"):
        if (values := not_modified.values(name)) and values != stored.values(name):
            kept = [pair for pair in headers if pair[0].lower() != name]
            headers = kept + [(name.title(), value) for value in values]
    return stored._replace(headers=headers)


def stand_in(ticket: Ticket, reason: Reason, failed: Answer | None) -> Visit | None:
    stored = ticket.stored
    if not (reason.leaves_doubt and stored) or _is_absence(stored.answer):
        return None
    return Visit(
        ticket, stored.answer, "stale", stored.reading, failure=reason, other_answer=failed
    )


def _is_absence(answer: Answer) -> bool:
    return answer.status in _ABSENCES or answer.kept_as == "absent"


def rendered(served: Answer, html: bytes) -> Answer:
    """It has no validators: what scripts fetch can change while their page does not."""
    headers = [("Content-Type", "text/html; charset=utf-8")]
    headers += [("X-Robots-Tag", value) for value in served.values("x-robots-tag")]
    return served._replace(headers=headers, body=html, kept_as="made")


def scripted_redirect(served: Answer, url: str) -> Answer:
    return served._replace(status=302, headers=[("Location", url)], body=b"", kept_as="made")


def awaits_rendering(stored: Stored, render: str) -> bool:
    """Whether a page was stored without the browser, which it may now need."""
    answer, reading = stored.answer, stored.reading
    if render == "never" or answer.kept_as == "made" or not is_success(answer.status):
        return False
    if reading is None or reading.page.needs_scripts:
        return True
    return render == "always" and reading.kind == "page" and reading.page.format == "html"


def is_fresh(stored: Stored, expire_seconds: float, now: float) -> bool:
    """Only a page or a permanent redirect is used without asking."""
    answer = stored.answer
    lasts = is_success(answer.status) or answer.status in PERMANENT_REDIRECTS
    if not lasts or _is_absence(answer) or "*" in _varies_on(answer):
        return False
    return 0 <= now - stored.checked_at < expire_seconds


def is_for_us(stored: Stored, credentials: str, headers: Mapping[str, str]) -> bool:
    """Whether it answered a request like ours. Bodies are stored decompressed."""
    then = {name.lower(): value for name, value in stored.answer.request_headers}
    now = {name.lower(): value for name, value in headers.items()}
    names = _varies_on(stored.answer) & then.keys() - {"accept-encoding"}
    return stored.credentials == credentials and all(then[name] == now.get(name) for name in names)


def _varies_on(answer: Answer) -> set[str]:
    return {name.strip().lower() for value in answer.values("vary") for name in value.split(",")}


def validators(answer: Answer) -> dict[str, str]:
    """The headers that ask a server whether a stored answer still holds."""
    names = {"If-None-Match": "etag", "If-Modified-Since": "last-modified"}
    found = {asked: answer.header(given) or "" for asked, given in names.items()}
    usable = {name: value for name, value in found.items() if re.fullmatch("[ -~]+", value)}
    return usable if is_success(answer.status) else {}
