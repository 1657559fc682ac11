"""What each URL pattern has given, during one transaction. See core/policy/url_patterns.py.

A visit is judged as it commits, in order, whether or not it was requested. So the records do not
depend on how many requests were under way when its pattern fell into doubt.
"""

from dataclasses import astuple

from sqlalchemy import Connection, delete, insert, select

from hivecrawl.core.options.model import Options
from hivecrawl.core.policy.duplicates import canonical_of
from hivecrawl.core.policy.url_patterns import PatternStats, may_be_held_back, pattern_of, refusal
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.site_template import SAMPLE_PAGES
from hivecrawl.core.visits import Visit
from hivecrawl.store.database import batches
from hivecrawl.store.frontier.entries import Entry, is_last
from hivecrawl.store.frontier.unit_of_work import UnitOfWork
from hivecrawl.store.publishing import is_published
from hivecrawl.store.schema import State, documents, url_patterns


class UrlPatterns:
    def __init__(self, connection: Connection, visits: list[Visit], options: Options) -> None:
        self._connection, self._options = connection, options
        judged = visits if options.views == "skip" else []
        self._patterns = {v.url: p for v in judged if (p := pattern_of(v.url, v.referrer))}
        self._stats = {pattern: PatternStats() for pattern in self._patterns.values()}
        self._changed: set[str] = set()
        for batch in batches(self._stats):
            query = select(url_patterns).where(url_patterns.c.pattern.in_(batch))
            for pattern, values in connection.execute(query):
                self._stats[pattern] = PatternStats(*values)

    def spare_requests(self, visits: list[Visit], taken: int) -> None:
        """Give a reason to each visit whose answer would not be used."""
        for visit in visits if self._patterns else ():
            # A page that may join a template's sample must do so in every run.
            may_teach = self._options.learn and not visit.template and taken < SAMPLE_PAGES
            if is_last(visit.level) or not may_teach:
                visit.reason = self._refusal(visit)

    def sets_aside(self, visit: Visit, entry: Entry, unit: UnitOfWork) -> bool:
        """Whether the visit is not to commit as it is. Its entry then waits, or is skipped."""
        reason = self._refusal(visit)
        if reason and is_last(visit.level):
            entry.mark(State.SKIPPED, reason)
        elif reason:
            entry.wait_until_last()
        elif not (visit.reason and visit.reason.cause == Cause.SHAPE):  # or it has been cleared
            return False
        unit.put(entry)
        return True

    def note(self, visit: Visit, entry: Entry, unit: UnitOfWork) -> None:
        """Count a committed page for its pattern, as a miss or as a real page."""
        pattern = self._patterns.get(visit.url)
        if pattern is None or (stats := self._stats[pattern]).is_real:
            return
        is_listing = entry.cause == Cause.FOLLOWED or bool(visit.page and visit.page.listing)
        if entry.cause == Cause.DUPLICATE or (
            entry.cause == Cause.NOINDEX and (visit.nofollow or not is_listing)
        ):
            stats.note_miss()
        elif entry.state == State.WRITTEN and (canonical := _written_canonical(visit, unit)):
            stats.note_canonical(canonical)
        elif is_listing or entry.state in (State.WRITTEN, State.SAVED, State.LISTED):
            stats.is_real = True
        else:
            return
        self._changed.add(pattern)

    def write(self) -> None:
        for batch in batches(self._changed):
            rows = [{"pattern": p, "stats": astuple(self._stats[p])} for p in batch]
            self._connection.execute(delete(url_patterns).where(url_patterns.c.pattern.in_(batch)))
            self._connection.execute(insert(url_patterns), rows)

    def _refusal(self, visit: Visit) -> Reason | None:
        url, pattern = visit.url, self._patterns.get(visit.url)
        if pattern is None or not self._stats[pattern].holds_back(url, is_last(visit.level)):
            return None
        if not may_be_held_back(visit.hops) or self._options.is_in_focus(url):
            return None
        was_written = select(documents.c.url).where(documents.c.url == url, is_published(documents))
        if is_last(visit.level) and self._connection.execute(was_written).first():
            return None
        return refusal(pattern)


def _written_canonical(visit: Visit, unit: UnitOfWork) -> str | None:
    """Another document of this run that the page names as canonical."""
    canonical = canonical_of(visit.document) if visit.document else None
    return canonical if canonical and unit.is_written(canonical) else None
