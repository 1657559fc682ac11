"""For LlamaIndex: a reader, and a function that keeps an index in step."""

from collections.abc import Callable, Iterator
from os import PathLike
from typing import Any

try:
    from llama_index.core.indices import VectorStoreIndex
    from llama_index.core.indices.base import BaseIndex
    from llama_index.core.readers.base import BaseReader
    from llama_index.core.schema import Document, NodeRelationship, RelatedNodeInfo, TextNode
except ModuleNotFoundError as error:
    raise ImportError(
        "the LlamaIndex reader needs the extra `llama-index`: pip install '.[llama-index]'"
    ) from error

from hivecrawl.integrations.loading import Entry, Loader
from hivecrawl.integrations.sources import Sources
from hivecrawl.integrations.syncing import SyncResult, sync
from hivecrawl.search.chunks.sizing import Sizing, Tokenizer


class HivecrawlReader(Loader[Any], BaseReader):
    """Reads a Project, a Crawler's crawl or a URL's, as TextNodes that are ready to embed.

    With `chunks=False` it gives Documents, for LlamaIndex to cut.
    """

    def lazy_load_data(self) -> Iterator[Any]:
        return self._load()

    async def alazy_load_data(self) -> list[Any]:
        """LlamaIndex awaits this for a plain iterable, so it cannot stream."""
        return await self.aload_data()

    async def aload_data(self) -> list[Any]:
        return [document async for document in self._aload()]

    def _document(self, entry: Entry) -> TextNode | Document:
        return _node(entry) if self._sizing else Document(**_fields(entry))


def sync_index(
    index: BaseIndex[Any],
    sources: Sources,
    *,
    state: str | PathLike[str],
    save: Callable[[], object] | None = None,
    size: int | None = None,
    tokenizer: Tokenizer | None = None,
    min_size: int = 0,
) -> SyncResult:
    """Make the index hold the chunks of a project or library, embedding only those that it lacks.

    `state` is a file that records what this index holds. An index that lives in memory needs
    `save`, a function that writes it to disk.
    """
    return sync(_Index(index), sources, state, Sizing.of(size, tokenizer, min_size), save)


class _Index:
    def __init__(self, index: BaseIndex[Any]) -> None:
        self._index = index

    def add(self, entries: list[Entry]) -> None:
        self._index.insert_nodes(list(map(_node, entries)))

    def delete(self, ids: list[str]) -> None:
        """Not by `delete_nodes`, which a vector store need not have."""
        for name in ids:
            self._index.delete_ref_doc(name, delete_from_docstore=True)

    def has_any(self, ids: list[str]) -> bool:
        index = self._index
        if isinstance(index, VectorStoreIndex) and index.vector_store.stores_text:
            return bool(index.vector_store.get_nodes(ids))
        return any(map(index.docstore.document_exists, ids))


def _node(entry: Entry) -> TextNode:
    """It is its own source document, so that `delete_ref_doc` takes its id."""
    source = RelatedNodeInfo(node_id=entry.id)
    return TextNode(**_fields(entry), relationships={NodeRelationship.SOURCE: source})


def _fields(entry: Entry) -> dict[str, Any]:
    return {
        "id_": entry.id,
        "text": entry.text,
        "metadata": entry.metadata,
        # LlamaIndex would embed the metadata with the text, and so overrun the size.
        "excluded_embed_metadata_keys": list(entry.metadata),
        "excluded_llm_metadata_keys": [key for key in entry.metadata if key != "url"],
    }
