"""Search stored crawls, keeping each one's index between searches."""

import hashlib
import logging
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from filelock import lock_descriptor
from platformdirs import user_cache_path

from hivecrawl.core.errors import StoreError
from hivecrawl.core.version import VERSION
from hivecrawl.search.index import Hit, Index
from hivecrawl.search.ranking import search
from hivecrawl.search.updating import catch_up
from hivecrawl.store.folder import STORE_FILE
from hivecrawl.store.opening import StoredCrawl, database_for
from hivecrawl.store.postgres import connection_settings

# The layout's number, and the version, as another may cut and index text differently.
INDEX_FILE = f"search-3-{VERSION}.sqlite"

logger = logging.getLogger(__name__)


def search_crawls(crawls: Sequence[StoredCrawl], words: str, limit: int) -> list[Hit]:
    """The best sections of them all. Any number of threads and processes may call it at once."""
    distinct: dict[str, StoredCrawl] = {}
    for crawl in crawls:
        with crawl.snapshot():  # a wrong name is refused before any file is made
            distinct.setdefault(_identity(crawl), crawl)
    try:
        try:
            return _search(list(distinct.values()), words, limit, afresh=False)
        except sqlite3.DatabaseError as error:
            if not _is_damage(error):
                raise
            return _search(list(distinct.values()), words, limit, afresh=True)
    except sqlite3.Error as error:
        raise StoreError(f"cannot use the search index: {error}") from error


def _search(crawls: list[StoredCrawl], words: str, limit: int, afresh: bool) -> list[Hit]:
    with ExitStack() as stack:
        indexes = [(c.project, stack.enter_context(closing(_index(c, afresh)))) for c in crawls]
        return search(indexes, words, limit)


def _index(crawl: StoredCrawl, afresh: bool) -> Index:
    """In the project's folder, or else in the user's cache, or else for this search alone."""
    trouble: Exception | None = None
    for open_kept in [_in_folder, _in_cache] if crawl.folder else [_in_cache]:
        try:
            return open_kept(crawl, afresh)
        except (OSError, sqlite3.OperationalError) as error:
            trouble = error
    logger.warning("Cannot keep an index of %s, so each search is slow: %s", crawl.project, trouble)
    return _current(crawl, "")


def _in_folder(crawl: StoredCrawl, afresh: bool) -> Index:
    folder = Path(crawl.project).expanduser()
    mode = (folder / STORE_FILE).stat().st_mode & 0o666 | 0o600  # as private as the pages are
    return _kept(crawl, folder / INDEX_FILE, mode, afresh)


def _in_cache(crawl: StoredCrawl, afresh: bool) -> Index:
    folder = user_cache_path("hivecrawl")
    folder.mkdir(0o700, parents=True, exist_ok=True)
    digest = hashlib.sha256(os.fsencode(_identity(crawl))).hexdigest()[:32]
    return _kept(crawl, folder / f"{digest}-{INDEX_FILE}", 0o600, afresh)


def _kept(crawl: StoredCrawl, path: Path, mode: int, afresh: bool) -> Index:
    if not os.access(path.parent, os.W_OK):
        raise PermissionError(f"{path.parent} is read-only")
    with _locked(path.with_suffix(".lock"), mode):
        if not afresh and path.exists():
            try:
                return _current(crawl, str(path))
            except sqlite3.DatabaseError as error:
                if not _is_damage(error):
                    raise
        for ending in ("", "-wal", "-shm", "-journal"):
            Path(f"{path}{ending}").unlink(missing_ok=True)
        path.touch(mode)
        return _current(crawl, str(path))


@contextmanager
def _locked(path: Path, mode: int) -> Iterator[None]:
    """Others wait for one to build the index, and none moves it back to an older snapshot."""
    with os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT, mode), "rb") as file:
        lock_descriptor(file.fileno())
        yield


def _current(crawl: StoredCrawl, path: str) -> Index:
    with ExitStack() as on_error:
        index = on_error.enter_context(closing(Index(path)))
        with crawl.snapshot() as connection:
            catch_up(index, connection)
        index.hold_still()
        on_error.pop_all()
    return index


def _is_damage(error: sqlite3.DatabaseError) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (
        sqlite3.SQLITE_CORRUPT,
        sqlite3.SQLITE_NOTADB,
    )


def _identity(crawl: StoredCrawl) -> str:
    """Where it is stored, without any password."""
    if crawl.folder:
        return str(crawl.folder.resolve())
    settings = connection_settings(database_for(*crawl) or "")
    where = map(settings.get, ("user", "host", "hostaddr", "port", "dbname", "service"))
    return repr((*where, crawl.project))
