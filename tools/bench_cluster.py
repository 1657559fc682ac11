"""How a crawl on PostgreSQL scales: with nodes, and with the size of its frontier.

It makes crawls of its own in the database that it is given, and drops them afterwards.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from uuid import uuid4

from generated_site import LINKS, generated_site, page
from sqlalchemy import text

import hivecrawl
from hivecrawl.core.pages import Hop
from hivecrawl.core.visits import Capture, Outlink, Visit
from hivecrawl.crawling.plan import make_plan
from hivecrawl.store.database import Database, crawl_row
from hivecrawl.store.frontier.claims import Bounds
from hivecrawl.store.frontier.node import Asker, Batch, Frontier, Results
from hivecrawl.store.opening import open_store
from hivecrawl.store.postgres import schema_name

CONNECTIONS, LATENCY, HOSTS, PAGES = 8, 0.25, 32, 60
FRONTIER_HOSTS, ROUNDS = 1000, 20


@contextmanager
def new_crawl(database: str) -> Iterator[tuple[str, Database]]:
    name = f"bench_{uuid4().hex[:8]}"
    with open_store(name, database, write=True) as store:
        try:
            yield name, store
        finally:
            with store.transaction() as connection:
                connection.execute(text(f"DROP SCHEMA {schema_name(name)} CASCADE"))


def pages_a_second(database: str, urls: list[str], nodes: int) -> float:
    """Between a fifth and four fifths of the crawl, which leaves out starting and stopping."""
    with new_crawl(database) as (name, store), tempfile.TemporaryDirectory() as folder:
        arguments = {"url": " ".join(urls), "project": name, "database": database, "delay_ms": 0}
        arguments |= {"max_depth": "none", "max_pages": "none"}
        command = [sys.executable, "-m", "scrapy", "crawl", "web", "--logfile", f"{folder}/log"]
        command += ["-s", f"CONCURRENT_REQUESTS={CONNECTIONS}", "-s", "HIVECRAWL_SUMMARY=0"]
        command += [word for pair in arguments.items() for word in ("-a", "{}={}".format(*pair))]
        processes = [subprocess.Popen(command, cwd=Path(__file__).parents[1]) for _ in range(nodes)]
        samples = []
        while any(process.poll() is None for process in processes):
            with store.snapshot() as connection:
                samples.append((time.monotonic(), crawl_row(connection).taken))
            time.sleep(0.1)
    assert samples[-1][1] == HOSTS * PAGES, samples[-1]
    middle = [sample for sample in samples if 0.2 <= sample[1] / (HOSTS * PAGES) <= 0.8]
    return (middle[-1][1] - middle[0][1]) / (middle[-1][0] - middle[0][0])


def by_nodes(database: str) -> None:
    rates = {}
    with generated_site(PAGES, HOSTS, LATENCY) as urls:
        for nodes in (1, 2, 4):
            rate = rates[nodes] = pages_a_second(database, urls, nodes)
            print(f"{nodes} nodes: {rate:.0f} pages a second ({rate / rates[1]:.2f}x)", flush=True)


def fill(store: Database, size: int) -> None:
    host = f"'h' || n % {FRONTIER_HOSTS} || '.test'"
    with store.transaction() as connection:
        for statement in (
            "INSERT INTO urls (url, state, queue, level, rank, depth, hops, via, returned)"
            f" SELECT 'http://' || {host} || '/' || n, 'waiting', {host}, 1, n, 1, 'L',"
            f" 'http://' || {host} || '/' || n / 50, false FROM generate_series(0, {size - 1}) n",
            "INSERT INTO queues (name, pending, level, rank, lease_until, rest)"
            f" SELECT {host}, true, 1, n, 0, 0 FROM generate_series(0, {FRONTIER_HOSTS - 1}) n",
            f"UPDATE crawl SET next_rank = {size}, seeds_done = true",
            "ANALYZE urls, queues",
        ):
            connection.execute(text(statement))


def made_up_visit(visit: Visit, size: int) -> Visit:
    """A page of 50 links, of which 5 are new to the frontier."""
    chance, body = random.Random(visit.url), page(visit.url, 0, size)
    numbers = chance.choices(range(size), k=LINKS - 5) + chance.choices(range(size, 10**9), k=5)
    outlinks = [
        Outlink(f"http://h{n % FRONTIER_HOSTS}.test/{n}", Hop.LINK, True, "L") for n in numbers
    ]
    document = hivecrawl.extract(body, visit.url, "text/html")
    visit.capture = Capture(200, [], body, time.time(), [])
    visit.outlinks, visit.document = outlinks, document
    return visit


def frontier_costs(database: str, size: int) -> tuple[float, float, float]:
    """Milliseconds to claim a URL and to settle a page, and bytes for a URL in the frontier."""
    with new_crawl(database) as (_, store):
        plan = make_plan({"url": "h0.test", "max_depth": None, "max_pages": None})
        frontier = Frontier(store, plan.options, Bounds(32, 256, 40, 600), Asker(plan.reader))
        frontier.wants_records = False
        frontier.begin(plan.terms, plan.given)
        fill(store, size)
        with store.snapshot() as connection:
            stored = connection.execute(text("SELECT pg_total_relation_size('urls')")).scalar_one()
        claims, settles = [], []
        while len(claims) < ROUNDS:
            batch, began = Batch(has_handed_in=True), time.perf_counter()
            frontier.exchange(Results(), batch)
            claims.append(1000 * (time.perf_counter() - began) / len(batch.visits))
            results = Results([made_up_visit(visit, size) for visit in batch.visits])
            began = time.perf_counter()
            frontier.hand_in(results, Batch())
            settles.append(1000 * (time.perf_counter() - began) / len(batch.visits))
    return median(claims), median(settles), stored / size


def by_frontier(database: str, sizes: list[int]) -> None:
    first = None
    for size in sizes:
        claim, settle, url_bytes = costs = frontier_costs(database, size)
        first = first or costs
        print(
            f"{size:,} URLs: claim {claim:.3f} ms a URL ({claim / first[0]:.2f}x),",
            f"settle {settle:.2f} ms a page ({settle / first[1]:.2f}x),",
            f"{url_bytes:.0f} bytes a URL",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["nodes", "frontier"])
    parser.add_argument("database", help="a postgresql:// URL")
    parser.add_argument("--sizes", type=int, nargs="+", default=[50_000, 5_000_000])
    given = parser.parse_args()
    if given.part == "nodes":
        by_nodes(given.database)
    else:
        by_frontier(given.database, given.sizes)
