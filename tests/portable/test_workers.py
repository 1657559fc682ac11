"""The limits on a worker need nothing of the operating system."""

import asyncio
import socket
import sys

import psutil
import pytest

from hivecrawl.core import limits
from hivecrawl.core.pages import ExtractOptions
from hivecrawl.extraction.jobs import Job
from hivecrawl.workers.handle import Worker
from hivecrawl.workers.pool import Pool
from tests.support.bad_jobs import Brief, Greedy
from tests.support.runs import ROOT, is_alive, wait_until

pytestmark = pytest.mark.slow


def test_a_memory_bomb_costs_only_its_page(monkeypatch):
    monkeypatch.setattr(limits, "WORKER_BYTES", 300 * limits.MIB)  # the worker is not told
    good = Job(b"Some words.", "http://127.0.0.1/a.txt", "text/plain", ExtractOptions(), "L", False)

    async def run():
        pool = Pool(1, asyncio.timeout)
        results = [await pool.read(Greedy()), await pool.read(good)]
        await pool.close()
        return results

    first, second = asyncio.run(run())
    assert str(first) == "unreadable: it needs more memory than a worker has"
    assert second.markdown.strip() == "Some words."


def test_a_stuck_worker_does_not_outlive_a_killed_crawl(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    script = """if True:
        import asyncio
        from hivecrawl.workers.pool import Pool
        from tests.support.bad_jobs import Stuck
        asyncio.run(Pool(1, lambda _: asyncio.timeout(None)).read(Stuck()))"""
    crawl = psutil.Popen([sys.executable, "-c", script], cwd=tmp_path)
    wait_until((tmp_path / "begun").exists)
    family = crawl.children(recursive=True)
    crawl.kill()
    crawl.wait()
    assert family
    wait_until(lambda: not any(map(is_alive, family)))


def test_a_worker_that_rests_is_not_ended_by_its_last_alarm():
    async def run():
        pool = Pool(1, lambda _: asyncio.timeout(None))
        await pool.read(Brief())
        before = set(psutil.Process().children())
        await asyncio.sleep(2.3)
        assert all(map(is_alive, before - others))
        assert before - others
        await pool.close()

    others = set(psutil.Process().children())
    asyncio.run(run())


def test_a_socket_that_another_program_connected_to_is_refused(monkeypatch):
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.create_connection(listener.getsockname()),
        socket.create_connection(listener.getsockname()) as theirs,
        listener.accept()[0] as ours,
    ):

        async def start():
            monkeypatch.setattr(socket, "socketpair", lambda: (ours, theirs))
            await Worker.start()

        with pytest.raises(ConnectionError, match="another program"):
            asyncio.run(start())
