"""Find out whether a run with credentials was signed in to its end. See core/policy/logins.py."""

from collections.abc import Callable, Container, Iterable, Mapping

from sqlalchemy import Connection, exists, select, update

from hivecrawl.core.pages import Hop
from hivecrawl.core.policy.logins import Login, expiry
from hivecrawl.core.reasons import ABSENCES
from hivecrawl.core.urls.parts import split
from hivecrawl.store.database import crawl_row
from hivecrawl.store.frontier.entries import Entry
from hivecrawl.store.frontier.redirects import destination_of, entries
from hivecrawl.store.publishing import is_published
from hivecrawl.store.schema import State, crawl, documents, readings, urls

_WAS_DOCUMENT = exists().where(documents.c.url == urls.c.url, is_published(documents))
_WAS_STALE = exists().where(readings.c.url == urls.c.url, readings.c.stale, is_published(readings))


def sign_out_pages(connection: Connection) -> dict[str, str]:
    """By origin, the first page of this run that offered to sign out."""
    return _first_by_origin(connection, Login.OFFERS_SIGN_OUT)


def pages_to_check(connection: Connection, unwritten: Iterable[str]) -> list[str]:
    """A page that offered to sign out, for each origin that may have stopped knowing us.

    `unwritten` are the earlier documents that this run did not write.
    """
    known = crawl_row(connection).sign_out_pages | sign_out_pages(connection)
    if not known:
        return []
    in_doubt = {split(url).origin for url in unwritten}
    in_doubt.update(_first_by_origin(connection, Login.LACKS_SIGN_OUT, Login.ASKS))
    return [url for origin, url in known.items() if origin in in_doubt]


def expired(
    connection: Connection,
    rechecked: Mapping[str, Entry],
    has_credentials: Callable[[str], bool],
    were_dead: Container[str],
) -> str | None:
    """The evidence that a session has expired, or None."""
    may_ask = (urls.c.login == Login.ASKS) | (urls.c.state == State.REDIRECTED)
    earlier = [*entries(connection, may_ask, _WAS_DOCUMENT, ~_WAS_STALE)]
    earlier += (entry for entry in rechecked.values() if _was_document(connection, entry.url))
    forms: dict[str, dict[str, None]] = {}
    for entry in earlier:
        is_new = has_credentials(entry.url) and entry.url not in were_dead
        if is_new and destination_of(connection, entry, rechecked).asks_to_sign_in:
            forms.setdefault(split(entry.url).origin, {})[entry.url] = None
    checks = (entry for entry in rechecked.values() if entry.hops == Hop.SESSION_CHECK)
    by_origin = {split(check.url).origin: check for check in checks}
    for origin in sorted(forms.keys() | by_origin.keys()):
        check = by_origin.get(origin)
        offers = _still_offers(connection, check) if check else None
        if evidence := expiry([*forms.get(origin, ())], check.url if check else None, offers):
            return evidence
    return None


def remember(connection: Connection, has_credentials: Callable[[str], bool], forgets: bool) -> None:
    """Store a good run's sign-out pages. It `forgets` earlier ones after an accepted expiry."""
    earlier = {} if forgets else crawl_row(connection).sign_out_pages
    known = {origin: url for origin, url in earlier.items() if has_credentials(url)}
    connection.execute(update(crawl).values(sign_out_pages=known | sign_out_pages(connection)))


def _still_offers(connection: Connection, check: Entry) -> bool | None:
    if check.login or check.state == State.REDIRECTED or check.cause in ABSENCES:
        return check.login == Login.OFFERS_SIGN_OUT
    origin = split(check.url).origin  # the check failed, so only the run's own pages can tell
    is_lacking = origin in _first_by_origin(connection, Login.LACKS_SIGN_OUT)
    return False if is_lacking and origin not in sign_out_pages(connection) else None


def _was_document(connection: Connection, url: str) -> bool:
    query = select(documents.c.url).where(documents.c.url == url, is_published(documents))
    return connection.execute(query).first() is not None


def _first_by_origin(connection: Connection, *shown: Login) -> dict[str, str]:
    query = select(urls.c.url).where(urls.c.login.in_(shown)).order_by(urls.c.depth, urls.c.rank)
    found: dict[str, str] = {}
    for url in connection.execute(query).scalars():
        found.setdefault(split(url).origin, url)
    return found
