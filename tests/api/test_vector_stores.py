"""Vector stores kept in step: Qdrant in its local mode, and those that live in memory."""

import shutil
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from hivecrawl import OptionError, Project, StoreError
from hivecrawl.integrations import syncing
from hivecrawl.integrations.sync_state import open_state
from hivecrawl.library.folder import Card, Library
from hivecrawl.store import pruning
from hivecrawl.store.opening import open_store
from tests.support.runs import ROOT
from tests.support.simulated import ORIGIN, Simulation
from tests.support.sites import page, redirect
from tests.support.vector_stores import KINDS, Model, Stopped

pytestmark = pytest.mark.slow

PATHS = [f"/{n}" for n in range(8)]


def note(path, *names):
    parts = (f'<h2 id="{n}">{n}</h2><p>All that there is to say of {n}.</p>' for n in names)
    return page(f"Note {path}", extra="".join(parts))


def crawled(folder):
    web = Simulation(folder)
    web.pages = {"/": page("Home", *PATHS)} | {p: note(p, "tides", "winds") for p in PATHS}
    web.crawl()
    return web


def export(project, **sizes):
    return sorted((c.id, c.url, c.text) for c in Project(project).chunks(**sizes))


def contents(store, source_name=None):
    held = [(m, text) for m, text in store.contents() if m.get("source_name") == source_name]
    return sorted((metadata["chunk_id"], metadata["url"], text) for metadata, text in held)


@pytest.fixture(autouse=True)
def small_batches(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(syncing, "_BATCH", 4)


@contextmanager
def opened(kind="langchain-qdrant", **manner):
    with closing(KINDS[kind](Model(**manner))) as store:
        yield store


@pytest.mark.parametrize("kind", KINDS)
def test_after_each_night_the_store_equals_a_fresh_export(kind):
    def night(**sizes):
        with opened(kind) as store:
            store.sync("site", **sizes)
        with opened(kind) as again:
            assert contents(again) == export("site", **sizes)
        return sorted(text.partition("\n")[0] for text in store.model.embedded)

    def stopped(**manner):
        with opened(kind, **manner) as store, pytest.raises(Stopped):
            store.sync("site")

    web = crawled("site")
    stopped(fail_after=0)  # before the store has made its collection
    assert len(night()) == 25
    assert night() == []

    web.pages["/0"] = note("/0", "rocks", "tides", "winds")
    web.pages |= {"/moved": web.pages["/1"], "/1": redirect("/moved", 301)}
    assert not web.crawl().failure  # the store misses this night
    del web.pages["/3"]
    web.pages["/4"] = web.pages["/4"].replace("say of winds", "know of winds")
    web.pages["/5"] = web.pages["/5"].replace('id="tides"', 'id="renamed"')
    web.pages["/6"] = note("/6", "tides")
    assert not web.crawl().failure
    with open_store("site", write=True) as project, project.transaction() as connection:
        pruning.prune(connection, 0)
    moved = ["Note /1", "Note /1 > tides", "Note /1 > winds"]
    assert night() == ["Note /0 > rocks", *moved, "Note /4 > winds", "Note /5 > tides"]

    # The sync stops with chunks in the store that it has not recorded. The site then drops them.
    before = web.pages["/7"]
    web.pages["/7"] = note("/7", "tides", "winds", *"abcdef")
    assert not web.crawl().failure
    stopped(fail_after=4)
    web.pages["/7"] = before
    assert not web.crawl().failure
    assert night() == []
    assert night(size=100)


KILLED = """
import os
from hivecrawl.integrations import sync_state, syncing
from tests.support.vector_stores import KINDS, Model

def confirm(self, digests, calls=[], confirm=sync_state.SyncState.confirm):
    calls.append(digests)
    return os._exit(9) if len(calls) == 3 else confirm(self, digests)

syncing._BATCH, sync_state.SyncState.confirm = 4, confirm
KINDS["langchain-qdrant"](Model()).sync("site")
"""


def test_a_kill_between_the_store_and_the_state_costs_one_batch(monkeypatch):
    web = crawled("site")
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    assert subprocess.run([sys.executable, "-c", KILLED], timeout=120).returncode == 9
    del web.pages["/2"]  # it was in the batch that the state does not vouch for
    web.crawl()
    with opened() as store:
        assert len(contents(store)) == 12
        result = store.sync("site")
        assert contents(store) == export("site")
    assert (result.unchanged, result.deleted, len(store.model.embedded)) == (7, 3, 15)


def test_a_library_gains_and_loses_sources():
    library = Library(Path("library"))

    def add(name, version=""):
        card = Card(name=name, version=version, url=ORIGIN)
        library.claim(card).release()
        return library.folder(card.key)

    first, waiting = add("notes"), add("notes", "2")
    crawled(first)
    with opened() as store:
        assert store.sync("library") == syncing.SyncResult(added=25)
        crawled(waiting)  # the same pages
        assert store.sync("library") == syncing.SyncResult(added=25, unchanged=25)
        assert contents(store, "notes") == contents(store, "notes (2)") == export(first)

        (first / "crawl.sqlite").write_text("damaged")
        crawled(add("other"))
        with pytest.raises(StoreError, match=r"^notes: "):
            store.sync("library")
        assert contents(store, "notes") == contents(store, "other") == export(waiting)

        library.remove(first.name)
        assert store.sync("library") == syncing.SyncResult(deleted=25, unchanged=50)
        assert contents(store, "notes") == []


def test_a_mistake_deletes_nothing():
    crawled("site")
    with opened() as store:
        store.sync({"notes": Project("site")})
        with pytest.raises(OptionError, match="neither a project nor a library"):
            store.sync("mistyped")
        with pytest.raises(StoreError, match="not a project"):
            store.sync(Project("mistyped"))
        with pytest.raises(OptionError, match="must be a Project"):
            store.sync({"notes": "site"})
        with open_state(Path("state.db")), pytest.raises(StoreError, match="another sync"):
            store.sync({})
        assert contents(store, "notes") == export("site")
    with (
        pytest.raises(StoreError, match="another database"),
        open_state(Path("site/crawl.sqlite")),
    ):
        pass


@pytest.mark.parametrize("kind", ["langchain-qdrant", "llama-index-memory"])
def test_a_store_that_was_emptied_is_filled_again(kind, caplog):
    crawled("site")
    with opened(kind) as store:
        store.sync("site")
    shutil.rmtree("vectors")
    with opened(kind) as store:
        assert store.sync("site").added == 25
        assert contents(store) == export("site")
    assert "filled again" in caplog.text


def test_a_store_that_takes_no_id_twice_and_deletes_none_that_it_lacks():
    from langchain_core.embeddings import DeterministicFakeEmbedding
    from langchain_core.vectorstores import InMemoryVectorStore

    from hivecrawl.integrations.langchain import sync_store

    class Strict(InMemoryVectorStore):
        fails = True

        def add_documents(self, documents, ids):
            assert not self.store.keys() & set(ids)
            if self.fails and self.store:
                super().add_documents(documents[:2])
                raise Stopped
            return super().add_documents(documents)

        def delete(self, ids):
            if set(ids) - self.store.keys():
                raise ValueError("no such ids")
            super().delete(ids)

    crawled("site")
    store = Strict(DeterministicFakeEmbedding(size=4))
    with pytest.raises(Stopped):
        sync_store(store, "site", state="state.db")
    store.fails = False
    assert sync_store(store, "site", state="state.db").added == 21
    assert len(store.store) == 25
