"""`Project`, and an index that follows it by a cursor."""

import json
import sys

import psutil
import pytest

from hivecrawl import OptionError, Project, StoreError
from hivecrawl.store import pruning
from hivecrawl.store.opening import open_store
from tests.support.runs import finish
from tests.support.simulated import ORIGIN, Simulation
from tests.support.sites import Reply, page

pytestmark = pytest.mark.slow

PATHS = [f"/{n}" for n in range(6)]


def section(name, anchor=None):
    return f'<h2 id="{anchor or name}">{name}</h2><p>All that there is to say about {name}.</p>'


def start(web):
    web.pages = {"/": page("Home", *PATHS)} | {path: page(f"Note {path}") for path in PATHS}
    edit(web, section("tides"))
    return Project(web.project, web.database)


def edit(web, html):
    web.pages["/0"] = page("Note /0", extra=html)


def told(project, since=None):
    return [(c.kind, c.chunk and c.chunk.headings[-1]) for c in project.chunk_changes(since)]


@pytest.fixture
def local(tmp_path):
    return Simulation(tmp_path / "site")


class Follower:
    def __init__(self, project):
        self.project, self.since, self.chunks = project, 0, {}

    def follow(self, meanwhile=lambda: None):
        cursor = self.project.status().cursor
        meanwhile()
        for change in self.project.chunk_changes(self.since):
            self.chunks.pop(change.id, None)
            self.chunks |= {change.id: change.chunk._replace(position=0)} if change.chunk else {}
        self.since = cursor
        assert self.chunks == {c.id: c._replace(position=0) for c in self.project.chunks()}


def test_a_cursor_loses_nothing_whatever_the_crawl_does(web):
    follower = Follower(start(web))
    assert web.crawl(kill_after=3, max_pages=5, learn=False) is None
    assert follower.project.status().cursor.startswith("0-")
    follower.follow()
    for limit in (5, 20):  # resumed, then extended
        web.crawl(max_pages=limit, learn=False)
        follower.follow()
    edit(web, section("winds"))
    follower.follow(meanwhile=web.crawl)  # so it holds a later state than its cursor names
    edit(web, section("tides"))
    web.crawl()
    follower.follow()
    edit(web, section("waves"))
    assert web.crawl(kill_after=4) is None
    follower.follow()
    web.crawl()
    follower.follow()
    edit(web, section("rocks"))
    good, web.pages = web.pages, web.pages | dict.fromkeys(PATHS[1:], Reply(status=404))
    assert web.crawl().failure
    follower.follow()
    web.pages = good
    web.crawl()
    follower.follow()
    assert any("rocks" in chunk.text for chunk in follower.chunks.values())
    assert told(follower.project, follower.since) == []


def test_only_what_an_index_must_know_is_told(local):
    project = start(local)
    local.crawl()
    edit(local, section("winds") + section("tides"))
    local.crawl()
    assert told(project) == [("added", "winds")]
    edit(local, section("tides", anchor="ebb"))
    local.crawl()
    assert told(project) == [("removed", None), ("added", "tides")]
    assert told(project, 1) == [("added", "tides")]


def test_a_feed_that_cannot_be_right_is_refused(local, tmp_path):
    project = start(local)
    local.crawl()
    cursor = project.status().cursor
    edit(local, section("winds"))
    local.crawl()
    with open_store(local.project, write=True) as store, store.transaction() as connection:
        pruning.prune(connection, 0)
    with pytest.raises(StoreError, match="was pruned"):
        next(project.chunk_changes(cursor))
    Follower(project).follow()
    other = start(again := Simulation(tmp_path / "again"))
    again.crawl()
    for since, cause in [(cursor, "another project"), (2, "no run 2"), ("", "run's number")]:
        with pytest.raises(OptionError, match=cause):
            next(other.changes(since))


def test_a_project_reads_and_lets_go(local):
    project = start(local)
    with pytest.raises(StoreError, match="is not a project"):
        project.status()
    records = local.crawl(exclude=["/5"]).records
    assert [document.record() for document in project.documents()] == records
    assert project.search("tides", 1)[0].url.startswith(ORIGIN)
    assert (project.status().state, project.status().tally.documents) == ("finished", 6)
    assert [step.url for step in project.why(f"{ORIGIN}/1").way] == [f"{ORIGIN}/", f"{ORIGIN}/1"]
    assert project.why(f"{ORIGIN}/5").reason.cause == "excluded"
    assert project.why(f"{ORIGIN}/9").state == "unseen"

    def is_open():
        return any(file.path.startswith(local.project) for file in psutil.Process().open_files())

    for read in (project.documents, project.chunks, project.changes, project.chunk_changes):
        items = read()
        assert not is_open() and next(items) and is_open()
        items.close()
        assert not is_open()
    code = f"import hivecrawl, sys; [*hivecrawl.Project({local.project!r}).chunks()]"
    assert finish([sys.executable, "-c", f"{code}; assert 'scrapy' not in sys.modules"]).status == 0


def test_the_command_takes_the_cursor_and_the_sizes(local, cli):
    project = start(local)
    local.crawl()
    cursor = json.loads(cli("status", "-p", "site", "--json").stdout)["cursor"]
    old = {chunk.id for chunk in project.chunks(size=100)}
    edit(local, section("winds") + "<p>And a further sentence.</p>" * 9)
    local.crawl()
    new = {chunk.id for chunk in project.chunks(size=100)}
    run = cli("changes", "-p", "site", "--chunks", "--since", cursor, "--size", "100")
    lines = {line["id"]: line["change"] for line in map(json.loads, run.stdout.splitlines())}
    assert lines == dict.fromkeys(old - new, "removed") | dict.fromkeys(new - old, "added") != {}
