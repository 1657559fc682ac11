"""Projects that earlier releases made. This one was interrupted in its third run."""

import fcntl
import shutil
import sys
from uuid import uuid4

import pytest
from sqlalchemy import inspect, text

from hivecrawl.store import changes, responses, site_templates
from hivecrawl.store.opening import open_store
from tests.support.runs import ROOT, finish
from tests.support.simulated import ORIGIN, Simulation, path_of
from tests.support.sites import Reply, page, redirect

FIXTURE = ROOT / "tests/fixtures/project-format-1-cut-short"
SITE = "http://127.0.0.1:8731"
OPTIONS = {"url": SITE, "max_depth": 2}
KILLED_MIDWAY = """
import os, sys
from sqlalchemy import Engine, event
from hivecrawl.store.opening import open_store

@event.listens_for(Engine, "before_cursor_execute")
def kill(connection, cursor, statement, *_):
    if "dead_ends" in statement:
        os._exit(9)

open_store(*sys.argv[1:], write=True)
"""


@pytest.fixture(params=["sqlite", "postgres"])
def old(request, tmp_path):
    if request.param == "sqlite":
        web = Simulation(shutil.copytree(FIXTURE, tmp_path / "project"))
    else:
        import psycopg

        web = Simulation(f"s{uuid4().hex[:8]}", request.getfixturevalue("postgres").url)
        with psycopg.connect(web.database) as connection:
            dump = (FIXTURE / "postgresql.sql").read_text()
            connection.execute(dump.replace("hivecrawl_format_1", f"hivecrawl_{web.project}"))
    names = ["a", "hidden", "old", "gone", "b", "slow"]
    pages = {"": page("Home", *(f"/{name}" for name in names)), "a": page("a, edited")}
    pages |= {
        "old": redirect("/new", 301),
        "new": page("old"),
        "b": page("b"),
        "slow": page("slow"),
    }
    pages["hidden"] = page("hidden", head="<meta name=robots content=noindex>")
    web.pages = {f"{SITE}/{name}": reply for name, reply in pages.items()}
    return web


def names(urls):
    return [url.removeprefix(f"{SITE}/") for url in urls]


def test_it_opens_whole_and_tells_what_format_1_only_left_out(old):
    assert names(old.export()) == ["", "a", "new", "b", "slow"]
    assert old.kinds() == {
        f"{SITE}/a": "changed",
        f"{SITE}/hidden": "left out",
        f"{SITE}/old": "left out",
    }
    assert old.changes()[f"{SITE}/old"]["moved_to"] == f"{SITE}/new"
    older = old.read(changes.older_versions)
    assert sorted(record["title"] for record in older) == ["a", "gone", "hidden", "old"]
    assert len(old.read(responses.every_response)) == 11


def test_it_carries_on_and_then_comes_to_rest(old):
    resumed = old.crawl(**OPTIONS)
    assert (names(resumed.asked), resumed.failure) == (["gone", "slow"], None)
    assert names(resumed.paths) == ["", "a", "new", "b", "slow"]
    assert old.crawl(**OPTIONS).failure is None
    assert set(old.kinds().values()) == {"changed"}  # they gain the newer fields of `metadata`
    assert old.crawl(**OPTIONS).failure is None
    assert old.changes() == {}


def test_what_it_stored_is_used_for_a_page_that_fails(old):
    old.pages[f"{SITE}/slow"] = Reply(status=500)
    assert old.crawl(**OPTIONS).records[-1]["metadata"]["stale"]


def test_a_kill_during_the_upgrade_loses_nothing(old):
    where = [old.project, *filter(None, [old.database])]
    assert finish([sys.executable, "-c", KILLED_MIDWAY, *where]).status == 9
    assert len(old.export()) == 5


def test_the_upgraded_tables_are_those_of_a_new_project(old):
    def tables(project):
        with open_store(project, old.database, write=True) as store, store.snapshot() as connection:
            found = inspect(connection)
            return {
                name: (
                    {(c["name"], str(c["type"]), c["nullable"]) for c in found.get_columns(name)},
                    found.get_pk_constraint(name)["constrained_columns"],
                    {(i["name"], *i["column_names"]) for i in found.get_indexes(name)},
                )
                for name in found.get_table_names()
            }

    assert tables(old.project) == tables(f"{old.project}_new")


