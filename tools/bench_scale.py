"""Time and memory of crawls of a generated site: as it grows, across hosts, and with the delay."""

import argparse
import json
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
from generated_site import generated_site

DELAY = 0.3


class Figures(NamedTuple):
    pages: int
    seconds: float
    cpu_seconds: float  # this and the next with the workers
    peak_mib: float


def crawl(folder: str, urls: list[str], *flags: str) -> Figures:
    command = [sys.executable, "-m", "hivecrawl", "crawl", *urls, "-o", "out.jsonl", "-v", "ERROR"]
    unlimited = ["--max-depth", "none", "--max-pages", "none"]
    began, cpu, peak = time.monotonic(), {}, 0
    process = psutil.Popen([*command, *unlimited, *flags], cwd=folder)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = (process, *process.children(recursive=True))
            cpu |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.05)
    seconds = time.monotonic() - began
    with Path(folder, "out.jsonl").open("rb") as lines:
        pages = len({json.loads(line)["url"] for line in lines})
    return Figures(pages, seconds, sum(cpu.values()), peak / 2**20)


def growth(sizes: list[int]) -> None:
    """Each ratio is to the same kind of run at the first size."""
    kinds = {"no project": [], "project": ["-p", "project"], "refresh": ["-p", "project"]}
    firsts: dict[str, Figures] = {}
    for size in sizes:
        with generated_site(size) as urls, tempfile.TemporaryDirectory() as folder:
            for name, flags in kinds.items():
                run = crawl(folder, urls, "--delay-ms", "0", "--connections", "8", *flags)
                first = firsts.setdefault(name, run)
                each, first_each = run.seconds / run.pages, first.seconds / first.pages
                cpu, first_cpu = run.cpu_seconds / run.pages, first.cpu_seconds / first.pages
                print(
                    f"{name}: {run.pages:,} of {size:,} pages,",
                    f"{1000 * each:.2f} ms a page ({each / first_each:.2f}x),",
                    f"{1000 * cpu:.2f} ms of CPU ({cpu / first_cpu:.2f}x),",
                    f"{run.peak_mib:.0f} MiB ({run.peak_mib / first.peak_mib:.2f}x)",
                    flush=True,
                )


def refresh(sizes: list[int]) -> None:
    """The CPU time of a refresh in which every answer is a 304, against that of its first crawl."""
    flags = ("--delay-ms", "0", "--connections", "8", "-p", "project")
    for size in sizes:
        with generated_site(size) as urls, tempfile.TemporaryDirectory() as folder:
            first, again = (crawl(folder, urls, *flags) for _ in range(2))
        print(
            f"{again.pages:,} of {size:,} pages: {first.cpu_seconds:.1f} s of CPU, and"
            f" {again.cpu_seconds:.1f} s to refresh ({again.cpu_seconds / first.cpu_seconds:.2f}x)",
            flush=True,
        )


def politeness(hosts: int, pages: int, latency: float = 0) -> None:
    with generated_site(pages, hosts, latency) as urls, tempfile.TemporaryDirectory() as folder:
        run = crawl(folder, urls)
    print(
        f"{hosts} x {pages} pages, answers in {latency} s: {run.pages:,} pages in"
        f" {run.seconds / (pages * DELAY):.3f}x one host's pages x delay, {run.peak_mib:.0f} MiB",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["growth", "refresh", "delay", "hosts"])
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    arguments = parser.parse_args()
    if arguments.part == "growth":
        growth(arguments.sizes)
    elif arguments.part == "refresh":
        refresh(arguments.sizes)
    elif arguments.part == "delay":
        politeness(1, 300)
        politeness(1, 300, latency=0.1)
    else:
        politeness(200, 50)
