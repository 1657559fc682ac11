"""Load `hivecrawl serve` with scrapes: how many a second, how late, and its CPU and memory.

The sites are addresses on loopback, which needs Linux. CPU and memory are those of all the
server's processes. With --rate, a scrape's time counts from when it was due, so a server that falls
behind cannot hide it. --url loads another server with the same API, and --pid names its process.
"""

import argparse
import asyncio
import multiprocessing
import os
import re
import socket
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack
from itertools import count
from statistics import quantiles

import aiohttp
import psutil
from aiohttp import web

PARAGRAPH = "<p>The crew checks the ramp, the lights and the radio before a car comes aboard.</p>"
PAGE = f"<title>Ferry</title><nav><a href=/>Home</a></nav><main><h1>Ferry</h1>{PARAGRAPH * 20}"
HOSTS = [f"127.0.0.{n}" for n in range(2, 22)]
MARKS = 6  # times that memory is measured


def serve_pages(port):
    async def answer(request):
        return web.Response(text=PAGE, content_type="text/html")

    app = web.Application()
    app.router.add_get("/page/{n}", answer)
    web.run_app(app, host=HOSTS, port=port, print=None)


def usage(server):
    """CPU seconds and resident MiB."""
    family = [server, *server.children(recursive=True)]
    seconds = sum(sum(each.cpu_times()[:4]) for each in family)
    return seconds, sum(each.memory_info().rss for each in family) / 2**20


async def load(url, port, server, arguments):
    numbers, times, statuses = count(), [], Counter()

    async def scrape(session, number):
        page = f"http://{HOSTS[number % len(HOSTS)]}:{port}/page/{number}"
        async with session.post(f"{url}/v2/scrape", json={"url": page, "delay": 0}) as answer:
            has_text = "The crew checks" in await answer.text()
            return "ok" if has_text else answer.status

    async def caller(session, start):
        for number in numbers:
            due = start + number / arguments.rate if arguments.rate else time.monotonic()
            if due > start + arguments.seconds:
                return
            await asyncio.sleep(due - time.monotonic())
            outcome = await scrape(session, number)
            statuses[outcome] += 1
            times.append(time.monotonic() - due)

    async with aiohttp.ClientSession() as session:
        for number in range(2 * len(HOSTS)):
            await scrape(session, number)
        (spent, at_rest), start, memory = usage(server), time.monotonic(), []
        callers = asyncio.gather(*(caller(session, start) for _ in range(arguments.callers)))
        for _ in range(MARKS):
            await asyncio.sleep(arguments.seconds / MARKS)
            memory.append(f"{usage(server)[1]:.0f}")
        await callers
    elapsed, cuts = time.monotonic() - start, quantiles(times, n=100)
    print(f"{len(times):,} scrapes in {elapsed:.0f} s, {len(times) / elapsed:.0f} a second")
    print(f"answers: {dict(statuses)}")
    print(f"median {1000 * cuts[49]:.0f} ms, 99th percentile {1000 * cuts[98]:.0f} ms")
    print(f"{1000 * (usage(server)[0] - spent) / len(times):.1f} ms of CPU a scrape")
    print(f"MiB: {at_rest:.0f} warm and at rest, then {', '.join(memory)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--rate", type=float, default=0, help="scrapes a second; 0 is no limit")
    parser.add_argument("--callers", type=int, default=16, help="the most scrapes at once")
    parser.add_argument("--url")
    parser.add_argument("--pid", type=int)
    arguments = parser.parse_args()
    if bool(arguments.url) != bool(arguments.pid):
        parser.error("give both --url and --pid, or neither")
    with socket.create_server((HOSTS[0], 0)) as free:
        port = free.getsockname()[1]
    multiprocessing.Process(target=serve_pages, args=(port,), daemon=True).start()
    url, pid = arguments.url, arguments.pid
    with ExitStack() as cleanup:
        if not url:
            flags = ("--port", "0", "--allow-private", "--allow-short-delay")
            command = [sys.executable, "-m", "hivecrawl", "serve", *flags]
            environment = os.environ | {"HIVECRAWL_API_KEY": ""}
            server = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment)
            cleanup.enter_context(server)
            cleanup.callback(server.terminate)
            found = (re.match(r"Serving on (\S+)", line) for line in server.stderr)
            url, pid = next(filter(None, found))[1], server.pid
        asyncio.run(load(url, port, psutil.Process(pid), arguments))


if __name__ == "__main__":
    main()
