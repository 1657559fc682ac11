"""The fate of each earlier document that a finished run did not write.

One that the run asked for is judged by the answer. One that it never saw stays if a limit or a
failure may have hidden the link to it.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from sqlalchemy import Connection, Row, exists, select

from hivecrawl.core.pages import Hop
from hivecrawl.core.policy.fates import BLANKS, LIMITS, Fate, fate_of, hinders
from hivecrawl.core.policy.manual_files import view_refusal
from hivecrawl.core.reasons import ABSENCES, Cause, Reason
from hivecrawl.core.urls.parts import host_key, split
from hivecrawl.store import documents as stored
from hivecrawl.store.database import batches
from hivecrawl.store.frontier import editions
from hivecrawl.store.frontier.ending import IS_GUESS, ending_of, entries, find_entry
from hivecrawl.store.frontier.entries import Entry
from hivecrawl.store.publishing import Run, is_published
from hivecrawl.store.schema import State, changes, dead_ends, documents, readings, unpack, urls

ScopeRefusal = Callable[[str], Reason | None]

_IS_JUDGED = urls.c.cause.is_distinct_from(Cause.NOT_IN_CONTENT)  # a menu's link says nothing
_WAS_READ = exists().where(readings.c.url == urls.c.url)
_IS_SEEN = exists().where(urls.c.url == readings.c.url)
_WAS_DEAD = exists().where(dead_ends.c.url == urls.c.url)
_IS_UNREAD = urls.c.state.in_([State.WAITING, State.FAILED]) | urls.c.cause.in_(LIMITS + BLANKS)
_IS_ABSENT = urls.c.cause.in_(ABSENCES)
_IS_LIST = urls.c.hops.contains(Hop.NEXT_PAGE) | urls.c.hops.endswith(Hop.LIST)
_STAND_INS = (Cause.SIGN_IN, Cause.CONSENT, Cause.BOT_CHECK, Cause.MAINTENANCE)


def fates(
    connection: Connection,
    run: Run,
    has_all_seeds: bool,
    scope_refusal: ScopeRefusal,
    accepts_all: bool,
) -> dict[str, Fate]:
    newer = documents.alias()
    is_rewritten = exists().where(newer.c.url == documents.c.url, newer.c.first_run == run.first)
    query = select(documents.c.url, documents.c.hash).where(~is_rewritten).order_by("url")
    hashes = {row.url: row.hash for row in connection.execute(query)}
    holders = stored.holders(connection, run, hashes.values())[0]
    found: dict[str, Fate] = {}
    for batch in batches(hashes):
        for entry in entries(connection, urls.c.url.in_(batch), _IS_JUDGED):
            found[entry.url] = _fate_of_seen(connection, entry)
    found |= _surplus(connection, [url for url in hashes if url not in found])
    if unseen := [url for url in hashes if url not in found]:
        hidden = _hidden(connection, unseen, has_all_seeds)
        if not accepts_all:  # one seed among many may be down, with all that hangs on it
            lost = entries(connection, urls.c.depth == 0, urls.c.referrer.is_(None), _IS_ABSENT)
            seeds = {e.url: Reason(Cause.GONE, f"at the seed {e.url}") for e in lost}
            hidden |= {url: (reason, True) for url, reason in _reach(connection, seeds).items()}
        for url in unseen:
            refusal, behind = scope_refusal(url), hidden.get(url)
            is_kept = behind and (behind[1] or not refusal)
            removal = Fate(refusal or Reason(Cause.UNLINKED), is_removed=True)
            found[url] = Fate(behind[0]) if behind and is_kept else removal
    for url, content in hashes.items():
        if content in holders and not found[url].moved_to:
            found[url] = Fate(Reason(Cause.MOVED, f"to {holders[content]}"), True, holders[content])
    return found


def _fate_of_seen(connection: Connection, entry: Entry) -> Fate:
    if entry.cause in _STAND_INS and entry.source != "network":  # what was stored is one too
        return Fate(Reason(Cause(entry.cause), entry.detail or ""), is_removed=True)
    ending = ending_of(connection, entry)
    return fate_of(
        ending, ending.is_temporary and _is_likely_move(connection, entry, ending.holder)
    )


def _surplus(connection: Connection, unseen: list[str]) -> dict[str, Fate]:
    """A run that skips an edition, or a manual's views, never sees most of their URLs."""
    sites = editions.load(connection, {split(url).origin for url in unseen})
    a_view = select(urls.c.url).where(urls.c.cause == Cause.MANUAL_VIEW).limit(1)
    skips_views = bool(unseen and connection.execute(a_view).first())
    found = {}
    for url in unseen:
        site = sites.get(split(url).origin)
        if reason := (site and site.refusal(url)) or (skips_views and view_refusal(url)):
            found[url] = Fate(reason, is_removed=True)
    return found