def test_a_project_that_is_in_use_is_read_from_a_copy(tmp_path):
    web = Simulation(shutil.copytree(FIXTURE, tmp_path / "project"))
    with (tmp_path / "project/.lock").open("ab") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert len(web.export()) == 5
    assert (tmp_path / "project/crawl.sqlite").read_bytes() == (
        FIXTURE / "crawl.sqlite"
    ).read_bytes()


def test_format_2_opens_whole_with_its_template(tmp_path):
    web = Simulation(shutil.copytree(ROOT / "tests/fixtures/project-format-2", tmp_path / "p"))
    assert list(web.export()) == ["/0", "/1", "/2", "/3"]
    assert web.kinds() == {"/1": "changed", "/4": "not found"}
    assert len(web.read(changes.older_versions)) == 2
    assert web.read(site_templates.current, 1) == ["http://a.test"]


def test_a_format_2_refresh_that_was_cut_short_still_tells_what_repeats(tmp_path):
    """It had written /bats and /e1, skipped /owls, /e2 and /e3, and deferred /same to b.test."""
    fixture = ROOT / "tests/fixtures/project-format-2-cut-short"
    web = Simulation(shutil.copytree(fixture, tmp_path / "p"))
    printed = {"head": '<link rel="canonical" href="/bats">', "extra": "<p>Printed here.</p>"}
    web.pages = {
        "/e4": "<title>Samahani</title><p>Tutarudi hivi punde.",
        "/print/bats": page("Bats", **printed),
        "http://b.test/farther": page("Farther", "/same"),
    }
    resumed = web.crawl(url="http://a.test/ http://b.test/", learn=False, views="skip")
    assert {*resumed.asked} == {*web.pages, "http://b.test/same"}
    assert [path for path in resumed.paths if path[0] == "/"] == ["/", "/bats", "/more", "/same"]
    query = text("SELECT url, cause, duplicate_of, duplicate_match FROM urls")
    found = {path_of(url): rest for url, *rest in web.read(lambda c: c.execute(query))}
    assert {found[f"/e{n}"][0] for n in (1, 2, 3, 4)} == {"one page for many URLs"}
    assert found["/owls"] == found["/print/bats"] == ["duplicate", f"{ORIGIN}/bats", "canonical"]


@pytest.fixture
def frozen(tmp_path):
    """Signed in. Its plan went from 1,000 reads to 50, which 0.2.0 took for a counter."""
    fixture = ROOT / "tests/fixtures/project-format-2-frozen"
    return Simulation(shutil.copytree(fixture, tmp_path / "p"))


def test_a_page_that_format_2_froze_comes_right_on_a_304(frozen):
    assert "1,000 reads" in frozen.export()["/plan"]["markdown"]
    home = page("Home", "/plan", menu='<nav><a href="/logout">Log out</a></nav>')
    frozen.pages = {"/": home, "/plan": Reply("never sent", headers={"ETag": '"1"'})}
    assert frozen.crawl(headers={"Cookie": "session=1"}).failure is None
    assert "gives 50 reads" in frozen.export()["/plan"]["markdown"]
    assert frozen.kinds() == {"/plan": "changed"}


def test_the_first_refresh_of_format_2_notices_an_expired_session(frozen):
    frozen.pages = {"/": page("Home")}
    assert "expired" in frozen.crawl(headers={"Cookie": "session=1"}).failure
    assert list(frozen.export()) == ["/", "/plan"]


def test_format_3_opens_whole(tmp_path):
    web = Simulation(shutil.copytree(ROOT / "tests/fixtures/project-format-3", tmp_path / "p"))
    assert list(web.export()) == ["/", "/1", "/2"]
    assert web.kinds() == {"/1": "changed", "/3": "not found"}
    assert len(web.read(changes.older_versions)) == 2
