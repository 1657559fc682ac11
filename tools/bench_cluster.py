"""How a crawl on PostgreSQL scales: with nodes, with its frontier, and in what nodes share.

It makes crawls of its own in the database that it is given, and drops them afterwards.
"""

import argparse
import multiprocessing
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from statistics import median
from urllib.parse import urlencode
from uuid import uuid4

from delaying_relay import delaying_relay
from generated_site import LINKS, generated_site, page
from sqlalchemy import text

import hivecrawl
from hivecrawl.core.pages import Document, Hop
from hivecrawl.core.visits import HttpResponse, Outlink, Visit
from hivecrawl.crawling.plan import make_plan
from hivecrawl.store.database import Database, crawl_row
from hivecrawl.store.frontier.claims import Bounds
from hivecrawl.store.frontier.node import Batch, CacheIdentity, Frontier, Results
from hivecrawl.store.opening import open_store
from hivecrawl.store.postgres import connection_settings, schema_name

CONNECTIONS, LATENCY, HOSTS, PAGES = 8, 0.25, 32, 60
FRONTIER_HOSTS, ROUNDS = 1000, 20
SHARED_SIZE, SHARED_SECONDS = 500_000, 20
# It runs in the server, so neither the network nor a busy Python bends what it sees.
WATCH = """
CREATE FUNCTION pg_temp.share_held(seconds float) RETURNS float LANGUAGE plpgsql AS $$
DECLARE
    ends timestamptz := clock_timestamp() + seconds * interval '1 second';
    looks int := 0;
    held int := 0;
BEGIN
    WHILE clock_timestamp() < ends LOOP
        PERFORM pg_sleep(0.001 + random() * 0.004);
        looks := looks + 1;
        held := held + EXISTS (
            SELECT FROM pg_locks WHERE mode = 'ExclusiveLock' AND (
                granted AND transactionid = (SELECT xmax FROM crawl)
                OR locktype = 'advisory' AND objid = 0 AND objsubid = 2
            )
        )::int;
    END LOOP;
    RETURN held::float / looks;
END $$
"""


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
        with store.snapshot() as connection:
            assert crawl_row(connection).taken == HOSTS * PAGES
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


def made_up_visit(visit: Visit, size: int, model: Document) -> Visit:
    """A page of 50 links to any host, of which 5 are new to the frontier."""
    chance, body = random.Random(visit.url), page(visit.url, 0, size)
    numbers = chance.choices(range(size), k=LINKS - 5) + chance.choices(range(size, 10**9), k=5)
    visit.outlinks = [
        Outlink(f"http://h{n % FRONTIER_HOSTS}.test/{n}", Hop.LINK, True, "L") for n in numbers
    ]
    visit.response = HttpResponse(200, [], body, time.time(), [])
    visit.document = replace(model, url=visit.url, content_hash=sha256(body).hexdigest())
    return visit


def model_document() -> Document:
    return hivecrawl.extract(page("http://h0.test/", 0, 1000), "http://h0.test/", "text/html")


def joined(store: Database, window: int = 256) -> Frontier:
    plan = make_plan({"url": "h0.test", "max_depth": None, "max_pages": 10**9})
    bounds, identity = Bounds(32, window, 40, 600), CacheIdentity(plan.reader)
    frontier = Frontier(store, plan.options, bounds, identity, wants_records=False)
    frontier.begin(plan.terms, plan.given)
    return frontier


def frontier_costs(database: str, size: int) -> tuple[float, float, float]:
    """Milliseconds to claim a URL and to commit a page, and bytes for a URL in the frontier."""
    with new_crawl(database) as (_, store):
        frontier, model = joined(store), model_document()
        fill(store, size)
        with store.snapshot() as connection:
            stored = connection.execute(text("SELECT pg_total_relation_size('urls')")).scalar_one()
        claims, commits = [], []
        while len(claims) < ROUNDS:
            batch, began = Batch(has_handed_in=True), time.perf_counter()
            frontier.exchange(Results(), batch)
            claims.append(1000 * (time.perf_counter() - began) / len(batch.visits))
            results = Results([made_up_visit(visit, size, model) for visit in batch.visits])
            began = time.perf_counter()
            frontier.hand_in(results, Batch())
            commits.append(1000 * (time.perf_counter() - began) / len(batch.visits))
    return median(claims), median(commits), stored / size


