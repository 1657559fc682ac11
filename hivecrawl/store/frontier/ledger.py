"""The frontier's rows during one transaction: read in batches, changed in memory, written once."""

from collections.abc import Iterable
from dataclasses import fields

from sqlalchemy import Connection, bindparam, insert, select, update

from hivecrawl.core.options.model import Options
from hivecrawl.core.pages import Hop
from hivecrawl.core.policy.links import costs_depth
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.visits import Outlink
from hivecrawl.store.database import batches
from hivecrawl.store.frontier.entries import Entry, entry_for, level_of, replaces
from hivecrawl.store.schema import State, queues, urls

_NAMES = [field.name for field in fields(Entry)]
ENTRIES = select(*(urls.c[name] for name in _NAMES))
_BY_URL = ENTRIES.where(urls.c.url.in_(bindparam("urls", expanding=True)))
_INSERT = insert(urls)
_UPDATE = update(urls).where(urls.c.url == bindparam("key"))
_QUEUES = select(queues.c.name, queues.c.pending).where(
    queues.c.name.in_(bindparam("names", expanding=True))
)
_WAKE = update(queues).where(queues.c.name == bindparam("key"))


class Ledger:
    def __init__(self, connection: Connection, options: Options, next_rank: int) -> None:
        self._connection, self._options = connection, options
        self.next_rank = next_rank
        self._stored: set[str] = set()
        self._entries: dict[str, Entry | None] = {}
        self._shortened: list[Entry] = []
        self.changed: dict[str, Entry] = {}

    def load(self, wanted: Iterable[str]) -> None:
        missing = {url for url in wanted if url not in self._entries}
        self._entries.update(dict.fromkeys(missing))
        for batch in batches(missing):
            for row in self._connection.execute(_BY_URL, {"urls": batch}).all():
                self._entries[row[0]] = Entry(*row)
                self._stored.add(row[0])

    def get(self, url: str) -> Entry | None:
        if url not in self._entries:
            self.load([url])
        return self._entries[url]

    def put(self, entry: Entry) -> None:
        self._entries[entry.url] = self.changed[entry.url] = entry

    def admit(self, outlink: Outlink, parent: Entry | None) -> None:
        old = self.get(outlink.url)
        new = entry_for(outlink, parent, self.next_rank, self._options)
        if old is None or replaces(new, old):
            self.put(new)
            self.next_rank += 1
        elif outlink.refusal:
            return
        elif parent and outlink.hop == Hop.REDIRECT and old.state == State.REDIRECTED:
            self._lead_back(old, parent)
        elif new.depth < old.depth and old.state != State.WAITING and Hop.LATE not in new.hops:
            old.depth, old.via, old.hops = new.depth, new.via, new.hops
            self.put(old)
            self._shortened.append(old)

    def put_off(self, entry: Entry) -> None:
        """It waits again, behind the rest of its level."""
        entry.holds, entry.rank = entry.holds + 1, self.next_rank
        self.next_rank += 1
        self.put(entry)

    def _lead_back(self, target: Entry, parent: Entry) -> None:
        """A redirect may return once to a URL of its own chain, which may have set a cookie."""
        if parent.returned:
            parent.mark(State.FAILED, Reason(Cause.REDIRECTS, f"a loop through {target.url}"))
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
        """Returns the queues that gained waiting URLs."""
        self._pass_on_shorter_paths()
        new, old = [], []
        for url, entry in self.changed.items():
            values = {name: getattr(entry, name) for name in _NAMES}
            if url in self._stored:
                values["key"] = values.pop("url")
                old.append(values)
            else:
                new.append(values)
        for statement, rows in ((_INSERT, new), (_UPDATE, old)):
            if rows:
                self._connection.execute(statement, rows)
        return wake_queues(self._connection, self.changed.values())

    def _pass_on_shorter_paths(self) -> None:
        """Another host, or a depth-first order, can find a shorter way to a visited page."""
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
                child.depth, child.level = depth, level_of(depth, child.hops, self._options)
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
    for batch in batches(heads):
        pending = {row.name: row.pending for row in connection.execute(_QUEUES, {"names": batch})}
        values = {
            n: {"pending": True, "level": heads[n].level, "rank": heads[n].rank} for n in batch
        }
        if new := [{"name": name, **values[name]} for name in batch if name not in pending]:
            connection.execute(insert(queues), new)
        if idle := [{"key": name, **values[name]} for name in batch if pending.get(name) is False]:
            connection.execute(_WAKE, idle)
    return set(heads)
