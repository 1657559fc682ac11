"""Commit visits: each one's document, links and done mark, in one transaction."""

from collections.abc import Callable

from sqlalchemy import Connection

from hivecrawl.core.incomplete import incomplete_note
from hivecrawl.core.ocr import pages_note
from hivecrawl.core.options.model import Options
from hivecrawl.core.pages import Hop
from hivecrawl.core.policy.actions import is_embedded
from hivecrawl.core.policy.containment import likely_holders
from hivecrawl.core.policy.duplicates import judges_pages, plainer_canonical, short_page_of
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
from hivecrawl.store.frontier.entries import FIRST, Entry, is_last, is_part, is_recheck, state_after
from hivecrawl.store.frontier.fingerprints import Fingerprints
from hivecrawl.store.frontier.unit_of_work import UnitOfWork
from hivecrawl.store.frontier.url_patterns import UrlPatterns
from hivecrawl.store.publishing import Run
from hivecrawl.store.schema import State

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
    ) -> None:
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
        self._behind_originals: list[Visit] = []  # they have not committed, but their links count

    def add_visits(self, has_credentials: Callable[[str], bool]) -> None:
        """Mark each visit's entry with what became of it, and put its document in `output`."""
        self._unit.load(visit.url for visit in self._offered)
        if judges_pages(self._options):
            pages = (visit.document for visit in self._offered if visit.document)
            self._unit.load(url for page in pages for url in likely_holders(page))
        self._deduplicator.take_back_soft_errors()
        for visit in self._offered:
            entry = self._unit.get(visit.url)
            if entry is None or entry.state != State.WAITING:
                continue  # another node committed it while this one was paused
            if self.output.is_full(self._options.max_pages) and entry.level != FIRST:
                continue
            if self._patterns.sets_aside(visit, entry) or self._waits_for_original(visit, entry):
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
        unit, sources = self._unit, held.union(self.visits, self._behind_originals)
        unit.load(visit.url for visit in held)
        outlinks = [
            (outlink, entry)
            for visit in dict.fromkeys([*arrivals, *self.visits, *self._behind_originals])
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

    def _waits_for_original(self, visit: Visit, entry: Entry) -> bool:
        """Set a page aside, once, if the plainer URL that it names as canonical is yet to come."""
        if not (visit.document and judges_pages(self._options)) or is_last(entry.level):
            return False
        original = plainer_canonical(visit.document)
        if not original or is_asked_for(visit.url, visit.hops, self._options):
            return False
        is_followed = any(link.url == original and not link.refusal for link in visit.outlinks)
        if not (is_followed and self._others.is_unvisited(original)):
            return False
        entry.wait_until_last()
        self._unit.put(entry)
        self._behind_originals.append(visit)
        return True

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
