"""The frontier's rows during one transaction: read in batches, changed in memory, written once.

Nothing is locked before the writing. If another node has changed a row by then, the links to it are
admitted again, and if more than links relied on it, the transaction collides.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import fields
from operator import attrgetter
from typing import Any

from sqlalchemy import Connection, bindparam, select, update

from hivecrawl.core.options.model import Options
from hivecrawl.core.pages import Hop
from hivecrawl.core.policy.http_rules import loop_through
from hivecrawl.core.policy.links import costs_depth
from hivecrawl.core.reasons import Cause
from hivecrawl.core.visits import Outlink
from hivecrawl.store.database import batches
from hivecrawl.store.frontier.entries import FIRST, Entry, entry_for, is_recheck, level_of, replaces
from hivecrawl.store.locks import CollisionError, insert_missing
from hivecrawl.store.schema import State, queues, urls

_NAMES = [field.name for field in fields(Entry)]
ENTRIES = select(*(urls.c[name] for name in _NAMES))
_BY_URL = ENTRIES.where(urls.c.url.in_(bindparam("urls", expanding=True)))
_LOCKED = _BY_URL.order_by(urls.c.url).with_for_update()
_LOCKED_AT_A_TIME = 30_000
_values_of = attrgetter(*_NAMES)
_UPDATE = update(urls).where(urls.c.url == bindparam("key"))
# This lock keeps out only a node that would give the queue up as empty. See leases.release.
_QUEUES = (
    select(queues.c.name, queues.c.pending)
    .where(queues.c.name.in_(bindparam("names", expanding=True)))
    .with_for_update(read=True, key_share=True)
)
_WAKE = update(queues).where(queues.c.name == bindparam("key"), ~queues.c.pending)


class UnitOfWork:
    def __init__(
        self, connection: Connection, options: Options, next_rank: int, is_alone: bool = True
    ) -> None:
        self._connection, self._options = connection, options
        self.next_rank, self.is_alone = next_rank, is_alone
        self._stored: dict[str, tuple[Any, ...]] = {}  # as they were read
        self._entries: dict[str, Entry | None] = {}
        self._links: dict[str, list[tuple[Outlink, Entry | None]]] = defaultdict(list)
        self._relied_on: set[str] = set()
        self._shortened: list[Entry] = []
        self.changed: dict[str, Entry] = {}

    def load(self, wanted: Iterable[str]) -> None:
        missing = {url for url in wanted if url not in self._entries}
        self._entries.update(dict.fromkeys(missing))
        for batch in batches(missing):
            for row in self._connection.execute(_BY_URL, {"urls": batch}).all():
                self._entries[row[0]] = Entry(*row)
                self._stored[row[0]] = tuple(row)

    def get(self, url: str) -> Entry | None:
        if url not in self._entries:
            self.load([url])
        return self._entries[url]

    def is_written(self, url: str) -> bool:
        entry = self.get(url)
        return entry is not None and entry.state == State.WRITTEN

    def put(self, entry: Entry) -> None:
        self._entries[entry.url] = self.changed[entry.url] = entry
        self.rely_on(entry.url)

    def rely_on(self, url: str) -> None:
        """Make the transaction collide unless the row stays as it was read."""
        self._relied_on.add(url)

    def admit(self, outlink: Outlink, parent: Entry | None) -> None:
        """Add a link's URL to the frontier, or improve its entry if this is a better way to it."""
        if not self.is_alone:
            self._links[outlink.url].append((outlink, parent))
        old = self.get(outlink.url)
        new = entry_for(outlink, parent, self.next_rank, self._options)
        are_waiting = old and old.state == new.state == State.WAITING and not is_recheck(old.hops)
        if old and are_waiting and FIRST in (old.level, new.level):
            if old.level != FIRST:  # one page links to it, and another embeds it
                self.changed[old.url] = old
            old.level = new.level = FIRST
        if old is None or replaces(new, old):
            self._entries[new.url] = self.changed[new.url] = new
            self.next_rank += 1
        elif outlink.refusal:
            return
        elif parent and outlink.hop == Hop.REDIRECT and old.state == State.REDIRECTED:
            self._lead_back(old, parent)
        elif new.depth < old.depth and old.state != State.WAITING and Hop.LATE not in new.hops:
            old.depth, old.via, old.hops = new.depth, new.via, new.hops
            self.put(old)
            self._shortened.append(old)

    def new_entry(self, outlink: Outlink) -> Entry:
        """Make an entry for a URL that no page led to, ranked after all others."""
        self.next_rank += 1
        return entry_for(outlink, None, self.next_rank - 1, self._options)

    def retry_later(self, entry: Entry) -> None:
        """Queue the entry again, behind the rest of its level."""
        entry.retries, entry.rank = entry.retries + 1, self.next_rank
        self.next_rank += 1
        self.put(entry)

    def queue_behind(self, entry: Entry, other: Entry) -> None:
        """Queue the entry again, after another that waits."""
        entry.level, entry.rank = max(entry.level, other.level), self.next_rank
        self.next_rank += 1
        self.put(entry)

    def _lead_back(self, target: Entry, parent: Entry) -> None:
        """Queue again a URL that its own redirects return to, as it may have set a cookie.

        A second return is a loop, and fails.
        """
        if parent.returned:
            parent.mark(State.FAILED, loop_through(target.url))
            return
        link: Entry | None = parent
        for _ in parent.hops:
            if link and link is not target and link.via and link.hops.endswith(Hop.REDIRECT):
                link = self.get(link.via)
        if link is target and not target.returned:
            target.mark(State.WAITING)
            target.returned = True
            self.put(target)

    def write(self) -> set[str]:
        """Store the changed entries, and return the queues that gained waiting URLs."""
        self._pass_on_shorter_paths()
        new = {url: _values_of(e) for url, e in self.changed.items() if url not in self._stored}
        rows = [dict(zip(_NAMES, values, strict=True)) for values in new.values()]
        are_ours = insert_missing(self._connection, urls, rows)
        if not self.is_alone:
            wanted = self._relied_on.union(self.changed).difference(new if are_ours else ())
            self._lock({url: new.get(url) or self._stored.get(url) for url in wanted})
        old = (_values_of(entry) for url, entry in self.changed.items() if url in self._stored)
        if rows := [dict(zip(["key", *_NAMES[1:]], values, strict=True)) for values in old]:
            self._connection.execute(_UPDATE, rows)
        return wake_queues(self._connection, self.changed.values())

    def _lock(self, expected: dict[str, tuple[Any, ...] | None]) -> None:
        for batch in batches(sorted(expected), _LOCKED_AT_A_TIME):
            for row in self._connection.execute(_LOCKED, {"urls": batch}).all():
                if tuple(row) != expected[row.url]:
                    self._admit_again(Entry(*row))

    def _admit_again(self, theirs: Entry) -> None:
        url = theirs.url
        self._entries[url], self._stored[url] = theirs, _values_of(theirs)
        self.changed.pop(url, None)
        for outlink, parent in self._links.pop(url, ()):
            self.admit(outlink, parent)
        if url in self._relied_on:
            raise CollisionError("another node changed a URL meanwhile")

    def _pass_on_shorter_paths(self) -> None:
        """Lower the depth of the descendants of each page to which a shorter way was found.

        Another host, or a depth-first order, can find one after the page was visited.
        """
        most = self._options.max_depth
        while self._shortened:
            parent = self._shortened.pop()
            query = select(urls.c.url).where(urls.c.via == parent.url)
            children = {*self._connection.execute(query).scalars()}
            self.load(children)
            children.update(url for url, entry in self.changed.items() if entry.via == parent.url)
            for child in filter(None, map(self.get, children)):
                depth = parent.depth + costs_depth(child.hops)
                if depth >= child.depth:
                    continue
                child.depth = depth
                if child.level != FIRST:
                    child.level = level_of(child.url, depth, child.hops, self._options)
                if child.cause == Cause.MAX_DEPTH and (most is None or depth <= most):
                    child.mark(State.WAITING)
                self.put(child)
                if child.state not in (State.WAITING, State.PASSED):
                    self._shortened.append(child)


def wake_queues(connection: Connection, entries: Iterable[Entry]) -> set[str]:
    """Mark the queues of waiting entries as pending, and return their names."""
    heads: dict[str, Entry] = {}
    for entry in entries:
        if entry.state == State.WAITING:
            heads.setdefault(entry.queue, entry)
    for batch in batches(sorted(heads)):
        values = {
            n: {"pending": True, "level": heads[n].level, "rank": heads[n].rank} for n in batch
        }
        while True:  # until no other node has added one of them in between
            pending = dict(connection.execute(_QUEUES, {"names": batch}).all())
            new = [{"name": name, **values[name]} for name in batch if name not in pending]
            if insert_missing(connection, queues, new):
                break
        if idle := [{"key": name, **values[name]} for name in batch if pending.get(name) is False]:
            connection.execute(_WAKE, idle)
    return set(heads)
