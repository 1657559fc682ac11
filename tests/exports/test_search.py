import json
import os
import shutil
import sqlite3
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sqlalchemy import delete, insert, select, update

from hivecrawl.core.errors import NoCrawlError
from hivecrawl.core.policy.health import LEAST_HARM
from hivecrawl.core.version import VERSION
from hivecrawl.search import index as index_module
from hivecrawl.search import ranking
from hivecrawl.search.chunks.sections import sections_of
from hivecrawl.search.index import Index
from hivecrawl.search.project import INDEX_FILE, search_crawls
from hivecrawl.store import documents, pruning, schema
from hivecrawl.store.opening import StoredCrawl, open_store
from tests.support.runs import COMMAND, wait_until
from tests.support.simulated import Simulation, path_of
from tests.support.sites import Reply, page

ALL_DOCUMENTS = documents.current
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


def search(index, words, limit=10):
    return ranking.search([("", index)], words, limit)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "hivecrawl"


@pytest.fixture
def index():
    with closing(Index()) as index:
        yield index


@pytest.fixture(scope="module")
def filled():
    with closing(Index()) as index:
        for name, markdown in PAGES.items():
            index.put(record(name, markdown))
        yield index


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("os.path.join", ["paths"]),
        ("max_depth", ["paths"]),
        ('"join the path"', ["words"]),
        ("join says", ["words", "paths"]),
        ("build NOT nothing", ["paths"]),
        ("hidden", []),
        ("How do I build the thing?", ["paths"]),
        ("the", ["words"]),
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
    assert names(search(filled, words)) == found


def test_a_snippet_is_plain_text(filled):
    assert search(filled, "build")[0].snippet == "Call os.path.join() or max_depth_ to build one."
    assert search(filled, "爬虫")[0].snippet == PAGES["zh"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text() | st.sampled_from([*'"*^:(). \0\ud800', "NEAR", "OR"])).map("".join))
def test_any_typed_text_is_safe(filled, words):
    assert len(search(filled, words, 2)) <= 2


def test_a_hit_is_a_section_however_long(index):
    markdown = "# Top\n\n" + "A lamp is here.\n\n" * 3 + "## Lamp\n\n" + "It shines.\n\n" * 400
    index.put(record("a", markdown, metadata={"anchors": [["Lamp", "lamp"]]}))
    index.put(record("b", "Nothing."))
    hits = search(index, "lamp")
    assert sorted(names(hits)) == ["a", "a#lamp"]
    assert search(index, "shines")[0][:3] == ("https://example.org/a#lamp", "a", ["Top", "Lamp"])
    assert max(len(hit.snippet) for hit in hits) < 250


def test_titles_and_headings_count_for_more_than_text(index):
    for name in ("a", "b", "c", "d", "e", "f"):
        index.put(record(name, "Nothing much."))
    index.put(record("text", "# Other\n\nA lamp calls os.path.join."))
    index.put(record("heading", "# Lamp\n\nA thing, and more words on it."))
    index.put(record("os.path", "# Other\n\nSome more words, then os.path.join."))
    assert names(search(index, "lamp")) == ["heading", "text"]
    assert names(search(index, "os.path.join")) == ["os.path", "text"]


def test_a_section_about_most_words_outranks_one_that_has_all_by_chance(index):
    for number in range(20):
        index.put(record(f"p{number}", "Run this code."))
    index.put(record("stray", "Run a transaction. " + "Other matters. " * 90 + "Commit the code."))
    index.put(record("right", "# Actions after commit\n\nOnce a transaction commits, they start."))
    assert names(search(index, "run code transaction commits"))[:2] == ["right", "stray"]


@pytest.mark.parametrize(
    "sign", ["🦀", "🥳", "⚠️", "1️⃣", "👍🏽", "₽", "₿", "€", "\uf101", "\U0001fae8"]
)
def test_a_word_beside_an_emoji_or_a_sign_is_found(index, sign):
    text = f"{sign}Warning{sign.lstrip('1')} costs 500{sign[-1]}"
    index.put(record("a", text))
    for words in ("warning", "500", f"{sign}warning"):
        assert [hit.snippet for hit in search(index, words)] == [text]


def test_a_long_section_leaves_room_for_others(index):
    index.put(
        record("long", "# Lamp\n\n" + "".join(f"{n} {'lamp ' * 250}\n\n" for n in range(130)))
    )
    index.put(record("short", "A lamp, among some other things."))
    assert names(search(index, "lamp")) == ["long", "short"]


