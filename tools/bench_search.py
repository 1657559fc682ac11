"""Time searches of a generated project of 100,000 chunks, whose words follow Zipf's law."""

import argparse
import hashlib
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import accumulate, product
from pathlib import Path

from sqlalchemy import update

from hivecrawl.core.pages import METADATA_KEYS, Record
from hivecrawl.search.project import INDEX_FILE, search_crawls
from hivecrawl.store import documents, schema
from hivecrawl.store.opening import StoredCrawl, open_store
from hivecrawl.store.publishing import Run, publish

SECTIONS_A_PAGE = 20
SYLLABLES = ["".join(pair) for pair in product("bdfgklmnprtvz", "aou")]
WORDS = ["the", "of", "to", "a", "is", "in", *map("".join, product(SYLLABLES, repeat=3))]
WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
QUERIES = {
    "an exact name": "module7.call_3",
    "a rare word": WORDS[20_000],
    "two ordinary words": f"{WORDS[200]} {WORDS[900]}",
    "the commonest word": "the",
    "three common words": " ".join(WORDS[6:9]),
    "a phrase of common words": '"of the"',
    "a question of 30 words": "how is the " + " ".join(WORDS[6 + n**2] for n in range(27)),
}


def page(number: int, run: int) -> Record:
    chance = random.Random(f"{number} {run}")

    def words(count: int) -> str:
        return " ".join(chance.choices(WORDS, cum_weights=WEIGHTS, k=count))

    title = words(3)
    names = [f"module{number}.call_{n}" for n in range(SECTIONS_A_PAGE - 1)]
    entries = [f"- `{name}(path)`\n\n  {words(chance.randint(20, 160))}." for name in names]
    markdown = "\n\n".join([f"# {title}", words(90), *entries])
    return {
        "url": f"https://example.org/{number}",
        "title": title,
        "markdown": markdown,
        "content_hash": hashlib.sha256(markdown.encode()).hexdigest(),
        "metadata": dict.fromkeys(METADATA_KEYS) | {"anchors": [[f"{n}(path)", n] for n in names]},
        **dict.fromkeys(("profile", "format", "content_kind"), ""),
    }


def write(project: str, run: int, pages: int) -> None:
    with open_store(project, write=True) as store, store.transaction() as connection:
        connection.execute(update(schema.crawl).values(run=run))
        placed = {number: page(number, run) for number in range(pages)}
        documents.save(connection, Run(run, run, False), placed, durable=True)
        publish(connection, run)


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chunks", type=int, default=100_000)
    with tempfile.TemporaryDirectory() as project:
        write(project, 1, parser.parse_args().chunks // SECTIONS_A_PAGE)

        def search(words: str) -> None:
            assert search_crawls([StoredCrawl(project)], words, 10), words

        def show(what: str, times: list[float]) -> None:
            print(f"{what}: {statistics.median(times) * 1000:,.0f} ms", flush=True)

        show("building the index", [seconds(partial(search, "the"))])
        print(f"its size: {Path(project, INDEX_FILE).stat().st_size / 1e6:.0f} MB")
        for what, words in QUERIES.items():
            show(what, [seconds(partial(search, words)) for _ in range(5)])
        words, times = QUERIES["two ordinary words"], []
        for run in range(2, 7):
            write(project, run, 5)
            times.append(seconds(partial(search, words)))
        show("two words, just after 100 chunks changed", times)
        command = [sys.executable, "-m", "hivecrawl", "search", "-p", project, words]
        launch = partial(subprocess.run, command, capture_output=True, check=True)
        show("two words, by the command", [seconds(launch) for _ in range(5)])


if __name__ == "__main__":
    main()
