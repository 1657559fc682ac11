"""Commit visits: each one's document, links and done mark, in one transaction."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from sqlalchemy import Connection

from hivecrawl.core.options.model import Options
from hivecrawl.core.pages import Hop, Record
from hivecrawl.core.policy.actions import is_embedded
from hivecrawl.core.policy.duplicates import sighting_in
from hivecrawl.core.policy.links import costs_depth
from hivecrawl.core.policy.logins import login_shown
from hivecrawl.core.policy.manuals import is_guessed_list
from hivecrawl.core.policy.scope import is_seed
from hivecrawl.core.policy.traps import waits_until_last
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.text import safe_line
from hivecrawl.core.urls.parts import host_key
from hivecrawl.core.visits import Outlink, Visit
from hivecrawl.store import documents
from hivecrawl.store.frontier import duplicates, markdown_alternates, rechecks
from hivecrawl.store.frontier.duplicates import Originals
from hivecrawl.store.frontier.entries import FIRST, Entry, is_part, is_recheck, state_after
from hivecrawl.store.frontier.unit_of_work import UnitOfWork
from hivecrawl.store.frontier.url_patterns import UrlPatterns
from hivecrawl.store.locks import lock_contents
from hivecrawl.store.publishing import Run
from hivecrawl.store.schema import State

# By a link's URL, refusal, lateness and whether it is a part of its page: its least depth so far.
Admitted = dict[tuple[str, Cause | None, bool, bool], int]

_PAST_THE_CAP = Reason(Cause.MAX_PAGES, "it is saved as a part of a page, but is no document")


@dataclass
class Commit:
    taken: int
    visits: list[Visit] = field(default_factory=list)
    placed: dict[int, Record] = field(default_factory=dict)
    admitted: Admitted = field(default_factory=dict)
    soft_errors: set[str] = field(default_factory=set)  # URLs whose answer is not to be kept
    withdrawn: list[str] = field(default_factory=list)  # those of them that were written


def commit(
    connection: Connection,
    unit: UnitOfWork,
    originals: Originals,
    run: Run,
    done: Commit,
    visits: list[Visit],
    options: Options,
    has_credentials: Callable[[str], bool],
) -> None:
    short = {seen.hash for seen in map(sighting_in, visits) if seen}
    lock_contents(connection, short)  # or two nodes might each see too few sightings
    unit.load(visit.url for visit in visits)
    hashes = [visit.document.content_hash for visit in visits if visit.document]
    holders, earlier = documents.holders(connection, run, hashes)
    soft_errors = duplicates.soft_errors(connection, short - earlier.keys())
    _take_back(unit, soft_errors, holders, done, options)
    shapes = UrlPatterns(connection, visits, options)
    for visit in visits:
        entry = unit.get(visit.url)
        if entry is None or entry.state != State.WAITING:
            continue  # another node committed it while this one was paused
        is_full = options.max_pages is not None and done.taken >= options.max_pages
        if is_full and entry.level != FIRST:
            continue
        if shapes.sets_aside(visit, entry, unit):
            continue
        if visit.is_retried_later:
            unit.retry_later(entry)
            continue
        _mark(entry, visit)
        entry.login = login_shown(visit, has_credentials(visit.url))
        if is_recheck(entry.hops):
            rechecks.note_answer(connection, unit, entry, visit, soft_errors)
            done.visits.append(visit)
            continue
        if is_full and entry.state == State.WRITTEN:
            entry.mark(State.SKIPPED, _PAST_THE_CAP)
        if entry.state == State.WRITTEN and visit.document:
            record = replace(visit.document, depth=entry.depth, referrer=entry.referrer).record()
            content = visit.document.content_hash
            if content in soft_errors:
                entry.mark(State.FAILED, duplicates.repeated(soft_errors[content]))
                done.soft_errors.add(entry.url)
            elif content not in holders and _keeps_its_url(earlier.get(content), entry, unit):
                entry.mark_duplicate(earlier[content])
                duplicates.reserve(connection, record, earlier[content])
            elif holders.get(content, entry.url) != entry.url:
                entry.mark_duplicate(holders[content])
            elif original := originals.holder_of(visit.document):
                entry.mark_copy(original)
            elif _may_be_twin(entry, options) and (twin := originals.twin_of(visit.document)):
                entry.mark(State.SKIPPED, Reason(Cause.MANUAL_VIEW, f"a twin of {twin}"))
            else:
                holders[content] = entry.url
                originals.add(visit.document)
                done.placed[done.taken + 1] = record
        unit.put(entry)
        shapes.note(visit, entry, unit)
        if options.preset == "docs":
            markdown_alternates.judge_links(unit, visit, options)
        done.visits.append(visit)
        is_file = options.assets != "none" and visit.page and visit.page.kind != "list"
        is_free = is_full or is_embedded(visit.hops)
        done.taken += bool(entry.state == State.WRITTEN or (is_file and not is_free))
    shapes.write()


def admit_links(
    unit: UnitOfWork, done: Commit, held: set[Visit], arrivals: list[Visit], known: Admitted
) -> None:
    """Of the visits that have committed, and of those that are `held` for their site's template.

    A held page leads to no other host yet, whose records could then come before its own.
    `known` holds links admitted before, such as a site's menu, which need no second look.
    """
    sources = held.union(done.visits)
    unit.load(visit.url for visit in held)
    outlinks = [
        (outlink, entry)
        for visit in dict.fromkeys([*arrivals, *done.visits])
        if visit in sources and (entry := unit.get(visit.url)) and not is_recheck(entry.hops)
        for outlink in visit.outlinks
        if (visit not in held or visit.queue in ("", host_key(outlink.url)))
        and _is_news(outlink, entry, known, done)
    ]
    unit.load(outlink.url for outlink, _ in outlinks)
    for outlink, entry in outlinks:
        unit.admit(outlink, entry)


def _mark(entry: Entry, visit: Visit) -> None:
    entry.mark(state_after(visit), visit.reason)
    if entry.state == State.FAILED and is_guessed_list(visit.hops):
        entry.mark(State.SKIPPED, Reason(Cause.NO_LIST, str(visit.reason)))
    entry.source = visit.source if visit.response else None
    entry.status = visit.response.status if visit.response else None
    if entry.state == State.REDIRECTED and visit.redirect:
        entry.detail = visit.redirect.url
    elif visit.failure and not entry.cause:
        entry.detail = safe_line(str(visit.failure))


def _may_be_twin(entry: Entry, options: Options) -> bool:
    return options.preset == "docs" and not (is_seed(entry.hops) or options.is_in_focus(entry.url))


def _keeps_its_url(holder: str | None, copy: Entry, unit: UnitOfWork) -> bool:
    """Hosts race each other, so content stays with its last holder while that may yet come."""
    if holder is None or host_key(holder) == host_key(copy.url):
        return False
    entry = unit.get(holder)
    return entry is None or entry.state in (State.WAITING, State.PASSED)


def _take_back(
    unit: UnitOfWork,
    soft_errors: dict[str, list[str]],
    holders: dict[str, str],
    done: Commit,
    options: Options,
) -> None:
    """The first copies of a stand-in may have committed before there were enough to tell."""
    for content in soft_errors.keys() & holders.keys():
        unit.load(soft_errors[content])
        for entry in filter(None, map(unit.get, set(soft_errors[content]))):
            is_written = entry.state == State.WRITTEN
            if entry.holder == holders[content] and (options.project or not is_written):
                entry.mark(State.FAILED, duplicates.repeated(soft_errors[content]))
                unit.put(entry)
                done.soft_errors.add(entry.url)
                done.withdrawn += [entry.url] * is_written


def _is_news(outlink: Outlink, parent: Entry, known: Admitted, done: Commit) -> bool:
    key = (
        outlink.url,
        outlink.refusal.cause if outlink.refusal else None,
        waits_until_last(outlink.hops),
        is_part(outlink.hops),
    )
    depth = parent.depth + costs_depth(outlink.hops)
    least = done.admitted.get(key, known.get(key))
    if least is not None and least <= depth:
        return outlink.hop == Hop.REDIRECT
    done.admitted[key] = depth
    return True
