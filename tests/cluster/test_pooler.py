"""Crawls that share one server connection, behind PgBouncer in transaction mode."""

import subprocess

import pytest

from tests.support.programs import pgbouncer
from tests.support.runs import COMMAND, read_records
from tests.support.sites import page

pytestmark = pytest.mark.slow

STATE = """SELECT current_setting('search_path'), current_setting('lock_timeout'),
    current_setting('jit'), (SELECT count(*) FROM pg_prepared_statements),
    (SELECT count(*) FROM pg_cursors WHERE is_holdable),
    (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid())"""


def state_of(url):
    import psycopg

    with psycopg.connect(url) as connection:
        return connection.execute(STATE).fetchone()


def test_two_crawls_keep_apart_and_leave_nothing_on_the_connection(serve, postgres, cli, tmp_path):
    sizes, crawls = {"pooled_a": 25, "pooled_b": 40}, []
    with pgbouncer(postgres) as url:
        for name, size in sizes.items():
            site = serve({f"/{n}": page(f"{name} {n}") for n in range(size)})
            words = [f"{site.url}/{{0-{size - 1}}}", "--delay-ms", "50", "-o", f"{name}.jsonl"]
            command = [*COMMAND, "crawl", *words, "-p", name, "--database", url]
            crawls.append(subprocess.Popen(command, cwd=tmp_path))
        assert [crawl.wait(120) for crawl in crawls] == [0, 0]
        for name, size in sizes.items():
            stored = ["-p", name, "--database", url]
            exported = cli("export", "jsonl", *stored, "-o", "out.jsonl").records
            for records in (exported, read_records(tmp_path / f"{name}.jsonl")):
                assert [r["title"] for r in records] == [f"{name} {n}" for n in range(size)]
        for words in (["export", "warc", "-o", "a.warc"], ["report", "-o", "a.html"], ["changes"]):
            assert cli(*words, *stored).status == 0
        assert state_of(url) == state_of(postgres.url)


def test_a_node_stalled_behind_the_pool_is_ended(serve, postgres, cli):
    from sqlalchemy import text

    from hivecrawl.store.opening import open_store

    site = serve({"/": page("Start")})
    with pgbouncer(postgres, connections=2) as url:
        flags = ["-p", "pooled_stall", "--database", url]
        cli("crawl", site.url, *flags)
        with open_store("pooled_stall", url, write=True) as store:
            stalled = store.engine.connect()
            stalled.execute(text("SELECT * FROM crawl FOR UPDATE"))
            assert cli("crawl", *flags, "-o", "out.jsonl").paths == ["/"]
            stalled.invalidate()
