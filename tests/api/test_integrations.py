"""The only file that imports LlamaIndex, which is slow."""

import asyncio
import re
import socket
import sys
from importlib import import_module
from uuid import UUID

import pytest

from hivecrawl import Crawler, OptionError, Project
from tests.support.runs import ROOT
from tests.support.simulated import ORIGIN, Simulation
from tests.support.sites import page, redirect

pytestmark = pytest.mark.slow

PATHS = [f"/{n}" for n in range(8)]


def sections(*names):
    return "".join(f'<h2 id="{n}">{n}</h2><p>All that there is to say of {n}.</p>' for n in names)


@pytest.fixture
def web(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(socket, "getaddrinfo", lambda *host, **_: pytest.fail(f"asked for {host}"))
    web = Simulation(tmp_path / "site")
    web.pages = {"/": page("Home", *PATHS)}
    web.pages |= {path: page(f"Note {path}", extra=sections("tides", "winds")) for path in PATHS}
    web.crawl()
    return web


@pytest.fixture
def loader():
    """Imported late, so that collecting the tests does not pay for it."""
    return import_module("hivecrawl.integrations.langchain").HivecrawlLoader


def test_the_documented_example_keeps_a_store_in_step(web, loader, monkeypatch):
    from langchain_core.embeddings import DeterministicFakeEmbedding as Model
    from langchain_core.vectorstores import InMemoryVectorStore

    [code] = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/indexes.md").read_text())
    embedded, embed = [], Model.embed_documents
    monkeypatch.setattr(Model, "embed_documents", lambda m, t: embedded.extend(t) or embed(m, t))

    def sync():
        embedded.clear()
        exec(code, names := {})
        trails = sorted(text.partition("\n")[0] for text in embedded)
        fresh = InMemoryVectorStore.from_documents(loader(Project("site")).load(), names["model"])
        assert names["store"].store == fresh.store
        return trails, {each["metadata"]["page"] for each in fresh.store.values()}

    assert len(sync()[0]) == 25
    web.pages["/0"] = page("Note /0", extra=sections("rocks", "tides", "winds"))
    web.pages |= {"/moved": web.pages["/1"], "/1": redirect("/moved", 301)}
    assert not web.crawl().failure  # the store misses this run
    web.pages["/2"] = page("Note /2", head="<meta name=robots content=noindex>")
    del web.pages["/3"]
    web.pages["/4"] = web.pages["/4"].replace("say of winds", "know of winds")
    assert not web.crawl().failure
    trails, pages = sync()
    moved = ["Note /1", "Note /1 > tides", "Note /1 > winds"]
    assert trails == ["Note /0 > rocks", *moved, "Note /4 > winds"]
    assert pages == {ORIGIN + path for path in ("/", "/0", "/moved", *PATHS[4:])}
    assert sync()[0] == []


def test_both_frameworks_get_the_same_flat_documents(web, loader):
    from llama_index.core import MockEmbedding, VectorStoreIndex

    from hivecrawl.integrations.llama_index import HivecrawlReader

    project = Project("site")
    documents, reader = loader(project).load(), HivecrawlReader(project)
    assert documents == asyncio.run(loader(project).aload())
    assert [d.page_content for d in documents] == [chunk.text for chunk in project.chunks()]
    assert len({UUID(d.id) for d in documents}) == len(documents)
    assert {type(value) for d in documents for value in d.metadata.values()} == {str}
    for nodes in (reader.load_data(), asyncio.run(reader.alazy_load_data())):
        found = [(n.id_, n.get_content("embed"), n.metadata) for n in nodes]
        assert found == [(d.id, d.page_content, d.metadata) for d in documents]
    index = VectorStoreIndex(nodes, embed_model=MockEmbedding(embed_dim=4))
    assert set(index.vector_store.data.embedding_dict) == {d.id for d in documents}


def test_whole_pages_and_their_changes(web, loader):
    pages = loader(Project("site"), chunks=False)
    ids = {document.metadata["source"]: document.id for document in pages.load()}
    del web.pages["/3"]
    web.crawl()
    assert len(ids) == 9 and asyncio.run(pages.achanges()) == ([], [ids[f"{ORIGIN}/3"]])
    with pytest.raises(OptionError, match="give Project"):
        loader("site")


def test_a_live_crawl(serve, loader):
    site = serve({"/": page("Home", extra=sections("tides"))})
    documents = loader(f"{site.url}/").load()
    assert [d.metadata["source"] for d in documents] == [f"{site.url}/", f"{site.url}/#tides"]
    assert documents == asyncio.run(loader(Crawler(delay_ms=0).start(site.url)).aload())


@pytest.mark.parametrize(
    ("name", "needed"),
    [("langchain", "langchain_core.documents"), ("llama_index", "llama_index.core.readers.base")],
)
def test_a_missing_extra_is_named(name, needed, monkeypatch):
    monkeypatch.setitem(sys.modules, needed, None)
    monkeypatch.delitem(sys.modules, f"hivecrawl.integrations.{name}", raising=False)
    with pytest.raises(ImportError, match=f"needs the extra `{name.replace('_', '-')}`"):
        import_module(f"hivecrawl.integrations.{name}")