def _is_likely_move(connection: Connection, entry: Entry, target: str | None) -> bool:
    """It leads to a new document that nothing else redirects to, or it did so last time too."""
    was_document = select(documents.c.url).where(documents.c.url == target, is_published(documents))
    others = select(urls.c.url).where(
        urls.c.state == State.REDIRECTED, urls.c.detail == entry.detail, urls.c.url != entry.url
    )
    was_dead = select(dead_ends).where(dead_ends.c.url == entry.url)
    is_old, is_shared, lasts = (
        connection.execute(query.limit(1)).first() for query in (was_document, others, was_dead)
    )
    return bool(lasts) or not (is_old or is_shared)


def _hidden(
    connection: Connection, unseen: list[str], has_all_seeds: bool
) -> dict[str, tuple[Reason, bool]]:
    """What may have hidden each URL, and whether stored links show that it did."""
    gaps = dict(_gaps(connection))
    by_cap = select(urls.c.via).where(urls.c.state == State.WAITING, urls.c.via.is_not(None))
    cut_short = set(connection.execute(by_cap.distinct()).scalars())
    hidden: dict[str, tuple[Reason, bool]] = {}
    for row in _records(connection, unseen):
        is_cut_short = unpack(row.record)["referrer"] in cut_short
        if reason := gaps.get(host_key(row.url), Reason(Cause.MAX_PAGES) if is_cut_short else None):
            hidden[row.url] = reason, False
    starts = dict(_hindered(connection))
    if not has_all_seeds:
        old_seeds = select(readings.c.url).where(readings.c.root, ~_IS_SEEN)
        starts |= dict.fromkeys(connection.execute(old_seeds).scalars(), Reason(Cause.MAX_PAGES))
    return hidden | {url: (reason, True) for url, reason in _reach(connection, starts).items()}


def _records(connection: Connection, wanted: Iterable[str]) -> Iterator[Row[Any]]:
    for batch in batches(wanted, 8):  # each may hold many megabytes
        yield from connection.execute(select(documents).where(documents.c.url.in_(batch))).all()


def _hindered(connection: Connection) -> Iterator[tuple[str, Reason]]:
    """The URLs with stored links that this run could not read."""
    for entry in entries(connection, _WAS_READ, _IS_UNREAD | (urls.c.state == State.REDIRECTED)):
        fate = _fate_of_seen(connection, entry)
        if not fate.is_removed:
            yield entry.url, fate.reason


def _gaps(connection: Connection) -> Iterator[tuple[str, Reason]]:
    """The hosts with a page that was not read, to which a link may have moved."""
    child = urls.alias()
    has_links = exists().where(child.c.via == urls.c.url, child.c.state != State.PASSED)
    is_stale_list = (urls.c.source == "stale") & (_IS_LIST | has_links)
    is_new_failure = (urls.c.state == State.FAILED) & ~_WAS_DEAD
    is_page = ~urls.c.hops.contains(Hop.EMBED)
    for entry in entries(connection, is_page, is_stale_list | is_new_failure):
        reason = entry.reason or Reason(Cause.STALE, entry.detail or "")
        if hinders(reason) or Hop.NEXT_PAGE in entry.hops:
            for host in _hosts_served(connection, entry):
                yield host, Reason(reason.cause, f"at {entry.url}")
    is_list = _IS_LIST & (_IS_UNREAD | ((urls.c.state == State.REDIRECTED) & ~IS_GUESS))
    # This one is only a guess, which many sites answer with some page in every run.
    is_list &= ~urls.c.url.endswith("/sitemap.xml")
    for entry in entries(
        connection, is_page, is_list, urls.c.cause.is_distinct_from(Cause.MAX_DEPTH)
    ):
        ending = ending_of(connection, entry)
        found = Reason(Cause.REDIRECTS) if ending.is_temporary else ending.reason
        if found and hinders(found):
            yield host_key(entry.url), Reason(found.cause, f"at {entry.url}")
    has_changed = exists().where(
        changes.c.url == urls.c.url, ~is_published(changes), ~changes.c.is_new
    )
    for entry in entries(connection, _IS_LIST, has_changed, ~has_links):  # it may be a notice
        yield host_key(entry.url), Reason(Cause.EMPTY, f"no links are left at {entry.url}")


def _hosts_served(connection: Connection, entry: Entry) -> Iterator[str]:
    """A sitemap may lie on another host than the robots.txt that led to it."""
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
