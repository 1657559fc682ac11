import gzip
import json
import subprocess
import sys

import pytest
import yaml
from warcio import ArchiveIterator

from hivecrawl.exports.markdown import markdown_file
from tests.support.runs import COMMAND, finish
from tests.support.sites import Reply, Site, page, redirect

ZIPPED = page("zipped", menu="").encode()


def in_chunks(handler):
    body = gzip.compress(ZIPPED)
    handler.wfile.write(
        b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nX-Name: caf\xe9; a b\r\n"
        b"Content-Encoding: gzip\r\nTransfer-Encoding: chunked\r\nConnection: close\r\n\r\n"
        b"%x\r\n%b\r\n0\r\n\r\n" % (len(body), body)
    )


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    """A project of a site and a local file, the site's URL, and the crawl's own records."""
    folder = tmp_path_factory.mktemp("crawled")
    (folder / "local.html").write_text(page("local", menu=""))
    site = Site(
        {
            "/": page("home", "/a", "/a.html", "/old", "/gone", "/file.pdf", menu=""),
            "/a": page("a", menu=""),
            "/a.html": in_chunks,
            "/old": redirect("/a"),
            "/file.pdf": Reply(b"%PDF-", type="application/pdf"),
        }
    )
    words = ["crawl", site.url, "local.html", "-p", "p", "-o", "out.jsonl", "--delay-ms", "0"]
    run = finish([*COMMAND, *words, "-H", "X-Key: hunter2"], folder / "out.jsonl", cwd=folder)
    site.stop()
    assert len(run.records) == 4, run.stderr
    return folder / "p", site.url, run.records


def test_jsonl_is_the_crawls_output(crawled, cli):
    project, _, records = crawled
    assert cli("export", "jsonl", "-p", project, "-o", "out.jsonl").records == records
    piped = cli("export", "jsonl", "-p", project, "-o", "-")
    assert list(map(json.loads, piped.stdout.splitlines())) == records


def test_markdown_has_a_file_for_each_document(crawled, cli, tmp_path):
    project, url, records = crawled
    assert cli("export", "markdown", "-p", project, "-o", "md").status == 0
    found = {}
    for path in tmp_path.glob("md/**/*.md"):
        _, front_matter, text = path.read_text().split("---\n", 2)
        fields = yaml.safe_load(front_matter)
        found[fields["url"]] = (path.name, fields["title"], text.strip())
    assert {address: rest[1:] for address, rest in found.items()} == {
        record["url"]: (record["title"], record["markdown"].strip()) for record in records
    }
    assert (found[f"{url}/"][0], found[f"{url}/a"][0]) == ("index.md", "a.md")


@pytest.mark.parametrize("title", ["a\n---\nurl: x", "!!python/name:x", "yes", "\x1b[0m\x85: #"])
def test_a_title_stays_text_in_front_matter(title):
    lines = markdown_file({"title": title, "markdown": "Text"}).splitlines()
    assert [lines[0], *lines[2:]] == ["---", "---", "", "Text"]
    assert lines[1].isprintable() and yaml.safe_load(lines[1]) == {"title": title}


@pytest.mark.parametrize("name", ["site.warc", "site.warc.gz"])
def test_warc_passes_its_check_and_gives_the_bodies_back(crawled, cli, tmp_path, name):
    project, url, _ = crawled
    assert cli("export", "warc", "-p", project, "-o", name).status == 0
    path = tmp_path / name
    check = [sys.executable, "-m", "warcio.cli", "check", "-v", path]
    checked = subprocess.run(check, capture_output=True, text=True, check=True).stdout
    assert checked.count("digest pass") == checked.count("WARC-Record-ID") > 10
    raw = gzip.decompress(path.read_bytes()) if name.endswith(".gz") else path.read_bytes()
    assert b"X-Name: caf\xe9; a b\r\n" in raw and b"hunter2" not in raw
    assert b"GET /a.html HTTP/1.1\r\nHost: 127.0.0.1:" in raw
    with path.open("rb") as file:
        found = {
            record.rec_headers["WARC-Target-URI"].removeprefix(url): (
                record,
                record.raw_stream.read(),
            )
            for record in ArchiveIterator(file)
            if record.rec_type in ("response", "resource")
        }
    record, body = found["/a.html"]
    assert body == ZIPPED and record.http_headers["Content-Length"] == str(len(ZIPPED))
    assert not {"Content-Encoding", "Transfer-Encoding"} & dict(record.http_headers.headers).keys()
    assert [found[p][0].http_headers.get_statuscode() for p in ("/old", "/gone")] == ["302", "404"]
    assert "/file.pdf" not in found and b"header: Content-Type: application/pdf\r\n" in raw
    record, body = found[(project.parent / "local.html").as_uri()]
    assert record.rec_type == "resource" and body.decode() == page("local", menu="")


def test_a_refused_export_says_why_and_loses_nothing(crawled, cli, tmp_path):
    project, _, records = crawled
    (tmp_path / "out.jsonl").write_text("{}\n")
    for words, cause in [
        (("jsonl", "-p", "missing", "-o", "out.jsonl"), "is not a project"),
        (("warc", "-p", project, "-o", project / "crawl.sqlite"), "belongs to the project"),
        (("markdown", "-p", project, "-o", project), "which no export wrote"),
    ]:
        run = cli("export", *words)
        assert run.status != 0 and run.records == [{}]
        assert cause in run.stderr and run.stderr.count("\n") == 1
    assert cli("export", "jsonl", "-p", project, "-o", "out.jsonl").records == records