def by_frontier(database: str, sizes: list[int]) -> None:
    first = None
    for size in sizes:
        claim, commit, url_bytes = costs = frontier_costs(database, size)
        first = first or costs
        print(
            f"{size:,} URLs: claim {claim:.3f} ms a URL ({claim / first[0]:.2f}x),",
            f"commit {commit:.2f} ms a page ({commit / first[1]:.2f}x),",
            f"{url_bytes:.0f} bytes a URL",
            flush=True,
        )


def commit_for_ever(database: str, name: str, window: int) -> None:
    with open_store(name, database, write=True) as store:
        frontier, model, visits = joined(store, window), model_document(), []
        while True:
            results = Results([made_up_visit(visit, SHARED_SIZE, model) for visit in visits])
            frontier.exchange(results, batch := Batch())
            visits = batch.visits


def time_held(database: str, far_database: str, nodes: int, window: int) -> tuple[float, float]:
    """Pages a second, and the share of the time in which some node holds the whole crawl."""
    with new_crawl(database) as (name, store):
        first = joined(store)
        fill(store, SHARED_SIZE)
        start = multiprocessing.get_context("spawn").Process
        arguments = (far_database, name, window)
        processes = [start(target=commit_for_ever, args=arguments) for _ in range(nodes)]
        try:
            for process in processes:
                process.start()
            while _count(store, "SELECT count(*) FROM nodes WHERE settled > 0") < nodes:
                assert all(process.is_alive() for process in processes)
                time.sleep(0.2)
            first.leave({})
            with store.transaction() as connection:
                connection.exec_driver_sql(WATCH)
                before = crawl_row(connection).taken
                watch = text(f"SELECT pg_temp.share_held({SHARED_SECONDS})")
                share = connection.execute(watch).scalar_one()
                pages = crawl_row(connection).taken - before
            assert all(process.is_alive() for process in processes)
        finally:
            for process in processes:
                process.kill()
                process.join()
        documents = "SELECT count(DISTINCT place) - (SELECT taken FROM crawl) FROM documents"
        assert _count(store, documents) == 0
    return pages / SHARED_SECONDS, share


def _count(store: Database, query: str) -> int:
    with store.snapshot() as connection:
        return int(connection.execute(text(query)).scalar_one())


def by_sharing(database: str, window: int) -> None:
    settings = connection_settings(database)
    for nodes, latency in ((1, 0), (2, 0), (8, 0), (8, 0.005)):
        with delaying_relay(settings["host"], int(settings.get("port", 5432)), latency) as port:
            relayed = "postgresql://?" + urlencode(settings | {"host": "127.0.0.1", "port": port})
            rate, share = time_held(database, relayed if latency else database, nodes, window)
        print(
            f"{nodes} nodes, {1000 * latency:.0f} ms added: {rate:.0f} pages a second,",
            f"held {share:.1%} of the time, {1000 * share / rate:.3f} ms a page",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["nodes", "frontier", "held"])
    parser.add_argument("database", help="a postgresql:// URL, over TCP for held")
    parser.add_argument("--sizes", type=int, nargs="+", default=[50_000, 5_000_000])
    parser.add_argument("--batch", type=int, default=256, help="pages at a time, for held")
    given = parser.parse_args()
    if given.part == "nodes":
        by_nodes(given.database)
    elif given.part == "held":
        by_sharing(given.database, given.batch)
    else:
        by_frontier(given.database, given.sizes)
