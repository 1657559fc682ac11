"""Bring a vector store in step with some projects, whichever framework it belongs to.

Each sync compares all of today's chunks with a record of what the store holds. Unlike a cursor in
the change feed, that stays right after a prune, a new chunk size or a project that is made again.
"""

import hashlib
import json
import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Protocol, TypeVar

from hivecrawl.api.project import Project
from hivecrawl.core.errors import StoreError
from hivecrawl.integrations.loading import Entry, chunk_entry
from hivecrawl.integrations.sources import Sources, projects_of
from hivecrawl.integrations.sync_state import SyncState, open_state
from hivecrawl.search.chunks import chunks_of
from hivecrawl.search.chunks.sizing import Sizing

T = TypeVar("T")

_BATCH = 100  # chunks, and so the most that a kill causes to be embedded twice
_SPOT_CHECKS = 10

logger = logging.getLogger(__name__)


class Destination(Protocol):
    def add(self, entries: list[Entry]) -> None:
        """Embed and keep these, which it does not hold."""

    def delete(self, ids: list[str]) -> None:
        """It may lack some of them."""

    def has_any(self, ids: list[str]) -> bool:
        """Raises NotImplementedError if it cannot tell."""


@dataclass
class SyncResult:
    """Counts of chunks."""

    added: int = 0  # or replaced; these were embedded
    deleted: int = 0
    unchanged: int = 0


def sync(
    store: Destination,
    sources: Sources,
    state: str | PathLike[str],
    sizing: Sizing,
    save: Callable[[], object] | None,
) -> SyncResult:
    """A source that cannot be read keeps its chunks. Its error is raised once the rest are done."""
    with open_state(Path(state).expanduser()) as known:
        projects = projects_of(sources)
        if _was_emptied(store, known):
            logger.warning("The store lacks the chunks that %s lists, so it is filled again", state)
            known.doubt_all()
        run, faults = _Run(store, known, save), []
        for name, project in projects.items():
            try:
                run.update(name, _entries(name, project, sizing))
            except StoreError as error:
                faults.append(f"{name}: {error}" if name else str(error))
        for name in known.sources():
            # The unreadable source may be this one under a new name, or a mistake for it.
            if name not in projects and not faults:
                run.update(name, iter(()))
        run.finish()
    if faults:
        raise StoreError("; ".join(faults))
    return run.result


def _was_emptied(store: Destination, known: SyncState) -> bool:
    ids = known.some_confirmed(_SPOT_CHECKS)
    try:
        return bool(ids) and not store.has_any(ids)
    except NotImplementedError:
        return False


def _entries(name: str, project: Project, sizing: Sizing) -> Iterator[Entry]:
    with closing(project.records()) as records:
        yield from (chunk_entry(chunk, name) for chunk in chunks_of(records, sizing))


class _Run:
    def __init__(self, store: Destination, known: SyncState, save: Callable[[], object] | None):
        self._store, self._state, self._save = store, known, save
        self._unsaved: dict[str, str | None] = {}
        self.result = SyncResult()

    def update(self, source: str, entries: Iterator[Entry]) -> None:
        """Adds before it deletes, so that an edited section can be found all along."""
        held, wanted = self._state.digests(source), set[str]()

        def new_entries() -> Iterator[Entry]:
            for entry in entries:
                wanted.add(entry.id)
                if held.get(entry.id) == _digest(entry):
                    self.result.unchanged += 1
                else:
                    yield entry

        for batch in _batches(new_entries()):
            self._add(source, batch, replaced=[entry.id for entry in batch if entry.id in held])
        for ids in _batches(name for name in held if name not in wanted):
            self._state.doubt(source, ids)
            self._store.delete(ids)
            self._settle(dict.fromkeys(ids))
            self.result.deleted += len(ids)

    def finish(self) -> None:
        if self._save:
            self._save()
            self._state.confirm(self._unsaved)

    def _add(self, source: str, batch: list[Entry], replaced: list[str]) -> None:
        may_be_new = not self._state.some_confirmed(1) and not self.result.added
        self._state.doubt(source, (entry.id for entry in batch))
        if replaced:  # given an id that it holds, a store may keep the old chunk, or both
            try:
                self._store.delete(replaced)
            except Exception:
                # Some stores make their collection at the first add, and fail until then.
                if not may_be_new:
                    raise
        self._store.add(batch)
        self._settle({entry.id: _digest(entry) for entry in batch})
        self.result.added += len(batch)

    def _settle(self, digests: Mapping[str, str | None]) -> None:
        if self._save:
            self._unsaved.update(digests)
        else:
            self._state.confirm(digests)


def _digest(entry: Entry) -> str:
    return hashlib.sha256(json.dumps(entry, sort_keys=True).encode()).hexdigest()[:32]


def _batches(items: Iterator[T]) -> Iterator[list[T]]:
    while batch := list(islice(items, _BATCH)):
        yield batch
