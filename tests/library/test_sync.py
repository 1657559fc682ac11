"""`hivecrawl sync`, and the commands that read its library."""

import asyncio
import json
import subprocess

import pytest

from hivecrawl.core.errors import OptionError
from hivecrawl.library.folder import Card, Library, key_of
from hivecrawl.library.policy import Policy
from hivecrawl.server.tools import Tools
from tests.support.runs import COMMAND, in_this_process, wait_until
from tests.support.sites import Reply, page

pytestmark = pytest.mark.slow

FILE = """library: kb
defaults: {delay_ms: 0}
sources:
  down: ${SITE}/down
  site:
    url: ${SITE}/
    headers:
      Authorization: Bearer ${TOKEN}
"""


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def test_two_nights(serve, cli, tmp_path):
    site = serve({"/": page("Start", "/a", "/b"), "/a": page("Otters"), "/b": page("Herons")})
    env = {"SITE": site.url, "TOKEN": "tok-77c1", "HIVECRAWL_HEADERS": "X-Key: for another"}
    file, library = tmp_path / "team/hivecrawl.yml", ("--library", "team/kb")
    (file.parent / "notes").mkdir(parents=True)
    (file.parent / "notes/a.html").write_text(page("Local otters", menu=""))
    file.write_text(FILE + "  my notes: ./notes/a.html\n")

    def read(*words):
        run = in_this_process([*words, *library], tmp_path / "out.jsonl", tmp_path)
        assert run.status == 0, run.stderr
        return run

    first = cli("sync", "team/hivecrawl.yml", "--json", env=env)
    told = {line["name"]: line for line in lines(first.stdout)}
    assert first.status == 1 and "down failed" in first.stderr and "404" in told["down"]["failure"]
    counts = {name: (line["ok"], line["documents"], line["added"]) for name, line in told.items()}
    assert counts == {"down": (False, 0, 0), "site": (True, 3, 3), "my notes": (True, 1, 1)}
    sent = {r.path: (r.headers["Authorization"], r.headers["X-Key"]) for r in site.requests}
    assert (sent["/a"], sent["/down"]) == (("Bearer tok-77c1", None), (None, None))
    assert not any(b"tok-77c1" in p.read_bytes() for p in tmp_path.rglob("*") if p.is_file())

    hits = lines(read("search", "otters", "--json").stdout)
    assert {hit["source"] for hit in hits} == {"site", "my notes"}
    assert len(read("export", "jsonl", "-o", "out.jsonl").records) == 4
    chunks = read("export", "chunks", "-o", "out.jsonl", "--source", "My Notes").records
    assert {chunk["source"] for chunk in chunks} == {"my notes"}
    read("export", "markdown", "-o", "pages")
    assert len(list((tmp_path / "pages").rglob("*.md"))) == 4
    assert "4 pages" in read("export", "llms").stderr
    assert "response" in read("export", "warc", "-o", "all.warc").stderr
    status = json.loads(read("status", "--json").stdout)
    assert [s["name"] for s in status["sources"] if s["age_seconds"] is None] == ["down"]
    assert len(lines(read("changes", "--since", "0").stdout)) == 4

    ingested = Card(name="theirs", url=site.url, state="finished")
    kept = Library(file.parent / "kb")
    kept.finish(ingested, kept.claim(ingested))
    site.pages |= {"/a": page("Otters", extra="<p>They swim.</p>"), "/b": Reply("Gone", 404)}
    file.write_text(FILE)
    second = cli("sync", file, "--only", "site", env=env)
    assert second.status == 0
    assert second.stdout.startswith("site: 2 documents; 0 added, 1 changed, 1 removed.")
    assert second.stderr == "my notes has left the file, but not the library; --prune deletes it.\n"
    assert kept.holds(key_of("my notes", ""))
    assert "Deleted my notes" in cli("sync", file, "--only", "site", "--prune", env=env).stderr
    assert kept.holds(ingested.key) and not kept.holds(key_of("my notes", ""))
    changes = lines(read("changes", "--since", status["cursor"]).stdout)
    assert [(c["source"], c["change"], c["url"]) for c in changes] == [
        ("my notes", "removed", None),
        ("site", "changed", f"{site.url}/a"),
        ("site", "removed", f"{site.url}/b"),
    ]
    assert "2 older versions" in read("prune", "--keep", "0").stderr
    assert file.read_text() == FILE

    tools, before = Tools(kept, [], Policy(True, True, True, True)), len(site.requests)
    ingest = {"url": f"{site.url}/", "crawl-robots": False}
    for name, more in (("ingest", ingest), ("refresh", {}), ("cancel", {}), ("remove", {})):
        tool = tools.by_name[name]
        with pytest.raises(OptionError, match="kept by `hivecrawl sync`"):
            asyncio.run(tool.run(tool.takes.model_validate({"name": "site", **more}), None))
    assert len(site.requests) == before


def test_sources_share_the_delay_and_a_second_sync_is_refused(serve, cli, tmp_path):
    site = serve()
    site.fallback = lambda h: page(h.path, *(f"{h.path}{n}" for n in range(6)))
    sources = "".join(f"  {name}: {site.url}/{name}\n" for name in "ab")
    (tmp_path / "hivecrawl.yml").write_text(f"library: kb\nsources:\n{sources}")
    with subprocess.Popen([*COMMAND, "sync"], cwd=tmp_path, stderr=subprocess.PIPE) as first:
        wait_until(lambda: {"/a1", "/b1"} <= set(site.paths))
        second = cli("sync")
        first.terminate()
        assert first.communicate(timeout=60)[1].count(b"the next sync carries on") == 2
    assert (first.returncode, second.status) == (130, 1) and "another sync" in second.stderr
    assert min(site.gaps) >= 0.3


def test_a_mistake_stops_every_source_before_any_request(serve, tmp_path):
    site = serve()
    (tmp_path / "hivecrawl.yml").write_text(
        f"library: kb\nsources:\n  a: {site.url}\n  b: {{ur: 1}}"
    )
    run = in_this_process(["sync"], tmp_path / "none", tmp_path)
    assert (run.status, site.requests) == (2, []) and "hivecrawl.yml, line 4" in run.stderr
    run = in_this_process(["search", "a", "--library", "kb"], tmp_path / "none", tmp_path)
    assert "kb is not a library" in run.stderr and not (tmp_path / "kb").exists()
