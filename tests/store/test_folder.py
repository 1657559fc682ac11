"""What is particular to a project in a folder."""

import resource
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
import yaml

from tests.support.runs import COMMAND, ROOT, finish, scrapy_command, wait_until
from tests.support.sites import Reply, page

pytestmark = pytest.mark.slow

PAGES = 120


@pytest.fixture
def tree(serve):
    def children(n):
        return [f"/{child}" for child in range(3 * n + 1, 3 * n + 4) if child < PAGES]

    return serve({f"/{n}": Reply(page(f"N{n}", *children(n)), seconds=0.01) for n in range(PAGES)})


def start(project, *words):
    command = [*COMMAND, "crawl", *words, "--delay-ms", "0", "-o", "out.jsonl", *project.flags]
    return subprocess.Popen(command, cwd=project.folder, stderr=subprocess.DEVNULL)


def test_after_kills_each_page_is_written_once(tree, folder_project):
    for moment in (1, 20, 50, 80):
        with start(folder_project, f"{tree.url}/0", "--max-depth", "9") as process:
            wait_until(lambda moment=moment: len(set(tree.paths)) >= moment)
            process.kill()
    assert folder_project.crawl().paths == [f"/{n}" for n in range(PAGES)]
    assert tree.paths.count("/0") <= 2  # only the first kill can come before it is committed


def test_after_a_full_disk_the_same_command_carries_on(tree, folder_project):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (700_000, 700_000))

    words = [f"{tree.url}/0", "--max-depth", "9", "--delay-ms", "0", "-o", "out.jsonl"]
    command = [*COMMAND, "crawl", *words, *folder_project.flags]
    full = finish(command, cwd=folder_project.folder, preexec_fn=fill_the_disk)
    assert full.status == 1
    assert full.stderr.splitlines()[-1].startswith("error: cannot use the project")
    assert folder_project.crawl().paths == [f"/{n}" for n in range(PAGES)]
    assert tree.paths.count("/0") == 1


def test_a_second_process_is_refused_but_status_works(serve, folder_project):
    site = serve({"/": page("Start", "/hangs"), "/hangs": Reply(seconds=600)})
    with start(folder_project, site.url, "--no-learn") as process:
        wait_until(lambda: "/hangs" in site.paths)
        second, status = folder_project.crawl(), folder_project.run("status")
        process.kill()
    assert second.status == 1
    assert second.stderr.endswith("it is in use by another crawl\n")
    assert second.paths == ["/"]
    assert "\nRunning, with 1 URL waiting.\n" in status.stdout
    assert "\n1 document, 0 failed" in status.stdout
    assert "interrupted" in folder_project.run("status").stdout


def test_appending_is_refused(serve, tmp_path):
    site, output = serve({"/": page("Start")}), tmp_path / "out.jsonl"
    command = [*scrapy_command(None, url=site.url, project=tmp_path / "p"), "-o", output]
    assert finish(command, cwd=ROOT).status == 0
    again = finish(command, output, cwd=ROOT)
    assert (again.status, again.paths) == (1, ["/"])
    assert "use -O" in again.stderr


def test_the_config_holds_what_the_user_gave_and_may_be_edited(serve, folder_project):
    site = serve({"/": page("Start", "/a"), "/a": page("A")})
    folder_project.crawl(site.url, "--max-depth", 0, "-H", "X-Key: k")
    config = folder_project.folder / folder_project.name / ".crawl-config.yml"
    assert yaml.safe_load(config.read_text()) == {"url": [site.url], "max_depth": 0, "delay_ms": 0}
    config.write_bytes(f"\ufeffurl: {site.url}\r\nmax-depth: 1 # deeper\r\n".encode())
    assert folder_project.crawl().paths == ["/", "/a"]
    config.write_text("max_dpeth: 1")
    assert "did you mean max_depth" in folder_project.crawl().stderr


@pytest.fixture
def format_1(folder_project):
    folder = folder_project.folder / folder_project.name
    shutil.copytree(ROOT / "tests/fixtures/project-format-1", folder)
    return folder


def test_a_project_of_format_1_opens_whole(format_1, folder_project):
    assert folder_project.changes() == {"tides": "changed", "owls": "removed"}
    assert "line 2" in folder_project.run("why", "http://127.0.0.1:8731/shut").stdout
    folder_project.run("export", "jsonl", "-o", "out.jsonl")
    run = folder_project.crawl("--offline")
    assert [record["title"] for record in run.records] == ["Notes", "Tides"]
    assert "High water is at noon." in run["/tides"]["markdown"]


def test_a_newer_format_is_refused(format_1, folder_project):
    with closing(sqlite3.connect(format_1 / "crawl.sqlite")) as store, store:
        store.execute("UPDATE crawl SET format = 99")
    assert "has format 99" in folder_project.crawl("--offline").stderr
