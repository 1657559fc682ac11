"""Find the document of this run that a new one only repeats."""

from array import array
from typing import Any

from sqlalchemy import Connection, bindparam, insert, select

from hivecrawl.core.pages import Document
from hivecrawl.core.policy import copies
from hivecrawl.core.urls.parts import clean
from hivecrawl.core.visits import Visit
from hivecrawl.store.database import batches
from hivecrawl.store.frontier.ledger import Ledger
from hivecrawl.store.frontier.twins import written_twins
from hivecrawl.store.locks import CollisionError
from hivecrawl.store.schema import State, sketches

_INSERT = insert(sketches)
_SKETCH = select(sketches).where(sketches.c.url == bindparam("url"))
_COPIES = (
    select(sketches.c.original, sketches.c.url)
    .where(sketches.c.original.in_(bindparam("urls", expanding=True)))
    .order_by(sketches.c.url)
)


class Originals:
    """For one transaction. A temporary store keeps no text, so each document leaves a sketch."""

    def __init__(
        self, connection: Connection, ledger: Ledger, visits: list[Visit], in_manual: bool
    ) -> None:
        self._connection, self._ledger, self._in_manual = connection, ledger, in_manual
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
            pairs.insert(0, (canonical, copies.is_copy_of(url, canonical)))
        lines = copies.lines_of(document.markdown) if pairs else {}
        for other, may_add in pairs:
            if _is_written(self._ledger, other) and copies.repeats(
                lines, self._sketch(other, "lines"), may_add
            ):
                return other
        return None

    def twin_of(self, document: Document) -> str | None:
        """The same page of a manual in its other form, HTML or Markdown."""
        for twin in written_twins(self._ledger, document.url):
            if copies.is_twin(copies.words_of(document.markdown), self._sketch(twin, "words")):
                return twin
        return None

    def add(self, document: Document) -> None:
        original = self._canonical(document)
        if original and copies.is_copy_of(document.url, original):
            self._copies.setdefault(original, []).append(document.url)
        else:
            original = None
        lines = copies.sketch_of(copies.lines_of(document.markdown))
        words = copies.words_of(document.markdown) if self._in_manual else ()
        self._new[document.url] = {
            "url": document.url,
            "original": original,
            "lines": array("I", lines).tobytes(),
            "words": array("I", words).tobytes(),
        }

    def write(self) -> None:
        """After the ledger's: a node that writes a copy holds its original's row until it ends."""
        if not self._ledger.is_alone and self._stored_copies() != self._earlier:
            raise CollisionError("another node wrote a copy of a page while this one settled it")
        if self._new:
            self._connection.execute(_INSERT, list(self._new.values()))

    def _stored_copies(self) -> list[tuple[str, str]]:
        found = (self._connection.execute(_COPIES, {"urls": b}) for b in batches(self._urls))
        return [(original, url) for part in found for original, url in part]

    def _canonical(self, document: Document) -> str | None:
        named = document.metadata.get("canonical")
        if not isinstance(named, str) or (url := clean(named)) == clean(document.url):
            return None
        entry = self._ledger.get(url)
        target = entry.detail if entry and entry.state == State.REDIRECTED else url
        return None if target == document.url else target

    def _sketch(self, url: str, column: str) -> set[int]:
        row = (
            self._new.get(url) or self._connection.execute(_SKETCH, {"url": url}).mappings().first()
        )
        return set(array("I", (row and row[column]) or b""))


def _is_written(ledger: Ledger, url: str) -> bool:
    entry = ledger.get(url)
    if entry is None or entry.state in (State.WAITING, State.PASSED):
        ledger.rely_on(url)
    return entry is not None and entry.state == State.WRITTEN
