"""What ended a run, and what it changed.

end = outcome_of(connection)
end.kind, end.cuts, end.added, end.changed, end.removed, end.kept  # as data
end.sentence(advice.COMMAND), end.changes_sentence()               # in words
"""

from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, case, exists, func, select

from hivecrawl.core.advice import COMMAND, Dialect, Note
from hivecrawl.core.reasons import Cause
from hivecrawl.core.summary import counted
from hivecrawl.store.database import crawl_row, now_in
from hivecrawl.store.frontier.leases import has_died_here
from hivecrawl.store.publishing import is_published
from hivecrawl.store.schema import State, changes, documents, is_unused_guess, nodes, queues, urls


class Node(NamedTuple):
    name: str
    state: str  # working, left or lost
    settled: int
    hosts: int
    in_flight: int


class Cut(NamedTuple):
    """A limit that left URLs unvisited."""

    option: str  # max_pages, max_depth or max_pagination
    value: int | None
    left: int  # URLs; 0 if only seeds that were not yet read are left


class RunOutcome(NamedTuple):
    state: str  # running, interrupted, finished or failed
    cuts: tuple[Cut, ...]  # of a run that is over
    failure: Note | None
    waiting: int
    kept: int  # documents that the project holds, though this run did not write them
    since: int  # the good run that the changes are counted from; 0 if there is none
    added: int
    changed: int
    removed: int

    @property
    def kind(self) -> str:
        """complete, max_pages, max_depth, max_pagination, failed, interrupted or running."""
        if self.state != "finished":
            return self.state
        return self.cuts[0].option if self.cuts else "complete"

    def sentence(self, dialect: Dialect = COMMAND) -> str:
        if self.failure:
            return f"Failed: {self.failure.said(dialect)}."
        waiting = f"with {counted(self.waiting, 'URL')} waiting"
        if self.state == "running":
            return f"Running, {waiting}."
        if self.state == "interrupted":
            return f"Interrupted {waiting}; {dialect.carry_on}."
        told = [
            f"{option}={value}, with {counted(left, 'URL') if left else 'some seeds'} not fetched"
            for option, value, left in self.cuts
        ]
        return (
            f"Ended by {', and by '.join(told)}."
            if told
            else "Complete: no limit cut the crawl short."
        )

    def changes_sentence(self) -> str:
        start = f"Since run {self.since}" if self.since else "In all"
        return f"{start}: {self.added:,} added, {self.changed:,} changed, {self.removed:,} removed."

    def record(self) -> dict[str, Any]:
        return {
            "ended_by": self.kind,
            "cuts": [cut._asdict() for cut in self.cuts],
            "kept": self.kept,
            "changes": {n: getattr(self, n) for n in ("since", "added", "changed", "removed")},
        }


def outcome_of(connection: Connection) -> RunOutcome:
    """The last run's outcome. Its changes are those that `hivecrawl changes` lists."""
    crawl = crawl_row(connection)
    limit = case((urls.c.state == State.WAITING, Cause.MAX_PAGES.value), else_=urls.c.cause)
    unvisited = select(limit.label("cause")).where(
        urls.c.state.in_([State.WAITING, State.PASSED]), ~is_unused_guess
    )
    causes = unvisited.subquery().c.cause
    left = dict(connection.execute(select(causes, func.count()).group_by(causes)).all())
    if not crawl.seeds_done:
        left.setdefault(Cause.MAX_PAGES, 0)
    values = crawl.terms.get("shape", {}) | crawl.terms.get("limit", {})
    limits = ("max_pages", "max_depth", "max_pagination") if crawl.finished_at else ()
    return RunOutcome(
        run_state(connection),
        tuple(Cut(name, values.get(name), left[name]) for name in limits if name in left),
        Note.unpacked(crawl.failure) if crawl.failure else None,
        left.get(Cause.MAX_PAGES, 0),
        count_kept(connection),
        crawl.base_run,
        *_count_changes(connection, crawl.base_run),
    )


def count_kept(connection: Connection) -> int:
    is_written = exists().where(urls.c.url == documents.c.url, urls.c.state == State.WRITTEN)
    kept = select(func.count()).where(is_published(documents), ~is_written)
    return connection.execute(kept).scalar_one()


def _count_changes(connection: Connection, since: int) -> tuple[int, int, int]:
    firsts = select(func.min(changes.c.id)).where(changes.c.run > since, is_published(changes))
    is_held = exists().where(documents.c.url == changes.c.url, is_published(documents))
    pages = select(changes.c.is_new, is_held.label("is_held"))
    found = pages.where(changes.c.id.in_(firsts.group_by(changes.c.url).correlate(None))).subquery()
    counts = [0, 0, 0]
    kinds = select(found.c.is_new, found.c.is_held, func.count()).group_by(*found.c)
    for is_new, is_there, number in connection.execute(kinds):
        counts[2 if not is_there else 0 if is_new else 1] += number
    return counts[0], counts[1], counts[2]


def run_state(connection: Connection) -> str:
    if (crawl := crawl_row(connection)).finished_at:
        return "failed" if crawl.failure else "finished"
    is_at_work = any(node.state == "working" for node in nodes_of(connection))
    return "running" if is_at_work else "interrupted"


def nodes_of(connection: Connection) -> list[Node]:
    now = now_in(connection)
    held = select(func.count()).where(queues.c.node == nodes.c.name).scalar_subquery()
    rows = connection.execute(select(nodes, held.label("hosts")).order_by(nodes.c.name))
    return [Node(r.name, _state(r, now), r.settled, r.hosts, r.in_flight) for r in rows]


def _state(node: Row[*tuple[Any, ...]], now: float) -> str:
    is_working = node.alive_until > now and not has_died_here(node.name)
    return "left" if node.left else "working" if is_working else "lost"
