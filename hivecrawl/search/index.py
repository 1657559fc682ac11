"""Full-text search of documents, section by section, on SQLite's FTS5."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from hivecrawl.core.errors import StoreError
from hivecrawl.core.pages import Record
from hivecrawl.search import terms
from hivecrawl.search.chunks import chunks_of
from hivecrawl.store.schema import pack, unpack

_PASSAGE_SIZE = 2000
_LONGEST_SNIPPET = 400
_TABLES = f"""
CREATE TABLE IF NOT EXISTS source (stamp TEXT);
CREATE TABLE IF NOT EXISTS pages (url TEXT PRIMARY KEY, digest TEXT, record BLOB);
CREATE TABLE IF NOT EXISTS passages (id INTEGER PRIMARY KEY, page TEXT, place TEXT);
CREATE INDEX IF NOT EXISTS passages_by_page ON passages (page);
CREATE VIRTUAL TABLE IF NOT EXISTS words
    USING fts5(title, headings, body, tokenize="{terms.TOKENIZER}");
"""
_SEARCH = """
SELECT (SELECT place FROM passages WHERE id = words.rowid), snippet(words, 2, '', '', '…', 32),
    -rank
FROM words WHERE words MATCH ? AND rank MATCH 'bm25(3, 4, 1)' ORDER BY rank
"""


class Hit(NamedTuple):
    url: str  # with the section's anchor
    title: str
    headings: list[str]  # outermost first
    snippet: str
    score: float  # higher is better
    project: str = ""


class Index:
    """Any thread may use it. With no path it is temporary, though on disk."""

    def __init__(self, path: str = "") -> None:
        self._lock = threading.Lock()
        self._name = path or "the search index"
        with self._errors():
            self._db = sqlite3.connect(path, timeout=30, check_same_thread=False)
            try:
                self._db.executescript(_TABLES)
            except sqlite3.Error:
                self._db.close()
                raise

    def add(self, record: Record) -> None:
        """Replaces the record of the same URL."""
        with self._transaction():
            self._put(record)

    def record(self, url: str) -> Record | None:
        """The URL may have an anchor, as a hit's has."""
        query = "SELECT record FROM pages WHERE url IN (?, ?) ORDER BY url DESC"
        with self._transaction():
            row = self._db.execute(query, (url, url.partition("#")[0])).fetchone()
        return unpack(row[0]) if row else None

    def search(self, words: str, limit: int = 10) -> list[Hit]:
        """The best sections with every word or, if there are none, with some of them."""
        with self._transaction():
            for query in terms.queries(words):
                if hits := self._hits(query, limit):
                    return hits
        return []

    def match(self, records: Iterable[Record], stamp: str) -> None:
        """Hold exactly these records. They are not read if `stamp` is that of the last call."""
        with self._transaction():
            if self._db.execute("SELECT stamp FROM source").fetchone() == (stamp,):
                return
            self._db.execute("DELETE FROM source")  # first, as it takes the write lock
            held = dict(self._db.execute("SELECT url, digest FROM pages"))
            for record in records:
                if held.pop(record["url"], None) != _digest(record):
                    self._put(record)
            for url in held:
                self._remove(url)
            self._db.execute("INSERT INTO source VALUES (?)", (stamp,))

    def close(self) -> None:
        with self._lock:
            self._db.close()

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise StoreError(f"cannot use {self._name}: {error}") from error

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._lock, self._errors(), self._db:
            yield

    def _put(self, record: Record) -> None:
        url, run = record["url"], self._db.execute
        self._remove(url)
        run("INSERT INTO pages VALUES (?, ?, ?)", (url, _digest(record), pack(record)))
        for chunk in chunks_of([record], _PASSAGE_SIZE):
            place = json.dumps([chunk.url, chunk.title, chunk.headings])
            row = run("INSERT INTO passages (page, place) VALUES (?, ?)", (url, place)).lastrowid
            body = terms.without_markup(chunk.markdown)
            texts = map(terms.indexed, (chunk.title, " ".join(chunk.headings), body))
            run("INSERT INTO words (rowid, title, headings, body) VALUES (?,?,?,?)", (row, *texts))

    def _remove(self, url: str) -> None:
        run = self._db.execute
        run("DELETE FROM words WHERE rowid IN (SELECT id FROM passages WHERE page = ?)", (url,))
        run("DELETE FROM passages WHERE page = ?", (url,))
        run("DELETE FROM pages WHERE url = ?", (url,))

    def _hits(self, query: str, limit: int) -> list[Hit]:
        hits: dict[str, Hit] = {}  # by section, which may have several passages
        with closing(self._db.execute(_SEARCH, (query,))) as rows:
            for place, snippet, score in rows:
                if len(hits) >= limit:
                    break
                url, title, headings = json.loads(place)
                snippet = terms.shown(snippet)[:_LONGEST_SNIPPET]
                hits.setdefault(place, Hit(url, title, headings, snippet, score))
        return list(hits.values())


def _digest(record: Record) -> str:
    """Of all that a hit shows. The record's own hash leaves out anchors."""
    metadata = record.get("metadata") or {}
    places = metadata.get("page_offsets") or metadata.get("anchors")
    shown = [record.get("title"), record["markdown"], places]
    return hashlib.sha256(json.dumps(shown).encode()).hexdigest()
