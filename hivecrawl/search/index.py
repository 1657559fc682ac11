"""One crawl's passages in SQLite's FTS5, keyed by chunk id. It finds; ranking.py ranks."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from hivecrawl.core.pages import Record
from hivecrawl.search.passages import Claim, Name, Passage, Place, Texts, passages_of
from hivecrawl.search.terms import TOKENIZER
from hivecrawl.store.journals import journal_pragmas

WORDS = f'fts5({", ".join(Texts._fields)}, tokenize="{TOKENIZER}")'
_TABLES = f"""
PRAGMA cache_size=-32768;
CREATE TABLE IF NOT EXISTS position (json TEXT);
CREATE TABLE IF NOT EXISTS pages (url TEXT PRIMARY KEY, digest TEXT, unsettled INTEGER);
CREATE INDEX IF NOT EXISTS unsettled_pages ON pages (url) WHERE unsettled;
CREATE TABLE IF NOT EXISTS passages
    (row INTEGER PRIMARY KEY, chunk TEXT UNIQUE, page TEXT, digest TEXT, place TEXT);
CREATE INDEX IF NOT EXISTS passages_by_page ON passages (page);
CREATE TABLE IF NOT EXISTS names (key TEXT, row INTEGER, text TEXT, claim INTEGER, url TEXT);
CREATE INDEX IF NOT EXISTS names_by_key ON names (key);
CREATE INDEX IF NOT EXISTS names_by_row ON names (row);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING {WORDS};
"""
# Ties go by chunk id, as rows are numbered by the index's history.
_BEST = """
SELECT row, json_remove(place, '$[0]') FROM passages JOIN (
    SELECT rowid AS row, bm25(words, 2, 2, 6, 1) AS cost FROM words WHERE words MATCH :match
    ORDER BY cost LIMIT 10 * :most
) USING (row) ORDER BY cost, chunk LIMIT :most
"""
_NAMED = """
SELECT row, text, claim, url FROM names JOIN passages USING (row) WHERE key = :key
    AND (text = :text OR claim >= :least_in_other_case)
ORDER BY text = :text DESC, claim DESC, chunk, url LIMIT :most
"""


class Hit(NamedTuple):
    url: str  # with the section's anchor
    title: str
    headings: list[str]  # outermost first
    snippet: str
    score: float  # below 1, or from 2 to 3 for the definition of a name
    project: str = ""
    version: str | None = None  # of the manual
    id: str = ""  # of the chunk


class Index:
    """With no path it is temporary, though on disk. It raises sqlite3's errors."""

    def __init__(self, path: str = "") -> None:
        self._db = sqlite3.connect(path, timeout=30, isolation_level=None)
        try:
            for pragma in journal_pragmas(Path(path)) if path else ():
                self._db.execute(f"PRAGMA {pragma}")
            self._db.executescript(_TABLES)
        except sqlite3.Error:
            self._db.close()
            raise

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def moving_to(self, position: Any) -> Iterator[None]:
        """One transaction, so that the pages and the position never disagree."""
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield
            self._db.execute("DELETE FROM position")
            self._db.execute("INSERT INTO position VALUES (?)", (json.dumps(position),))

    def position(self) -> Any:
        row = self._db.execute("SELECT json FROM position").fetchone()
        return row and json.loads(row[0])

    def hold_still(self) -> None:
        """From now on, see nothing that others write."""
        self._db.execute("BEGIN")
        self.position()

    def pages(self, *, only_unsettled: bool = False) -> set[str]:
        query = "SELECT url FROM pages" + " WHERE unsettled" * only_unsettled
        return {url for (url,) in self._db.execute(query)}

    def put(self, record: Record, *, unsettled: bool = False) -> None:
        """Replaces the record of the same URL. Its chunks that are as before stay in place."""
        url, run, metadata = record["url"], self._db.execute, record.get("metadata") or {}
        shown = [metadata.get(key) for key in ("anchors", "page_offsets", "version")]
        digest = _digest([record.get("title"), record["markdown"], shown])
        if run("SELECT digest FROM pages WHERE url = ?", (url,)).fetchone() != (digest,):
            self._replace(url, {_digest(passage): passage for passage in passages_of(record)})
        run("INSERT OR REPLACE INTO pages VALUES (?, ?, ?)", (url, digest, unsettled))

    def remove(self, url: str) -> None:
        self._replace(url, {})
        self._db.execute("DELETE FROM pages WHERE url = ?", (url,))

    def _replace(self, url: str, by_digest: dict[str, Passage]) -> None:
        run = self._db.execute
        held = dict(run("SELECT digest, row FROM passages WHERE page = ?", (url,)))
        for digest in held.keys() - by_digest.keys():
            for table in ("words WHERE rowid", "names WHERE row", "passages WHERE row"):
                run(f"DELETE FROM {table} = ?", (held[digest],))
        for digest, (place, texts, names) in by_digest.items():
            if digest not in held:
                values = place.id, url, digest, json.dumps(place)
                row = run("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?)", values).lastrowid
                columns = ", ".join(Texts._fields)
                run(f"INSERT INTO words (rowid, {columns}) VALUES (?, ?, ?, ?, ?)", (row, *texts))
                rows = [(name.text.casefold(), row, *name) for name in names]
                self._db.executemany("INSERT INTO names VALUES (?, ?, ?, ?, ?)", rows)

    def size(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM passages").fetchone()[0])

    def count(self, match: str) -> int:
        query = "SELECT count(*) FROM words WHERE words MATCH ?"
        return int(self._db.execute(query, (match,)).fetchone()[0])

    def best(self, match: str, sections: int) -> list[int]:
        """The rows of at least so many sections, if there are any. One may have many rows."""
        most = sections * 2
        while True:
            found = self._db.execute(_BEST, {"match": match, "most": most}).fetchall()
            if len(found) < most or len({section for _, section in found}) >= sections:
                return [row for row, _ in found]
            most *= 4

    def named(self, text: str, most: int) -> dict[int, Name]:
        """The rows that define this name, each with its best claim."""
        least = Claim.HEADING if text.isalpha() else Claim.LISTED  # "with" is not `ast.With`
        values = {"key": text.casefold(), "text": text, "least_in_other_case": least, "most": most}
        found = self._db.execute(_NAMED, values)
        return {row: Name(*name) for row, *name in reversed(found.fetchall())}

    def passage(self, row: int) -> tuple[Place, Texts]:
        query = "SELECT place, words.* FROM passages JOIN words ON words.rowid = row WHERE row = ?"
        place, *texts = self._db.execute(query, (row,)).fetchone()
        return Place(*json.loads(place)), Texts(*texts)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]
