"""The disposition of each earlier document that a finished run did not write.

Each is judged by its answer: the run either reached it, or asked for it at the end. One that is
still live, and that nothing links to, stays if a limit or a failure may have hidden the link.
"""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from functools import cached_property

from sqlalchemy import Connection, exists, select

from hivecrawl.core.pages import Hop
from hivecrawl.core.policy.manuals import view_refusal
from hivecrawl.core.policy.removal import (
    BLANKS,
    LIMITS,
    Disposition,
    disposition_of,
    disposition_of_unreached,
    is_inconclusive,
)
from hivecrawl.core.reasons import ABSENCES, Cause, Reason
from hivecrawl.core.urls.parts import host_key, split
from hivecrawl.store import documents as stored
from hivecrawl.store.database import batches
from hivecrawl.store.frontier import editions, rechecks
from hivecrawl.store.frontier.entries import Entry
from hivecrawl.store.frontier.redirects import IS_GUESS, destination_of, entries, find_entry
from hivecrawl.store.publishing import Run, is_published
from hivecrawl.store.schema import State, changes, documents, readings, unpack, urls

ScopeRefusal = Callable[[str], Reason | None]

_IS_JUDGED = urls.c.cause.is_distinct_from(Cause.NOT_IN_CONTENT)  # a menu's link says nothing
_WAS_READ = exists().where(readings.c.url == urls.c.url)
_WAS_STALE = exists().where(readings.c.url == urls.c.url, readings.c.stale, is_published(readings))
_IS_SEEN = exists().where(urls.c.url == readings.c.url)
_IS_UNREAD = urls.c.state.in_([State.WAITING, State.FAILED]) | urls.c.cause.in_(LIMITS + BLANKS)
_IS_ABSENT = urls.c.cause.in_(ABSENCES)
_IS_LIST = urls.c.hops.contains(Hop.NEXT_PAGE) | urls.c.hops.endswith(Hop.LIST)
_IS_REDIRECT_TARGET = urls.c.hops.endswith(Hop.REDIRECT)
_INTERSTITIALS = (Cause.SIGN_IN, Cause.CONSENT, Cause.BOT_CHECK, Cause.MAINTENANCE)


