"""The egg, on a real Scrapyd."""

import json

import psutil
import pytest
import requests

from tests.support.programs import copy_of_project, scrapyd
from tests.support.runs import is_alive, wait_until
from tests.support.sites import Reply, page

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scrapyd")
    project = copy_of_project(folder / "project")
    (project / "hivecrawl/core/version.py").write_text('VERSION = "99.0"\n')
    with scrapyd(folder / "node") as node:
        node.deploy(project)
        yield node


def test_a_job_writes_jsonl_with_the_eggs_own_code(node, serve):
    site = serve({"/": page("Start", "/a"), "/a": page("A")})
    job = node.schedule(("url", site.url), ("delay_ms", 0))
    items_url = wait_until(lambda: node.jobs("finished").get(job))["items_url"]
    lines = requests.get(node.url + items_url).content.splitlines()
    assert [json.loads(line)["title"] for line in lines] == ["Start", "A"]
    assert site.requests[0].headers["User-Agent"] == "hivecrawl/99.0"
    assert "2 documents, 0 failed" in node.log(job)


def test_a_bad_option_is_in_the_jobs_log(node):
    job = node.schedule(("url", "http://127.0.0.1:1/"), ("max_dpeth", 1))
    wait_until(lambda: job in node.jobs("finished"))
    assert "did you mean max_depth" in node.log(job)


def test_a_bad_run_is_in_the_jobs_log(node, serve):
    paths = [f"/{n}" for n in range(9)]
    site = serve({"/": page("Start", *paths)} | dict.fromkeys(paths, Reply(status=401)))
    job = node.schedule(("url", site.url), ("delay_ms", 0))
    wait_until(lambda: job in node.jobs("finished"))
    assert "ERROR: the run failed on 9 of 10 pages" in node.log(job)


@pytest.mark.parametrize("signal", ["INT", "KILL"])
def test_cancelling_leaves_no_worker(node, serve, signal):
    site = serve({"/": page("Start", "/hangs"), "/hangs": Reply(seconds=600)})
    job = node.schedule(("url", site.url), ("timeout", 600))
    wait_until(lambda: "/hangs" in site.paths)
    workers = psutil.Process(node.jobs("running")[job]["pid"]).children()
    node.post("cancel", ("job", job), ("signal", signal))
    wait_until(lambda: job in node.jobs("finished"))
    assert workers
    wait_until(lambda: not any(map(is_alive, workers)))
