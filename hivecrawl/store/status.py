"""The data behind `status` and `why`: a stored crawl's counts, and what became of a URL."""

from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, func, select

from hivecrawl.core.advice import LIBRARY, Dialect, Note
from hivecrawl.core.pages import Hop
from hivecrawl.core.policy.attachments import is_attachment
from hivecrawl.core.policy.fixes import SkipReason, advice_in
from hivecrawl.core.policy.health import Problem
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.site_template import Template
from hivecrawl.core.summary import Tally
from hivecrawl.core.urls.parts import split
from hivecrawl.store import site_templates
from hivecrawl.store.changes import cursor_of
from hivecrawl.store.database import crawl_row, now_in
from hivecrawl.store.frontier.editions import names_of_others
from hivecrawl.store.frontier.entries import Entry
from hivecrawl.store.frontier.redirects import find_entry
from hivecrawl.store.publishing import is_published
from hivecrawl.store.run_outcome import Node, RunOutcome, count_kept, nodes_of, outcome_of
from hivecrawl.store.schema import State, changes, documents, is_unused_guess, urls
from hivecrawl.store.skip_reasons import SkipReasons

_EXAMPLES = 5
_TEMPLATES = 20
_STILL_SAVED = (Cause.NOINDEX, Cause.FOLLOWED, Cause.EMPTY, Cause.NEEDS_SCRIPTS)


class Status(NamedTuple):
    run: int
    state: str  # running, interrupted, finished or failed
    started_at: float
    finished_at: float | None
    limits: dict[str, int | None]
    nodes: list[Node]
    templates: dict[str, Template]  # of the first few origins
    cursor: str  # for the change feed
    tally: Tally
    ending: RunOutcome

    def record(self, dialect: Dialect = LIBRARY) -> dict[str, Any]:
        counts = ("documents", "files", "waiting", "too_deep", "failures", "skips")
        return {
            "run": self.run,
            "state": self.state,
            "cursor": self.cursor,
            "started_at": _moment(self.started_at),
            "finished_at": _moment(self.finished_at) if self.finished_at else None,
            "failure": self.tally.failure.said(dialect) if self.tally.failure else None,
            **self.ending.record(),
            **{name: getattr(self.tally, name) for name in counts},
            "limits": self.limits,
            "nodes": [node._asdict() for node in self.nodes],
        }


class History(NamedTuple):
    """What an earlier run did with a URL that the last run did not write."""

    run: int
    removal: str | None  # why that run removed it; None if it wrote it


class Explanation(NamedTuple):
    """The answer of `why`."""

    url: str
    run: int
    state: str  # a State, or "unseen"
    reason: Reason | None  # why that run gave no document for it
    obstacles: tuple[SkipReason, ...]  # every rule in its way, or in that of where it redirects
    way: list[Entry]  # from a seed; empty if it is unseen
    history: History | None

    @property
    def advice(self) -> str | None:
        """The settings that lift every rule in its way, as the library spells them."""
        return LIBRARY.say(advice_in(self.obstacles)) or None


def _moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def status(connection: Connection) -> Status:
    crawl, end = crawl_row(connection), outcome_of(connection)
    return Status(
        run=crawl.run,
        state=end.state,
        started_at=crawl.started_at or now_in(connection),
        finished_at=crawl.finished_at,
        limits=crawl.terms.get("limit", {}),
        nodes=nodes_of(connection),
        templates=site_templates.current(connection, _TEMPLATES),
        cursor=cursor_of(crawl),
        tally=advised_count(connection),
        ending=end,
    )


def advised_count(connection: Connection) -> Tally:
    """`count`, with what it would take to get the URLs that were left out."""
    tally, reasons = count(connection), SkipReasons(connection)
    which = {cause: urls.c.cause == cause for cause in (*tally.failures, *tally.skips)}
    if tally.too_deep:
        which[Cause.MAX_DEPTH] = urls.c.cause == Cause.MAX_DEPTH
    if tally.waiting:
        which[Cause.MAX_PAGES] = urls.c.state == State.WAITING
    tally.openings = {c: found for c in which if (found := reasons.opening(which[c]))}
    tally.kept = count_kept(connection)
    return tally