class Removals:
    """Judges the earlier documents. Make one when the run has no more links to follow."""

    def __init__(self, connection: Connection, were_dead: Container[str]) -> None:
        self._connection, self._were_dead = connection, were_dead
        is_written = exists().where(urls.c.url == documents.c.url, urls.c.state == State.WRITTEN)
        query = select(documents.c.url, documents.c.hash).where(~is_written).order_by("url")
        self.hashes: dict[str, str] = dict(connection.execute(query).all())  # of those not written
        self._judged: dict[str, Disposition] = {}
        self._cut_off: dict[str, Reason] = {}  # linked, but past a limit
        for batch in batches(self.hashes):
            for entry in entries(connection, urls.c.url.in_(batch), _IS_JUDGED):
                if entry.reason and entry.reason.cause in LIMITS:
                    self._cut_off[entry.url] = entry.reason
                else:
                    self._judged[entry.url] = self._disposition_of_reached(entry)
        unseen = [url for url in self.hashes if url not in self._judged]
        self._judged |= _surplus(connection, [url for url in unseen if url not in self._cut_off])
        self.unreached = [url for url in unseen if url not in self._judged]

    def dispositions(
        self,
        run: Run,
        rechecked: Mapping[str, Entry],
        scope_refusal: ScopeRefusal,
        has_all_seeds: bool,
        accepts_all: bool,
    ) -> dict[str, Disposition]:
        connection, found = self._connection, dict(self._judged)
        behind = self._behind(has_all_seeds, accepts_all) if self.unreached else {}
        beside = self._beside([url for url in self.unreached if url not in behind])
        for url in self.unreached:
            answer = rechecked.get(url)
            if url not in behind and (refusal := scope_refusal(url)):
                found[url] = Disposition(refusal, is_removed=True)
            else:
                destination = destination_of(connection, answer, rechecked) if answer else None
                hidden_by = behind.get(url) or beside.get(url)
                found[url] = disposition_of_unreached(destination, hidden_by)
        return found | self._moved_contents(run, found)

    def _moved_contents(self, run: Run, found: Mapping[str, Disposition]) -> dict[str, Disposition]:
        """Remove as moved each earlier document whose content another document has now."""
        hashes = dict(self.hashes)
        for url in self.unreached:
            if record := rechecks.record_of(self._connection, url):
                hashes[url] = record["content_hash"]
        holders, moved = stored.holders(self._connection, run, hashes.values())[0], {}
        for url in sorted(hashes, key=lambda url: hashes[url] != self.hashes[url]):
            holder = holders.get(hashes[url])
            if holder and not found[url].moved_to:
                moved[url] = Disposition(Reason(Cause.MOVED, f"to {holder}"), True, holder)
            elif not found[url].is_removed:
                holders[hashes[url]] = url
        return moved

    def _disposition_of_reached(self, entry: Entry) -> Disposition:
        if entry.cause in _INTERSTITIALS and entry.source != "network":  # so is the stored copy
            return Disposition(Reason(Cause(entry.cause), entry.detail or ""), is_removed=True)
        destination = destination_of(self._connection, entry)
        is_move = destination.is_temporary and self._is_likely_move(entry, destination.holder)
        return disposition_of(destination, is_move, entry.url in self._were_dead)

    def _is_likely_move(self, entry: Entry, target: str | None) -> bool:
        """Whether the entry redirects to a new document, to which nothing else redirects."""
        old = select(documents.c.url).where(documents.c.url == target, is_published(documents))
        is_alone = self._redirects[entry.redirects_to] == 1
        return is_alone and not self._connection.execute(old).first()

    @cached_property
    def _redirects(self) -> Counter[str | None]:
        """How many URLs redirect to each."""
        targets = select(urls.c.detail).where(urls.c.state == State.REDIRECTED)
        return Counter(self._connection.execute(targets).scalars())

    def _behind(self, has_all_seeds: bool, accepts_all: bool) -> dict[str, Reason]:
        """The URLs to which stored links lead from a page that this run did not read."""
        connection, starts = self._connection, dict(self._cut_off)
        for entry in entries(
            connection, _WAS_READ, _IS_UNREAD | (urls.c.state == State.REDIRECTED)
        ):
            if not (disposition := self._disposition_of_reached(entry)).is_removed:
                starts[entry.url] = disposition.reason
        if not has_all_seeds:
            old = connection.execute(select(readings.c.url).where(readings.c.root, ~_IS_SEEN))
            starts |= dict.fromkeys(old.scalars(), Reason(Cause.MAX_PAGES))
        if not accepts_all:  # one seed among many may be down, with all that hangs on it
            lost = entries(connection, urls.c.depth == 0, urls.c.referrer.is_(None), _IS_ABSENT)
            starts |= {e.url: Reason(Cause.GONE, f"at the seed {e.url}") for e in lost}
        return _reach(connection, starts)

    def _beside(self, unreached: list[str]) -> dict[str, Reason]:
        """Those of the URLs whose link may have moved to a page that this run did not read."""
        connection, found = self._connection, {}
        gaps = dict(_gaps(connection, self._were_dead)) if unreached else {}
        by_cap = select(urls.c.via).where(urls.c.state == State.WAITING, urls.c.via.is_not(None))
        cut_short = set(connection.execute(by_cap.distinct()).scalars())
        for url, referrer in referrers(connection, unreached):
            if host_key(url) in gaps or referrer in cut_short:
                found[url] = gaps.get(host_key(url), Reason(Cause.MAX_PAGES))
        return found


def referrers(connection: Connection, wanted: Iterable[str]) -> Iterator[tuple[str, str | None]]:
    """Each earlier document's URL, with the page that led to it then."""
    for batch in batches(wanted, 8):  # each may hold many megabytes
        query = select(documents.c.url, documents.c.record).where(documents.c.url.in_(batch))
        for url, record in connection.execute(query.order_by(documents.c.url)).all():
            yield url, unpack(record)["referrer"]


