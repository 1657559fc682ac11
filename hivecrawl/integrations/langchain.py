"""For LangChain: a document loader, and a function that keeps a vector store in step."""

from collections.abc import AsyncIterator, Callable, Iterator
from os import PathLike

try:
    from langchain_core.document_loaders import BaseLoader
    from langchain_core.documents import Document
    from langchain_core.vectorstores import VectorStore
except ModuleNotFoundError as error:
    raise ImportError(
        "the LangChain loader needs the extra `langchain`: pip install '.[langchain]'"
    ) from error

from hivecrawl.core.errors import HivecrawlError, OptionError
from hivecrawl.integrations.loading import Entry, Loader
from hivecrawl.integrations.sources import Sources
from hivecrawl.integrations.syncing import SyncResult, sync
from hivecrawl.search.chunks.sizing import Sizing, Tokenizer


class HivecrawlLoader(Loader[Document], BaseLoader):
    """Loads a Project, a Crawler's crawl or a URL's, as chunks that are ready to embed."""

    def lazy_load(self) -> Iterator[Document]:
        return self._load()

    def alazy_load(self) -> AsyncIterator[Document]:
        return self._aload()

    def _document(self, entry: Entry) -> Document:
        return _document(entry)


def sync_store(
    store: VectorStore,
    sources: Sources,
    *,
    state: str | PathLike[str],
    save: Callable[[], object] | None = None,
    size: int | None = None,
    tokenizer: Tokenizer | None = None,
    min_size: int = 0,
) -> SyncResult:
    """Make the store hold the chunks of a project or library, embedding only those that it lacks.

    `state` is a file that records what this store holds. A store that lives in memory needs
    `save`, a function that writes it to disk.
    """
    if type(store).delete is VectorStore.delete:
        raise OptionError(f"{type(store).__name__} cannot delete, so it cannot be kept in step")
    return sync(_Store(store), sources, state, Sizing.of(size, tokenizer, min_size), save)


class _Store:
    def __init__(self, store: VectorStore) -> None:
        self._store = store

    def add(self, entries: list[Entry]) -> None:
        self._store.add_documents(list(map(_document, entries)), ids=[e.id for e in entries])

    def delete(self, ids: list[str]) -> None:
        try:
            outcome = self._store.delete(ids)
        except ValueError:  # FAISS deletes nothing if it lacks one of them
            held = [name for name in ids if self.has_any([name])]
            outcome = self._store.delete(held) if held else None
        # False means that it failed or, with some stores, that it had none of them.
        if outcome is False and self._still_has(ids):
            raise HivecrawlError(f"{type(self._store).__name__} failed to delete outdated chunks")

    def has_any(self, ids: list[str]) -> bool:
        return bool(self._store.get_by_ids(ids))

    def _still_has(self, ids: list[str]) -> bool:
        try:
            return self.has_any(ids)
        except NotImplementedError:
            return False


def _document(entry: Entry) -> Document:
    return Document(id=entry.id, page_content=entry.text, metadata=entry.metadata)