API = """\
# Paths

- `Path`

## Classes

- `class pathlib.Path(*parts)`

  A path.

  - `classmethod Path.glob(pattern)`

    Find files.

    ```
    code
    ```

  - `open(mode)`

    Read it.

  More on the class.

- `open(file)`

  The function.

- `-o`
- `--output FILE`

  Where to write.

Closing words.

## Options

| name | meaning |
| --- | --- |
| `max_depth` | How far a crawl may go from the place where it began. |

- `stop`

## stop

Ends it."""
ANCHORS = [
    ["Paths", "top"],
    ["Classes", "classes"],
    ["class pathlib.Path(*parts)", "pathlib.Path"],
    ["classmethod Path.glob(pattern)", "pathlib.Path.glob"],
    ["open(mode)", "pathlib.Path.open"],
    ["open(file)", "open"],
    ["-o", "cmdoption-o"],
    ["--output FILE", "cmdoption-output"],
    ["Options", "options"],
    ["stop", "stop"],
]


def test_a_symbol_is_its_own_section():
    sections = list(sections_of(API, ANCHORS))
    assert [(section.anchor, section.trail[1:]) for section in sections] == [
        ("top", []),
        ("pathlib.Path", ["Classes", "pathlib.Path"]),
        ("pathlib.Path.glob", ["Classes", "pathlib.Path", "Path.glob"]),
        ("pathlib.Path.open", ["Classes", "pathlib.Path", "open"]),
        ("pathlib.Path", ["Classes", "pathlib.Path"]),
        ("open", ["Classes", "open"]),
        ("cmdoption-o", ["Classes", "-o, --output"]),
        ("classes", ["Classes"]),
        ("options", ["Options"]),
        ("stop", ["stop"]),
    ]
    assert sections[2].blocks[0].text.endswith("`\n\n  Find files.\n\n  ```\n  code\n  ```")
    assert API[sections[3].blocks[0].start :].startswith("  - `open(mode)`")
    assert sections[6].anchors == ["cmdoption-o", "cmdoption-output"]
    assert " ".join(b.text for section in sections for b in section.blocks).split() == API.split()


@given(
    st.lists(
        st.sampled_from(["", "  ", "    ", "> "]).flatmap(
            lambda indent: st.sampled_from(
                [
                    indent + line
                    for line in ("- `f()`", "`f()`", "1. `f()`", "## f", "text", "- text", "")
                ]
            )
        ),
        max_size=14,
    )
)
def test_sections_lose_no_text_and_know_where_they_start(lines):
    markdown = "\n".join(lines)
    sections = sections_of(markdown, [["f()", f"id{n}"] for n in range(len(lines))])
    blocks = [block for section in sections for block in section.blocks]
    assert " ".join(block.text for block in blocks).split() == markdown.split()
    assert all(markdown[b.start :].split()[0] == b.text.split()[0] for b in blocks)


def test_a_heading_that_links_to_a_local_file_keeps_its_anchor():
    (section,) = sections_of("# The [os](file:///os.html) module", [["The os module", "os"]])
    assert (section.trail, section.anchor) == (["The os module"], "os")


def test_a_signature_that_is_a_paragraph_lasts_until_the_next():
    markdown = "# A\n\nText.\n\n`int size()`\n\nIts size.\n\n`void clear()`\n\nEmpties it."
    sections = sections_of(markdown, [["int size()", "size()"], ["void clear()", "clear()"]])
    found = [(section.trail, len(section.blocks)) for section in sections]
    assert found == [(["A"], 2), (["A", "size"], 2), (["A", "clear"], 2)]


@pytest.mark.parametrize(
    ("name", "anchor"),
    [
        ("pathlib.Path.glob", "pathlib.Path.glob"),
        ("Path.glob()", "pathlib.Path.glob"),
        ("glob", "pathlib.Path.glob"),
        ("path.GLOB", "pathlib.Path.glob"),
        ("Path.open", "pathlib.Path.open"),
        ("open", "open"),
        ("--output", "cmdoption-output"),
        ("max_depth", "options"),
        ("stop", "stop"),
    ],
)
def test_an_exact_name_ranks_its_definition_first(index, name, anchor):
    index.put(record("api", API, metadata={"anchors": ANCHORS, "version": "2.1"}))
    index.put(record("talk", f"# On {name} and {name}\n\n" + f"Use `{name}`. " * 9))
    hits = search(index, name)
    assert (names(hits)[0], hits[0].version) == (f"api#{anchor}", "2.1")
    assert hits[0].score > 2 > hits[names(hits).index("talk")].score


