"""What each kind of URL has given, during one transaction.

The rules are in core/policy: url_patterns.py, page_tools.py and queries.py. A visit is judged as it
commits, in order, whether or not it was requested. So the records do not depend on how many
requests were under way when its pattern fell into doubt.
"""

from collections.abc import Callable, Iterable
from dataclasses import astuple, dataclass
from hashlib import sha256
from typing import Any, Generic, TypeVar

from sqlalchemy import Connection, delete, insert, select

from hivecrawl.core.options.model import Options
from hivecrawl.core.pages import Hop
from hivecrawl.core.policy import queries
from hivecrawl.core.policy.containment import Held
from hivecrawl.core.policy.duplicates import OtherPages, canonical_of, judges_pages
from hivecrawl.core.policy.page_tools import SiteTools, Tool, is_form_of, tool_links
from hivecrawl.core.policy.scope import is_asked_for
from hivecrawl.core.policy.url_patterns import PatternStats, may_be_held_back, pattern_of, refusal
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.site_template import SAMPLE_PAGES
from hivecrawl.core.urls.parts import split
from hivecrawl.core.visits import Visit
from hivecrawl.store.database import batches
from hivecrawl.store.frontier.entries import Entry, is_last, is_set_aside
from hivecrawl.store.frontier.unit_of_work import UnitOfWork
from hivecrawl.store.publishing import is_published
from hivecrawl.store.schema import State, documents, url_patterns

T = TypeVar("T")
_UNREAD = (State.WAITING, State.PASSED, State.FAILED)


class _Rows(Generic[T]):
    """The rows of one kind that some visits share: read at once, and written once."""

    def __init__(
        self,
        connection: Connection,
        keys: Iterable[tuple[str, str | None]],
        make: Callable[..., T],
        values_of: Callable[[Any], object] = astuple,
    ) -> None:
        """`keys` has each URL with the key of its row, if it has one."""
        self._connection, self._values_of = connection, values_of
        self.keys = {url: key for url, key in keys if key}
        self._rows = {key: make() for key in self.keys.values()}
        self._changed: set[str] = set()
        for batch in batches(self._rows):
            query = select(url_patterns).where(url_patterns.c.pattern.in_(batch))
            self._rows |= {key: make(*values) for key, values in connection.execute(query)}

    def of(self, url: str) -> T | None:
        return self._rows[self.keys[url]] if url in self.keys else None

    def note_change(self, url: str) -> None:
        self._changed.add(self.keys[url])

    def write(self) -> None:
        for batch in batches(self._changed):
            rows = [{"pattern": key, "stats": self._values_of(self._rows[key])} for key in batch]
            self._connection.execute(delete(url_patterns).where(url_patterns.c.pattern.in_(batch)))
            self._connection.execute(insert(url_patterns), rows)


@dataclass
class _FirstOrder:
    """The first URL that was read with some pairs in its query."""

    url: str = ""
    is_document: bool = False


def _key(kind: str, text: str | None) -> str | None:
    return text and f"{kind} {sha256(text.encode(errors='replace')).hexdigest()[:32]}"


