"""Whether a command carries on with the stored run or starts the next one."""

from typing import Any, Literal

from sqlalchemy import Connection, Row, delete, insert, select, update

from hivecrawl.core.errors import OptionError
from hivecrawl.core.reasons import Cause
from hivecrawl.store.database import Database, crawl_row, now_in
from hivecrawl.store.frontier.entries import Entry
from hivecrawl.store.frontier.ledger import ENTRIES, wake_queues
from hivecrawl.store.publishing import discard_unpublished, publish
from hivecrawl.store.schema import (
    State,
    added_seeds,
    crawl,
    documents,
    editions,
    nodes,
    queues,
    reserves,
    shapes,
    sightings,
    sketches,
    urls,
)

Terms = dict[str, dict[str, Any]]  # options by role: shape, limit and manner
Start = Literal["new", "resumed", "extended", "joined"]

_NO_LIMIT = float("inf")
_IS_PAST_THE_CAP = (urls.c.state == State.SKIPPED) & (urls.c.cause == Cause.MAX_PAGES)  # a frame
_OF_ONE_RUN = (urls, queues, added_seeds, nodes, sightings, reserves, shapes, editions, sketches)


def differences(old: Terms, new: Terms, *roles: str) -> list[str]:
    # An option that the stored run does not know came with a later version, and differs in nothing.
    return [
        name
        for role in roles
        for name, value in new[role].items()
        if old[role].get(name, value) != value
    ]


def how_to_start(old: Terms, new: Terms, finished: bool, cut_by: set[str]) -> Start:
    """`cut_by` names the limits that left URLs of the stored run waiting."""
    if not old or differences(old, new, "shape"):
        return "new"
    steps = {name: (_size(old["limit"][name]), _size(new["limit"][name])) for name in new["limit"]}
    if any(after < before for before, after in steps.values()):
        return "new"
    if not finished:
        return "resumed"
    return "extended" if any(steps[name][1] > steps[name][0] for name in cut_by) else "new"


def _size(limit: int | None) -> float:
    return _NO_LIMIT if limit is None else limit


def begin(
    store: Database,
    connection: Connection,
    node: str,
    terms: Terms,
    given: dict[str, Any],
    job: str | None,
) -> Start:
    """Nodes with the same `job` belong to one run, even one that starts when it is over."""
    row, now = crawl_row(connection, lock=True), now_in(connection)
    if not store.is_shared:  # the folder's lock says that any other node is dead
        connection.execute(delete(nodes))
        connection.execute(update(queues).values(node=None, lease_until=0))
    others = select(nodes.c.name).where(nodes.c.alive_until > now, nodes.c.name != node)
    is_late = store.is_shared and job and job == row.job and row.finished_at
    if is_late or connection.execute(others).first():
        _refuse_differences(row, terms, "shape", "limit", "manner")
        return "joined"
    if store.is_shared and row.terms and row.finished_at is None:
        _refuse_differences(row, terms, "shape")
    cut_by = set() if row.failure else _cut_by(connection, row)
    start = how_to_start(row.terms, terms, row.finished_at is not None, cut_by)
    going = {"terms": terms, "given": given, "job": job, "finished_at": None, "failure": None}
    connection.execute(update(crawl).values(going))
    if start != "resumed":
        _next_run(connection, row.run + 1, now)
    if start == "new":
        for table in _OF_ONE_RUN:
            connection.execute(delete(table))
        counters = dict.fromkeys(("taken", "settled", "next_rank", "seeds_loaded"), 0)
        fresh = update(crawl).values(first_run=row.run + 1, base_run=row.good_run, seeds_done=False)
        connection.execute(fresh.values(counters))
    else:
        _let_in(connection, terms["limit"]["max_depth"], failures_too=start == "resumed")
    return start


def _next_run(connection: Connection, number: int, now: float) -> None:
    discard_unpublished(connection)
    connection.execute(update(crawl).values(run=number, started_at=now))
    if connection.execute(select(documents.c.url).limit(1)).first() is None:
        publish(connection, number)


def enrol(connection: Connection, node: str, alive_until: float) -> None:
    connection.execute(delete(nodes).where(nodes.c.name == node))
    connection.execute(insert(nodes).values(name=node, alive_until=alive_until))


def _refuse_differences(row: Row[Any], terms: Terms, *roles: str) -> None:
    if names := differences(row.terms, terms, *roles):
        theirs = {name: value for role in roles for name, value in row.terms[role].items()}
        shown = ", ".join(n if n == "seeds" else f"{n} (the crawl has {theirs[n]})" for n in names)
        raise OptionError(
            f"this node's options differ from those of the unfinished crawl in {shown};"
            " give the same, or name another project (a killed node counts until its lease ends)"
        )


def _cut_by(connection: Connection, row: Row[Any]) -> set[str]:
    too_deep = select(urls.c.url).where(
        urls.c.state == State.PASSED, urls.c.cause == Cause.MAX_DEPTH
    )
    waiting = select(urls.c.url).where((urls.c.state == State.WAITING) | _IS_PAST_THE_CAP)
    by_depth = connection.execute(too_deep.limit(1)).first()
    by_pages = connection.execute(waiting.limit(1)).first() or not row.seeds_done
    return {name for name, cut in (("max_depth", by_depth), ("max_pages", by_pages)) if cut}


def _let_in(connection: Connection, max_depth: int | None, failures_too: bool) -> None:
    """What failed is asked for again, since an outage may be why the run was stopped."""
    within = (urls.c.state == State.PASSED) & (urls.c.cause == Cause.MAX_DEPTH)
    if max_depth is not None:
        within &= urls.c.depth <= max_depth
    within |= _IS_PAST_THE_CAP
    if failures_too:
        within |= (urls.c.state == State.FAILED) & (urls.c.cause != Cause.REPEATED)
    again = {"state": State.WAITING, "cause": None, "detail": None, "source": None, "holds": 0}
    connection.execute(update(urls).where(within).values(again))
    waiting = ENTRIES.where(urls.c.state == State.WAITING)
    wake_queues(connection, (Entry(*row) for row in connection.execute(waiting)))
