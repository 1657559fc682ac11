"""Time the report of a made-up crawl in Chromium: python tools/measure_report.py [PAGES]."""

import random
import shutil
import string
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path

from playwright.sync_api import sync_playwright
from sqlalchemy import Connection, insert, update

from hivecrawl.core.pages import Document
from hivecrawl.core.reasons import Cause
from hivecrawl.exports.report import write_report
from hivecrawl.store import documents, schema
from hivecrawl.store.opening import open_store
from hivecrawl.store.publishing import Run

SKIPS_A_PAGE, WORDS_A_PAGE, LINKS_A_PAGE = 50, 1200, 20
FLAGS = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]


def fill(connection: Connection, pages: int) -> None:
    chance = random.Random(0)
    letters = (chance.choices(string.ascii_lowercase, k=chance.randint(3, 9)) for _ in range(30000))
    words = ["".join(word) for word in letters]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    depths = [0]
    for number in range(pages):
        url, parent = f"https://example.org/page/{number}", (number - 1) // LINKS_A_PAGE
        depths += [depths[parent] + 1] if number else []
        row = {"queue": "", "level": 0, "rank": number, "hops": "L", "returned": False}
        via = f"https://example.org/page/{parent}" if number else None
        page = row | {
            "url": url,
            "state": "written",
            "depth": depths[-1],
            "via": via,
            "cause": None,
        }
        skip = row | {"state": "passed", "depth": depths[-1] + 1, "via": url, "cause": Cause.SCOPE}
        skips = [
            skip | {"url": f"https://example.net/{'/'.join(chance.choices(words, k=3))}-{number}"}
            for _ in range(SKIPS_A_PAGE)
        ]
        connection.execute(insert(schema.urls), [page, *skips])
        text = " ".join(chance.choices(words, cum_weights=weights, k=WORDS_A_PAGE))
        document = Document(url, f"Page {number}", f"{text} end{number}.", "html", "html", "page")
        record = document.record() | {"content_hash": str(number)}
        documents.save(connection, Run(0, 0, True), {number: record}, durable=True)
    connection.execute(update(schema.crawl).values(run=1, finished_at=time.time()))


@contextmanager
def timed(what: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"{what}: {time.perf_counter() - start:.2f} s")


def browse(report: Path, pages: int) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        tab = browser.new_page()
        with timed("open"):
            tab.goto(report.as_uri())
            tab.wait_for_selector("#page article")
        with timed("unfold a branch"):
            tab.click("#tree [aria-expanded=false] .fold")
            tab.wait_for_selector("#tree [aria-level='3']")
        with timed("list every skipped URL"):
            tab.click("#totals .skipped")
            tab.wait_for_selector("#list .entry")
        with timed("search every text"):
            tab.fill("#search", f"end{pages - 1}.")
            tab.wait_for_selector("#showing:has-text('Found 1 page')")
        with timed("search for a word that every page has"):
            tab.fill("#search", "end")
            tab.wait_for_selector(f"#showing:has-text('Found {pages:,} pages')", timeout=0)
        with timed("show a page"):
            tab.click("#list .entry")
            tab.wait_for_selector("#page mark")
        heap = tab.context.new_cdp_session(tab).send("Runtime.getHeapUsage")["usedSize"]
        print(f"JavaScript heap: {heap / 1e6:.0f} MB")


def main(pages: int) -> None:
    with tempfile.TemporaryDirectory() as folder, open_store(folder, write=True) as store:
        report = Path(folder, "report.html")
        with store.transaction() as connection:
            fill(connection, pages)
        with timed("write"), store.snapshot() as connection, report.open("wb") as out:
            write_report(connection, "example", out)
        print(f"size: {report.stat().st_size / 1e6:.0f} MB")
        browse(report, pages)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000)
