"""What the report shows, in parts small enough to write and to unpack one at a time."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import Connection

from hivecrawl.core.advice import COMMAND, Advice
from hivecrawl.core.policy.fixes import SkipReason
from hivecrawl.core.reasons import Cause
from hivecrawl.core.summary import run_line
from hivecrawl.core.text import safe_line
from hivecrawl.core.urls.parts import NOISE_PAIR
from hivecrawl.exports.report import words
from hivecrawl.exports.report.anchors import anchor_lines
from hivecrawl.exports.report.differences import Piece, difference
from hivecrawl.exports.report.omissions import Omission, omission_reports
from hivecrawl.store import documents, responses
from hivecrawl.store.changes import Change, changes_since
from hivecrawl.store.database import batches, crawl_row
from hivecrawl.store.frontier.entries import Entry
from hivecrawl.store.run_outcome import outcome_of
from hivecrawl.store.schema import State
from hivecrawl.store.skip_reasons import SkipReasons, every_entry

Part = tuple[str, Any]

_URLS_A_PART = 20_000
_OMISSIONS_A_PART = 2_000
_CHANGES_A_PART = 200
_CHARACTERS_A_PART = 1_000_000
_TONES = {"complete": "document", "failed": "failed"}
_OTHERS: dict[str, str] = {
    State.REDIRECTED: "redirect",
    State.LISTED: "sitemap or other list of URLs",
    State.SAVED: "saved file",
}


class Step(NamedTuple):
    """One piece of advice."""

    rule: str  # empty for the rule that is the outcome's reason
    flags: str
    words: str
    is_for_one_url: bool = False  # the word URL in `flags` stands for it


class Outcome(NamedTuple):
    group: str  # document, other, waiting, skipped or failed
    reason: str = ""
    advice: tuple[Step, ...] = ()  # for every rule in the way


def parts_of(connection: Connection, flags: str = "") -> Iterator[Part]:
    outcomes: dict[Outcome, int] = {}
    yield from _urls(connection, outcomes)
    yield from _pages(connection)
    yield from _left_out(connection)
    crawl, end = crawl_row(connection), outcome_of(connection)
    if end.since:
        yield from _changes(connection)
    line = run_line(crawl.run, end.state, crawl.started_at or 0, crawl.finished_at)
    about = {
        "status": line,
        "ending": end.sentence(COMMAND),
        "isOver": bool(crawl.finished_at),
        "flags": flags,
        "reasons": words.REASONS,
        "isUnpublished": 0 < crawl.published < crawl.run,
        "tone": _TONES.get(end.kind, "waiting"),
        "since": end.since,
        "outcomes": [outcome._asdict() for outcome in outcomes],
        "omissionsAPart": _OMISSIONS_A_PART,
        "noise": NOISE_PAIR,
    }
    yield "about", about


def _in_parts(kind: str, rows: Iterable[object], size: int) -> Iterator[Part]:
    return ((kind, batch) for batch in batches(rows, size))


def _left_out(connection: Connection) -> Iterator[Part]:
    """What each page left out. Omissions are numbered, so that a site's menu is written once."""
    numbers: dict[Omission, int] = {}
    rows = (
        (url, kept, shown, is_thin, [numbers.setdefault(each, len(numbers)) for each in omissions])
        for url, kept, shown, is_thin, omissions in omission_reports(connection)
    )
    yield from _in_parts("left-out", rows, _URLS_A_PART)
    plain = (each._replace(cause=words.omission_heading(each.cause)) for each in numbers)
    yield from _in_parts("omissions", plain, _OMISSIONS_A_PART)


def _changes(connection: Connection) -> Iterator[Part]:
    """The changes in parts, each followed by a part with their differences."""
    # An earlier version may have the text that a pipeline now takes out.
    may_quote = not responses.is_any_withheld(connection)
    for batch in batches(changes_since(connection), _CHANGES_A_PART):
        yield "changes", [(change.url, change.kind, change.reason) for change in batch]
        yield "differences", [_difference(change, may_quote) for change in batch]


def _difference(change: Change, may_quote: bool) -> list[list[Piece]] | str:
    """The changed passages, or else why there are none to show."""
    if change.kind != "changed" or not change.after:
        return ""
    if not change.before:
        return "The earlier version was deleted by hivecrawl prune."
    if not may_quote:
        return "Earlier versions are not shown, because a pipeline removes text from this crawl."
    return difference(change.before, change.after) or "The title and the text are the same."


def _urls(connection: Connection, outcomes: dict[Outcome, int]) -> Iterator[Part]:
    """A row for each URL, which names its outcome by its number in `outcomes`."""
    reasons = SkipReasons(connection)

    def row_of(entry: Entry) -> tuple[object, ...]:
        outcome = _outcome(entry.state, entry.source == "stale", reasons.alike(entry))
        number = outcomes.setdefault(outcome, len(outcomes))
        return entry.url, entry.via, entry.depth, number, entry.detail

    return _in_parts("urls", map(row_of, every_entry(connection)), _URLS_A_PART)


@lru_cache(maxsize=1024)
def _outcome(state: str, is_stale: bool, reasons: tuple[SkipReason, ...]) -> Outcome:
    if state in _OTHERS:
        return Outcome("other", _OTHERS[state])
    if state == State.WRITTEN:
        return Outcome("document", "stale" if is_stale else "")
    first, *others = reasons
    is_waiting = state == State.WAITING or first.cause == Cause.MAX_DEPTH
    group = "waiting" if is_waiting else "failed" if state == State.FAILED else "skipped"
    steps = _steps("", first.advice)
    for other in others:
        steps += _steps(other.cause, other.advice) or [
            Step(other.cause, "", "no option changes this")
        ]
    return Outcome(group, first.cause, tuple(steps))


def _steps(rule: str, advice: Iterable[Advice]) -> list[Step]:
    return [
        Step(rule, COMMAND.settings([each]), each.words, each.is_for_one_url) for each in advice
    ]


def _pages(connection: Connection) -> Iterator[Part]:
    """The documents' texts in parts, each followed by parts with their anchors and titles."""
    texts, anchors, titles, size = [], [], [], 0
    for record in documents.current(connection):
        texts.append(record["markdown"])
        is_html = record["format"] == "html"
        response = responses.as_read(connection, record["url"]) if is_html else None
        anchors.append(anchor_lines(record, response))
        titles.append((record["url"], safe_line(record["title"]), record["depth"]))
        size += len(record["markdown"])
        if size >= _CHARACTERS_A_PART:
            yield from (("texts", texts), ("anchors", anchors), ("titles", titles))
            texts, anchors, titles, size = [], [], [], 0
    if texts:
        yield from (("texts", texts), ("anchors", anchors), ("titles", titles))
