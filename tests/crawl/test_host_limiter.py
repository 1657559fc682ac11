"""Politeness on a clock that the test winds, so nothing waits."""

import asyncio
from itertools import pairwise

import pytest

from hivecrawl.core.policy.backoff import Backoff, retry_after_seconds
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.crawling.host_limiter import HostLimiters, RefusedError


class Clock:
    now = 0.0

    def __call__(self):
        return self.now

    async def sleep(self, seconds):
        self.now += max(seconds, 1e-6)
        await asyncio.sleep(0)


def send_times(answers, delay=0.3, connect_seconds=0, crawl_delay=0.01):
    """When each request is sent, given each one's status and Retry-After."""
    clock, times = Clock(), []
    limiters = HostLimiters(delay, 3, None, clock, clock.sleep)
    limiters.backoff("a.org").obey_crawl_delay(crawl_delay)

    async def fetch(status, retry_after):
        permit = await limiters.enter("a.org", lambda: True)
        if not times:
            await clock.sleep(connect_seconds)
        times.append(clock())
        permit.sent()
        permit.answered(status, retry_after)
        permit.leave()

    async def fetch_all():
        await asyncio.gather(*(fetch(*answer) for answer in answers))

    asyncio.run(fetch_all())
    return [round(after - before, 3) for before, after in pairwise(times)]


def test_the_delay_counts_from_sending_however_slow_the_connection():
    assert send_times([(200, 0)] * 3, connect_seconds=5) == [0.3, 0.3]


@pytest.mark.parametrize(("crawl_delay", "gap"), [(0.1, 0.3), (10, 10)])
def test_a_crawl_delay_only_raises_the_delay(crawl_delay, gap):
    assert send_times([(200, 0)] * 2, crawl_delay=crawl_delay) == [gap]


def test_retry_after_holds_the_whole_host():
    assert send_times([(429, 60), (200, 0), (200, 0)]) == [60, 0.3]


def test_a_failing_host_is_backed_off_until_it_answers():
    gaps = send_times([(503, 0)] * 7 + [(200, 0)] * 2, delay=0.01)
    assert gaps == [0.1, 0.2, 0.4, 0.8, 1.6, 2, 2, 0.01]


@pytest.mark.parametrize(
    ("answers", "crawl_delay", "words"),
    [
        ([(200, 0)], 86400, "Crawl-delay of 86400 s"),
        ([(503, 3600), (200, 0)], 0, "Retry-After of 3600 s"),
        ([(None, 0)] * 41, 0, "40 requests in a row"),
    ],
)
def test_a_host_is_given_up(answers, crawl_delay, words):
    with pytest.raises(RefusedError, match=words):
        send_times(answers, crawl_delay=crawl_delay)


def test_broken_pages_do_not_cost_their_host():
    backoff = Backoff(0)
    for _ in range(500):
        backoff.answered(500, 0, 0)
    assert backoff.given_up is None


@pytest.mark.parametrize(
    ("value", "seconds"), [("5", 5), ("Thu, 01 Jan 1970 00:01:40 GMT", 90), ("soon", 0), ("-1", 0)]
)
def test_retry_after_values(value, seconds):
    assert retry_after_seconds(value, None, 10) == seconds


def test_a_date_in_retry_after_is_read_against_the_servers_clock():
    then, date = "Thu, 01 Jan 2099 00:00:30 GMT", "Thu, 01 Jan 2099 00:00:00 GMT"
    assert retry_after_seconds(then, date, 10) == 30


def test_a_host_that_stays_down_is_waited_for_only_once():
    backoff, busy = Backoff(0), Reason(Cause.STATUS)
    assert [backoff.retries_later(busy, 503, left) for left in (2, 1, 0, 2)] == [
        True,
        True,
        False,
        False,
    ]
    backoff.answered(200, 0, 0)
    assert backoff.retries_later(busy, 503, 2)
    assert not backoff.retries_later(busy, 500, 2)
    assert not Backoff(0).retries_later(Reason(Cause.NO_ROBOTS), None, 2)  # it never answered


def test_a_long_delay_of_one_crawl_does_not_bind_another(tmp_path):
    clock = Clock()

    async def fetch(delay):
        limiters = HostLimiters(delay, 1, tmp_path, clock, clock.sleep)
        permit = await limiters.enter("a.org", lambda: True)
        permit.sent()  # and its process ends with no answer

    asyncio.run(fetch(3600))
    asyncio.run(fetch(0.3))
    assert 0.3 <= clock.now < 2


def test_the_one_queue_of_a_serial_crawl_rests_for_all_its_hosts():
    clock = Clock()
    leaving, taking = (
        HostLimiters(0.3, 1, None, clock),
        HostLimiters(0.3, 1, None, clock, clock.sleep),
    )
    leaving.backoff("a.org").obey_crawl_delay(4)
    taking.rest("", leaving.rests([""])[""])
    asyncio.run(taking.enter("a.org", lambda: True))
    assert clock.now == pytest.approx(4)
