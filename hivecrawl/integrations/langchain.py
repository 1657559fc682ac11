"""A document loader for LangChain."""

from collections.abc import AsyncIterator, Iterator

try:
    from langchain_core.document_loaders import BaseLoader
    from langchain_core.documents import Document
except ModuleNotFoundError as error:
    raise ImportError(
        "the LangChain loader needs the extra `langchain`: pip install '.[langchain]'"
    ) from error

from hivecrawl.integrations.loading import Entry, Loader


class HivecrawlLoader(Loader[Document], BaseLoader):
    """Loads a Project, a Crawler's crawl or a URL's, as chunks that are ready to embed."""

    def lazy_load(self) -> Iterator[Document]:
        return self._load()

    def alazy_load(self) -> AsyncIterator[Document]:
        return self._aload()

    def _document(self, entry: Entry) -> Document:
        return Document(id=entry.id, page_content=entry.text, metadata=entry.metadata)
