"""The loaders. Importing their frameworks is slow."""

import asyncio
import socket
import sys
from importlib import import_module
from uuid import UUID

import pytest

from hivecrawl import Crawler, OptionError, Project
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


def test_incremental_indexing_by_source_drops_a_deleted_section(web, loader):
    from langchain_core.embeddings import DeterministicFakeEmbedding
    from langchain_core.indexing import InMemoryRecordManager, index
    from langchain_core.vectorstores import InMemoryVectorStore

    store = InMemoryVectorStore(DeterministicFakeEmbedding(size=4))
    manner = {"cleanup": "incremental", "source_id_key": "source", "key_encoder": "sha256"}
    arguments = loader(Project("site")), InMemoryRecordManager("site"), store
    index(*arguments, **manner)
    web.pages["/0"] = page("Note /0", extra=sections("tides"))
    web.crawl()
    assert index(*arguments, **manner)["num_deleted"] == 1
    held = sorted(each["text"] for each in store.store.values())
    assert held == sorted(chunk.text for chunk in Project("site").chunks())


def test_the_readers_changes_keep_an_index_in_step(web):
    from llama_index.core import MockEmbedding, VectorStoreIndex

    from hivecrawl.integrations.llama_index import HivecrawlReader

    reader = HivecrawlReader(Project("site"))
    index = VectorStoreIndex(reader.load_data(), embed_model=MockEmbedding(embed_dim=4))
    web.pages |= {"/moved": web.pages["/1"], "/1": redirect("/moved", 301)}
    del web.pages["/3"]
    web.crawl()
    added, removed = reader.changes()
    for name in removed:
        index.delete_ref_doc(name, delete_from_docstore=True)
    index.insert_nodes(added)
    hits = index.as_retriever(similarity_top_k=99).retrieve("tides")
    assert sorted(hit.text for hit in hits) == sorted(c.text for c in Project("site").chunks())
    assert len(removed) == 6 and len(index.docstore.docs) == len(hits)
    pages = HivecrawlReader(Project("site"), chunks=False).load_data()
    assert {each.class_name() for each in pages} == {"Document"}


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
    assert [d.metadata["url"] for d in documents] == [f"{site.url}/", f"{site.url}/#tides"]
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
