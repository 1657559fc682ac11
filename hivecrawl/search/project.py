"""Search a stored crawl, keeping its index in the project's folder between searches."""

from collections.abc import Sequence
from contextlib import closing, suppress

from sqlalchemy import Connection

from hivecrawl.core.errors import StoreError
from hivecrawl.core.version import VERSION
from hivecrawl.search.index import Hit, Index
from hivecrawl.store import documents
from hivecrawl.store.database import crawl_row
from hivecrawl.store.stored import StoredCrawl

INDEX_FILE = f"search-{VERSION}.sqlite"  # another version may cut and index text differently


def search_crawls(crawls: Sequence[StoredCrawl], words: str, limit: int) -> list[Hit]:
    hits = [hit._replace(project=c.project) for c in crawls for hit in _hits(c, words, limit)]
    return sorted(hits, key=lambda hit: -hit.score)[:limit]


def _hits(crawl: StoredCrawl, words: str, limit: int) -> list[Hit]:
    with crawl.snapshot() as connection:
        if crawl.folder:
            # The kept index only saves time. If it is read-only, busy or damaged, do without it.
            with suppress(StoreError):
                return _search(connection, str(crawl.folder / INDEX_FILE), words, limit)
        return _search(connection, "", words, limit)


def _search(connection: Connection, path: str, words: str, limit: int) -> list[Hit]:
    crawl = crawl_row(connection)
    # No document is written or removed without a change in one of these.
    stamp = repr((crawl.published, crawl.started_at, crawl.settled, crawl.finished_at))
    with closing(Index(path)) as index:
        index.match(documents.current(connection), stamp)
        return index.search(words, limit)
