import json
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hivecrawl.search.index import Hit, Index
from hivecrawl.search.project import INDEX_FILE
from tests.support.runs import COMMAND, wait_until
from tests.support.sites import page

PAGES = {
    "paths": "Call [`os.path.join()`](https://example.org/hidden) or max\\_depth\\_ to build one.",
    "words": "Join the path, says the os.",
    "zh": "我们用Python编写网络爬虫，然后保存结果。",
    "ja": "東京の天気は晴れです。ﾃﾞｰﾀを保存します。",
    "fr": "Les élèves are running.",
    "hi": "यह किताब है",
}


def record(name, markdown, **more):
    return {"url": f"https://example.org/{name}", "title": name, "markdown": markdown, **more}


def names(hits):
    return [hit.url.rpartition("/")[2] for hit in hits]


@pytest.fixture
def index():
    with closing(Index()) as index:
        yield index


@pytest.fixture(scope="module")
def filled():
    with closing(Index()) as index:
        for name, markdown in PAGES.items():
            index.add(record(name, markdown))
        yield index


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("os.path.join", ["paths"]),
        ("max_depth", ["paths"]),
        ('"join the path"', ["words"]),
        ("join says", ["words"]),
        ("build NOT nothing", ["paths"]),
        ("hidden", []),
        ("爬虫", ["zh"]),
        ("虫爬", []),
        ("python", ["zh"]),
        ("如何编写爬虫", ["zh"]),
        ("天気", ["ja"]),
        ("データ", ["ja"]),
        ("ELEVES run", ["fr"]),
        ("किताब", ["hi"]),
        ("कातिब", []),
        ('" * ( ) -', []),
    ],
)
def test_what_is_found(filled, words, found):
    assert names(filled.search(words)) == found


def test_a_snippet_is_plain_text(filled):
    assert filled.search("build")[0].snippet == "Call os.path.join() or max_depth_ to build one."
    assert filled.search("爬虫")[0].snippet == PAGES["zh"]


@given(st.lists(st.text() | st.sampled_from([*'"*^:(). \0\ud800', "NEAR", "OR"])).map("".join))
def test_any_typed_text_is_safe(filled, words):
    assert len(filled.search(words, 2)) <= 2


def test_a_hit_is_a_section_however_long(index):
    markdown = "# Top\n\n" + "A lamp is here.\n\n" * 3 + "## Lamp\n\n" + "It shines.\n\n" * 400
    index.add(record("a", markdown, metadata={"anchors": [["Lamp", "lamp"]]}))
    index.add(record("b", "Nothing."))
    hits = index.search("lamp")
    assert sorted(names(hits)) == ["a", "a#lamp"]
    assert index.search("shines")[0][:3] == ("https://example.org/a#lamp", "a", ["Top", "Lamp"])
    assert index.record("https://example.org/a#lamp")["markdown"] == markdown
    assert max(len(hit.snippet) for hit in hits) < 250


def test_titles_and_headings_count_for_more_than_text(index):
    for name in ("a", "b", "c", "d", "e", "f"):
        index.add(record(name, "Nothing much."))
    index.add(record("text", "# Other\n\nA lamp calls os.path.join."))
    index.add(record("heading", "# Lamp\n\nA thing, and more words on it."))
    index.add(record("os.path", "# Other\n\nSome more words, then os.path.join."))
    assert names(index.search("lamp")) == ["heading", "text"]
    assert names(index.search("os.path.join")) == ["os.path", "text"]


def test_a_record_replaces_the_one_before_from_any_thread(index):
    index.add(record("a", "old"))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(index.add, [record("a", "new")] * 20))
    assert index.search("old") == []
    assert index.search("new") == [Hit("https://example.org/a", "a", [], "new")]
    assert index.record("https://example.org/none") is None


def test_an_index_follows_its_source_only_when_the_stamp_changes(index):
    index.match([record("a", "lamp"), record("b", "lamp")], "1")
    index.match([], "1")
    assert names(index.search("lamp")) == ["a", "b"]
    index.match([record("b", "stone"), record("c", "lamp")], "2")
    assert (names(index.search("lamp")), names(index.search("stone"))) == (["c"], ["b"])


def test_a_project_is_never_searched_stale(serve, cli, tmp_path):
    def found(word):
        lines = cli("search", "-p", "site", word, "--json").stdout.splitlines()
        return [json.loads(line)["url"].removeprefix(site.url) for line in lines]

    site = serve({"/": page("Home", "/a"), "/a": page("Apple")})
    cli("crawl", site.url, "--delay-ms", "0", "-p", "site", "-o", "out.jsonl")
    assert cli("search", "-p", "site", "apple").stdout.startswith(f"{site.url}/a\n  Apple\n  Apple")
    kept = tmp_path / "site" / INDEX_FILE
    built = kept.stat().st_mtime_ns
    nothing = cli("search", "-p", "site", "pear")
    assert (nothing.status, nothing.stdout, kept.stat().st_mtime_ns) == (1, "", built)

    go_on = threading.Event()
    site.pages["/"] = page("Pear", "/a")
    site.pages["/a"] = lambda _: go_on.wait(60) and page("Plum")
    site.requests.clear()
    command = [*COMMAND, "crawl", "-p", "site", "-o", "out.jsonl", "-v", "none"]
    with subprocess.Popen(command, cwd=tmp_path):
        try:
            wait_until(lambda: "/a" in site.paths)
            assert (found("pear"), found("apple")) == ([], ["/a"])  # until the run proves healthy
        finally:
            go_on.set()
    assert (found("pear"), found("plum")) == (["/"], ["/a"])

    kept.write_text("not an index")
    assert found("plum") == ["/a"]
