"""The CPU time of a warm `Fetcher` call, and its memory and descriptors over many calls.

Every process is counted but the server's. The hosts are addresses on loopback, which needs Linux.
"""

import argparse
import asyncio
import multiprocessing
import time

import psutil
from aiohttp import web

from hivecrawl import Crawler, Fetcher

PARAGRAPH = "<p>The crew checks the ramp, the lights and the radio before a car comes aboard.</p>"
PAGE = f"<title>Ferry</title><nav><a href=/>Home</a></nav><main><h1>Ferry</h1>{PARAGRAPH * 20}"


def serve(hosts, port):
    async def answer(request):
        return web.Response(text=PAGE, content_type="text/html")

    app = web.Application()
    app.router.add_get("/page/{n}", answer)
    web.run_app(app, host=hosts, port=port, print=None)


def usage(server):
    """CPU seconds, MiB and descriptors of this process and those that it started."""
    me = psutil.Process()
    family = [p for p in (me, *me.children(recursive=True)) if p.pid != server.pid]
    cpu = sum(sum(p.cpu_times()[:4]) for p in family)
    return cpu, sum(p.memory_info().rss for p in family) / 2**20, sum(p.num_fds() for p in family)


async def many(fetcher, urls, at_once):
    for start in range(0, len(urls), at_once):
        await asyncio.gather(*map(fetcher.afetch, urls[start : start + at_once]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=10_000)
    parser.add_argument("--hosts", type=int, default=1000)
    parser.add_argument("--port", type=int, default=8741)
    args = parser.parse_args()
    hosts = [f"127.0.{1 + n // 250}.{1 + n % 250}" for n in range(args.hosts)]
    server = multiprocessing.Process(target=serve, args=(hosts, args.port), daemon=True)
    server.start()
    time.sleep(2)
    urls = [f"http://{hosts[n % args.hosts]}:{args.port}/page/{n}" for n in range(args.calls)]
    before = usage(server)[0]
    list(Crawler(max_depth=0, delay_ms=0).start(urls[0]).crawl())
    print(f"a crawl of one page: {1000 * (usage(server)[0] - before):.0f} ms of CPU")
    with Fetcher(delay_ms=0) as fetcher:
        fetcher.fetch(urls[0])
        before, started = usage(server)[0], time.monotonic()
        for _ in range(500):
            fetcher.fetch(urls[0])
        cpu, clock = usage(server)[0] - before, time.monotonic() - started
        print(f"a warm call: {2 * cpu:.1f} ms of CPU, {2 * clock:.1f} ms by the clock")
        step = args.calls // 5
        for done in range(step, args.calls + 1, step):
            asyncio.run(many(fetcher, urls[done - step : done], 100))
            _, mib, descriptors = usage(server)
            print(f"after {done:,} calls, 100 at once: {mib:.0f} MiB, {descriptors} descriptors")


if __name__ == "__main__":
    main()
