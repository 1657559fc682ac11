import gzip
import json
import signal
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.support.runs import COMMAND, wait_until
from tests.support.sites import Reply, page, redirect, text

pytestmark = pytest.mark.slow

QUICK = ("--delay-ms", "0")


def png(name):
    return Reply(b"\x89PNG\0" + name.encode(), type="image/png")


def files_of(run, site, folder):
    """By URL path; a URL's good copy comes before its other answer."""
    assert run.status == 0, run.stderr
    rows = reversed([line.split("\t") for line in run.stdout.splitlines()])
    return {url.removeprefix(site.url): folder / path for url, path in rows}


def meta_of(path):
    return json.loads(Path(f"{path}.meta").read_text())


def test_pages_binaries_and_embeds_are_saved_and_then_cached(serve, cli, tmp_path):
    other = serve({"/far.png": png("far")}, "127.0.0.2")
    head = '<link rel="stylesheet" href="/s.css?v=1">'
    extra = f'<img srcset="/w_1,h_2/i 1x"><img src="{other.url}/far.png">'
    home = page("home", "/old#part", "/get", "/gone", head=head, extra=extra, menu="")
    site = serve(
        {
            "/": Reply(gzip.compress(home.encode()), headers={"Content-Encoding": "gzip"}),
            "/s.css?v=1": text("@import 'css/more.css';", "text/css"),
            "/css/more.css": text("p{background:url(../bg.png)}", "text/css"),
            "/bg.png": png("bg"),
            "/w_1,h_2/i": png("i"),
            "/old": redirect("/new/", 301),
            "/new/": page("new", "/", menu=""),
            "/get": Reply(
                b"\0PDF",
                type="application/octet-stream",
                headers={"Content-Disposition": 'attachment; filename="../../a.pdf"'},
            ),
        }
    )
    run = cli("mirror", site.url, *QUICK, "-H", "X-Key: hunter2")
    files, project = files_of(run, site, tmp_path), tmp_path / ".hivecrawl"
    host = f"127.0.0.1_{site.server_port}"
    assert {url: str(path.relative_to(project)) for url, path in files.items()} == {
        "/": f"{host}/index.html",
        "/s.css?v=1": f"{host}/s@v=1.css",
        "/css/more.css": f"{host}/css/more.css",
        "/bg.png": f"{host}/bg.png",
        "/w_1,h_2/i": f"{host}/w_1,h_2/i.png",
        "/new/": f"{host}/new/index.html",
        "/get": f"{host}/get.pdf",
        "/old": f"_status/301/{host}/old.html",
        "/gone": f"_status/404/{host}/gone.html",
    }
    assert files["/get"].read_bytes() == b"\0PDF"
    for link in ("new/index.html#part", f"{site.url}/gone", f"{other.url}/far.png", "s@v=1.css"):
        assert f'="{link}"' in files["/"].read_text()
    meta = meta_of(files["/"])
    assert (meta["url"], meta["method"], meta["statusCodeValue"]) == (f"{site.url}/", "GET", 200)
    assert meta["responseHeaders"]["Content-Length"] == [str(files["/"].stat().st_size)]
    assert "Content-Encoding" not in meta["responseHeaders"]
    assert "User-Agent" in meta["requestHeaders"] and "hunter2" not in json.dumps(meta)
    assert f"{site.url}/get" in meta["links"]
    assert meta_of(files["/old"])["statusCode"] == "301 MOVED_PERMANENTLY"
    assert "7 files in .hivecrawl, 0 from the cache." in run.stderr
    assert f"Pages embed files from 127.0.0.2:{other.server_port}" in run.stderr
    assert other.paths == []
    assert set(yaml.safe_load((project / ".crawl-config.yml").read_text())) == {"url", "delay_ms"}

    site.requests.clear()
    again = cli("mirror", "--assets", "all", "--private", "any", "-H", "X-Key: hunter2")
    assert "8 files in .hivecrawl, 7 from the cache." in again.stderr
    assert site.paths == ["/robots.txt", "/gone"]  # a failure is asked for again
    assert f'="../127.0.0.2_{other.server_port}/far.png"' in files["/"].read_text()


