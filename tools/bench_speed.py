"""One crawl of a manual, in turns by hivecrawl, Scrapy with trafilatura, and crawlberg."""

import argparse
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path
from statistics import median

import psutil

STOCK_SPIDER = """
import scrapy
import trafilatura
from scrapy.linkextractors import LinkExtractor

class Stock(scrapy.Spider):
    name, allowed_domains = "stock", ["127.0.0.1"]

    async def start(self):
        yield scrapy.Request(self.url)

    def parse(self, response):
        how = {"output_format": "markdown", "include_links": True, "include_formatting": True}
        yield {"url": response.url, "markdown": trafilatura.extract(response.text, **how)}
        yield from response.follow_all(LinkExtractor().extract_links(response))
"""
CRAWLBERG = """
import asyncio, json, sys
import crawlberg

config = crawlberg.CrawlConfig(
    max_depth=20, max_pages=5000, max_concurrent=8, rate_limit_ms=0, stay_on_domain=True,
    download_documents=False,
    browser=crawlberg.BrowserConfig(mode="never"), ssrf=crawlberg.SsrfPolicy(deny_private=False),
)

async def main():
    result = await crawlberg.crawl(crawlberg.create_engine(config), sys.argv[1])
    with open("out.jl", "w") as out:
        for page in result.pages:
            print(json.dumps([page.url, page.markdown and page.markdown.content]), file=out)

asyncio.run(main())
"""
COMMANDS = {
    "hivecrawl": "hivecrawl crawl {} --links all --max-depth none --max-pages none --delay-ms 0"
    " -c 8 -o out.jl",
    "Scrapy with trafilatura": "scrapy runspider stock.py -a url={} -O out.jl -L WARNING",
} | ({"crawlberg": "peer {}"} if find_spec("crawlberg") else {})


class Files(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_: object) -> None:
        pass


def measure(command: str) -> tuple[int, float, float, float, float]:
    """Pages, seconds, CPU seconds and peak MiB with the workers, and CPU seconds without."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "stock.py").write_text(STOCK_SPIDER)
        Path(folder, "peer.py").write_text(CRAWLBERG)
        began, cpu, peak = time.monotonic(), {}, 0
        words = [sys.executable, "-m", *command.split()]
        process = psutil.Popen(words, cwd=folder, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = (process, *process.children(recursive=True))
                cpu |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.05)
        pages = len(Path(folder, "out.jl").read_bytes().splitlines())
    return pages, time.monotonic() - began, sum(cpu.values()), peak / 2**20, cpu[process.pid]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", default="/usr/share/doc/postgresql-doc-15/html")
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(Files, directory=parser.parse_args().folder)
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/index.html"
    rounds = [{name: measure(c.format(url)) for name, c in COMMANDS.items()} for _ in range(3)]
    for name in COMMANDS:
        pages, wall, cpu, memory, own = map(median, zip(*(r[name] for r in rounds), strict=True))
        ratios = [median(r[name][at] / r["hivecrawl"][at] for r in rounds) for at in (1, 2)]
        print(
            f"{name}: {pages} pages, {wall:.1f} s, {cpu:.1f} CPU s, {memory:.0f} MiB,",
            f"main process {1000 * own / pages:.1f} ms a page;",
            f"hivecrawl is {ratios[0]:.2f}x as fast by the clock, {ratios[1]:.2f}x in CPU",
        )


if __name__ == "__main__":
    main()
