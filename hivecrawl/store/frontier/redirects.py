"""The frontier of a run that is over, read for where each URL led."""

from collections.abc import Iterator, Mapping

from sqlalchemy import ColumnElement, Connection

from hivecrawl.core.limits import REDIRECTS
from hivecrawl.core.pages import GUESSED_LIST
from hivecrawl.core.policy.duplicates import Match
from hivecrawl.core.policy.http_rules import PERMANENT_REDIRECTS, is_success
from hivecrawl.core.policy.logins import Login
from hivecrawl.core.policy.removal import Destination
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.store.frontier.entries import Entry
from hivecrawl.store.frontier.unit_of_work import ENTRIES
from hivecrawl.store.schema import State, urls

# A sitemap that a manual might have had may redirect anywhere, and that says nothing of the site.
IS_GUESS = urls.c.hops == GUESSED_LIST


def entries(connection: Connection, *which: ColumnElement[bool]) -> Iterator[Entry]:
    query = ENTRIES.where(*which).order_by(urls.c.depth, urls.c.rank)
    return (Entry(*row) for row in connection.execute(query).all())


def find_entry(connection: Connection, url: str) -> Entry | None:
    return next(entries(connection, urls.c.url == url), None)


def destination_of(
    connection: Connection, start: Entry, rechecked: Mapping[str, Entry] = {}
) -> Destination:
    """Follow an entry's redirects to their end.

    `rechecked` has the answers of the URLs that were only asked for at the end of the run.
    """
    entry: Entry | None = start
    is_temporary = False
    for _ in range(REDIRECTS + 1):
        if entry is None:
            break
        if entry.state != State.REDIRECTED:
            reason = entry.reason or (None if entry.holder else Reason(Cause.TYPE))
            return Destination(
                entry.url,
                reason,
                is_redirected=entry is not start,
                is_temporary=is_temporary,
                holder=entry.holder,
                asks_to_sign_in=entry.login == Login.ASKS,
                is_canonical_copy=entry.duplicate_match == Match.CANONICAL,
            )
        status, target = entry.status or 0, entry.redirects_to or ""  # a success is a meta refresh
        is_temporary |= not (status in PERMANENT_REDIRECTS or is_success(status))
        entry = find_entry(connection, target)
        if entry is None or entry.state in (State.WAITING, State.PASSED):
            entry = rechecked.get(target, entry)
    return Destination(start.url, Reason(Cause.REDIRECTS, "they lead nowhere"), True)