def test_each_url_keeps_a_file_of_its_own_through_changes_and_failures(serve, cli, tmp_path):
    paths = ["/a", "/a/b", "/a?x=1", "/f", "/f/g", "/f.meta", "/..%2F..%2Fup", "/" + "n" * 400]
    later = ["/A", "/a.html", "/a?x=2", "/a.html/c"]
    site = serve({path: page(path, menu="") for path in paths + later})
    site.pages |= {path: Reply(f"\0{path}", type="x/y") for path in ("/f", "/f/g", "/f.meta")}
    site.pages["/"] = page("home", *paths, menu="")
    first = files_of(cli("mirror", site.url, "-p", "copy", *QUICK), site, tmp_path)

    site.pages["/"] = page("home", *later, *paths, menu="")
    site.pages |= {"/a": Reply("gone", 404), "/a/b": Reply("no entry", 403)}
    second = files_of(cli("mirror", "-p", "copy", "--expire", "0"), site, tmp_path)
    assert "_status/404" in str(second["/a"]) and second["/a"].read_text() == "gone"
    assert {url: second[url] for url in first if url not in ("/a", "/a/b")}.items() <= first.items()
    assert [path.read_text() for path in tmp_path.glob("copy/_status/403/*/a/b.html")] == [
        "no entry"
    ]
    files = second | first
    assert len({str(path).lower() for path in files.values()}) == len(paths + later) + 1
    for url in paths + later:
        assert url in files[url].read_text()
        assert meta_of(files[url])["url"] == site.url + url
    assert [path.name for path in tmp_path.iterdir()] == ["copy"]


def test_frames_are_saved_wherever_they_stand(serve, cli, tmp_path):
    menu = '<nav><iframe src="/menu"></iframe></nav>'
    site = serve(
        {
            "/docs/": page("docs", menu=menu),
            "/menu": '<img src="/logo.png"><a href="/shop">Shop</a>',
            "/logo.png": png("logo"),
        }
    )
    run = cli("mirror", f"{site.url}/docs/", "--scope", "path", "--links", "content", *QUICK)
    assert set(files_of(run, site, tmp_path)) == {"/docs/", "/menu", "/logo.png"}


def test_a_limit_leaves_a_copy_that_a_higher_one_completes(serve, cli, tmp_path):
    site = serve({"/": page("home", "/a", menu=""), "/a": page("a", menu="")})
    files = files_of(cli("mirror", site.url, "-d", "1", *QUICK), site, tmp_path)
    assert list(files) == ["/"] and f'"{site.url}/a"' in files["/"].read_text()
    assert "2 files in .hivecrawl, 1 from the cache." in cli("mirror", "-d", "2").stderr
    assert '"a.html"' in files["/"].read_text()


def test_an_interrupted_mirror_writes_what_it_has(serve, tmp_path):
    site = serve({"/": page("home", "/slow", menu=""), "/slow": Reply("late", seconds=60)})
    with subprocess.Popen([*COMMAND, "mirror", site.url, *QUICK], cwd=tmp_path) as process:
        wait_until(lambda: "/slow" in site.paths)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert [path.name for path in tmp_path.glob(".hivecrawl/*/*.html")] == ["index.html"]


def test_dry_run_and_bad_options_write_nothing(serve, cli, tmp_path):
    site = serve()
    assert cli("mirror", site.url, "--dry-run").stdout.startswith(f"{site.url}/\n")
    refused = cli("mirror", site.url, "-p", "none")
    assert (refused.status, refused.stderr.count("\n")) == (2, 1)
    assert site.paths == [] and not list(tmp_path.iterdir())
