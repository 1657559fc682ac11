"""A reader for LlamaIndex."""

from collections.abc import Iterator

try:
    from llama_index.core.readers.base import BaseReader
    from llama_index.core.schema import Document
except ModuleNotFoundError as error:
    raise ImportError(
        "the LlamaIndex reader needs the extra `llama-index`: pip install '.[llama-index]'"
    ) from error

from hivecrawl.integrations.loading import Entry, Loader


class HivecrawlReader(Loader[Document], BaseReader):
    """Reads a Project, a Crawler's crawl or a URL's, as chunks that are ready to embed."""

    def lazy_load_data(self) -> Iterator[Document]:
        return self._load()

    async def alazy_load_data(self) -> list[Document]:
        """LlamaIndex awaits this for a plain iterable, so it cannot stream."""
        return await self.aload_data()

    async def aload_data(self) -> list[Document]:
        return [document async for document in self._aload()]

    def _document(self, entry: Entry) -> Document:
        # LlamaIndex would embed the metadata with the text, and so overrun the size.
        return Document(
            id_=entry.id,
            text=entry.text,
            metadata=entry.metadata,
            excluded_embed_metadata_keys=list(entry.metadata),
            excluded_llm_metadata_keys=[key for key in entry.metadata if key != "source"],
        )