def test_scores_do_not_depend_on_which_project_holds_a_page(index):
    small = [record("both", "A lamp and some oil."), record("one", "A lamp.")]
    large = [record(f"p{n}", f"Stone {n}." + " Oil." * (n < 3)) for n in range(30)]
    with closing(Index()) as first, closing(Index()) as second:
        for part, records in ((first, small), (second, large)):
            for each in records:
                part.put(each)
                index.put(each)

        def apart(words):
            return ranking.search([("", first), ("", second)], words, 10)

        for words in ("oil", "lamp stone", "where is the lamp oil"):
            assert apart(words) == search(index, words) != []
        assert names(apart("lamp oil"))[:2] == ["both", "one"]


def article(name, text="", anchor="part"):
    return f"""<title>{name}</title><main><h1>{name}</h1><p>A sconce stands in {name}.</p>
        <h2 id="{anchor}">Part</h2><p>Some oil of {name}. {text}</p></main>"""


def site_of(project, database=None, paths="abcdef"):
    site = Simulation(project, database)
    site.pages = {f"/{name}": article(f"Room {name}") for name in paths}
    site.pages["/"] = page("Home", *site.pages)
    return site


def found(site, words="sconce"):
    """Paths, from hits that must equal those of a fresh index."""
    hits = search_crawls([StoredCrawl(site.project, site.database)], words, 50)
    with closing(Index()) as fresh:
        for each in site.read(ALL_DOCUMENTS):
            fresh.put(each)
        assert hits == ranking.search([(site.project, fresh)], words, 50)
    return sorted(path_of(hit.url) for hit in hits)


def edit_store(site, work):
    with open_store(site.project, site.database, write=True) as store, store.transaction() as c:
        return work(c)


@pytest.mark.parametrize("kind", ["folder", "postgres"])
def test_the_index_follows_the_feed(kind, tmp_path, request, monkeypatch, cache):
    database = request.getfixturevalue("postgres").url if kind == "postgres" else None
    site = site_of("followed" if database else tmp_path / "site", database)
    site.pages["/"] = page("Home", "/a")
    site.pages["/a"] = article("Room a", "".join(f'<a href="/{n}">{n}</a> ' for n in "bcdef"))
    site.crawl(kill_after=2, learn=False)
    early = found(site)
    monkeypatch.setattr(documents, "current", None)  # from here on, the feed must do
    site.crawl(learn=False)
    assert set() < set(early) < set(found(site)) == {f"/{name}" for name in "abcdef"}

    site.pages["/"] = page("Home", *(f"/{name}" for name in "abcdef"))
    site.pages["/a"] = article("Room a", "Pear.")
    site.pages["/b"] = article("Room b", anchor="renamed")
    site.pages["/moved"] = site.pages["/c"]
    site.pages["/c"] = Reply(status=301, headers={"Location": "/moved"})
    del site.pages["/d"]
    assert not site.crawl().failure
    assert found(site, "oil") == ["/a#part", "/b#renamed", "/e#part", "/f#part", "/moved#part"]
    assert found(site, "pear") == ["/a#part"]

    good = dict(site.pages)
    broken = dict.fromkeys((f"/broken{n}" for n in range(LEAST_HARM + 7)), Reply(status=500))
    site.pages |= broken | {"/": page("Home", "/a", *broken), "/a": article("Room a", "Plum.")}
    assert site.crawl().failure
    assert (found(site, "plum"), len(found(site))) == ([], 5)

    site.pages = good | {"/e": article("Room e", "Plum.")}
    assert not site.crawl().failure
    edit_store(site, lambda connection: pruning.prune(connection, 0))
    assert found(site, "plum") == ["/e#part"]
    modes = {path.stat().st_mode & 0o777 for path in cache.glob("*")}
    assert modes == ({0o600} if database else set())


def test_a_change_that_is_committed_late_is_not_missed(tmp_path):
    site = site_of(tmp_path / "site")
    site.crawl()
    tables, url = (schema.changes, schema.documents), "http://a.test/a"

    def take(connection):
        taken = (delete(table).where(table.c.url == url).returning(table) for table in tables)
        return [connection.execute(query).one()._asdict() for query in taken]

    rows = edit_store(site, take)
    assert "/a" not in found(site)
    edit_store(site, lambda c: [c.execute(insert(t), r) for t, r in zip(tables, rows, strict=True)])
    assert "/a" in found(site)


