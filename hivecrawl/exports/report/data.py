"""What the report shows, in parts small enough to write and to unpack one at a time."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from hivecrawl.core.advice import COMMAND
from hivecrawl.core.policy.remedies import REMEDIES
from hivecrawl.core.reasons import Cause
from hivecrawl.core.summary import run_line
from hivecrawl.core.text import safe_line
from hivecrawl.store import documents
from hivecrawl.store.database import crawl_row
from hivecrawl.store.endings import run_state
from hivecrawl.store.schema import State, urls

Part = tuple[str, Any]

_URLS_A_PART = 20_000
_CHARACTERS_A_PART = 1_000_000
_OTHERS: dict[str, str] = {
    State.REDIRECTED: "redirect",
    State.LISTED: "list of URLs",
    State.SAVED: "saved file",
}


class Outcome(NamedTuple):
    group: str  # document, other, waiting, skipped or failed
    reason: str = ""
    advice: str = ""


def parts_of(connection: Connection) -> Iterator[Part]:
    outcomes: dict[Outcome, int] = {}
    yield from _urls(connection, outcomes)
    yield from _pages(connection)
    listed = [outcome._asdict() for outcome in outcomes]
    crawl = crawl_row(connection)
    line = run_line(crawl.run, run_state(connection), crawl.started_at or 0, crawl.finished_at)
    yield "about", {"status": line, "outcomes": listed}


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
        return Outcome("waiting", "max_pages", "raise max_pages")
    if state == State.WAITING:
        return Outcome("waiting", "not reached yet", "let the crawl finish")
    group = "failed" if state == State.FAILED else "skipped"
    cause = cause or ""
    advice = COMMAND.say([REMEDIES[cause]] if cause in REMEDIES else [])
    return Outcome("waiting" if cause == Cause.MAX_DEPTH else group, cause, advice)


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
