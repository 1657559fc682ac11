"""Whole commands, in a Python that lacks what it would lack on Windows."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack, suppress
from importlib.util import find_spec

import psutil
import pytest

from hivecrawl import Crawler
from hivecrawl.browser.installed import find_chromium
from hivecrawl.core.errors import OptionError, StoreError
from hivecrawl.store.opening import open_store
from hivecrawl.workers.system import allow_many_sockets
from tests.support.programs import IS_ROOT
from tests.support.runs import COMMAND, ROOT, is_alive, need, wait_until
from tests.support.sites import Reply, page, text

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def elsewhere(monkeypatch):
    folders = [str(ROOT / "tests/support/elsewhere"), str(ROOT)]
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(folders))
    monkeypatch.syspath_prepend(folders[0])  # a library crawl's process is given this path
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    monkeypatch.setenv("PYTHONWARNDEFAULTENCODING", "1")


def test_a_local_folder_is_crawled_exported_and_searched(tmp_path):
    def output_of(*words):
        done = subprocess.run([*COMMAND, *words], cwd=tmp_path, capture_output=True, timeout=120)
        assert done.returncode == 0, done.stderr
        assert b"\r" not in done.stdout
        return done.stdout.decode()

    (folder := tmp_path / "my notes").mkdir()
    (folder / "поиск.html").write_text(page("Поиск", head="<meta charset=utf-8>"), "utf-8")
    record = json.loads(output_of("crawl", folder, "-p", "kept", "-o", "-"))
    assert (record["title"], record["url"]) == ("Поиск", (folder / "поиск.html").as_uri())
    assert "Поиск" in output_of("search", "river", "-p", "kept")
    output_of("export", "markdown", "-p", "kept", "-o", "out")
    assert [path.name for path in (tmp_path / "out").rglob("*.md")] == ["поиск.md"]


def test_a_mirror_takes_reserved_names_and_long_paths(serve, cli, tmp_path):
    paths = ["/aux.html", "/A.html", "/a.html", "/" + "/".join(letter * 90 for letter in "xyz")]
    site = serve({"/": page("Home", *paths)} | {path: page(path) for path in paths})
    run = cli("mirror", site.url, "-p", "copy", "--delay-ms", "0", encoding="utf-8")
    assert run.status == 0, run.stderr
    files = dict(line.split("\t") for line in run.stdout.splitlines())
    assert len({files[site.url + path].lower() for path in paths}) == len(paths)
    assert (tmp_path / files[f"{site.url}/aux.html"]).name == "_aux.html"


def test_more_connections_stay_open_than_select_takes(cli, tmp_path):
    count, connections = 530, []

    async def answer(reader, writer):
        connections.append(writer)
        with suppress(EOFError, OSError):
            while await reader.readuntil(b"\r\n\r\n"):
                body = b"Page %d." % writer.get_extra_info("sockname")[1]
                head = b"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Length: %d\r\n\r\n"
                writer.write(head % len(body) + body)
        writer.close()

    async def crawl():
        with ExitStack() as stack, (tmp_path / "seeds").open("w") as seeds:
            for _ in range(count):
                server = await asyncio.start_server(answer, "127.0.0.1", 0)
                stack.callback(server.close)
                print(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/", file=seeds)
            seeds.flush()
            words = ["crawl", "--seeds", "seeds", "--delay-ms", "0", "-o", "out.jsonl"]
            return await asyncio.to_thread(cli, *words)

    allow_many_sockets()
    # The server needs a loop without that limit, whatever Scrapy has made the default.
    new_loop = getattr(asyncio, "ProactorEventLoop", asyncio.SelectorEventLoop)
    with asyncio.Runner(loop_factory=new_loop) as runner:
        run = runner.run(crawl())
    assert (run.status, len(run.records)) == (0, count), run.stderr
    assert len(connections) >= count


def test_a_page_is_rendered(serve, cli, tmp_path, monkeypatch):
    need(find_spec("playwright"), "the extra `browser`")
    try:
        program = find_chromium(None)
    except OptionError:
        need(None, "Chromium")
    if IS_ROOT:  # which the crawl cannot tell without geteuid, and Chromium has no sandbox for
        (wrapper := tmp_path / "chromium").write_text(f'#!/bin/sh\n"{program}" --no-sandbox "$@"')
        wrapper.chmod(0o700)
        monkeypatch.setenv("HIVECRAWL_CHROMIUM", str(wrapper))
    script = "fetch('/text').then(r => r.text()).then(t => { document.body.innerHTML = t })"
    site = serve({"/": f"<body><script>{script}</script>", "/text": text(page("Made"))})
    run = cli("crawl", site.url, "--render", "always", "--max-depth", "0", "-o", "out.jsonl")
    assert run.paths == ["/"], run.stderr
    assert "Made is about" in run["/"]["markdown"]


def test_a_library_crawl_stops_gracefully(serve, tmp_path):
    site = serve({"/": page("Home", "/slow"), "/slow": Reply(page("Slow"), seconds=30)})
    crawler = Crawler().start(site.url).delay_ms(0).learn(False).project(tmp_path / "kept")
    with crawler.crawl() as crawl:
        assert next(crawl).title == "Home"
        with pytest.raises(StoreError, match="in use by another crawl"):
            open_store(str(tmp_path / "kept"), write=True)
    assert not (tmp_path / "kept/crawl.sqlite-wal").exists()  # a kill would have left it


@pytest.mark.parametrize("how", ["kill", "ctrl-c"])
def test_an_ended_crawl_leaves_no_worker_and_no_lock(serve, tmp_path, how):
    if how == "ctrl-c" and sys.platform == "win32":
        pytest.skip("Ctrl-C would reach the tests' own console")
    never = threading.Event()
    site = serve({"/": page("Home", "/slow"), "/slow": lambda _: never.wait(30) and ""})
    command = [*COMMAND, "crawl", site.url, "--delay-ms", "0", "--no-learn", "-p", "kept"]
    process = psutil.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, start_new_session=True)
    wait_until(lambda: "/slow" in site.paths)
    family = process.children(recursive=True)
    process.kill() if how == "kill" else os.killpg(process.pid, signal.SIGINT)
    told = process.communicate(timeout=60)[1]
    never.set()
    assert family
    assert b"Traceback" not in told
    assert how == "kill" or b"Wrote" in told
    wait_until(lambda: not any(map(is_alive, family)))
    open_store(str(tmp_path / "kept"), write=True).close()