def _surplus(connection: Connection, unseen: list[str]) -> dict[str, Disposition]:
    """Remove the unseen documents of a skipped edition, and a manual's skipped views.

    A run that skips those never sees most of their URLs.
    """
    sites = editions.load(connection, {split(url).origin for url in unseen})
    a_view = select(urls.c.url).where(urls.c.cause == Cause.MANUAL_VIEW).limit(1)
    skips_views = bool(unseen and connection.execute(a_view).first())
    found = {}
    for url in unseen:
        site = sites.get(split(url).origin)
        if reason := (site and site.refusal(url)) or (skips_views and view_refusal(url)):
            found[url] = Disposition(reason, is_removed=True)
    return found


def _gaps(connection: Connection, were_dead: Container[str]) -> Iterator[tuple[str, Reason]]:
    """The hosts with a page that was not read, to which a link may have moved.

    A list counts for as long as it fails. Any other page counts only in the first run that it does.
    """
    child = urls.alias()
    has_links = exists().where(child.c.via == urls.c.url, child.c.state != State.PASSED)
    is_page = ~urls.c.hops.contains(Hop.EMBED)
    is_stale = (urls.c.source == "stale") & (_IS_LIST | (has_links & ~_WAS_STALE))
    may_fail = urls.c.state.in_([State.FAILED, State.REDIRECTED])
    for entry in entries(connection, is_page, is_stale | (may_fail & ~_IS_REDIRECT_TARGET)):
        if entry.source == "stale":
            reason: Reason | None = Reason(Cause.STALE)
        else:
            destination = destination_of(connection, entry)
            is_news = not (entry.url in were_dead or destination.asks_to_sign_in)
            has_failed = destination.reason and destination.reason.is_failure
            reason = destination.reason if is_news and has_failed else None
        if reason and (is_inconclusive(reason) or Hop.NEXT_PAGE in entry.hops):
            for host in _hosts_served(connection, entry):
                yield host, Reason(reason.cause, f"at {entry.url}")
    is_list = _IS_LIST & (_IS_UNREAD | ((urls.c.state == State.REDIRECTED) & ~IS_GUESS))
    # This one is only a guess, which many sites answer with some page in every run.
    is_list &= ~urls.c.url.endswith("/sitemap.xml")
    for entry in entries(
        connection, is_page, is_list, urls.c.cause.is_distinct_from(Cause.MAX_DEPTH)
    ):
        destination = destination_of(connection, entry)
        found = Reason(Cause.REDIRECTS) if destination.is_temporary else destination.reason
        if found and is_inconclusive(found):
            yield host_key(entry.url), Reason(found.cause, f"at {entry.url}")
    has_changed = exists().where(
        changes.c.url == urls.c.url, ~is_published(changes), ~changes.c.is_new
    )
    for entry in entries(connection, _IS_LIST, has_changed, ~has_links):  # it may be a soft error
        yield host_key(entry.url), Reason(Cause.EMPTY, f"no links are left at {entry.url}")


def _hosts_served(connection: Connection, entry: Entry) -> Iterator[str]:
    """The entry's host and, for a sitemap, that of the robots.txt that led to it."""
    yield host_key(entry.url)
    is_list = entry.hops.rstrip(Hop.REDIRECT).endswith(Hop.LIST)
    parent = find_entry(connection, entry.referrer) if is_list and entry.referrer else None
    if parent and len(parent.hops) < len(entry.hops):
        yield from _hosts_served(connection, parent)


def _reach(connection: Connection, starts: dict[str, Reason]) -> dict[str, Reason]:
    """These URLs, and those outside this run to which their stored links lead."""
    reached, newly = dict(starts), starts
    while newly:
        linked: dict[str, Reason] = {}
        for batch in batches(newly):
            query = select(readings.c.url, readings.c.links).where(readings.c.url.in_(batch))
            for source, blob in connection.execute(query):
                linked |= {url: newly[source] for url in unpack(blob) if url not in reached}
        for batch in batches(list(linked)):
            judged = select(urls.c.url).where(urls.c.url.in_(batch), _IS_JUDGED)
            for url in connection.execute(judged).scalars():
                del linked[url]
        reached |= (newly := linked)
    return reached
