"""The docs' `sh` and `python` examples, run from top to bottom against sites on loopback.

A `text` block just after an example holds lines of its output, in order. "…" stands for anything.
"""

import json
import os
import re
import shutil
import sys
import threading
from dataclasses import fields
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import get_args

import jsonschema
import pytest

import hivecrawl
from hivecrawl.cli.flags import shown
from hivecrawl.core.options.model import ABOUT, Options
from hivecrawl.core.pages import METADATA_KEYS, Document, Format
from hivecrawl.core.reasons import FAILURES, Cause
from hivecrawl.core.version import VERSION
from tests.support.api_server import ApiServer
from tests.support.runs import ROOT, finish
from tests.support.sites import page, text

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```\n(?:\n(```+)text\n(.*?)^\3$)?", re.M | re.S)
SCHEMA = json.loads((DOCS / "record.schema.json").read_text())


@pytest.fixture
def sample(tmp_path):
    """The URL of a copy of the guides' sample manual."""
    folder = shutil.copytree(DOCS / "sample", tmp_path / "site")
    for path in folder.rglob("*"):
        os.utime(path, (10**9, 10**9))
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def server(tmp_path):
    with ApiServer(tmp_path, "--allow-private", "--library", "kb") as running:
        yield running.url


def has_lines(output, wanted):
    left = iter(output.splitlines())
    patterns = (".*".join(map(re.escape, line.split("…"))) for line in wanted.splitlines())
    return all(any(re.fullmatch(pattern, line) for line in left) for pattern in patterns)


@pytest.mark.slow
@pytest.mark.parametrize(
    "doc", [p for p in PAGES if EXAMPLE.search(p.read_text())], ids=lambda p: p.name
)
def test_examples_run(doc, serve, sample, tmp_path, request):
    site = serve(
        {path: page(f"Example {path}", "/docs/") for path in ("/", "/article", "/docs/intro")}
    )
    site.pages["/docs/"] = page("The manual", "intro")
    site.pages["/sitemap.xml"] = text(
        f"<urlset><url><loc>{site.url}/</loc></url></urlset>", "text/xml"
    )
    env = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    written = doc.read_text().replace("https://example.org", site.url)
    written = written.replace("http://localhost:8000", sample)
    if doc.name == "calling-the-server.md":
        written = re.sub("(http://)?localhost:3002", request.getfixturevalue("server"), written)
    for language, code, _, output in EXAMPLE.findall(written):
        command = ["bash", "-e", "-o", "pipefail"] if language == "sh" else [sys.executable]
        assert not re.search(r"https?://(?!127\.0\.0\.1)", code), "it would leave loopback"
        run = finish([*command, "-c", code], env=env, cwd=tmp_path)
        assert run.status == 0, f"{code}\n{run.stderr}"
        assert has_lines(run.stderr + run.stdout, output), f"{code}\n{run.stderr}{run.stdout}"
    for path in tmp_path.glob("*.jsonl"):
        for record in map(json.loads, path.read_text().splitlines()):
            if "content_kind" in record:
                jsonschema.validate(record, SCHEMA)


def test_the_readme_shows_a_real_record():
    readme = (ROOT / "README.md").read_text()
    shown_record = json.loads(re.search(r"(?ms)^`+json\n(.*?)^`+$", readme)[1])
    body = (DOCS / "sample/docs/settings.html").read_bytes()
    record = hivecrawl.extract(body, shown_record["url"]).record()
    assert record["markdown"] in readme
    for name, value in shown_record.items():
        if isinstance(value, dict):
            assert value.items() <= record[name].items()
        else:
            assert str(record[name]).startswith(str(value).removesuffix("…"))


def test_the_schema_has_every_field_and_format():
    properties = SCHEMA["properties"]
    assert list(properties) == [f.name for f in fields(Document) if f.name != "reason"]
    assert properties["format"]["enum"] == list(get_args(Format))
    assert properties["metadata"]["required"] == list(METADATA_KEYS)


def test_the_schema_fits_every_fixture_page():
    for path in (ROOT / "tests/fixtures/pages").glob("*.html"):
        record = hivecrawl.extract(path.read_bytes(), "http://a.test/").record()
        jsonschema.validate(json.loads(json.dumps(record)), SCHEMA)


def test_the_table_of_reasons_has_each_once_with_flags_that_exist():
    table = (DOCS / "reasons.md").read_text()
    rows = re.findall(r"^\| `(.+?)` \| (\w+) \| .+ \| .+ \|$", table, re.MULTILINE)
    assert sorted(reason for reason, _ in rows) == sorted(Cause)
    assert {reason for reason, kind in rows if kind == "failed"} == FAILURES
    flags = {flag.replace("-", "_") for flag in re.findall(r"--(?:no-)?([a-z][a-z-]+)", table)}
    assert flags <= {*ABOUT, "debug", "explain"}


def test_the_table_of_options_has_each_with_its_default():
    section = (ROOT / "docs/crawling.md").read_text().split("## Options")[1].split("\n## ")[0]
    listed = dict(re.findall(r"^\| `(\w+)` \| (?:`(.*?)` )?\|", section, re.MULTILINE))
    assert listed == {
        name: shown(field.default)
        .replace("|", r"\|")
        .replace(VERSION, "VERSION")
        .removesuffix(".0")
        if field.default is not None
        else ""
        for name, field in Options.model_fields.items()
    }


@pytest.mark.parametrize("doc", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(doc):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", doc.read_text())
    for name, anchor in re.findall(r"\]\((?!https?:)([^#)]*)#?([^)]*)\)", prose):
        target = doc.parent / name if name else doc
        assert target.is_file(), name
        headings = re.findall(r"^#+ (.*)", target.read_text() if anchor else "", re.MULTILINE)
        anchors = {
            re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
        }
        assert not anchor or anchor in anchors, f"{name}#{anchor}"
