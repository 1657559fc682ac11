"""Look up the other pages of a run, for `classify` in core/policy/duplicates.py."""

from array import array
from collections.abc import Collection, Iterable, Mapping

from sqlalchemy import Connection, bindparam, insert, select

from hivecrawl.core.policy.duplicates import Fingerprint, ShortPage, SoftError, soft_error_in
from hivecrawl.store import documents
from hivecrawl.store.database import batches
from hivecrawl.store.frontier.unit_of_work import UnitOfWork
from hivecrawl.store.locks import CollisionError, lock_contents
from hivecrawl.store.publishing import Run
from hivecrawl.store.schema import State, fingerprints

SHORT_URLS = select(fingerprints.c.url).where(fingerprints.c.short_hash.is_not(None))

_INSERT = insert(fingerprints)
_SHORT_PAGES = select(*fingerprints.c["short_hash", "url", "is_seed"]).where(
    fingerprints.c.short_hash.in_(bindparam("hashes", expanding=True))
)
_BY_URL = select(*fingerprints.c["lines", "words", "original"]).where(
    fingerprints.c.url == bindparam("url"), fingerprints.c.lines.is_not(None)
)
_COPIES = (
    select(fingerprints.c.original, fingerprints.c.url)
    .where(fingerprints.c.original.in_(bindparam("urls", expanding=True)))
    .order_by(fingerprints.c.url)
)


def add_short_pages(connection: Connection, pages: list[ShortPage]) -> None:
    """Store them ahead of their commit, so that they count when the pages before them do."""
    if pages:
        rows = [{"url": p.url, "short_hash": p.hash, "is_seed": p.is_seed} for p in pages]
        connection.execute(_INSERT, rows)


class Fingerprints:
    """The `OtherPages` of one transaction: read in batches, added to in memory, written once.

    `hashes` has the content hash of each page to be classified, by URL. `short_hashes` are those
    that may prove to be soft errors.
    """

    def __init__(
        self,
        connection: Connection,
        unit: UnitOfWork,
        run: Run,
        hashes: Mapping[str, str],
        short_hashes: Collection[str] = (),
    ) -> None:
        self._connection, self._unit, self._urls = connection, unit, list(hashes)
        lock_contents(connection, short_hashes)  # or two nodes might each count too few pages
        self._holders, self._earlier_holders = documents.holders(connection, run, hashes.values())
        # Content that the project already holds is a real page.
        self.soft_errors = self._find_soft_errors({*short_hashes} - self._earlier_holders.keys())
        self._copies_read = self._read_copies()
        self._copies: dict[str, list[str]] = {}
        for original, url in self._copies_read:
            self._copies.setdefault(original, []).append(url)
        self._added: dict[str, Fingerprint] = {}
        self._read: dict[str, Fingerprint] = {}

    def soft_error(self, content_hash: str) -> SoftError | None:
        return self.soft_errors.get(content_hash)

    def holder(self, content_hash: str) -> str | None:
        return self._holders.get(content_hash)

    def earlier_holder(self, content_hash: str) -> str | None:
        return self._earlier_holders.get(content_hash)

    def is_unvisited(self, url: str) -> bool:
        entry = self._unit.get(url)
        return entry is None or entry.state in (State.WAITING, State.PASSED)

    def redirect_of(self, url: str) -> str | None:
        entry = self._unit.get(url)
        return entry.redirects_to if entry else None

    def copies_of(self, url: str) -> list[str]:
        return sorted(self._copies.get(url, ()))

    def written_among(self, urls: list[str]) -> list[str]:
        """The transaction collides if another node writes one of the rest meanwhile."""
        self._unit.load(urls)
        for url in filter(self.is_unvisited, urls):
            self._unit.rely_on(url)
        return [url for url in urls if self._unit.is_written(url)]

    def fingerprint(self, url: str) -> Fingerprint:
        if url not in self._added and url not in self._read:
            self._read[url] = self._read_fingerprint(url)
        return self._added.get(url) or self._read[url]

    def add(self, url: str, content_hash: str, fingerprint: Fingerprint) -> None:
        """Make a new document known to the pages after it."""
        self._holders[content_hash], self._added[url] = url, fingerprint
        if fingerprint.original:
            self._copies.setdefault(fingerprint.original, []).append(url)

    def write(self) -> None:
        """Store what was added. Call it after `UnitOfWork.write`.

        A node that writes a copy locks the row of its original, so by then any such node is done.
        """
        if not self._unit.is_alone and self._read_copies() != self._copies_read:
            raise CollisionError("another node wrote a copy of a page meanwhile")
        rows = [
            {"url": url, "lines": _packed(lines), "words": _packed(words), "original": original}
            for url, (lines, words, original) in self._added.items()
        ]
        if rows:
            self._connection.execute(_INSERT, rows)

    def _find_soft_errors(self, hashes: Iterable[str]) -> dict[str, SoftError]:
        by_hash: dict[str, list[ShortPage]] = {}
        for batch in batches(hashes):
            for row in self._connection.execute(_SHORT_PAGES, {"hashes": batch}):
                by_hash.setdefault(row.short_hash, []).append(ShortPage(*row))
        return {key: error for key, pages in by_hash.items() if (error := soft_error_in(pages))}

    def _read_fingerprint(self, url: str) -> Fingerprint:
        row = self._connection.execute(_BY_URL, {"url": url}).first()
        if row is None:  # written before the store's format had fingerprints
            return Fingerprint()
        return Fingerprint(array("I", row.lines), array("I", row.words or b""), row.original)

    def _read_copies(self) -> list[tuple[str, str]]:
        found = (self._connection.execute(_COPIES, {"urls": b}) for b in batches(self._urls))
        return [(original, url) for part in found for original, url in part]


def _packed(hashes: Iterable[int]) -> bytes:
    return array("I", hashes).tobytes()
