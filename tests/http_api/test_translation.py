"""From a request's fields to options, and a job's files."""

import re

import pytest

pytest.importorskip("fastapi")

from hivecrawl.http_api import bodies
from hivecrawl.http_api.options import crawl_options, on_path
from hivecrawl.http_api.results import Lines
from hivecrawl.library.policy import Policy

PATHS = ["/", "/blog", "/blog/a", "/docs/blog", "/a.pdf", "/a^b", "/a$", "/docs/", "/org/x"]


@pytest.mark.parametrize(
    "pattern",
    [
        "^/blog",
        "blog/.*",
        r"\.pdf$",
        "^/$",
        "^/docs/|^/blog$",
        "(^|s)/blog",
        "^/[^/]+$",
        r"a\^|[$]",
        "org",
    ],
)
def test_a_pattern_sees_only_the_path(pattern):
    for path in PATHS:
        for url in (
            f"https://blog.example.org{path}",
            f"http://example.org:81{path}?to=/blog/a.pdf",
        ):
            if "?" not in url or "[^/]" not in pattern:
                assert bool(re.search(on_path(pattern), url)) == bool(re.search(pattern, path)), url


def options(policy=None, **fields):
    asked = bodies.Crawl.model_validate({"url": "https://example.org/", **fields})
    return crawl_options(asked, policy or Policy(), renders=False)


def test_the_operator_bounds_a_clients_defaults():
    bounded = options(limit=10_000, delay=0, maxConcurrency=50)
    assert (bounded["max_pages"], bounded["delay_ms"], bounded["connections"]) == (200, 300, 3)
    assert options(Policy(allow_short_delay=True), delay=0)["delay_ms"] == 0
    assert options(delay=2)["delay_ms"] == 2000


def test_the_spellings_of_v1():
    found = options(maxDepth=2, ignoreSitemap=True, allowBackwardLinks=True)
    assert (found["sitemaps"], found["scope"]) == (False, "host")
    (pattern,) = found["exclude"]
    urls = [f"https://example.org{path}" for path in ("/a/b/", "/a/b?c=/d/e", "/a/b/c")]
    assert [url for url in urls if re.search(pattern, url)] == urls[2:]


def test_a_line_that_a_kill_cut_short_is_dropped(tmp_path):
    lines = Lines(tmp_path / "lines")
    for key in "abc":
        lines.append(f"{key}\t", {"text": f"{key}\n"})
    with (tmp_path / "lines").open("ab") as file:
        file.write(b'"d"\t{"te')
    assert lines.page(1, None, 1) == ([rb'{"text":"b\n"}'], 3)
    assert lines.recover() == ["a\t", "b\t", "c\t"]
    lines.append("d", 4)
    assert list(lines.values(3)) == [b"4"]
