"""What the report shows, in parts small enough to write and to unpack one at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from hivecrawl.core.reasons import ADVICE, Cause
from hivecrawl.core.summary import run_line
from hivecrawl.core.text import safe_line
from hivecrawl.core.urls.parts import NOISE_PAIR
from hivecrawl.exports.report.accounts import Omission, accounts
from hivecrawl.store import documents
from hivecrawl.store.changes import changes_since
from hivecrawl.store.database import crawl_row
from hivecrawl.store.queries import run_state
from hivecrawl.store.schema import State, urls

Part = tuple[str, Any]

_URLS_A_PART = 20_000
_OMISSIONS_A_PART = 2_000
_CHARACTERS_A_PART = 1_000_000
_OTHERS: dict[str, str] = {
    State.REDIRECTED: "redirect",
    State.LISTED: "list of URLs",
    State.SAVED: "saved file",
}


class Outcome(NamedTuple):
    group: str  # document, other, waiting, skipped or failed
    reason: str = ""
    advice: tuple[str, ...] = ()


def parts_of(connection: Connection) -> Iterator[Part]:
    outcomes: dict[Outcome, int] = {}
    yield from _urls(connection, outcomes)
    yield from _pages(connection)
    yield from _accounts(connection)
    crawl = crawl_row(connection)
    if crawl.base_run:
        changes = ((change.url, change.kind, change.reason) for change in changes_since(connection))
        yield from _in_parts("changes", changes, _URLS_A_PART)
    line = run_line(crawl.run, run_state(connection), crawl.started_at or 0, crawl.finished_at)
    about = {
        "status": line,
        "ending": "Ended by it",
        "tone": "waiting",
        "since": crawl.base_run,
        "outcomes": [outcome._asdict() for outcome in outcomes],
        "omissionsAPart": _OMISSIONS_A_PART,
        "noise": NOISE_PAIR,
    }
    yield "about", about


def _in_parts(kind: str, rows: Iterable[object], size: int) -> Iterator[Part]:
    rows = iter(rows)
    while batch := list(islice(rows, size)):
        yield kind, batch


def _accounts(connection: Connection) -> Iterator[Part]:
    """Pages name their omissions by number, so that a site's menu is said once."""
    numbers: dict[Omission, int] = {}
    rows = (
        (url, kept, shown, is_thin, [numbers.setdefault(each, len(numbers)) for each in omissions])
        for url, kept, shown, is_thin, omissions in accounts(connection)
    )
    yield from _in_parts("accounts", rows, _URLS_A_PART)
    yield from _in_parts("omissions", numbers, _OMISSIONS_A_PART)


def _urls(connection: Connection, outcomes: dict[Outcome, int]) -> Iterator[Part]:
    """Rows name their outcome by its number in `outcomes`."""
    is_finished = bool(crawl_row(connection).finished_at)
    names = ("url", "via", "depth", "detail", "state", "cause", "source")
    query = select(*(urls.c[name] for name in names)).order_by(urls.c.depth, urls.c.rank)
    result = connection.execute(query, execution_options={"yield_per": _URLS_A_PART})
    for batch in result.partitions(_URLS_A_PART):
        rows = []
        for url, via, depth, detail, state, cause, source in batch:
            outcome = _outcome(state, cause, source, is_finished)
            rows.append((url, via, depth, outcomes.setdefault(outcome, len(outcomes)), detail))
        yield "urls", rows


def _outcome(state: str, cause: str | None, source: str | None, is_finished: bool) -> Outcome:
    if state == State.WRITTEN:
        return Outcome("document", "stale" if source == "stale" else "")
    if state in _OTHERS:
        return Outcome("other", _OTHERS[state])
    if state == State.WAITING and is_finished:
        return Outcome("waiting", "max_pages", ("raise max_pages",))
    if state == State.WAITING:
        return Outcome("waiting", "not reached yet", ("let the crawl finish",))
    group = "failed" if state == State.FAILED else "skipped"
    cause = cause or ""
    return Outcome("waiting" if cause == Cause.MAX_DEPTH else group, cause, (ADVICE.get(cause, "x"),))


def _pages(connection: Connection) -> Iterator[Part]:
    """Each part of texts is followed by the URLs and titles that go with it."""
    texts, titles, size = [], [], 0
    for record in documents.current(connection):
        texts.append(record["markdown"])
        titles.append((record["url"], safe_line(record["title"]), record["depth"]))
        size += len(record["markdown"])
        if size >= _CHARACTERS_A_PART:
            yield from (("texts", texts), ("titles", titles))
            texts, titles, size = [], [], 0
    if texts:
        yield from (("texts", texts), ("titles", titles))
