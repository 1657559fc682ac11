"""With revalidate=sitemap: which pages their dates excuse from a request, and which test that."""

import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import inf

from hivecrawl.core.fingerprint import content_hash
from hivecrawl.core.pages import Hop
from hivecrawl.core.policy import http_rules
from hivecrawl.core.policy.scope import is_seed
from hivecrawl.core.visits import Visit

TURNS = 20  # every page is in the sample of one run in this many
LEAST_SAMPLE = 10
_OF_A_SITEMAP = re.compile(
    f"({Hop.LATE}{Hop.LIST}|{Hop.LIST}[{Hop.LIST}{Hop.REDIRECT}])[{Hop.LIST}{Hop.REDIRECT}]*"
)


@dataclass
class DateReport:
    """What a run's dates were good for, for its summary."""

    excused: int = 0
    sampled: int = 0
    doubts: list[str] = field(default_factory=list)  # each host's reason to ask for everything


def is_sitemap(hops: str) -> bool:
    """Whether these are the hops of a sitemap that robots.txt names, or that a preset guesses."""
    return bool(_OF_A_SITEMAP.fullmatch(hops))


def is_excused(visit: Visit, now: float) -> bool:
    """Whether the server confirmed the stored page under today's date, after that date was over."""
    stored, date = visit.stored, visit.lastmod
    if not stored or date is None or stored.lastmod != date or stored.checked_at < date:
        return False
    if stored.is_stale or is_seed(visit.hops) or http_rules.expects_list(visit.hops):
        return False
    return http_rules.is_success(stored.response.status) and http_rules.is_fresh(stored, inf, now)


def sample_of(urls: Iterable[str], runs: range) -> list[str]:
    """The URLs whose turn falls in these runs, and as many of the next as a fair test needs."""
    waits = sorted(((zlib.crc32(url.encode()) - runs.start) % TURNS, url) for url in urls)
    due = sum(wait < len(runs) for wait, _ in waits)
    return [url for _, url in waits[: max(due, LEAST_SAMPLE)]]


def doubt_from(before: Visit, after: Visit) -> str | None:
    """Why a sampled page does not bear out its date. A new nonce or menu is no change."""
    failure = after.failure or after.reason
    if failure and failure.leaves_doubt:
        return f"could not be tested, since {after.url} failed ({failure})"
    if _content(before) != _content(after):
        return f"are wrong, since {after.url} has changed and its lastmod has not"
    return None


def _content(visit: Visit) -> object:
    page = None if visit.redirect else visit.page
    return page and (content_hash(visit.url, page.title, page.markdown), page.kind)
