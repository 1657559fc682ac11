"""Find the document of this run that a new one only repeats."""

from array import array
from collections.abc import Iterable
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert, select

from hivecrawl.core.options.model import Options
from hivecrawl.core.pages import Document, Record
from hivecrawl.core.policy import duplicates
from hivecrawl.core.policy.duplicates import Sighting, stands_in
from hivecrawl.core.policy.removal import hinders
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import clean
from hivecrawl.core.visits import Visit
from hivecrawl.store import documents
from hivecrawl.store.database import batches
from hivecrawl.store.frontier.markdown_alternates import written_twins
from hivecrawl.store.frontier.unit_of_work import UnitOfWork
from hivecrawl.store.locks import CollisionError
from hivecrawl.store.publishing import Run
from hivecrawl.store.schema import State, pack, reserves, sightings, sketches, unpack

_URLS_COMPARED = 200

_INSERT = insert(sketches)
_SKETCH = select(sketches).where(sketches.c.url == bindparam("url"))
_COPIES = (
    select(sketches.c.original, sketches.c.url)
    .where(sketches.c.original.in_(bindparam("urls", expanding=True)))
    .order_by(sketches.c.url)
)


# Pages that repeat another: stand-ins, and copies of what another host holds.


def note(connection: Connection, seen: list[Sighting]) -> None:
    if seen:
        connection.execute(insert(sightings), [sighting._asdict() for sighting in seen])


def soft_errors(connection: Connection, hashes: Iterable[str]) -> dict[str, list[str]]:
    """Those of the contents that only stand in for others, with URLs that gave each."""
    by_hash: dict[str, list[Sighting]] = {}
    for batch in batches(hashes):
        for row in connection.execute(select(sightings).where(sightings.c.hash.in_(batch))):
            by_hash.setdefault(row.hash, []).append(Sighting(*row))
    return {
        content: [sighting.url for sighting in seen]
        for content, seen in by_hash.items()
        if stands_in(seen[:_URLS_COMPARED])
    }


def reserve(connection: Connection, record: Record, holder: str) -> None:
    values = {"url": record["url"], "hash": record["content_hash"], "holder": holder}
    connection.execute(insert(reserves).values(record=pack(record), **values))


def call_up(
    connection: Connection, unit: UnitOfWork, run: Run, taken: int, options: Options
) -> int:
    """At the end of a run, write the copies whose holder is gone. Returns the new `taken`."""
    for batch in batches(connection.execute(select(reserves.c.url)).scalars().all(), 100):
        rows = connection.execute(select(reserves).where(reserves.c.url.in_(batch))).all()
        held = documents.holders(connection, run, (row.hash for row in rows))[0]
        found: dict[int, Record] = {}
        for row in sorted(rows, key=lambda row: row.url):
            copy, holder = unit.get(row.url), unit.get(row.holder)
            may_stay = holder and holder.reason and hinders(holder.reason)
            is_full = options.max_pages is not None and taken >= options.max_pages
            if copy is None or (row.hash not in held and (may_stay or is_full)):
                continue
            if held.setdefault(row.hash, row.url) == row.url:
                taken += 1
                found[taken] = unpack(row.record)
                copy.mark(State.WRITTEN)
            else:
                copy.mark_duplicate(held[row.hash])
            unit.put(copy)
        documents.save(connection, run, found, durable=True)
    connection.execute(delete(reserves))
    return taken


def repeated(urls: list[str]) -> Reason:
    return Reason(Cause.REPEATED, f"{urls[0]} and others give this same short page")


# Find the document of this run that a new one only repeats.


class Originals:
    """For one transaction. A temporary store keeps no text, so each document leaves a sketch."""

    def __init__(
        self, connection: Connection, unit: UnitOfWork, visits: list[Visit], in_manual: bool
    ) -> None:
        self._connection, self._unit, self._in_manual = connection, unit, in_manual
        self._new: dict[str, dict[str, Any]] = {}
        self._urls = [visit.url for visit in visits if visit.document]
        self._earlier = self._stored_copies()
        self._copies: dict[str, list[str]] = {}  # that came before their original, by its URL
        for original, url in self._earlier:
            self._copies.setdefault(original, []).append(url)

    def holder_of(self, document: Document) -> str | None:
        """The page that it names as canonical, or a copy that named it, if the text is theirs."""
        url, canonical = document.url, self._canonical(document)
        pairs = [(copy, True) for copy in sorted(self._copies.get(url, ()))]
        if canonical:
            pairs.insert(0, (canonical, duplicates.is_copy_of(url, canonical)))
        lines = duplicates.lines_of(document.markdown) if pairs else {}
        for other, may_add in pairs:
            if _is_written(self._unit, other) and duplicates.repeats(
                lines, self._sketch(other, "lines"), may_add
            ):
                return other
        return None

    def twin_of(self, document: Document) -> str | None:
        """The same page of a manual in its other form, HTML or Markdown."""
        for twin in written_twins(self._unit, document.url):
            if duplicates.is_twin(
                duplicates.words_of(document.markdown), self._sketch(twin, "words")
            ):
                return twin
        return None

    def add(self, document: Document) -> None:
        original = self._canonical(document)
        if original and duplicates.is_copy_of(document.url, original):
            self._copies.setdefault(original, []).append(document.url)
        else:
            original = None
        lines = duplicates.sketch_of(duplicates.lines_of(document.markdown))
        words = duplicates.words_of(document.markdown) if self._in_manual else ()
        self._new[document.url] = {
            "url": document.url,
            "original": original,
            "lines": array("I", lines).tobytes(),
            "words": array("I", words).tobytes(),
        }

    def write(self) -> None:
        """After the frontier's rows. A node that writes a copy holds its original's row."""
        if not self._unit.is_alone and self._stored_copies() != self._earlier:
            raise CollisionError("another node wrote a copy of a page meanwhile")
        if self._new:
            self._connection.execute(_INSERT, list(self._new.values()))

    def _stored_copies(self) -> list[tuple[str, str]]:
        found = (self._connection.execute(_COPIES, {"urls": b}) for b in batches(self._urls))
        return [(original, url) for part in found for original, url in part]

    def _canonical(self, document: Document) -> str | None:
        named = document.metadata.get("canonical")
        if not isinstance(named, str) or (url := clean(named)) == clean(document.url):
            return None
        entry = self._unit.get(url)
        target = entry.detail if entry and entry.state == State.REDIRECTED else url
        return None if target == document.url else target

    def _sketch(self, url: str, column: str) -> set[int]:
        row = (
            self._new.get(url) or self._connection.execute(_SKETCH, {"url": url}).mappings().first()
        )
        return set(array("I", (row and row[column]) or b""))


def _is_written(unit: UnitOfWork, url: str) -> bool:
    entry = unit.get(url)
    if entry is None or entry.state in (State.WAITING, State.PASSED):
        unit.rely_on(url)
    return entry is not None and entry.state == State.WRITTEN
