"""Frontiers that commit at the same time on one PostgreSQL give what one alone would."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from uuid import uuid4

import pytest
from sqlalchemy import event, text

import hivecrawl
from hivecrawl.core.errors import StoreUnavailableError
from hivecrawl.core.pages import Hop
from hivecrawl.core.policy.duplicates import short_page_of
from hivecrawl.core.visits import AddedSeed, HttpResponse, Outlink
from hivecrawl.crawling.plan import make_plan
from hivecrawl.store import changes
from hivecrawl.store.frontier.claims import Bounds
from hivecrawl.store.frontier.node import Batch, CacheIdentity, Frontier, Results, SeedBatch
from hivecrawl.store.opening import open_store
from hivecrawl.store.postgres import _END_STALLED
from tests.support.runs import wait_until

MODEL = hivecrawl.extract(b"<p>Text</p>", "http://a.test/", "text/html")
HOSTS, PAGES, CONTENTS = 12, 240, 170


@pytest.fixture
def join(postgres):
    name = f"s{uuid4().hex[:8]}"

    def join(queues=3, **options):
        plan = make_plan({"url": "a.test", "max_depth": None, "max_pages": None} | options)
        store = stack.enter_context(open_store(name, postgres.url, write=True))
        node = Frontier(store, plan.options, Bounds(queues, 12, 4, 600), CacheIdentity(plan.reader))
        node.begin(plan.terms, plan.given)
        return node

    with ExitStack() as stack:
        yield join


def read(visit, words, *links, is_short=False, **metadata):
    markdown = words if is_short else f"{words} " * 400
    fields = {"markdown": markdown, "content_hash": words, "metadata": metadata}
    visit.document = replace(MODEL, url=visit.url, **fields)
    visit.response = HttpResponse(200, [], b"", 0, [])
    visit.outlinks = [Outlink(url, Hop.LINK, True, "L") for url in links]
    return visit


def results_of(visits):
    return Results(visits, visits, short_pages=list(filter(None, map(short_page_of, visits))))


def seeds(*urls):
    return SeedBatch(0, len(urls), [Outlink(url, Hop.LINK, True, "") for url in urls])


def exchange(node, results=None):
    node.exchange(results or Results(), batch := Batch())
    return batch


def rows(node, query):
    with node.store.snapshot() as connection:
        return [tuple(row) for row in connection.execute(text(query))]


def random_web(seed):
    """Each URL's content and links."""
    chance = random.Random(seed)
    urls = [f"http://h{chance.randrange(HOSTS)}.test/{n}" for n in range(PAGES)]
    return {url: (f"w{chance.randrange(CONTENTS)}", chance.sample(urls, 5)) for url in urls}


def reachable(web, starts):
    found = list(starts)
    for url in found:
        found += [link for link in web[url][1] if link not in found]
    return found


def work(node, web, starts):
    results, records, deadline = Results(), [], time.monotonic() + 60
    while time.monotonic() < deadline:
        batch = exchange(node, results)
        records += batch.records
        if batch.is_complete and not batch.has_more_records:
            return records
        results = results_of([read(v, web[v.url][0], *web[v.url][1]) for v in batch.visits])
        results.seed_batch = seeds(*starts) if batch.wants_seeds else None
        time.sleep(0 if batch.visits else 0.02)
    raise TimeoutError


@pytest.mark.parametrize(("seed", "cap"), [(1, None), (2, 90)])
def test_four_nodes_on_a_tangled_web_give_an_exact_result(join, seed, cap):
    web = random_web(seed)
    starts, nodes = list(web)[:8], [join(max_pages=cap) for _ in range(4)]
    with ThreadPoolExecutor(len(nodes)) as threads:
        first, *others = threads.map(lambda node: work(node, web, starts), nodes)
    node, reached = nodes[0], reachable(web, starts)
    total = cap or len({web[url][0] for url in reached})
    urls = [record["url"] for record in first]
    assert len({web[url][0] for url in urls}) == len(urls) == total
    assert others == [first] * 3
    in_order = rows(node, "SELECT place, url FROM documents ORDER BY place")
    assert in_order == list(enumerate(urls, 1))
    assert sorted(rows(node, "SELECT url FROM urls WHERE state = 'written'")) == sorted(zip(urls))
    with node.store.snapshot() as connection:
        assert sorted(change.url for change in changes.changes_since(connection, 0)) == sorted(urls)
    ((settled,),) = rows(node, "SELECT count(*) FROM urls WHERE state != 'waiting'")
    assert rows(node, "SELECT taken, settled FROM crawl") == [(total, settled)]
    assert len(rows(node, "SELECT name FROM nodes WHERE settled > 0")) > 1
    steps = "SELECT DISTINCT u.depth - via.depth FROM urls u JOIN urls via ON via.url = u.via"
    assert rows(node, steps) == [(1,)]
    assert cap or settled == len(reached)


def pair(join, paths=("x",), **options):
    """Two nodes, and the visits that they have out on a.test and on b.test."""
    a, b = join(1, **options), join(1, **options)
    starts = seeds(*(f"http://{host}.test/{path}" for host in "ab" for path in paths))
    return a, exchange(a, Results(seed_batch=starts)).visits, b, exchange(b).visits


def overtake(slow, results, before, action):
    """Run `action` once, when the slow node is about to send a statement that starts so."""
    with ThreadPoolExecutor(1) as thread:
        started = []

        @event.listens_for(slow.store.engine, "before_cursor_execute")
        def pause(connection, cursor, statement, *_):
            if statement.startswith(before) and not started:
                started.append(thread.submit(action))
                while not (started[0].done() or is_blocking(cursor.connection)):
                    time.sleep(0.005)

        slow.hand_in(results, Batch())
        return started[0].result()


