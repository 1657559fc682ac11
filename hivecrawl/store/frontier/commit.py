"""Commit visits: each one's document, links and done mark, in one transaction."""

from collections.abc import Callable, Iterable

from sqlalchemy import Connection

from hivecrawl.core.incomplete import incomplete_note
from hivecrawl.core.ocr import pages_note
from hivecrawl.core.options.model import Options
from hivecrawl.core.pages import Hop
from hivecrawl.core.policy.actions import is_embedded
from hivecrawl.core.policy.containment import likely_holders
from hivecrawl.core.policy.duplicates import (
    judges_pages,
    plainer_canonical,
    plainer_pages,
    short_page_of,
)
from hivecrawl.core.policy.links import costs_depth
from hivecrawl.core.policy.logins import login_shown
from hivecrawl.core.policy.manuals import is_wrong_guess
from hivecrawl.core.policy.scope import is_asked_for
from hivecrawl.core.policy.traps import waits_until_last
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.seen_links import LinkKey, SeenLinks
from hivecrawl.core.text import safe_line
from hivecrawl.core.urls.parts import host_key
from hivecrawl.core.visits import Outlink, Visit
from hivecrawl.store.frontier import markdown_alternates, rechecks
from hivecrawl.store.frontier.duplicates import Deduplicator, Output
from hivecrawl.store.frontier.entries import FIRST, Entry, is_part, is_recheck, state_after
from hivecrawl.store.frontier.fingerprints import Fingerprints
from hivecrawl.store.frontier.unit_of_work import UnitOfWork
from hivecrawl.store.frontier.url_patterns import UrlPatterns
from hivecrawl.store.publishing import Run
from hivecrawl.store.schema import State

_MOST_WAITING = 200  # pages, whose records come late
_PAST_THE_CAP = Reason(Cause.MAX_PAGES, "it is saved as a part of a page, but is no document")


