"""Settle visits: each one's document, links and done mark, in one transaction."""

from dataclasses import dataclass, field, replace
from typing import Any

from sqlalchemy import Connection, Row

from hivecrawl.core.links import costs_depth
from hivecrawl.core.options import Options
from hivecrawl.core.reasons import Reason, Rule, printable
from hivecrawl.core.records import Document, Hop
from hivecrawl.core.traps import waits_until_last
from hivecrawl.core.visits import Lead, Visit
from hivecrawl.store import documents
from hivecrawl.store.entries import Entry, state_after
from hivecrawl.store.ledger import Ledger
from hivecrawl.store.schema import State

# A link's URL, refusal and lateness, and the least depth at which it was admitted.
Admitted = dict[tuple[str, Rule | None, bool], int]


@dataclass
class Settlement:
    taken: int
    visits: list[Visit] = field(default_factory=list)
    placed: dict[int, Document] = field(default_factory=dict)
    admitted: Admitted = field(default_factory=dict)


def settle(
    connection: Connection,
    ledger: Ledger,
    crawl: Row[Any],
    visits: list[Visit],
    options: Options,
    known: Admitted,
) -> Settlement:
    """`known` holds links admitted before, such as a site's menu, which need no second look."""
    done = Settlement(crawl.taken)
    ledger.load(visit.ticket.url for visit in visits)
    hashes = [visit.document.content_hash for visit in visits if visit.document]
    holders = documents.holders(connection, crawl.run, hashes)
    leads: list[tuple[Lead, Entry]] = []
    for visit in visits:
        entry = ledger.get(visit.ticket.url)
        if entry is None or entry.state != State.WAITING:
            continue  # another node settled it while this one was paused
        if options.max_pages is not None and done.taken >= options.max_pages:
            break
        _mark(entry, visit, holders)
        ledger.put(entry)
        done.visits.append(visit)
        is_file = options.assets != "none" and visit.reading and visit.reading.kind != "list"
        done.taken += bool(entry.state == State.WRITTEN or is_file)
        if entry.state == State.WRITTEN and visit.document:
            document = replace(visit.document, depth=entry.depth, referrer=entry.referrer)
            done.placed[done.taken] = document
        leads += [(lead, entry) for lead in visit.leads if _is_news(lead, entry, known, done)]
    ledger.load(lead.url for lead, _ in leads)
    for lead, entry in leads:
        ledger.admit(lead, entry)
    return done


def _mark(entry: Entry, visit: Visit, holders: dict[str, str]) -> None:
    entry.mark(state_after(visit), visit.reason)
    entry.source = visit.source if visit.answer else None
    if visit.document and not visit.reason:
        holder = holders.setdefault(visit.document.content_hash, entry.url)
        if holder != entry.url:
            entry.mark(State.SKIPPED, Reason(Rule.DUPLICATE, f"the same content as {holder}"))
    if entry.state == State.REDIRECTED and visit.redirect:
        entry.detail = visit.redirect.url
    elif visit.failure and not entry.rule:
        entry.detail = printable(str(visit.failure))


def _is_news(lead: Lead, parent: Entry, known: Admitted, done: Settlement) -> bool:
    key = (lead.url, lead.refusal.rule if lead.refusal else None, waits_until_last(lead.hops))
    depth = parent.depth + costs_depth(lead.hops)
    least = done.admitted.get(key, known.get(key))
    if least is not None and least <= depth:
        return lead.hop == Hop.REDIRECT
    done.admitted[key] = depth
    return True