def is_blocking(connection):
    query = "SELECT FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))"
    return connection.execute(query).fetchone() is not None


def test_a_reader_misses_nothing_of_a_node_that_began_first_and_ends_last(join):
    a, (on_a,), b, (on_b,) = pair(join)
    slow, fast = results_of([read(on_a, "a")]), results_of([read(on_b, "b")])
    slow.added_seeds, fast.added_seeds = ([AddedSeed(f"{n}%'", None, True)] for n in "ab")
    early = overtake(a, slow, "UPDATE crawl", lambda: exchange(b, fast))
    late = exchange(b)
    assert [record["url"] for record in early.records] == [on_b.url]
    assert [record["url"] for record in late.records] == [on_a.url]
    assert (early.added_seeds, late.added_seeds) == (fast.added_seeds, slow.added_seeds)


def test_two_nodes_cannot_both_take_the_last_place(join):
    a, (on_a,), b, (on_b,) = pair(join, max_pages=1)
    fast = results_of([read(on_b, "b")])
    overtake(a, results_of([read(on_a, "a")]), "UPDATE crawl", lambda: exchange(b, fast))
    for table in ("documents", "changes", "readings", "urls WHERE state = 'written'"):
        assert rows(a, f"SELECT url FROM {table}") == [(on_b.url,)]


def test_a_queue_is_not_given_up_while_another_node_adds_to_it(join):
    a, (on_a,), b, (on_b,) = pair(join)
    slow, fast = results_of([read(on_a, "a", "http://b.test/new")]), results_of([read(on_b, "b")])
    assert not overtake(a, slow, "UPDATE crawl", lambda: exchange(b, fast)).is_complete
    assert rows(a, "SELECT name FROM queues WHERE pending") == [("b.test",)]


def test_a_link_that_two_nodes_find_at_once_keeps_the_better_verdict(join):
    a, (on_a,), b, (on_b,) = pair(join)
    slow, fast = (results_of([read(v, v.url, "http://c.test/")]) for v in (on_a, on_b))
    on_a.outlinks[0].hop, on_a.outlinks[0].hops = Hop.REDIRECT, Hop.REDIRECT
    overtake(a, slow, "INSERT INTO urls", lambda: b.hand_in(fast, Batch()))
    assert rows(a, "SELECT depth, via FROM urls WHERE queue = 'c.test'") == [(0, on_a.url)]


def test_a_soft_error_is_known_by_the_short_pages_of_both_nodes(join):
    a, on_a, b, on_b = pair(join, ["w", "x", "y", "z"], project="kept")
    slow, fast = ([read(v, "Closed", is_short=True) for v in two] for two in (on_a[:2], on_b[2:]))
    overtake(a, results_of(slow), "INSERT INTO documents", lambda: exchange(b, results_of(fast)))
    assert rows(a, "SELECT url FROM documents") == []
    assert rows(a, "SELECT count(*) FROM urls WHERE state = 'failed'") == [(4,)]


@pytest.mark.parametrize("copy_is_slow", [True, False])
def test_a_copy_and_its_original_on_another_host_are_not_both_written(join, copy_is_slow):
    a, (_, copy), b, (original, _) = pair(join, ["x", "x/print"])
    read(copy, "**same**", canonical=original.url), read(original, "same")
    sides = [(a, results_of([copy])), (b, results_of([original]))]
    slow, fast = sides if copy_is_slow else reversed(sides)
    overtake(*slow, "INSERT INTO documents", lambda: exchange(*fast))
    assert rows(a, "SELECT url FROM documents") == [(original.url if copy_is_slow else copy.url,)]


def test_a_batch_that_meets_a_deadlock_is_stored_once(join):
    a, (on_a,), b, _ = pair(join)

    def lock_in_the_wrong_order():
        with b.store.transaction() as connection:
            connection.execute(text("SET LOCAL deadlock_timeout = '1min'"))
            connection.execute(text("SELECT FROM crawl FOR UPDATE"))
            connection.execute(text("SELECT FROM queues FOR UPDATE"))

    overtake(a, results_of([read(on_a, "a")]), "UPDATE crawl", lock_in_the_wrong_order)
    assert rows(a, "SELECT url, taken, settled FROM changes, crawl") == [(on_a.url, 1, 1)]


def test_the_hosts_of_a_node_that_stalls_while_committing_go_to_another(join, monkeypatch):
    at_once = text(_END_STALLED.text.replace("5 seconds", "0 seconds"))
    monkeypatch.setattr("hivecrawl.store.postgres._END_STALLED", at_once)
    a = join()
    (visit,) = exchange(a, Results(seed_batch=seeds("http://a.test/"))).visits
    b, taken_over = join(), []
    with b.store.transaction() as connection:
        connection.execute(text("UPDATE queues SET lease_until = 1"))

    @event.listens_for(a.store.engine, "before_cursor_execute")
    def stall(connection, cursor, statement, *_):
        if statement.startswith("INSERT INTO documents"):
            taken_over.extend(wait_until(lambda: exchange(b).visits, 10))

    with pytest.raises(StoreUnavailableError):
        a.hand_in(results_of([read(visit, "late")]), Batch())
    a.hand_in(results_of([visit]), Batch())
    assert [found.url for found in taken_over] == [visit.url]
    assert rows(b, "SELECT url FROM documents") == []
