"""Real vector stores in the folder `vectors`, behind one interface, with a fake embedding.

The frameworks are imported late, since that takes seconds.
"""

import hashlib
from pathlib import Path

import pytest

SIZE = 4


class Stopped(Exception):
    pass


class Model:
    def __init__(self, fail_after=None):
        self.embedded, self._fail_after = [], fail_after

    def embed(self, text):
        if len(self.embedded) == self._fail_after:
            raise Stopped
        self.embedded.append(text)
        return [1.0 + byte for byte in hashlib.sha256(text.encode()).digest()[:SIZE]]

    def for_langchain(self):
        from langchain_core.embeddings import Embeddings

        class Fake(Embeddings):
            def embed_documents(_, texts):
                return list(map(self.embed, texts))

            def embed_query(_, text):
                return [1.0] * SIZE

        return Fake()

    def for_llama_index(self):
        from llama_index.core import MockEmbedding

        class Fake(MockEmbedding):
            def _get_text_embedding(_, text):
                return self.embed(text)

        return Fake(embed_dim=SIZE)


class _Store:
    client = save = None

    def close(self):
        if self.client:
            self.client.close()


class _LangChain(_Store):
    def sync(self, sources, **sizes):
        from hivecrawl.integrations.langchain import sync_store

        return sync_store(self.store, sources, state="state.db", save=self.save, **sizes)

    def contents(self):
        return [(hit.metadata, hit.page_content) for hit in self.store.similarity_search("", 999)]


class LangChainQdrant(_LangChain):
    def __init__(self, model):
        qdrant, adapter = map(pytest.importorskip, ("qdrant_client", "langchain_qdrant"))
        self.model, self.client = model, qdrant.QdrantClient(path="vectors")
        if not self.client.collection_exists("docs"):
            vectors = qdrant.models.VectorParams(size=SIZE, distance="Cosine")
            self.client.create_collection("docs", vectors)
        self.store = adapter.QdrantVectorStore(
            self.client, "docs", model.for_langchain(), validate_collection_config=False
        )


class LangChainMemory(_LangChain):
    def __init__(self, model):
        from langchain_core.vectorstores import InMemoryVectorStore as Store

        self.model, fake, self._path = model, model.for_langchain(), "vectors/all.json"
        self.store = Store.load(self._path, fake) if Path(self._path).exists() else Store(fake)

    def save(self):
        self.store.dump(self._path)


class _LlamaIndex(_Store):
    def sync(self, sources, **sizes):
        from hivecrawl.integrations.llama_index import sync_index

        return sync_index(self.index, sources, state="state.db", save=self.save, **sizes)

    def contents(self):
        hits = self.index.as_retriever(similarity_top_k=999).retrieve("anything")
        return [(hit.metadata, hit.text) for hit in hits]


class LlamaIndexQdrant(_LlamaIndex):
    def __init__(self, model):
        from llama_index.core import VectorStoreIndex

        names = ("qdrant_client", "llama_index.vector_stores.qdrant")
        qdrant, adapter = map(pytest.importorskip, names)
        self.model, self.client = model, qdrant.QdrantClient(path="vectors")
        store = adapter.QdrantVectorStore("docs", self.client, index_doc_id=False)
        self.index = VectorStoreIndex.from_vector_store(store, model.for_llama_index())


class LlamaIndexMemory(_LlamaIndex):
    def __init__(self, model):
        from llama_index.core import StorageContext, VectorStoreIndex, load_index_from_storage

        self.model, fake = model, model.for_llama_index()
        if Path("vectors").exists():
            stored = StorageContext.from_defaults(persist_dir="vectors")
            self.index = load_index_from_storage(stored, embed_model=fake)
        else:
            self.index = VectorStoreIndex([], embed_model=fake)

    def save(self):
        self.index.storage_context.persist("vectors")


KINDS = {
    "langchain-qdrant": LangChainQdrant,
    "langchain-memory": LangChainMemory,
    "llama-index-qdrant": LlamaIndexQdrant,
    "llama-index-memory": LlamaIndexMemory,
}
