import io
import json

import pytest

from hivecrawl.core.errors import HivecrawlError
from hivecrawl.exports.jsonl import read_records
from tests.support.sites import page

RECORDS = [
    {"url": "https://example.org/a", "title": "Café", "markdown": "One\u2028line, 東京 🌍"},
    {"url": "https://example.org/b", "markdown": "# B\n\nTwo"},
]
FIRST, SECOND = (json.dumps(record, ensure_ascii=False) for record in RECORDS)


def read(data):
    return list(read_records(io.BufferedReader(io.BytesIO(data)), "pages.jsonl"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", " \r\n\r\n", "\n\ufeff"])
def test_a_file_reads_the_same_however_it_was_saved(encoding, end):
    assert read(f"{FIRST}{end}{SECOND}{end}".encode(encoding)) == RECORDS


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"url": "x", "markd', "not one whole JSON record"),
        (b"[1]", "not a JSON object"),
        (b'{"url": "x"}', "the record needs `markdown`"),
        (b'{"url": "x\\n", "markdown": ""}', "`url` holds"),
        (b'{"url": "x", "markdown": "", "title": 3}', "`title` is not text"),
        (b'{"url": "x", "markdown": "", "metadata": {"anchors": [1]}}', "`metadata.anchors`"),
        (b'{"url": "x", "markdown": "caf\xe9"}', "not UTF-8"),
    ],
)
def test_a_bad_line_is_named(line, cause):
    with pytest.raises(HivecrawlError, match=f"^pages.jsonl, line 3: {cause}"):
        read(f"{FIRST}\n\n".encode() + line)


def test_removals_from_changes_are_passed_over():
    assert read(f'{{"change": "removed", "url": "x"}}\n{SECOND}'.encode()) == RECORDS[1:]


def test_a_project_a_file_and_standard_input_give_the_same_chunks(serve, cli, tmp_path):
    site = serve({"/": page("Home", "/a", extra='<h2 id="x">More</h2>Text.'), "/a": page("A")})
    cli("crawl", site.url, "--delay-ms", "0", "-p", "site", "-o", "pages.jsonl")
    chunks = cli("export", "chunks", "-p", "site", "-o", "out.jsonl").records
    assert [c["url"].removeprefix(site.url) for c in chunks] == ["/", "/#x", "/a"]
    assert chunks[1]["headings"] == ["Home", "More"]
    lines = (tmp_path / "pages.jsonl").read_text()
    for run in (cli("export", "chunks", "pages.jsonl"), cli("export", "chunks", "-", input=lines)):
        assert [json.loads(line) for line in run.stdout.splitlines()] == chunks


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["bad.jsonl", "-o", "kept"], "bad.jsonl, line 2: not one whole JSON record"),
        (["none.jsonl", "-o", "kept"], "cannot read none.jsonl: No such file"),
        (["kept", "-o", "./kept"], "./kept is also the input"),
        (["kept", "-p", "site"], "give a JSONL file or a project, not both"),
        ([], "give a JSONL file, - for standard input"),
    ],
)
def test_bad_input_is_one_line_and_loses_nothing(cli, tmp_path, words, message):
    (tmp_path / "bad.jsonl").write_text(f"{SECOND}\noops")
    (tmp_path / "kept").write_text(SECOND)
    run = cli("export", "chunks", *words)
    assert run.status and run.stderr.startswith(f"error: {message}")
    assert run.stderr.count("\n") == 1
    assert (tmp_path / "kept").read_text() == SECOND
