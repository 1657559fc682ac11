"""Several nodes on one PostgreSQL."""

import json
import re
import subprocess
import time
from contextlib import ExitStack

import psutil
import pytest

from tests.support.programs import Postgres, copy_of_project, scrapyd
from tests.support.runs import ROOT, read_records, scrapy_command, wait_until
from tests.support.sites import Reply, page

pytestmark = pytest.mark.slow

LEASE_SECONDS = 4


def web_of(serve, hosts, pages):
    """Each host is a tree of pages that also link to the next host, and has one page in common."""
    sites = [serve(address=f"127.0.1.{n + 1}") for n in range(hosts)]
    for site, following in zip(sites, sites[1:] + sites[:1], strict=True):
        site.pages = {
            f"/{n}": page(
                f"{site.url} {n}",
                *(f"/{child}" for child in (2 * n + 1, 2 * n + 2) if child < pages),
                f"{following.url}/{n // 2}",
                "/common",
            )
            for n in range(pages)
        }
        site.pages["/common"] = page("Common")
    return sites


def contents(records):
    return sorted((record["content_hash"], record["markdown"]) for record in records)


def start_node(output, settings=None, **arguments):
    command = scrapy_command(output, {"HIVECRAWL_WORKERS": 1, **(settings or {})}, **arguments)
    return psutil.Popen(command, cwd=ROOT, stderr=subprocess.DEVNULL)


def test_three_scrapyd_nodes_outlast_a_kill_a_pause_and_a_restart(serve, cli, tmp_path):
    sites, delay = web_of(serve, hosts=30, pages=40), 0.8
    seeds = " ".join(f"{site.url}/0" for site in sites)
    unlimited = ["--max-depth", "none", "--max-pages", "none", "--delay-ms", 0]
    alone = cli("crawl", seeds, *unlimited, "-o", "out.jsonl").records
    assert len(alone) == 30 * 40 + 1
    for site in sites:
        site.requests.clear()

    def asked():
        return sum(len(site.requests) for site in sites)

    with ExitStack() as stack:
        database = stack.enter_context(Postgres())
        env, project = {"HIVECRAWL_DATABASE": database.url}, copy_of_project(tmp_path / "project")
        nodes = [stack.enter_context(scrapyd(tmp_path / f"n{n}", env, "")) for n in range(3)]
        for node in nodes:
            node.deploy(project, "settings.cluster")
        arguments = {"url": seeds, "crawl": "web", "max_depth": "none", "max_pages": "none"}
        arguments |= {
            "delay_ms": round(1000 * delay),
            "setting": f"HIVECRAWL_LEASE_SECONDS={LEASE_SECONDS}",
        }
        jobs = [node.schedule(*arguments.items()) for node in nodes]

        def status():
            return cli("status", "-p", "web", env=env).stdout

        wait_until(lambda: len(re.findall(r"working, .*, [1-9]\d* hosts", status())) == 3)
        killed, paused, _ = (
            psutil.Process(node.jobs("running")[job]["pid"])
            for node, job in zip(nodes, jobs, strict=True)
        )
        killed.kill()
        paused.suspend()
        wait_until(lambda: status().count(": lost") == 2)
        before = asked()
        wait_until(lambda: asked() > before + 60)
        paused.resume()
        before = asked()
        wait_until(lambda: asked() > before + 60)
        assert "running" in status()
        database.stop()
        time.sleep(1)
        database.start()
        for node, job in zip(nodes, jobs, strict=True):
            wait_until(lambda node=node, job=job: job in node.jobs("finished"), 180)
        assert "finished" in status()
        exported = cli("export", "jsonl", "-p", "web", "-o", "out.jsonl", env=env).records
        logs = [node.log(job) for node, job in zip(nodes[1:], jobs[1:], strict=True)]
    assert contents(exported) == contents(alone)
    assert min(gap for site in sites for gap in site.gaps) >= delay
    assert all("1,201 documents, 0 failed" in log and "hunter2" not in log for log in logs)


def test_the_cap_holds_for_the_whole_crawl(serve, postgres, tmp_path):
    seeds = " ".join(f"{site.url}/0" for site in web_of(serve, hosts=6, pages=60))
    shared = {"url": seeds, "project": "capped", "database": postgres.url, "max_depth": "none"}
    outputs = [tmp_path / f"{n}.jsonl" for n in range(2)]
    nodes = [start_node(output, max_pages=150, delay_ms=200, **shared) for output in outputs]
    assert [node.wait(120) for node in nodes] == [0, 0]
    first, second = map(read_records, outputs)
    assert len({record["content_hash"] for record in first}) == len(first) == 150
    assert second == first


def test_a_job_that_starts_late_does_not_crawl_again(serve, postgres, crawl):
    site = serve({"/": page("Start")})
    for job in ("first", "first", "second"):
        assert crawl(site.url, crawl="late", database=postgres.url, _job=job).paths == ["/"]
    assert site.paths.count("/") == 2


def test_a_node_with_other_options_is_refused(serve, postgres, crawl, tmp_path):
    site = serve({"/": Reply(seconds=600)})
    shared = {"url": site.url, "project": "strict", "database": postgres.url, "timeout": 600}
    node = start_node(tmp_path / "first.jsonl", **shared)
    try:
        wait_until(lambda: "/" in site.paths)
        run = crawl(max_depth=5, **shared)
    finally:
        node.kill()
        node.wait()
    assert run.status == 1
    assert "differ from those of the unfinished crawl in max_depth (the crawl has 2)" in run.stderr


def test_a_node_paused_inside_a_transaction_is_ended(serve, postgres, cli):
    import psycopg

    site, flags = serve({"/": page("Start")}), ["-p", "stalled", "--database", postgres.url]
    cli("crawl", site.url, *flags)
    stalled = psycopg.connect(postgres.url, application_name="hivecrawl_stalled")
    stalled.execute("SELECT * FROM hivecrawl_stalled.crawl FOR UPDATE")
    assert cli("crawl", *flags, "-o", "out.jsonl").paths == ["/"]
    with pytest.raises(psycopg.OperationalError):
        stalled.commit()
    stalled.close()


@pytest.mark.parametrize(
    ("good", "bad", "words"),
    [
        ("hunter2", "hunter3", "password authentication failed"),
        ("/postgres", "/other", "does not exist"),
        ("hunter2", "hun@hunter3", "percent-encoded"),
        ("postgresql:", "mysql:", "must be a URL such as"),
    ],
)
def test_a_wrong_database_is_one_line_without_the_password(postgres, cli, good, bad, words):
    head, _, tail = postgres.url.rpartition(good)
    run = cli("crawl", "http://127.0.0.1:1/", "-p", "x", "--database", head + bad + tail)
    assert run.status != 0
    (line,) = run.stderr.splitlines()
    assert words in line
    assert "hunter" not in line


@pytest.mark.parametrize("protocol", ["HTTP11", "H2,HTTP11"])
def test_a_request_whose_lease_ends_after_its_gate_waits_there_again(serve, crawl, protocol):
    site = serve({"/": page("Start")})
    pause = json.dumps({"tests.support.lapses.LapseAfterTheGate": 995})
    run = crawl(site.url, {"DOWNLOADER_MIDDLEWARES": pause, "RETRY_ENABLED": 0}, protocol=protocol)
    assert run.paths == ["/"]
    (request,) = (request for request in site.requests if request.path == "/")
    assert request.headers["X-Gates-Passed"] == "2"
