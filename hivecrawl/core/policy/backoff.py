"""When a host may be asked next. The caller brings the time."""

import re
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime

from hivecrawl.core import limits
from hivecrawl.core.reasons import Cause, Reason

_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 2.0
_SECONDS_GIVEN_UP = 300
_AT_ONCE, _SMALL_MARGIN = 0.03, 0.01  # shares of the delay
_UNAVAILABLE = (None, 429, 502, 503, 504, *range(520, 525))  # None: no answer; 52x are a CDN's


def retry_after_seconds(value: str | None, server_date: str | None, epoch_now: float) -> float:
    """A date is read against the server's own clock, where it tells that."""
    text = (value or "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text):
        return float(text)
    then = _timestamp(text)
    return max(0, then - (_timestamp(server_date or "") or epoch_now)) if then else 0


def _timestamp(text: str) -> float | None:
    try:
        date = parsedate_to_datetime(text)
        return date.replace(tzinfo=date.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None


@dataclass
class Backoff:
    floor: float  # the user's delay, in seconds
    crawl_delay: float = 0
    last_sent: float = float("-inf")
    margin: float = 0  # added to the delay until the last request is answered
    latencies: tuple[float, ...] = ()  # of the last three answers
    paused_until: float = float("-inf")
    failures: int = 0  # in a row
    given_up: Reason | None = None
    given_up_until: float = float("-inf")  # for an engine that outlives one crawl
    has_answered: bool = False
    failed_retries: int = 0  # URLs that used all their retries, and still failed
    is_down: bool = False  # nothing has succeeded since the last of those

    @property
    def delay(self) -> float:
        return max(self.floor, self.crawl_delay)

    def wait(self, now: float) -> float:
        return max(0, self.last_sent + self.margin + self.delay - now, self.paused_until - now)

    def sent(self, now: float) -> None:
        """A server may see a request late, and then the next would seem to come too soon.

        A host that answers at once is given time to; one that never does gets a small margin.
        """
        share = 1 if min(self.latencies, default=0) < _AT_ONCE * self.delay else _SMALL_MARGIN
        self.last_sent, self.margin = now, share * self.delay

    def ended(self, sent_at: float, now: float) -> None:
        self.latencies = (*self.latencies[-2:], now - sent_at)
        if sent_at == self.last_sent:
            self.last_sent, self.margin = min(sent_at + self.margin, now), 0

    def pause(self, seconds: float, now: float) -> None:
        self.paused_until = max(self.paused_until, now + seconds)

    def obey_crawl_delay(self, seconds: float) -> None:
        if self._bearable(seconds, "Crawl-delay"):
            self.crawl_delay = max(self.crawl_delay, seconds)

    def answered(
        self, status: int | None, retry_after: float, now: float, is_retry: bool = False
    ) -> None:
        """Note an answer. A retried URL has already counted against its host."""
        self.has_answered |= status is not None
        if status is not None and status != 429 and status < 500:
            self.failures, self.is_down = 0, False
            return
        if not is_retry:
            self.failures += 1
            self.pause(min(_FIRST_PAUSE * 2 ** min(self.failures - 1, 9), _LONGEST_PAUSE), now)
        if self._bearable(retry_after, "Retry-After"):
            self.pause(retry_after, now)
        self.given_up_until = now + max(retry_after, _SECONDS_GIVEN_UP)
        # A 500 is the page's fault; the host's other pages may be fine.
        if self.failures >= limits.FAILURES_IN_A_ROW and status in _UNAVAILABLE:
            self.given_up = Reason(Cause.GIVEN_UP, f"{self.failures} requests in a row failed")

    def forgive(self, now: float) -> None:
        """Try a host again that was given up some time ago."""
        if self.given_up and now >= self.given_up_until:
            self.given_up, self.failures = None, 0

    def retries_later(
        self, failure: Reason, status: int | None, retries_left: int, is_list: bool = False
    ) -> bool:
        """Whether a failure may pass soon. A host that never answered is more likely mistyped."""
        is_cut_off = failure.cause in (Cause.NETWORK, Cause.NO_ROBOTS) and self.has_answered
        is_busy = failure.cause == Cause.STATUS and (
            status in _UNAVAILABLE or (is_list and status == 500)
        )
        if not (is_cut_off or is_busy) or self.given_up:
            return False
        if retries_left <= 0:
            self.failed_retries, self.is_down = self.failed_retries + 1, True
        return not self.is_down and self.failed_retries < limits.FAILED_RETRIES

    def _bearable(self, seconds: float, source: str) -> bool:
        longest = max(limits.LONGEST_WAIT_SECONDS, self.floor)
        if seconds > longest:
            detail = f"its {source} of {seconds:.0f} s is over the limit of {longest:.0f} s"
            self.given_up = Reason(Cause.GIVEN_UP, f"{detail}, which a higher delay_ms raises")
        return seconds <= longest
