"""Outputs and exit status."""

import os
import signal
import socket
import subprocess
import threading
import time
from pathlib import Path

import psutil
import pytest

from tests.support.runs import (
    COMMAND,
    ROOT,
    finish,
    is_alive,
    need,
    read_records,
    scrapy_command,
    wait_until,
)
from tests.support.sites import Reply, page, text

pytestmark = pytest.mark.slow


def error_of(run):
    assert run.status != 0
    assert "Traceback" not in run.stderr
    return run.stderr.splitlines()[-1]


def test_with_no_output_given_a_new_file_is_named(serve, tmp_path):
    site = serve({"/": page("Café")})
    env = {"SCRAPY_SETTINGS_MODULE": "settings.checkout", "PYTHONPATH": str(ROOT)}
    run = finish(scrapy_command(None, url=site.url), env=env, cwd=tmp_path)
    (output,) = (tmp_path / "crawls").iterdir()
    assert f"Wrote crawls/{output.name}" in run.stderr
    assert "Café" in output.read_text("utf-8")


def test_a_run_that_yields_nothing_leaves_the_earlier_file(serve, crawl, tmp_path):
    site = serve({"/": page("Start")})
    earlier = crawl(site.url).records
    run = crawl(f"{site.url}/gone")
    assert error_of(run) == f"error: no documents: {site.url}/gone: not found: HTTP 404 Not Found"
    assert run.records == earlier
    assert [path.name for path in tmp_path.iterdir()] == ["pages.jsonl"]


def test_a_dead_host_is_named(crawl):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        run = crawl(f"http://127.0.0.1:{unused.getsockname()[1]}/")
    assert error_of(run).endswith("robots.txt unreachable: connection refused")


def test_a_misspelt_option_is_one_line(serve, crawl):
    site = serve()
    run = crawl(site.url, max_dpeth=1)
    assert run.stderr == "error: unknown option 'max_dpeth'; did you mean max_depth?\n"
    assert (run.status, site.requests) == (2, [])


def test_an_unwritable_output_is_found_before_any_request(serve, tmp_path):
    site = serve({"/": page("Start")})
    (tmp_path / "file").touch()
    run = finish(scrapy_command(tmp_path / "file/pages.jsonl", url=site.url), cwd=ROOT)
    assert error_of(run).startswith("error: cannot write")
    assert site.requests == []


def test_a_full_disk_fails_the_run(serve):
    need(Path("/dev/full").exists(), "/dev/full")
    site = serve({"/": page("Start")})
    run = finish(scrapy_command("/dev/full:jsonl", url=site.url), cwd=ROOT)
    assert error_of(run) == "error: cannot write /dev/full: No space left on device"


def test_a_repeated_url_argument_loses_no_seed(serve, tmp_path):
    site, output = serve({"/a": page("A"), "/b": page("B")}), tmp_path / "out.jsonl"
    command = [*scrapy_command(output, url=f"{site.url}/a"), "-a", f"url={site.url}/b"]
    assert finish(command, output, cwd=ROOT).paths == ["/a", "/b"]


def test_appending_and_other_feed_formats_work(serve, tmp_path):
    site = serve({"/": page("Start")})
    outputs = ["-o", tmp_path / "a.jsonl", "-o", tmp_path / "b.csv"]
    for _ in range(2):
        finish([*scrapy_command(None, url=site.url), *outputs], cwd=ROOT)
    assert len(read_records(tmp_path / "a.jsonl")) == 2
    assert (tmp_path / "b.csv").read_text().startswith("url,title,markdown,")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_keeps_the_earlier_file_and_leaves_no_worker(serve, tmp_path, how):
    site = serve({"/": page("Start", "/hangs"), "/hangs": Reply(seconds=600)})
    output, partial = tmp_path / "pages.jsonl", tmp_path / "pages.jsonl.partial"
    output.write_text("earlier\n")
    command = scrapy_command(output, url=site.url, timeout=600)
    with psutil.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: "/hangs" in site.paths and read_records(partial))
        workers = process.children()
        os.kill(process.pid, how)
        _, stderr = process.communicate(timeout=60)
    assert output.read_text() == "earlier\n"
    assert [record["title"] for record in read_records(partial)] == ["Start"]
    assert workers
    wait_until(lambda: not any(is_alive(worker) for worker in workers))
    if how == signal.SIGINT:
        assert process.returncode == 130
        assert "Interrupted with 1 URL waiting." in stderr
        assert "Traceback" not in stderr


@pytest.mark.parametrize(("flag", "earlier"), [("-O", ""), ("-O", "{}\n"), ("-o", "{}\n")])
def test_a_second_run_with_the_same_output_is_refused(serve, tmp_path, flag, earlier):
    may_answer, output = threading.Event(), tmp_path / "out.jsonl"
    site = serve({"/": page("Start", "/a"), "/a": lambda _: may_answer.wait(100) and page("A")})
    other = serve({"/": page("Other")})
    if earlier:
        output.write_text(earlier)
    command = [*scrapy_command(None, url=site.url, timeout=100), flag, output]
    with subprocess.Popen(command, cwd=ROOT) as first:
        wait_until(lambda: "/a" in site.paths)
        by_command = finish([*COMMAND, "crawl", other.url, "-o", "out.jsonl"], cwd=tmp_path)
        by_scrapy = finish(scrapy_command(output, {"FEED_STORE_EMPTY": 1}, url=other.url), cwd=ROOT)
        may_answer.set()
    for second in (by_command, by_scrapy):
        assert error_of(second) == f"error: cannot write {output}: it is in use by another crawl"
    assert (first.returncode, other.requests) == (0, [])
    kept = [None] if flag == "-o" else []
    assert [record.get("title") for record in read_records(output)] == [*kept, "Start", "A"]
    assert list(tmp_path.iterdir()) == [output]


def test_batches_are_replaced_too(serve, tmp_path):
    site = serve({"/": page("Start", "/a"), "/a": page("A")})
    (tmp_path / "b-1.jsonl").write_text("earlier\n")
    settings = {"FEED_EXPORT_BATCH_ITEM_COUNT": 1}
    finish(scrapy_command(tmp_path / "b-%(batch_id)d.jsonl", settings, url=site.url), cwd=ROOT)
    assert [read_records(path)[0]["title"] for path in sorted(tmp_path.iterdir())] == ["Start", "A"]


def test_a_slow_reader_makes_no_page_time_out(serve, tmp_path):
    words = "<p>" + "More words. " * 10_000
    site = serve({f"/{n}": Reply(page(f"N{n}", extra=words), seconds=0.3) for n in range(12)})
    command = scrapy_command("-:jsonl", {"RETRY_ENABLED": 0}, url=site.url + "/{0-11}", timeout=2)
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as process:
        first = process.stdout.read(1)
        time.sleep(4)
        assert len((first + process.stdout.read()).splitlines()) == 12


@pytest.mark.parametrize("flag", ["-o", "-O"])
def test_a_run_that_fails_on_most_pages_leaves_the_file_as_it_was(serve, tmp_path, flag):
    site, output = serve({"/": page("Start", *(f"/{n}" for n in range(9)))}), tmp_path / "out.jsonl"
    site.fallback, site.pages["/robots.txt"] = Reply(status=401), text("")
    output.write_text("earlier\n")
    run = finish([*scrapy_command(None, url=site.url), flag, output], cwd=ROOT)
    assert error_of(run).startswith("error: the run failed on 9 of 10 pages")
    assert output.read_text() == "earlier\n"
    assert len(read_records(tmp_path / "out.jsonl.partial")) == 1
