"""Act on what `classify` says of a page, and revise that when later pages show more.

The rules are in core/policy/duplicates.py. Two things revise a page that has committed: its text
proves to be a soft error, or the document to which it was deferred proves to be gone.
"""

from dataclasses import dataclass, field, replace

from sqlalchemy import Connection, delete, insert, select

from hivecrawl.core.options.model import Options
from hivecrawl.core.pages import Document, Record
from hivecrawl.core.policy.duplicates import (
    Duplicate,
    Match,
    Repeat,
    SoftError,
    classify,
    fingerprint_of,
)
from hivecrawl.core.policy.removal import is_inconclusive
from hivecrawl.core.reasons import Cause
from hivecrawl.store import documents, responses
from hivecrawl.store.database import batches
from hivecrawl.store.frontier.entries import Entry
from hivecrawl.store.frontier.fingerprints import Fingerprints
from hivecrawl.store.frontier.unit_of_work import UnitOfWork
from hivecrawl.store.publishing import Run
from hivecrawl.store.schema import State, deferred_duplicates, pack, unpack

_PROMOTED_AT_A_TIME = 100


@dataclass
class Output:
    """What one transaction adds to a run's documents, and what it takes back."""

    taken: int  # the run's count towards max_pages, with these
    placed: dict[int, Record] = field(default_factory=dict)  # by place in the run's output
    withdrawn: dict[str, Cause] = field(default_factory=dict)  # by URL
    soft_errors: set[str] = field(default_factory=set)  # URLs whose response is not to be kept

    def is_full(self, max_pages: int | None) -> bool:
        return max_pages is not None and self.taken >= max_pages

    def save(self, connection: Connection, run: Run, is_durable: bool) -> None:
        """Call it after saving the transaction's responses, as it drops some of them."""
        documents.save(connection, run, self.placed, is_durable)
        if is_durable:
            responses.forget(connection, run, self.soft_errors)
            for url, cause in self.withdrawn.items():
                documents.withdraw(connection, run, url, cause)


class Deduplicator:
    """Decides which pages of one transaction go to its `output`."""

    def __init__(
        self,
        connection: Connection,
        unit: UnitOfWork,
        others: Fingerprints,
        output: Output,
        options: Options,
    ) -> None:
        self._connection, self._unit, self._others = connection, unit, others
        self._output, self._options = output, options

    def judge(self, entry: Entry, document: Document) -> None:
        """Write the document of a page that is committing, or mark its entry with why not."""
        document = replace(document, depth=entry.depth, referrer=entry.referrer)
        repeat = classify(document, entry.hops, self._others, self._options)
        self._apply(entry, repeat or document)
        if isinstance(repeat, Duplicate) and repeat.is_deferred:
            row = {"url": entry.url, "hash": document.content_hash, "holder": repeat.of}
            self._connection.execute(
                insert(deferred_duplicates).values(record=pack(document.record()), **row)
            )

    def revise(self, entry: Entry, verdict: Document | Repeat) -> None:
        """Change a page that has committed: promote it to a document, or make it a repeat."""
        if entry.state == State.WRITTEN and not isinstance(verdict, Document):
            self._output.withdrawn[entry.url] = verdict.reason.cause
        entry.mark(State.WRITTEN)
        self._apply(entry, verdict)

    def take_back_soft_errors(self) -> None:
        """Fail the pages that committed before enough URLs had given their text.

        Without a project, one that was written has already gone to the user, and stays.
        """
        for content_hash, error in self._others.soft_errors.items():
            if holder := self._others.holder(content_hash):
                self._unit.load(error.urls)
                for entry in filter(None, map(self._unit.get, error.urls)):
                    is_final = entry.state == State.WRITTEN and not self._options.project
                    if entry.holder == holder and not is_final:
                        self.revise(entry, error)

    def _apply(self, entry: Entry, verdict: Document | Repeat) -> None:
        if isinstance(verdict, SoftError):
            entry.mark(State.FAILED, verdict.reason)
            self._output.soft_errors.add(entry.url)
        elif isinstance(verdict, Duplicate):
            entry.mark_duplicate(verdict)
        else:
            fingerprint = fingerprint_of(verdict, self._others, self._options)
            self._others.add(entry.url, verdict.content_hash, fingerprint)
            self._output.taken += 1
            self._output.placed[self._output.taken] = verdict.record()
        self._unit.put(entry)


def promote_deferred(
    connection: Connection, unit: UnitOfWork, run: Run, taken: int, options: Options
) -> int:
    """Write the deferred duplicates whose document is gone, and return the new `taken`.

    It is for the end of a run. A document that a failure or a limit hid is not known to be gone.
    """
    deferred = deferred_duplicates.c
    urls = connection.execute(select(deferred.url)).scalars().all()
    for batch in batches(urls, _PROMOTED_AT_A_TIME):
        rows = connection.execute(select(deferred_duplicates).where(deferred.url.in_(batch))).all()
        others = Fingerprints(connection, unit, run, {row.url: row.hash for row in rows})
        output = Output(taken)
        deduplicator = Deduplicator(connection, unit, others, output, options)
        for row in sorted(rows, key=lambda row: row.url):
            if (entry := unit.get(row.url)) is None:
                continue
            if holder := others.holder(row.hash):
                deduplicator.revise(entry, Duplicate(holder, Match.CONTENT))
            elif not (_may_stay(unit.get(row.holder)) or output.is_full(options.max_pages)):
                deduplicator.revise(entry, Document.from_record(unpack(row.record)))
        output.save(connection, run, is_durable=True)
        others.write()
        taken = output.taken
    connection.execute(delete(deferred_duplicates))
    return taken


def _may_stay(earlier: Entry | None) -> bool:
    return bool(earlier and earlier.reason and is_inconclusive(earlier.reason))