class UrlPatterns:
    def __init__(
        self,
        connection: Connection,
        visits: list[Visit],
        options: Options,
        unit: UnitOfWork | None = None,
    ) -> None:
        """`unit` is that of the transaction, if the visits are committing."""
        self._connection, self._options = connection, options
        self._unit = unit or UnitOfWork(connection, options, 0)
        judged = visits if options.views == "skip" else []
        self._is_on = bool(judged)
        patterns = ((visit.url, pattern_of(visit.url, visit.referrer)) for visit in judged)
        self._patterns = _Rows(connection, patterns, PatternStats)
        urls = [visit.url for visit in judged] if judges_pages(options) else []
        lists = ((url, _key("list", queries.list_of(url))) for url in urls)
        self._lists = _Rows(connection, lists, queries.FilteredList)
        orders = ((url, _key("order", queries.sorted_query(url))) for url in urls)
        self._orders = _Rows(connection, orders, _FirstOrder)
        sites = ((url, f"tools {split(url).origin}") for url in urls)
        self._sites = _Rows(connection, sites, SiteTools.unpacked, SiteTools.packed)
        self._unit.load(page for url in urls for _, page in self._tools_matching(url))
        self._linked: set[str] = set()  # by this transaction's visits, and not yet admitted

    def sampled(self, visits: list[Visit]) -> dict[str, str]:
        """By URL, the tool or pattern that the visit helps to judge, if it may be given up."""
        found = {}
        for visit in visits if self._is_on else ():
            tool, stats = self._tool(visit), self._patterns.of(visit.url)
            if tool and tool[0].is_marked and not tool[0].stats.is_judged:
                found[visit.url] = str(tool[0].pattern)
            elif stats and not (stats.is_judged or tool) and self._may_skip(visit):
                found[visit.url] = self._patterns.keys[visit.url]
        return found

    def spare_requests(self, visits: list[Visit], taken: int) -> None:
        """Give a reason to each visit whose answer would not be used."""
        for visit in visits if self._is_on else ():
            # A page that may join a template's sample must do so in every run.
            may_teach = self._options.learn and not visit.template and taken < SAMPLE_PAGES
            filtered = self._lists.of(visit.url)
            if is_last(visit.level) or not may_teach or (filtered and filtered.is_only_listings):
                visit.reason = self._reordering(visit) or self._refusal(visit)
            visit.reason = self._acting(visit) or visit.reason

    def sets_aside(self, visit: Visit, entry: Entry) -> bool:
        """Whether the visit is not to commit as it is. Its entry then waits, or is skipped."""
        if not self._is_on:
            return False
        at_once = self._acting(visit) or self._reordering(visit)
        reason = at_once or self._refusal(visit)
        if at_once or (reason and is_set_aside(visit.level, visit.hops)):
            entry.mark(State.SKIPPED, reason)
        elif reason:
            entry.wait_until_last()
        elif not (visit.reason and visit.reason.cause == Cause.SHAPE):  # or it has been cleared
            return False
        self._unit.put(entry)
        return True

    def judge_as_tool(self, visit: Visit, entry: Entry, others: OtherPages) -> None:
        """Skip another page's tool if it has nothing of its own, and the versions that it lists."""
        if not (self._is_on and visit.page and (found := self._tool(visit))):
            return
        tool, page_url = found
        links = [link for link in visit.outlinks if not link.refusal]
        if entry.state == State.LISTED:
            is_view = all(is_form_of(link.url, page_url) for link in links)
        elif visit.document and others.holder(visit.document.content_hash):
            tool.note(None, is_view=True)  # it is left to be skipped as a duplicate
            self._sites.note_change(visit.url)
            return
        elif entry.state == State.WRITTEN and visit.document:
            lines, terms, _ = others.fingerprint(page_url)
            is_view = tool.is_view(visit.document, Held(set(lines), set(terms)))
        elif not (is_view := entry.cause in (Cause.NOINDEX, Cause.EMPTY, Cause.NOTHING_TO_READ)):
            return
        tool.note(visit.document, is_view)
        self._sites.note_change(visit.url)
        if is_view and entry.state == State.WRITTEN:
            entry.mark(State.SKIPPED, tool.reason(page_url))
        for link in links if is_view and tool.is_marked else ():
            is_like = tool.pattern.page_of(link.url) and self._unit.get(link.url) is None
            if link.url != page_url and (is_like or is_form_of(link.url, page_url)):
                link.refusal = Reason(Cause.VIEW, f"a tool of {page_url} leads to it")

    def note(self, visit: Visit, entry: Entry) -> None:
        """Count a committed page for all that its URL is a case of."""
        if not self._is_on:
            return
        self._note_pattern(visit, entry)
        self._note_list(visit, entry)
        url, is_document = visit.url, entry.state == State.WRITTEN
        first = self._orders.of(url)
        if first and not first.url and visit.page and entry.state != State.REDIRECTED:
            first.url, first.is_document = url, is_document
            self._orders.note_change(url)
        site = self._sites.of(url) if is_document else None
        if site and visit.page and (links := tool_links(visit.page)):
            site.note_links(links.values())
            acting = (
                o.url for o in visit.outlinks if o.refusal and o.refusal.cause == Cause.ACTION
            )
            site.note_acting({links[each].pattern for each in acting if each in links})
            self._sites.note_change(url)

    def write(self) -> None:
        for rows in (self._patterns, self._lists, self._orders, self._sites):
            rows.write()

    def _note_pattern(self, visit: Visit, entry: Entry) -> None:
        stats = self._patterns.of(visit.url)
        if stats is None or stats.has_documents:
            return
        is_listing = entry.cause == Cause.FOLLOWED or bool(visit.page and visit.page.listing)
        if entry.cause == Cause.DUPLICATE or (
            entry.cause == Cause.NOINDEX and (visit.nofollow or not is_listing)
        ):
            stats.note_miss()
        elif entry.state == State.WRITTEN and (canonical := self._written_canonical(visit)):
            stats.note_canonical(canonical)
        elif is_listing or entry.state in (State.WRITTEN, State.SAVED, State.LISTED):
            stats.is_real, stats.has_documents = True, entry.state == State.WRITTEN
        else:
            return
        self._patterns.note_change(visit.url)

    def _note_list(self, visit: Visit, entry: Entry) -> None:
        """A filtered list is fruitful if it is a document, or is the first to link to some page."""
        if not self._lists.keys:
            return
        links = {link.url for link in visit.outlinks if not link.refusal}
        if (filtered := self._lists.of(visit.url)) and visit.page and not visit.redirect:
            pages = queries.pages_linked_by(visit) - self._linked
            self._unit.load(pages)
            entries = map(self._unit.get, pages)
            is_first = any(
                e is None or e.state == State.PASSED or e.via == visit.url for e in entries
            )
            filtered.note(visit.url, is_first or entry.state == State.WRITTEN)
            filtered.has_had_text |= visit.document is not None
            self._lists.note_change(visit.url)
        self._linked |= links

    def _acting(self, visit: Visit) -> Reason | None:
        site = self._sites.of(visit.url)
        return site.action_refusal(visit.url) if site and self._may_skip(visit) else None

    def _reordering(self, visit: Visit) -> Reason | None:
        first = self._orders.of(visit.url)
        if not (first and first.url and self._may_skip(visit)):
            return None
        return queries.reordering_refusal(visit.url, first.url, first.is_document)

    def _refusal(self, visit: Visit) -> Reason | None:
        is_final = is_set_aside(visit.level, visit.hops)
        reason = self._doubt(visit, is_final)
        was_written = reason and is_final and self._was_written(visit.url)
        return None if was_written else reason

    def _doubt(self, visit: Visit, is_final: bool) -> Reason | None:
        url, found = visit.url, self._tool(visit)
        is_linked = may_be_held_back(visit.hops) or visit.hops.endswith(Hop.LIST)
        if found and is_linked and found[0].stats.holds_back(url, is_final):
            return found[0].refusal
        stats, filtered = self._patterns.of(url), self._lists.of(url)
        if stats is None or not self._may_skip(visit):
            return None
        if stats.holds_back(url, is_final):
            return refusal(self._patterns.keys[url])
        is_spent = filtered and not stats.has_documents and filtered.holds_back(url)
        if is_spent and not queries.is_further_page(url, visit.referrer):
            return queries.list_refusal(queries.list_of(url) or url)
        return None

    def _may_skip(self, visit: Visit) -> bool:
        return may_be_held_back(visit.hops) and not self._options.is_in_focus(visit.url)

    def _was_written(self, url: str) -> bool:
        query = select(documents.c.url).where(documents.c.url == url, is_published(documents))
        return self._connection.execute(query).first() is not None

    def _tools_matching(self, url: str) -> Iterable[tuple[Tool, str]]:
        site = self._sites.of(url)
        return site.matches(url) if site else ()

    def _tool(self, visit: Visit) -> tuple[Tool, str] | None:
        """The tool that the visit's URL is, with its page, which this run must have read."""
        for tool, page_url in self._tools_matching(visit.url):
            page = self._unit.get(page_url)
            is_named = Hop.LISTED in visit.hops[-1:] or is_asked_for(
                visit.url, visit.hops, self._options
            )
            if page and page.state not in _UNREAD and not is_named:
                return tool, page_url
        return None

    def _written_canonical(self, visit: Visit) -> str | None:
        """Another document of this run that the page names as canonical."""
        canonical = canonical_of(visit.document) if visit.document else None
        return canonical if canonical and self._unit.is_written(canonical) else None
