"""Workers that hang or die."""

import asyncio

import psutil
import pytest

from hivecrawl.core.pages import ExtractOptions
from hivecrawl.extraction.jobs import Job
from hivecrawl.workers.byte_semaphore import ByteSemaphore
from hivecrawl.workers.pool import Pool
from tests.support.bad_jobs import Fatal, Swelling
from tests.support.runs import is_alive

pytestmark = pytest.mark.slow

JOB = Job(b"Some words.", "http://127.0.0.1/a.txt", "text/plain", ExtractOptions(), "L", False)


def after(mishap, seconds):
    """Two results from a pool whose worker has had a mishap."""

    async def run():
        limits = iter([seconds, 60, 60])
        pool, before = Pool(1, lambda _: asyncio.timeout(next(limits))), psutil.Process().children()
        await pool.warm_up()
        (worker,) = set(psutil.Process().children()) - set(before)
        mishap(worker)
        results = [await pool.read(JOB), await pool.read(JOB)]
        await pool.close()
        assert not any(map(is_alive, set(psutil.Process().children()) - set(before)))
        return results

    return asyncio.run(run())


def test_a_worker_that_hangs_costs_one_page():
    first, second = after(psutil.Process.suspend, 1)
    assert str(first) == "unreadable: reading took over the limit of 20 s"
    assert second.markdown.strip() == "Some words."


def test_a_worker_that_is_killed_costs_nothing():
    results = after(psutil.Process.kill, 60)
    assert [result.markdown.strip() for result in results] == ["Some words."] * 2


def test_of_workers_that_together_grow_too_large_one_starts_again(tmp_path):
    async def run():
        pool, job = Pool(2, asyncio.timeout, ByteSemaphore(2**20)), Swelling(tmp_path / "log", JOB)
        results = await asyncio.gather(pool.read(job), pool.read(job))
        await pool.close()
        return results

    assert [result.markdown.strip() for result in asyncio.run(run())] == ["Some words."] * 2


def test_a_bad_page_in_a_batch_costs_only_itself():
    bodies = [b"<p>One.", Fatal(b"<p>Two."), b"<p>Three."]

    async def run():
        pool = Pool(1, asyncio.timeout)
        jobs = (JOB._replace(body=body, content_type="text/html") for body in bodies)
        results = await asyncio.gather(*map(pool.read, jobs))
        await pool.close()
        return results

    one, two, three = asyncio.run(run())
    assert (one.markdown, three.markdown) == ("One.", "Three.")
    assert str(two) == "unreadable: it ended the process that was reading it"