def count(connection: Connection) -> Tally:
    crawl = crawl_row(connection)
    tally = Tally(taken=crawl.taken, seeds_unread=not crawl.seeds_done)
    tally.failure = Note.unpacked(crawl.failure) if crawl.failure else None
    tally.is_unpublished = crawl.published < crawl.run
    has_assets = crawl.terms.get("shape", {}).get("assets", "none") != "none"
    kinds = (urls.c.state, urls.c.cause, urls.c.source)
    groups = select(*kinds, func.count()).where(~is_unused_guess)
    groups = groups.group_by(*kinds).order_by(func.count().desc())
    for state, cause, source, number in connection.execute(groups):
        if source and state != State.FAILED:
            tally.sources[source] = tally.sources.get(source, 0) + number
        if has_assets and (state == State.SAVED or cause in _STILL_SAVED):
            tally.files += number
        if state == State.WRITTEN:
            tally.documents += number
        elif state == State.WAITING:
            tally.waiting += number
        elif cause == Cause.MAX_DEPTH:
            tally.too_deep += number
        elif cause:
            by_cause = tally.failures if state == State.FAILED else tally.skips
            by_cause[cause] = by_cause.get(cause, 0) + number
    if tally.failures:
        tally.failure_examples = _examples(connection, urls.c.state == State.FAILED)
    if "stale" in tally.sources:
        tally.stale_examples = _examples(connection, urls.c.source == "stale")
    noted = (urls.c.state == State.WRITTEN) & (urls.c.source != "stale") & (urls.c.detail != "")
    notes = select(urls.c.url, urls.c.detail).where(noted).order_by(urls.c.depth, urls.c.rank)
    tally.page_notes = {row.url: row.detail for row in connection.execute(notes)}
    tally.has_ocr = crawl.terms.get("shape", {}).get("ocr", "off") != "off"
    if not tally.documents:
        tally.first_problem = next(iter(_examples(connection, urls.c.cause.is_not(None))), None)
    if tally.first_problem:
        url = tally.first_problem.url
        tally.problem_advice = advice_in(SkipReasons(connection).of_url(url))
    if crawl.terms.get("shape", {}).get("editions") == "one":
        tally.editions = names_of_others(connection)
    if Cause.TYPE in tally.skips and not crawl.terms.get("shape", {}).get("attachments"):
        skipped = select(urls.c.url, urls.c.detail).where(urls.c.cause == Cause.TYPE)
        rows = connection.execute(skipped, execution_options={"yield_per": 1000})
        tally.attachments = sum(is_attachment(url, media or "") for url, media in rows)
    if Cause.SCOPE in tally.skips:
        embedded = (urls.c.cause == Cause.SCOPE) & urls.c.hops.endswith(Hop.EMBED)
        found = connection.execute(select(urls.c.url).where(embedded)).scalars()
        tally.asset_hosts = sorted({split(url).authority for url in found} - {""})
    return tally


def _examples(connection: Connection, which: ColumnElement[bool]) -> list[Problem]:
    query = select(urls).where(which, ~is_unused_guess).order_by(urls.c.depth, urls.c.rank)
    return [
        Problem(row.url, Reason(Cause(row.cause or Cause.STALE), row.detail or ""))
        for row in connection.execute(query.limit(_EXAMPLES))
    ]


def explain(connection: Connection, url: str) -> Explanation:
    crawl, way = crawl_row(connection), way_to(connection, url)
    reasons = SkipReasons(connection).of_url(url)
    if not way:
        return Explanation(url, crawl.run, "unseen", None, reasons, way, history(connection, url))
    entry = way[-1]
    reason = None if entry.state == State.WAITING and not crawl.finished_at else entry.reason
    earlier = None if entry.state == State.WRITTEN else history(connection, url)
    return Explanation(entry.url, crawl.run, entry.state, reason, reasons, way, earlier)


def way_to(connection: Connection, url: str) -> list[Entry]:
    """The entries from a seed to this URL; none if the last run did not see it."""
    way: dict[str, Entry] = {}
    step = find_entry(connection, url)
    while step and step.url not in way:
        way[step.url] = step
        step = find_entry(connection, step.via) if step.via else None
    return list(reversed(way.values()))


def history(connection: Connection, url: str) -> History | None:
    held = select(documents.c.run).where(documents.c.url == url, is_published(documents))
    if run := connection.execute(held).scalar():
        return History(run, None)
    last = select(changes).where(changes.c.url == url, is_published(changes))
    removal = connection.execute(last.order_by(changes.c.id.desc())).first()
    return History(removal.run, removal.reason) if removal else None
