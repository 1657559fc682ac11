"""What a response means for a crawl, and when a stored one will do."""

import re
from collections.abc import Mapping
from functools import lru_cache
from http import HTTPStatus
from string import punctuation
from urllib.parse import quote

from hivecrawl.core import limits
from hivecrawl.core.pages import Hop, Link
from hivecrawl.core.policy.meta_refresh import refresh_link
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import resolve, without_credentials
from hivecrawl.core.visits import HttpResponse, Stored, Visit

REDIRECTS = (300, 301, 302, 303, 307, 308)
_PHRASES = {status.value: status.phrase for status in HTTPStatus}
_ABSENCES = {403: Cause.FORBIDDEN, 404: Cause.GONE, 410: Cause.GONE, 451: Cause.FORBIDDEN}
PERMANENT_REDIRECTS = (301, 308)
# They tell of one connection, or of the stored bytes. Many a 304 has its server's default type.
_NOT_UPDATED = {"connection", "keep-alive", "proxy-connection", "te", "trailer", "upgrade"}
_NOT_UPDATED |= {f"content-{name}" for name in ("type", "length", "encoding", "range", "md5")}
_NOT_UPDATED |= {"transfer-encoding", "content-digest", "etag"}
_WAITED_FOR = "x-hivecrawl-wait-for"
_CLOCKS = {"date", "age", "expires"}


def is_success(status: int) -> bool:
    return 200 <= status < 300 and status != 206  # a part of a page is not the page


def is_redirect(response: HttpResponse) -> bool:
    return response.status in REDIRECTS and response.header("location") is not None


def is_failure(response: HttpResponse) -> bool:
    """The answer tells nothing of what is at the URL."""
    return not (
        is_success(response.status) or is_redirect(response) or response.status in _ABSENCES
    )


def status_reason(status: int) -> Reason:
    detail = f"HTTP {status} {_PHRASES.get(status, '')}".strip()
    return Reason(_ABSENCES.get(status, Cause.STATUS), detail)


def redirect_target(url: str, response: HttpResponse) -> str | Reason:
    target = _named_in_header(url, response.header("location") or "")
    return target or Reason(Cause.REDIRECTS, "its Location is not a URL")


def refresh_by_header(url: str, response: HttpResponse, markdown: str) -> Link | None:
    def absolute(href: str) -> str | None:
        target = _named_in_header(url, href)
        return target and without_credentials(target)

    refresh = response.header("refresh")
    return refresh_link(url, refresh, absolute, markdown) if refresh else None


def _named_in_header(url: str, href: str) -> str | None:
    return resolve(url, quote(href.encode("latin-1"), safe=punctuation + " "))


def chain_refusal(hops: str) -> Reason | None:
    """Whether a URL reached by these hops may redirect once more."""
    if hops.endswith(Hop.REDIRECT * limits.REDIRECTS):
        return Reason(Cause.REDIRECTS, f"more than the limit of {limits.REDIRECTS} in a row")
    return None


def loop_through(url: str) -> Reason:
    return Reason(Cause.REDIRECTS, f"a loop through {url}")


@lru_cache(maxsize=256)
def expects_list(hops: str) -> bool:
    """A seed may turn out to be a sitemap or feed."""
    return hops.rstrip(Hop.REDIRECT)[-1:] in ("", Hop.LIST)


def reads_attachment(visit: Visit, attachments: bool) -> bool:
    """Whoever names a file, or a local folder with it, wants it read."""
    is_named = not visit.hops.strip(Hop.REDIRECT) or visit.url.startswith("file:")
    return attachments or is_named or visit.hops == Hop.RECHECK


def receive(visit: Visit, outcome: HttpResponse | Reason | None) -> None:
    """A stored response is used when it is fresh (None), confirmed, or the server fails."""
    visit.reason = visit.failure = visit.other_response = visit.nofollow = visit.document = None
    visit.response, visit.page, visit.source, visit.outlinks = None, None, "network", []
    stored = visit.stored
    if isinstance(outcome, Reason):
        fail(visit, outcome, None)
    elif stored and (outcome is None or confirms(stored.response, outcome)):
        visit.response = updated(stored.response, outcome) if outcome else stored.response
        visit.source, visit.page = "revalidated" if outcome else "cache", stored.page
    elif outcome and is_failure(outcome):
        fail(visit, status_reason(outcome.status), outcome)
    else:
        visit.response = outcome


def give_up(visit: Visit, reason: Reason) -> None:
    """It ends here, with no stored copy, since nothing more will judge its links."""
    visit.stored = None
    receive(visit, reason)


