"""`hivecrawl sync`, and the commands that read its library."""

import asyncio
import hashlib
import json
import shutil
import subprocess

import pytest

from hivecrawl.core.errors import OptionError
from hivecrawl.library.folder import Card, Library, key_of
from hivecrawl.library.policy import Policy
from hivecrawl.server.tools import Tools
from tests.support.members import PASSWORD, Members
from tests.support.runs import COMMAND, ROOT, in_this_process, wait_until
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


def test_each_source_has_its_own_credentials(cli, tmp_path, request):
    good, bad, by_cookie = sites = [Members(1) for _ in range(3)]
    for site in sites:
        request.addfinalizer(site.stop)
    (tmp_path / "team").mkdir()
    session = by_cookie.new_session()
    (tmp_path / "team/cookies.txt").write_text(f"127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\t{session}\n")
    signing_in = "  {0}:\n    url: {1}\n    login: {1}/login\n    login_password: ${{{0}}}\n"
    (tmp_path / "team/sources.yml").write_text(
        "library: ../kb\ndefaults: {delay_ms: 0, login_user: reader}\nsources:\n"
        + signing_in.format("GOOD", good.url)
        + signing_in.format("BAD", bad.url)
        + f"  cookie:\n    url: {by_cookie.url}\n    cookies: cookies.txt\n"
    )
    run = cli("sync", "team/sources.yml", "--json", env={"GOOD": PASSWORD, "BAD": "wrong-5e1"})
    held = {line["name"]: line["documents"] for line in lines(run.stdout)}
    assert (run.status, held) == (1, {"GOOD": 2, "BAD": 0, "cookie": 2})
    assert [form["word"] for _, form in good.posts + bad.posts] == [PASSWORD, "wrong-5e1"]
    written = [path.read_bytes() for path in (tmp_path / "kb").rglob("*") if path.is_file()]
    for secret in (PASSWORD, "wrong-5e1", session, *good.issued):
        assert secret not in run.stdout + run.stderr
        assert not any(secret.encode() in data for data in written)


def test_a_library_of_version_0_2_opens(tmp_path):
    key = "notes-1-" + hashlib.sha256(b"notes\n1").hexdigest()[:12]
    shutil.copytree(ROOT / "tests/fixtures/project-format-2", tmp_path / key)
    (tmp_path / ".library/delays").mkdir(parents=True)
    card = {"name": "notes", "version": "1", "url": "https://example.org/", "parameters": {}}
    card |= {"state": "finished", "crawled": 1, "summary": "", "is_cut_short": False}
    (tmp_path / f".library/{key}.json").write_text(json.dumps(card | {"crawled_at": 1.0}))
    words = ["export", "jsonl", "--library", ".", "-o", "out.jsonl"]
    records = in_this_process(words, tmp_path / "out.jsonl", tmp_path).records
    assert {record["source"] for record in records} == {"notes (1)"}
