"""Whether a command carries on with the stored run or starts the next one."""

from typing import Any, Literal

from sqlalchemy import Connection, Row, bindparam, delete, exists, insert, select, update

from hivecrawl.core.errors import OptionError
from hivecrawl.core.policy.actions import is_embedded
from hivecrawl.core.reasons import Cause
from hivecrawl.store import responses
from hivecrawl.store.database import Database, batches, crawl_row, now_in
from hivecrawl.store.frontier import rechecks
from hivecrawl.store.frontier.entries import Entry
from hivecrawl.store.frontier.unit_of_work import ENTRIES, wake_queues
from hivecrawl.store.publishing import Run, discard_unpublished, is_published, publish
from hivecrawl.store.schema import (
    State,
    added_seeds,
    changes,
    crawl,
    deferred_duplicates,
    documents,
    editions,
    fingerprints,
    lastmods,
    nodes,
    queues,
    readings,
    url_patterns,
    urls,
)

Terms = dict[str, dict[str, Any]]  # options by role: shape, limit and manner
Start = Literal["new", "resumed", "extended", "joined"]

_NO_LIMIT = float("inf")
_IS_PAST_THE_CAP = (urls.c.state == State.SKIPPED) & (urls.c.cause == Cause.MAX_PAGES)  # a frame
_AGAIN = {"state": State.WAITING, "retries": 0} | dict.fromkeys(
    ("cause", "detail", "source", "login", "duplicate_of", "duplicate_match")
)
_OF_ONE_RUN = (
    urls,
    queues,
    added_seeds,
    nodes,
    fingerprints,
    deferred_duplicates,
    url_patterns,
    editions,
    lastmods,
)


def differences(old: Terms, new: Terms, *roles: str) -> list[str]:
    # An option that the stored run does not know came with a later version, and differs in nothing.
    return [
        name
        for role in roles
        for name, value in new[role].items()
        if old[role].get(name, value) != value
    ]


def how_to_start(old: Terms, new: Terms, finished: bool, cut_by: set[str]) -> Start:
    """Decide from the stored run's options and the new ones.

    `cut_by` names the limits that left URLs of the stored run waiting.
    """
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
    """Start, resume, extend or join a run, and say which.

    Nodes with the same `job` belong to one run, even one that starts when it is over.
    """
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
    rechecks.put_back(connection)  # a run that was stopped at its end makes them afresh
    rechecks.forget(connection)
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
        if start == "resumed":
            _ask_again(connection, Run.of(row), terms["shape"].get("assets", "none") != "none")
        _let_in(connection, terms["limit"]["max_depth"])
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


def _ask_again(connection: Connection, run: Run, has_assets: bool) -> None:
    """Take back the answers that an outage may explain, since it may be why the run was stopped.

    Those are failures, stale copies, and earlier documents that gave none in this run.
    """
    is_doubtful = urls.c.state == State.FAILED
    if not run.is_published:
        was_document = exists().where(documents.c.url == urls.c.url, is_published(documents))
        is_of_this_run = exists().where(readings.c.url == urls.c.url, readings.c.run == run.number)
        is_doubtful |= urls.c.state.in_([State.SKIPPED, State.REDIRECTED]) & was_document
        is_doubtful |= (urls.c.source == "stale") & is_of_this_run
    found = [Entry(*row) for row in connection.execute(ENTRIES.where(is_doubtful))]
    for batch in batches(entry.url for entry in found):
        connection.execute(update(urls).where(urls.c.url.in_(batch)).values(_AGAIN))
        for table in (fingerprints, deferred_duplicates):
            connection.execute(delete(table).where(table.c.url.in_(batch)))
        if not run.is_published:
            responses.forget(connection, run, batch)
            for table in (documents, changes):
                connection.execute(
                    delete(table).where(table.c.url.in_(batch), ~is_published(table))
                )
    counted = (State.WRITTEN, State.SAVED, State.SKIPPED) if has_assets else (State.WRITTEN,)
    if freed := sum(entry.state in counted and not is_embedded(entry.hops) for entry in found):
        _free_places(connection, run, freed)


def _free_places(connection: Connection, run: Run, freed: int) -> None:
    """Close the gaps in the run's output, so that the pages asked for again fit under max_pages."""
    of_run = documents.c.first_run == run.first
    written = connection.execute(select(*documents.primary_key).where(of_run).order_by("place"))
    rows = [{"key": r.url, "of": r.run, "place": place} for place, r in enumerate(written, 1)]
    if rows:
        is_row = (documents.c.url == bindparam("key")) & (documents.c.run == bindparam("of"))
        connection.execute(update(documents).where(is_row), rows)
    taken = max(len(rows), crawl_row(connection).taken - freed)
    connection.execute(update(crawl).values(taken=taken))


def _let_in(connection: Connection, max_depth: int | None) -> None:
    """Queue the URLs that a raised limit allows."""
    within = (urls.c.state == State.PASSED) & (urls.c.cause == Cause.MAX_DEPTH)
    if max_depth is not None:
        within &= urls.c.depth <= max_depth
    connection.execute(update(urls).where(within | _IS_PAST_THE_CAP).values(_AGAIN))
    waiting = ENTRIES.where(urls.c.state == State.WAITING)
    wake_queues(connection, (Entry(*row) for row in connection.execute(waiting)))
