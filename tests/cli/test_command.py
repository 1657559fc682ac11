import json
import os
import pty
import re
import subprocess
import sys
from contextlib import suppress

import pytest
from typer.main import get_command

from hivecrawl import __version__
from hivecrawl.cli.commands import COMMANDS, with_dashes
from hivecrawl.cli.flags import respell
from hivecrawl.cli.main import app
from hivecrawl.core.options.model import ABOUT
from tests.support.runs import COMMAND
from tests.support.sites import page


@pytest.fixture
def site(serve):
    return serve({"/": page("Start", "/a", "/b"), "/a": page("A"), "/b": page("B")})


def test_records_go_to_the_output_and_the_summary_to_standard_error(site, cli):
    run = cli("crawl", site.url, "-o", "-", "--delay_ms=0", "--maxDocs", 2, "-t", "breadth-first")
    assert [json.loads(line)["title"] for line in run.stdout.splitlines()] == ["Start", "A"]
    assert run.stderr.startswith("2 documents")
    assert "\x1b" not in run.stderr


def test_verbosity(site, cli):
    command = ("crawl", site.url, "-o", "out.jsonl", "--delay-ms", 0, "-v")
    assert cli(*command, "NONE").stderr == ""
    told = cli(*command, "info").stderr.splitlines()
    assert {f"written {site.url}/", f"skipped {site.url}/menu-a (not in content)"} < set(told)


def test_progress_shows_on_a_terminal(site, tmp_path):
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm", "COLUMNS": "200"}
    with subprocess.Popen([*COMMAND, "crawl", site.url], cwd=tmp_path, stderr=theirs, env=env):
        os.close(theirs)
        screen = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                screen += chunk
    os.close(ours)
    assert b"of at most 1,000 pages" in screen
    assert b"3 documents" in screen


def test_flags_have_several_spellings():
    typed = "--robots false --sitemaps=Yes --offline a.org --max_depth=1 --acceptHostname %s"
    assert " ".join(respell(with_dashes(typed.split()))) == (
        "--no-robots --sitemaps --offline a.org --max-depth=1 --accept-hostname %s"
    )


def test_help_has_every_option(cli):
    text = cli("crawl", "--help", env={"COLUMNS": "200"}).stdout
    lacking = [name for name in ABOUT if f"--{name.replace('_', '-')}" not in text]
    assert lacking == ["url", "login_password"]
    assert "Examples:" in text and "<bool>" not in text and "<list" not in text
    assert text.index("--preset") < text.index("--seeds ")
    assert cli("-V").stdout == f"hivecrawl {__version__}\n"


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help(name, capsys):
    get_command(app).main([name, "-h"], standalone_mode=False)
    assert COMMANDS[name].help[:30] in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "unused"),
    [
        (["--help"], {"pydantic", "sqlalchemy", "hivecrawl.cli.crawl"}),
        (["status", "-p", "p"], {"scrapy", "selectolax", "markdown_it", "hivecrawl.cli.crawl"}),
        (
            ["search", "-p", "p", "start"],
            {"scrapy", "selectolax", "hivecrawl.cli.crawl", "yaml", "hivecrawl.core.options.model"},
        ),
    ],
)
def test_a_command_imports_only_what_it_uses(site, cli, tmp_path, words, unused):
    cli("crawl", site.url, "-p", "p", "--max-pages", 1, "-o", "out.jsonl")
    command = [sys.executable, "-v", "-m", "hivecrawl", *words]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    imported = set(re.findall(r"^import '([\w.]+)'", done.stderr, re.MULTILINE))
    assert "typer" in imported and not imported & unused


def test_shell_completion(cli):
    env = {"_HIVECRAWL_COMPLETE": "complete_bash", "COMP_CWORD": "3"}
    assert cli(env=env | {"COMP_WORDS": "hivecrawl crawl --scope d"}).stdout.split() == ["domain"]


def test_errors_are_one_line_unless_debugging(cli):
    run = cli("crawl", "a.org/{3-1}")
    assert (run.status, run.stderr) == (2, "error: bad template: the range {3-1} runs backwards\n")
    assert "Traceback" in cli("crawl", "a.org/{3-1}", "--debug").stderr
    assert "--max-depth" in cli("crawl", "a.org", "--max-dpeth", 1).stderr


def test_a_dry_run_fetches_and_writes_nothing(site, cli, tmp_path):
    seeds = f"{site.url}/docs/{{1-2}}.html\n+b.net\n"
    run = cli("crawl", "--seeds", "-", "--scope", "path", "-p", "p", "--dry-run", input=seeds)
    assert run.stdout.splitlines() == [
        f"{site.url}/docs/1.html",
        f"{site.url}/docs/2.html",
        f"# scope path: {site.url.removeprefix('http://')}/docs",
        "# scope accept: b.net and its subdomains",
    ]
    assert (site.requests, list(tmp_path.iterdir())) == ([], [])


def test_variants_of_a_seed_file_give_the_same_crawl(site, cli, tmp_path):
    variants = {
        "plain.txt": f"{site.url}/a\n{site.url}/b\n".encode(),
        "notepad.txt": f"# mine\r\n{site.url}/a  first\r\n\r\n{site.url}/b".encode("utf-16"),
        "sheet.csv": f"\ufeffTitle;URL\r\nA;{site.url}/a\r\nB;{site.url}/b\r\n;\r\n".encode(),
    }
    for name, data in variants.items():
        (tmp_path / name).write_bytes(data)
        assert cli("crawl", "--seeds", name, "-o", "out.jsonl", "--delay-ms", 0).paths == [
            "/a",
            "/b",
        ]


def test_extract(site, cli, tmp_path):
    (tmp_path / "saved.html").write_text(site.pages["/"])
    from_web = cli("extract", site.url).stdout
    assert from_web.startswith("# Start\n")
    assert site.paths == ["/robots.txt", "/"]
    assert cli("extract", "saved.html", "--url", site.url).stdout == from_web
    assert cli("extract", "-", "--url", site.url, input=site.pages["/"]).stdout == from_web
    assert json.loads(cli("extract", "saved.html", "--json").stdout)["title"] == "Start"


def test_extract_fails_on_a_page_with_nothing_in_it(cli, tmp_path):
    (tmp_path / "empty.html").write_text("<html><body></body></html>")
    run = cli("extract", "empty.html")
    assert (run.status, run.stdout) == (1, "")
    assert "no content" in run.stderr