def test_an_older_record_gains_its_version(tmp_path):
    site = site_of(tmp_path / "site", paths="a")
    site.pages["/a"] = '<meta name="docsearch:version" content="2.1">' + site.pages["/a"]
    site.crawl()

    def age(connection):
        for url, blob in connection.execute(select(schema.documents.c["url", "record"])).all():
            old = schema.unpack(blob)
            del old["metadata"]["version"]
            query = update(schema.documents).where(schema.documents.c.url == url)
            connection.execute(query.values(record=schema.pack(old)))

    edit_store(site, age)
    assert found(site) == ["/a"]
    site.crawl()
    assert site.kinds()["/a"] == "changed"
    assert search_crawls([StoredCrawl(site.project)], "sconce", 1)[0].version == "2.1"


def test_an_index_that_outlives_its_crawl_starts_again(tmp_path):
    site, store = site_of(tmp_path / "site", paths="ab"), tmp_path / "site" / "crawl.sqlite"
    site.crawl()
    found(site)
    store.unlink()
    site.pages["/a"] = article("Room a", "Pear.")
    site.crawl()
    assert found(site, "pear") == ["/a#part"]

    backup = store.read_bytes()
    for fruit in ("Plum", "Fig"):
        store.write_bytes(backup)
        site.pages["/b"] = article("Room b", fruit)
        site.crawl()
        assert found(site, fruit) == ["/b#part"]


def test_many_may_search_at_once_and_one_builds(tmp_path, monkeypatch):
    site, read = site_of(tmp_path / "site"), []
    site.crawl()
    cut = index_module.passages_of
    monkeypatch.setattr(index_module, "passages_of", lambda each: read.append(each) or cut(each))
    crawls = [StoredCrawl(site.project), StoredCrawl(f"{site.project}/../site")]
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda _: search_crawls(crawls, "sconce", 20), range(6)))
    assert answers == [answers[0]] * 6
    assert (len(answers[0]), len(read)) == (6, 7)
    with pytest.raises(NoCrawlError):
        search_crawls([*crawls, StoredCrawl(str(tmp_path / "none"))], "sconce", 1)


def test_an_index_with_the_earlier_tokens_is_not_read(tmp_path, monkeypatch):
    site = site_of(tmp_path / "site", paths="a")
    site.pages["/a"] = article("Room a", "🦀Pear")
    site.crawl()
    with monkeypatch.context() as earlier:
        earlier.setattr("hivecrawl.search.project.INDEX_FILE", f"search-2-{VERSION}.sqlite")
        earlier.setattr("hivecrawl.search.terms.indexed", str)
        assert found(site, "pear") == []
    assert found(site, "pear") == ["/a#part"]


def test_a_damaged_index_is_made_again(tmp_path):
    site = site_of(tmp_path / "site", paths="a")
    site.crawl()
    found(site)
    with closing(sqlite3.connect(tmp_path / "site" / INDEX_FILE)) as db, db:
        db.execute("DELETE FROM words_docsize")  # which only a query meets
    assert found(site) == ["/a"]


def test_a_read_only_project_has_its_index_in_the_cache(tmp_path, monkeypatch, cache, caplog):
    site = site_of(tmp_path / "site", paths="a")
    site.crawl()
    monkeypatch.setattr(os, "access", lambda path, _: str(path) != site.project)  # even for root
    assert found(site) == ["/a"]
    assert (len([*cache.glob("*.sqlite")]), [*(tmp_path / "site").glob("search*")]) == (1, [])
    shutil.rmtree(cache)
    cache.touch()
    assert found(site) == ["/a"]
    assert "Cannot keep an index" in caplog.text


def test_the_command_searches_every_project(cli, tmp_path):
    for name in "ab":
        site_of(tmp_path / name, paths=name).crawl()
    lines = cli("search", "-p", "a", "-p", "b", "-p", "./a", "oil", "--json").stdout.splitlines()
    hits = sorted(map(json.loads, lines), key=lambda hit: hit["project"])
    places = [(hit["project"], path_of(hit["url"])) for hit in hits]
    assert places == [("a", "/a#part"), ("b", "/b#part")]
    assert f"score {hits[1]['score']:.3f} in b" in cli("search", "-p", "a", "-p", "b", "oil").stdout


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