def stale_copy(visit: Visit, reason: Reason) -> Stored | None:
    stored = visit.stored
    return stored if stored and reason.leaves_doubt and not _is_absence(stored.response) else None


def fail(visit: Visit, reason: Reason, failed: HttpResponse | None) -> None:
    visit.reason, visit.other_response = reason, failed
    if stored := stale_copy(visit, reason):
        visit.response, visit.page, visit.source = stored.response, stored.page, "stale"
        visit.reason, visit.failure = None, reason


def confirms(stored: HttpResponse, answer: HttpResponse) -> bool:
    """Whether the answer is a 304 for the stored version (RFC 9111, 4.3.4).

    A server that goes by the date may send one with the ETag of a version that we lack.
    """
    tags = (response.header("etag") for response in (stored, answer))
    return answer.status == 304 and len({t.removeprefix("W/").strip('"') for t in tags if t}) < 2


def updated(stored: HttpResponse, not_modified: HttpResponse) -> HttpResponse:
    """A 304's headers replace the stored ones (RFC 9111, 3.2).

    The mere passing of time is no reason to write a response again.
    """
    names = {name.lower() for name, _ in not_modified.headers} - _NOT_UPDATED
    if all(not_modified.values(name) == stored.values(name) for name in names - _CLOCKS):
        return stored
    kept = [pair for pair in stored.headers if pair[0].lower() not in names]
    new = [pair for pair in not_modified.headers if pair[0].lower() in names]
    return stored._replace(headers=kept + new)


def repeated(stored: HttpResponse, answer: HttpResponse) -> HttpResponse:
    """For an answer with the stored body. If only time has passed, it is the stored response."""
    old, new = (
        (each.status, each.kept_as, [p for p in each.headers if p[0].lower() not in _CLOCKS])
        for each in (stored, answer)
    )
    return stored._replace(body=answer.body) if old == new else answer


def _is_absence(response: HttpResponse) -> bool:
    return response.status in _ABSENCES or response.kept_as == "absent"


def rendered(served: HttpResponse, html: bytes, waits: str = "") -> HttpResponse:
    """It has no validators: what scripts fetch can change while their page does not."""
    headers = [("Content-Type", "text/html; charset=utf-8")]
    headers += [("X-Robots-Tag", value) for value in served.values("x-robots-tag")]
    headers += [("Refresh", value) for value in served.values("refresh")]
    headers += [(_WAITED_FOR, quote(waits))] if waits else []
    return served._replace(headers=headers, body=html, kept_as="made")


def scripted_redirect(served: HttpResponse, url: str) -> HttpResponse:
    return served._replace(status=302, headers=[("Location", url)], body=b"", kept_as="made")


def awaits_rendering(stored: Stored, render: str, waits: str = "") -> bool:
    """Whether a page was stored without the browser that it may now need, or waited otherwise."""
    response, page = stored.response, stored.page
    if render == "never" or not is_success(response.status):
        return False
    if response.kept_as == "made":
        return (response.header(_WAITED_FOR) or "") != quote(waits)
    if page is None or page.needs_scripts:
        return True
    return render == "always" and page.kind == "page" and page.format == "html"


def is_fresh(stored: Stored, expire_seconds: float, now: float) -> bool:
    """Only a page or a permanent redirect is used without asking."""
    response = stored.response
    lasts = is_success(response.status) or response.status in PERMANENT_REDIRECTS
    is_blank = stored.page and stored.page.is_blank
    if not lasts or is_blank or _is_absence(response) or "*" in _varies_on(response):
        return False
    return 0 <= now - stored.checked_at < expire_seconds


def is_for_us(stored: Stored, credentials: str, headers: Mapping[str, str]) -> bool:
    """Whether it answered a request like ours. Bodies are stored decompressed."""
    then = {name.lower(): value for name, value in stored.response.request_headers}
    now = {name.lower(): value for name, value in headers.items()}
    names = _varies_on(stored.response) & then.keys() - {"accept-encoding"}
    return stored.credentials == credentials and all(then[name] == now.get(name) for name in names)


def _varies_on(response: HttpResponse) -> set[str]:
    return {name.strip().lower() for value in response.values("vary") for name in value.split(",")}


def validators(response: HttpResponse) -> dict[str, str]:
    """The headers that ask a server whether a stored answer still holds."""
    names = {"If-None-Match": "etag", "If-Modified-Since": "last-modified"}
    found = {asked: response.header(given) or "" for asked, given in names.items()}
    usable = {name: value for name, value in found.items() if re.fullmatch("[ -~]+", value)}
    return usable if is_success(response.status) else {}
