"""The table of readers, and errors in a reader or a profile."""

import sys

import pytest

import hivecrawl
from hivecrawl.core.pages import Page
from hivecrawl.extraction import readers
from hivecrawl.extraction.readers import Reader, may_be_read, reading_seconds
from tests.support.runs import finish
from tests.support.sites import page, text

BROKEN_READER = """
import hivecrawl.extraction.text.read as module

def read_text(*_):
    return {}["oops"]

module.read_text = read_text
"""
PROVIDER = """
from dataclasses import replace

from hivecrawl import Crawler
from hivecrawl.profiles import Profile, Rule, register

def parse(page):
    return replace(page, links=page.plain_text.split(), markdown=f"{1 / ('/' in page.plain_text)}")

register(Rule(Profile("paths", parser=parse), lambda page: page.format == "text"), owner="me")
with Crawler().start("URL").delay_ms(0).crawl() as crawl:
    print(*(document.url.rpartition("/")[2] for document in crawl), *crawl.summary.lines())
"""


def read_shouts(body, url, content_type, _):
    return Page(url, "text", content_type, markdown=body[1:].decode().upper())


def test_a_new_format_is_one_entry(monkeypatch):
    entry = Reader(
        "text", f"{__name__}:read_shouts", ("x/shout",), (".shout",), b"\\A\x01", False, 9
    )
    assert not may_be_read("http://a.org/", "x/shout", as_list=False)
    monkeypatch.setattr(readers, "READERS", [entry, *readers.READERS])
    assert may_be_read("http://a.org/", "x/shout", as_list=False)
    for url, media in (("a", "x/shout"), ("a.shout", "text/plain"), ("a", None)):
        assert hivecrawl.extract(b"\x01hello", f"http://a.org/{url}", media).markdown == "HELLO"
    assert reading_seconds(bytes(2**20), "http://a.org/", "x/shout") == 29


@pytest.mark.parametrize("flags", [[], ["--debug"]])
def test_a_bug_in_a_reader_is_reported_as_ours(serve, cli, tmp_path, flags):
    (tmp_path / "sitecustomize.py").write_text(BROKEN_READER)
    site = serve({"/": page("Start", "/a.txt"), "/a.txt": text("Words.")})
    words = ["crawl", site.url, "--delay-ms", 0, "-o", "out.jsonl", *flags]
    run = cli(*words, env={"PYTHONPATH": str(tmp_path)})
    assert (run.status, run.paths) == (0, ["/"])
    assert "internal error: a bug in hivecrawl, not in the page: KeyError('oops')" in run.stderr
    assert ("in read_text" in run.stderr) == bool(flags)


def test_a_profiles_links_are_followed_and_its_error_costs_one_page(serve, tmp_path):
    site = serve({"/list": text("/a /bad"), "/a": page("A"), "/bad": text("none")})
    run = finish([sys.executable, "-c", PROVIDER.replace("URL", f"{site.url}/list")], cwd=tmp_path)
    assert run.stdout.startswith("list a 2 documents, 1 failed")
    assert "profile error: the profile 'paths' failed: ZeroDivisionError" in run.stdout


@pytest.mark.parametrize("media", ["text/html", "text/plain", "text/markdown"])
def test_every_format_has_the_same_cleaner(media):
    body = "Pay\u202e the \x1b[31mkeeper at the gate.".encode()
    assert (
        hivecrawl.extract(body, content_type=media).markdown.strip()
        == "Pay the keeper at the gate."
    )