class Commit:
    """One batch of visits. Call `add_visits`, save `output`, `admit_links`, and then `write`."""

    def __init__(
        self,
        connection: Connection,
        unit: UnitOfWork,
        run: Run,
        taken: int,
        visits: list[Visit],
        options: Options,
        waiting: Iterable[str],
    ) -> None:
        """`waiting` has the pages that earlier batches queued behind a plainer one."""
        self._connection, self._unit, self._options = connection, unit, options
        self._offered = visits
        self.visits: list[Visit] = []  # those of them that have committed
        self.output = Output(taken)
        self.admitted: dict[LinkKey, int] = {}  # with the least depth of each
        hashes = {visit.url: visit.document.content_hash for visit in visits if visit.document}
        short_hashes = {page.hash for page in map(short_page_of, visits) if page}
        self._others = Fingerprints(connection, unit, run, hashes, short_hashes)
        self._deduplicator = Deduplicator(connection, unit, self._others, self.output, options)
        self._patterns = UrlPatterns(connection, visits, options, unit)
        self.waiting = set(waiting)
        self.queued_again: list[Visit] = []  # this batch's part of those

    def add_visits(self, has_credentials: Callable[[str], bool]) -> None:
        """Mark each visit's entry with what became of it, and put its document in `output`."""
        self._unit.load(visit.url for visit in self._offered)
        if judges_pages(self._options):
            pages = (visit.document for visit in self._offered if visit.document)
            self._unit.load(url for page in pages for url in likely_holders(page))
        self._deduplicator.take_back_soft_errors()
        for visit in self._offered:
            has_waited = visit.url in self.waiting  # so its URL has been judged
            self.waiting.discard(visit.url)
            entry = self._unit.get(visit.url)
            if entry is None or entry.state != State.WAITING:
                continue  # another node committed it while this one was paused
            if self.output.is_full(self._options.max_pages) and entry.level != FIRST:
                continue
            is_set_aside = not has_waited and self._patterns.sets_aside(visit, entry)
            if is_set_aside or self._waits_for_plainer(visit, entry):
                continue
            if visit.is_retried_later:
                self._unit.retry_later(entry)
                continue
            _mark(entry, visit, has_credentials(visit.url))
            if is_recheck(entry.hops):
                rechecks.note_answer(self._connection, self._unit, entry, visit, self._others)
            else:
                self._add_page(entry, visit)
            self.visits.append(visit)
        self._patterns.write()

    def admit_links(self, held: set[Visit], arrivals: list[Visit], seen: SeenLinks) -> None:
        """Queue the links of the committed visits, and of those `held` for their site's template.

        A held page leads to no other host yet, whose records could then come before its own.
        """
        unit, sources = self._unit, held.union(self.visits)
        unit.load(visit.url for visit in held)
        outlinks = [
            (outlink, entry)
            for visit in dict.fromkeys([*arrivals, *self.visits])
            if visit in sources and (entry := unit.get(visit.url)) and not is_recheck(entry.hops)
            for outlink in visit.outlinks
            if not (outlink.is_seen and entry.depth >= visit.depth)  # it may be nearer by now
            and (visit not in held or visit.queue in ("", host_key(outlink.url)))
            and self._is_news(outlink, entry, seen)
        ]
        unit.load(outlink.url for outlink, _ in outlinks)
        for outlink, entry in outlinks:
            unit.admit(outlink, entry)

    def write(self) -> set[str]:
        """Store the entries and fingerprints, and return the queues that gained waiting URLs."""
        woken = self._unit.write()
        self._others.write()
        return woken

    def _waits_for_plainer(self, visit: Visit, entry: Entry) -> bool:
        """Queue a page behind a plainer one that may hold it, and that is yet to be read."""
        for url in [] if is_recheck(entry.hops) else self._plainer_urls(visit):
            for link in visit.outlinks:
                if link.url == url and not link.refusal:
                    self._unit.admit(link, entry)
            if (plainer := self._unit.get(url)) and plainer.state == State.WAITING:
                self._unit.queue_behind(entry, plainer)
                self.waiting.add(visit.url)
                self.queued_again.append(visit)
                return True
        return False

    def _plainer_urls(self, visit: Visit) -> list[str]:
        """Few wait on a guess, and none under max_pages, which might then turn them away."""
        document, options = visit.document, self._options
        if not (document and judges_pages(options)) or is_asked_for(visit.url, visit.hops, options):
            return []
        named = [original] if (original := plainer_canonical(document)) else []
        has_room = options.max_pages is None and len(self.waiting) < _MOST_WAITING
        return named + plainer_pages(document, visit.hops, options) if has_room else named

    def _add_page(self, entry: Entry, visit: Visit) -> None:
        options, is_full = self._options, self.output.is_full(self._options.max_pages)
        self._patterns.judge_as_tool(visit, entry, self._others)
        if entry.state == State.WRITTEN and is_full:
            entry.mark(State.SKIPPED, _PAST_THE_CAP)
        elif entry.state == State.WRITTEN and visit.document:
            self._deduplicator.judge(entry, visit.document)
        self._unit.put(entry)
        self._patterns.note(visit, entry)
        if options.preset == "docs":
            markdown_alternates.judge_links(self._unit, visit, options)
        is_file = options.assets != "none" and visit.page and visit.page.kind != "list"
        if is_file and not (entry.state == State.WRITTEN or is_full or is_embedded(visit.hops)):
            self.output.taken += 1  # a saved file counts towards max_pages, as a document does

    def _is_news(self, outlink: Outlink, parent: Entry, seen: SeenLinks) -> bool:
        """Whether admitting the link could change the frontier."""
        key = (
            outlink.url,
            outlink.refusal.cause if outlink.refusal else None,
            waits_until_last(outlink.hops),
            is_part(outlink.hops),
        )
        depth = parent.depth + costs_depth(outlink.hops)
        least = self.admitted.get(key, seen.depths.get(key))
        if least is not None and least <= depth:
            return outlink.hop == Hop.REDIRECT
        self.admitted[key] = depth
        return True


def _mark(entry: Entry, visit: Visit, has_credentials: bool) -> None:
    """Copy what the visit alone shows to its entry, before it is compared with other pages."""
    entry.mark(state_after(visit), visit.reason)
    if entry.state == State.FAILED and is_wrong_guess(visit):
        entry.mark(State.SKIPPED, Reason(Cause.NO_LIST, str(visit.reason)))
    entry.source = visit.source if visit.response else None
    entry.status = visit.response.status if visit.response else None
    entry.login = login_shown(visit, has_credentials)
    if entry.state == State.REDIRECTED and visit.redirect:
        entry.detail = visit.redirect.url
    elif visit.failure and not entry.cause:
        entry.detail = safe_line(str(visit.failure))
    elif entry.state == State.WRITTEN and visit.page:
        entry.detail = pages_note(visit.page.metadata) or incomplete_note(visit.page.metadata)
