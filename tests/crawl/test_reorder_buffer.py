"""The reorder buffer and robots.txt, on a clock that the test winds."""

import asyncio

import pytest

from hivecrawl.core.limits import MIB
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.visits import HttpResponse, Visit
from hivecrawl.crawling.memory import Memory
from hivecrawl.crawling.postorder import Postorder
from hivecrawl.crawling.reorder_buffer import ReorderBuffer
from hivecrawl.crawling.robots_files import RobotsFiles, RobotsKey
from hivecrawl.crawling.spill_buffer import SpillBuffer

URL = "http://a.test/page"
KEY = RobotsKey("http://a.test", "hivecrawl")


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def visits(count):
    return [Visit(f"http://a.test/{rank}", rank=rank) for rank in range(count)]


def response(status=200, body=b"", **headers):
    return HttpResponse(status, list(headers.items()), body, 0, [])


def buffer_of(memory, clock=float):
    return ReorderBuffer(memory, [2, 4, 8], lambda url: 0, clock)


def test_bodies_wait_behind_a_slow_page_on_disk_and_leave_in_small_batches():
    memory = Memory(4 * MIB)
    memory.batch_bytes, buffer = MIB, buffer_of(memory)
    slow, *films = buffer.add(visits(6))
    for film in films:
        film.response = response(body=bytes([film.rank]) * 400_000)
        buffer.end(film)
    assert memory.idle.used == 2 * 400_000
    assert buffer.take_ready().visits == []
    buffer.end(slow)
    assert buffer.take_ready().visits == [slow, *films[:3]]
    assert buffer.is_pressing
    assert buffer.take_ready().visits == films[3:]
    assert [film.response.body for film in films] == [bytes([n]) * 400_000 for n in range(1, 6)]
    assert memory.idle.used == 0


def test_postorder_is_the_same_from_disk():
    depths = [0, 1, 2, 2, 1]
    records = [{"depth": d, "markdown": str(n) * 600, "links": []} for n, d in enumerate(depths)]
    buffer = SpillBuffer(1000)
    arranged = Postorder(buffer).arrange(records, is_last=True)
    assert list(arranged) == [records[n] for n in (2, 3, 1, 4, 0)]
    assert buffer.used == 0


def test_a_url_that_is_retried_waits_longer_each_time():
    buffer = buffer_of(Memory(), clock := Clock())
    second_try, fourth_try = Visit("a", retries=1), Visit("b", retries=3)
    assert buffer.add([second_try, fourth_try]) == buffer.requested() == []
    due = []
    for clock.now in (1, 2, 7, 8):
        due.append(buffer.add([]))
    assert due == [[], [second_try], [], [fourth_try]]


def test_a_short_page_waits_for_those_after_it_but_not_for_ever():
    buffer = buffer_of(Memory(), clock := Clock())
    short, _ = buffer.add(visits(2))
    buffer.end(short, is_short=True)
    assert buffer.take_ready().visits == []
    clock.now = 3
    assert buffer.take_ready().visits == [short]


def robots_after(outcomes, steps):
    """The refusal at each (time, retries), and the URLs fetched."""
    clock, asked, left = Clock(), [], iter(outcomes)
    files = RobotsFiles(Memory(), clock)

    async def fetch(url):
        asked.append(url)
        return next(left)

    async def run():
        causes = []
        for clock.now, retries in steps:
            both = await asyncio.gather(*(files.get(KEY, fetch, retries) for _ in range(2)))
            causes.append((reason := both[1].refusal(URL)) and reason.cause)
        return causes

    return asyncio.run(run()), asked


def test_robots_txt_is_fetched_once_a_day():
    shut = response(body=b"User-agent: *\nDisallow: /")
    causes, asked = robots_after([response(), shut], [(0, 0), (86_000, 0), (87_000, 0)])
    assert (causes, len(asked)) == ([None, None, Cause.ROBOTS], 2)


@pytest.mark.parametrize("later", [(301, 0), (2, 1)])
@pytest.mark.parametrize("failure", [response(503), Reason(Cause.TIMEOUT)])
def test_a_failure_is_kept_for_minutes_or_until_a_later_try(failure, later):
    causes, _ = robots_after([failure, response(404)], [(0, 0), (1, 0), later])
    assert causes == [Cause.NO_ROBOTS, Cause.NO_ROBOTS, None]


def test_rules_that_were_dropped_still_hold_and_are_not_fetched_again():
    memory, asked = Memory(24_000), []
    files = RobotsFiles(memory)

    async def fetch(url):
        asked.append(url)
        return response(body=f"User-agent: *\nDisallow: /{url[7]}".encode())

    async def run():
        for host in "abcdef" * 2:
            robots = await files.get(RobotsKey(f"http://{host}.test", "hivecrawl"), fetch)
            assert [p for p in "abcdef" if robots.refusal(f"http://{host}.test/{p}")] == [host]

    asyncio.run(run())
    assert len(asked) == 6
    assert 0 < files.parsed_bytes <= 2000


def test_too_many_redirects_allow_everything():
    causes, asked = robots_after([response(302, Location="/again")] * 6, [(0, 0)])
    assert (causes, len(asked)) == ([None], 6)
