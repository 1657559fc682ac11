"""When a crawl reads attachments, and what a project does with them."""

import json
import sys

from tests.support.attachments import DOCX, docx, odt
from tests.support.runs import finish
from tests.support.sites import Reply, page, text

FAST = ("--delay-ms", 0, "-o", "out.jsonl")


def test_a_project_takes_up_the_files_that_it_skipped(serve, cli, tmp_path):
    plan = Reply(docx("Paint the pier.", "/cited"), type=DOCX, headers={"ETag": '"1"'})
    files = {
        "/plan.docx": plan,
        "/copy.docx": plan,
        "/letter.odt": Reply(odt("Dear all."), type="application/octet-stream"),
        "/untyped": Reply(odt("No type."), type=None),
        "/costs.csv": text("a,b\n1,2", "text/csv"),
        "/a.png": Reply(b"\x89PNG\0", type="image/png"),
    }
    site = serve({"/": page("Start", *files), "/cited": page("Cited"), **files})
    crawl = ("crawl", site.url, "-p", "p", *FAST)

    def changes():
        lines = map(json.loads, cli("changes", "-p", "p").stdout.splitlines())
        return {line["url"].removeprefix(site.url): line["change"] for line in lines}

    first = cli(*crawl)
    assert first.paths == ["/"]
    assert "4 attachments not read; --attachments" in first.stderr
    second = cli(*crawl, "--attachments")
    read = ["/plan.docx", "/letter.odt", "/untyped", "/costs.csv", "/cited"]
    assert second.paths == ["/", *read]
    assert "1 duplicate" in second.stderr
    assert "--attachments" not in second.stderr
    assert changes() == dict.fromkeys(read, "added")
    site.pages["/costs.csv"] = text("a,b\n1,three", "text/csv")
    site.pages["/letter.odt"].body = odt("Dear all.")[:-30]
    assert "Stale: 1 kept" in cli(*crawl).stderr
    assert list(changes()) == ["/costs.csv"]
    assert "/plan.docx" in cli("search", "pier", "-p", "p").stdout


def test_seeds_and_local_files_need_no_option(serve, cli, tmp_path):
    site = serve({"/a": Reply(docx("One.", "/b"), type=DOCX), "/b": Reply(docx("Two."), type=DOCX)})
    assert cli("crawl", f"{site.url}/a", *FAST).paths == ["/a"]
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.odt").write_bytes(odt("Dear all."))
    (tmp_path / "in/b.csv").write_text(f"{site.url}/a,1\n{site.url}/b,2\n")
    assert [record["format"] for record in cli("crawl", "./in", *FAST).records] == ["odt", "csv"]
    assert cli("extract", "in/a.odt").stdout == "Dear all.\n"


def test_bad_files_fail_no_crawl_and_a_mirror_saves_them(serve, cli, tmp_path):
    files = {f"/{n}.docx": Reply(docx(f"Plan {n}.")[:-30], type=DOCX) for n in range(6)}
    site = serve({"/": page("Start", *files), **files})
    run = cli("crawl", site.url, "--preset", "site", *FAST)
    assert (run.status, run.paths) == (0, ["/"])
    assert "0.docx: unreadable file: it is truncated" in run.stderr
    assert cli("mirror", site.url, "--attachments", "--delay-ms", 0).status == 0
    saved = {f"/{path.name}": path.read_bytes() for path in tmp_path.rglob("*.docx")}
    assert saved == {path: reply.body for path, reply in files.items()}


def test_reading_a_page_imports_no_library_for_files():
    code = (
        "import sys, hivecrawl, hivecrawl.spiders.web, hivecrawl.extraction.jobs;"
        "hivecrawl.extract(b'<p>Words'); print(*sys.modules)"
    )
    modules = set(finish([sys.executable, "-c", code]).stdout.split())
    assert "hivecrawl.extraction.html.read" in modules
    assert not modules & {"anydoc", "liteparse", "pypdfium2", "hivecrawl.extraction.office"}
