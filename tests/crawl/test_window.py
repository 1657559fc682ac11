"""The window and robots.txt, on a clock that the test winds."""

import asyncio

import pytest

from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.visits import Capture, Visit
from hivecrawl.crawling.plan import make_plan
from hivecrawl.crawling.robots_files import RobotsFiles
from hivecrawl.crawling.session import Session
from hivecrawl.crawling.window import Window

URL = "http://a.test/page"


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def visits(count):
    return [Visit(f"http://a.test/{rank}", rank=rank) for rank in range(count)]


def capture(status=200, body=b"", **headers):
    return Capture(status, list(headers.items()), body, 0, [])


def test_large_bodies_do_not_pile_up_behind_a_slow_page(tmp_path):
    session = Session(make_plan({"url": URL, "project": tmp_path}), 1, print)
    slow, *films, last = session.window.add(visits(5), [])
    session.downloading.add(slow.url)
    allowed = []
    for film in films:
        film.capture = capture(body=bytes(30 * 2**20))
        session.report(film)
        allowed.append(session.may_send(last))
    assert allowed == [True, True, False]
    session.downloading.clear()  # it may itself be waiting for the gate
    assert session.may_send(last)


def test_a_url_that_was_put_off_waits_longer_each_time():
    window = Window(clock := Clock())
    second_try, fourth_try = Visit("a", holds=1), Visit("b", holds=3)
    assert window.add([second_try, fourth_try], [2, 4, 8]) == window.requested() == []
    due = []
    for clock.now in (1, 2, 7, 8):
        due.append(window.add([], [2, 4, 8]))
    assert due == [[], [second_try], [], [fourth_try]]


def test_a_short_page_waits_for_those_after_it_but_not_for_ever():
    window = Window(clock := Clock())
    short, _ = window.add(visits(2), [])
    window.report(short, is_short=True)
    assert window.take_ready() == []
    clock.now = 3
    assert window.take_ready() == [short]


def robots_after(outcomes, steps):
    """The refusal at each (time, holds), and the URLs fetched."""
    clock, asked, left = Clock(), [], iter(outcomes)
    files = RobotsFiles("hivecrawl", clock)

    async def fetch(url):
        asked.append(url)
        return next(left)

    async def run():
        causes = []
        for clock.now, holds in steps:
            both = await asyncio.gather(*(files.for_url(URL, fetch, holds) for _ in range(2)))
            causes.append((reason := both[1].refusal(URL)) and reason.cause)
        return causes

    return asyncio.run(run()), asked


def test_robots_txt_is_fetched_once_a_day():
    shut = capture(body=b"User-agent: *\nDisallow: /")
    causes, asked = robots_after([capture(), shut], [(0, 0), (86_000, 0), (87_000, 0)])
    assert (causes, len(asked)) == ([None, None, Cause.ROBOTS], 2)


@pytest.mark.parametrize("later", [(301, 0), (2, 1)])
@pytest.mark.parametrize("failure", [capture(503), Reason(Cause.TIMEOUT)])
def test_a_failure_is_kept_for_minutes_or_until_a_later_try(failure, later):
    causes, _ = robots_after([failure, capture(404)], [(0, 0), (1, 0), later])
    assert causes == [Cause.NO_ROBOTS, Cause.NO_ROBOTS, None]


def test_too_many_redirects_allow_everything():
    causes, asked = robots_after([capture(302, Location="/again")] * 6, [(0, 0)])
    assert (causes, len(asked)) == ([None], 6)
