"""Stored responses, and what was read from them."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields, replace
from math import inf
from typing import Any

from sqlalchemy import Connection, Row, bindparam, case, delete, exists, insert, null, select

from hivecrawl.core import limits, weights
from hivecrawl.core.pages import Alternate, Hop, Link, Page
from hivecrawl.core.policy.http_rules import is_failure
from hivecrawl.core.policy.removal import BLANKS
from hivecrawl.core.policy.scope import is_seed
from hivecrawl.core.reasons import Cause
from hivecrawl.core.visits import HeaderPairs, HttpResponse, Stored, Visit
from hivecrawl.store.database import batches, if_small
from hivecrawl.store.frontier.entries import state_after
from hivecrawl.store.publishing import Run, is_published
from hivecrawl.store.schema import State, crawl, pack, readings, repack, responses, unpack, urls

_OUTLINE_CHARACTERS = 1000
_REWRITTEN_BYTES = 4 * limits.MIB
_PAGE_FIELDS = [field.name for field in fields(Page) if field.name != "body"]
_HOPS = {hop.value: hop for hop in Hop}
_IS_WITHHELD = exists().where(
    readings.c.url == responses.c.url, readings.c.withheld, is_published(readings)
)
_SERVED = (responses.c.kind != "made") & is_published(responses) & ~_IS_WITHHELD
_AS_READ = (
    select(responses)
    .join(readings, (readings.c.url == responses.c.url) & (readings.c.kind == responses.c.kind))
    .where(readings.c.url == bindparam("url"), ~readings.c.withheld)
    .where(is_published(readings), is_published(responses))
)
_HEAD = [column for column in responses.c if column.name != "body"]


def kind_of(response: HttpResponse) -> str:
    if response.kept_as:
        return response.kept_as
    if is_failure(response):
        return "failure"
    return "good" if response.status in (200, 203) and response.whole else "other"


def _pairs(stored: list[list[str]]) -> HeaderPairs:
    return [(name, value) for name, value in stored]


def _response(row: Row[*tuple[Any, ...]]) -> HttpResponse:
    body = zlib.decompress(row.body) if row.body else b""
    headers, sent = _pairs(row.headers), _pairs(row.request_headers)
    response = HttpResponse(row.status, headers, body, row.fetched_at, sent, row.whole)
    return response._replace(kept_as=row.kind) if row.kind in ("made", "absent") else response


def _packed_page_of(visit: Visit) -> bytes | None:
    if visit.has_stored_page and visit.stored and visit.stored.packed_page:
        return visit.stored.packed_page
    return pack({name: getattr(visit.page, name) for name in _PAGE_FIELDS}) if visit.page else None


def _unpack_page(blob: bytes) -> Page:
    page = Page(**{name: value for name, value in unpack(blob).items() if name in _PAGE_FIELDS})
    page.links = [Link(url, _HOPS[hop], in_content) for url, hop, in_content in page.links]
    page.alternates = list(map(Alternate._make, page.alternates))
    return page


def load(
    connection: Connection, wanted: Iterable[str], reader: str | None, room: float = inf
) -> dict[str, Stored]:
    """What is known of each URL. A reading is reused only if the same `reader` made it.

    What does not fit in `room` bytes comes as an outline.
    """
    reusable = (readings.c.reader == reader) & readings.c.reading.is_not(None)
    heads = select(
        *_HEAD,
        *readings.c["checked_at", "stale", "credentials", "lastmod"],
        if_small(readings.c.links).label("links"),
        reusable.label("is_reading"),
        null().label("body"),
    ).join(readings, (readings.c.url == responses.c.url) & (readings.c.kind == responses.c.kind))
    heads = heads.where(is_published(readings), is_published(responses))
    blob = case((reusable, readings.c.reading), else_=responses.c.body)
    small = case((reusable, if_small(readings.c.reading)), else_=if_small(responses.c.body))
    query, found = heads.add_columns(small.label("blob")), {}
    for batch in batches(wanted):
        for row in connection.execute(query.where(readings.c.url.in_(batch))).all():
            if row.blob is None:
                alone = heads.add_columns(blob.label("blob")).where(readings.c.url == row.url)
                row = connection.execute(alone).first() or row
            stored = _stored(row)
            if (weight := weights.of_stored(stored)) > room:
                stored = _outline(stored)._replace(left_out=weight)
            else:
                room -= weight
            found[row.url] = stored
    return found


def any_with_credentials(connection: Connection) -> bool:
    """Whether the last run sent credentials for any page that is stored."""
    first_run = select(crawl.c.first_run).scalar_subquery()
    signed_in = exists().where(readings.c.credentials != "", readings.c.run >= first_run)
    return bool(connection.execute(select(signed_in)).scalar())


def _stored(row: Row[*tuple[Any, ...]]) -> Stored:
    response, page = _response(row), None
    if row.blob and row.is_reading:
        page = _unpack_page(row.blob)
    elif row.blob:
        response = response._replace(body=zlib.decompress(row.blob))
    return Stored(
        response,
        page,
        row.checked_at,
        row.stale,
        row.credentials,
        lastmod=row.lastmod,
        packed_page=row.blob if page else b"",
        packed_links=row.links or b"",
    )


def _outline(stored: Stored) -> Stored:
    """Cut it down to what decides whether to ask the server, and how."""
    if page := stored.page:
        markdown, links = page.markdown[:_OUTLINE_CHARACTERS], page.links[:1]
        page = replace(page, markdown=markdown, plain_text="", links=links, lastmods={})
    response = stored.response._replace(body=b"")
    return stored._replace(response=response, page=page, packed_page=b"", packed_links=b"")


def save_responses(
    connection: Connection, run: Run, to_save: Iterable[tuple[str, HttpResponse]]
) -> None:
    by_kind: dict[str, dict[str, HttpResponse]] = {}
    for url, response in to_save:
        by_kind.setdefault(kind_of(response), {})[url] = response
    for kind, by_url in by_kind.items():
        for batch in batches(by_url):
            replaced = (responses.c.kind == kind) & responses.c.url.in_(batch)
            connection.execute(delete(responses).where(replaced, run.may_replace(responses)))
            rows = [
                {
                    name: value
                    for name, value in by_url[url]._asdict().items()
                    if name in responses.c
                }
                | {"url": url, "kind": kind, "run": run.number}
                | {"body": zlib.compress(by_url[url].body, 1)}
                for url in batch
            ]
            connection.execute(insert(responses), rows)


def save_visits(
    connection: Connection,
    run: Run,
    visits: list[Visit],
    reader: str,
    credentials_for: Callable[[str], str],
    now: float,
) -> None:
    to_save, known, fetched_bytes = [], {}, 0
    for visit in visits:
        url, response, stored = visit.url, visit.response, visit.stored
        if visit.other_response:
            to_save.append((url, visit.other_response))
        if response is None:
            continue
        is_in_doubt = visit.reason and visit.reason.leaves_doubt
        if visit.reason and visit.reason.cause == Cause.SAYS_GONE:
            response = response._replace(kept_as="absent")
        if visit.source == "network":
            response = response._replace(kept_as="failure") if is_in_doubt else response
            is_stored = stored and stored.response == response._replace(body=b"")
            if not (is_stored and visit.has_stored_page):
                to_save.append((url, response))
        elif stored and response != stored.response:
            body = find(connection, url, kind_of(stored.response)).body
            to_save.append((url, response._replace(body=body)))
            if (fetched_bytes := fetched_bytes + len(body)) > _REWRITTEN_BYTES:
                # Save them now: the batch's size in memory does not count these bodies.
                save_responses(connection, run, to_save)
                to_save, fetched_bytes = [], 0
        if not is_in_doubt:
            kept = stored if visit.source in ("cache", "stale") else None
            known[url] = {
                "url": url,
                "run": run.number,
                "credentials": kept.credentials if kept else credentials_for(url),
                "kind": kind_of(response),
                "checked_at": kept.checked_at if kept else now,
                "lastmod": (None if kept else visit.lastmod) or (stored and stored.lastmod),
                "stale": visit.is_stale,
                "withheld": visit.is_withheld,
                "is_file": state_after(visit) == State.SAVED and Hop.EMBED not in visit.hops,
                "root": visit.referrer is None,
                "reader": reader,
                "links": repack(
                    _links_to_keep(connection, visit), stored.packed_links if stored else None
                ),
                "reading": _packed_page_of(visit),
            }
    save_responses(connection, run, to_save)
    for batch in batches(known):
        replaced = readings.c.url.in_(batch) & run.may_replace(readings)
        connection.execute(delete(readings).where(replaced))
        connection.execute(insert(readings), [known[url] for url in batch])


def forget(connection: Connection, run: Run, unwanted: Iterable[str]) -> None:
    """Drop what this run stored for these URLs."""
    for batch in batches(unwanted):
        for table in (readings, responses):
            stored_now = table.c.url.in_(batch) & (table.c.run == run.number)
            connection.execute(delete(table).where(stored_now))


def _links_to_keep(connection: Connection, visit: Visit) -> list[str]:
    """The visit's links, and the earlier ones too if it does not show that they are gone.

    A redirect, a blank page and a missing seed do not.
    """
    links = [outlink.url for outlink in visit.outlinks]
    is_blank = visit.reason and visit.reason.cause in BLANKS
    if visit.redirect or is_blank or (is_seed(visit.hops) and not visit.page):
        links += links_of(connection, visit.url)
    return list(dict.fromkeys(links))


def every_response(connection: Connection) -> Iterator[tuple[str, str, HttpResponse]]:
    """Every answer that a server gave, as (URL, kind, answer), one at a time."""
    query = select(responses).where(_SERVED).order_by(responses.c.url, responses.c.kind)
    for row in connection.execute(query, execution_options={"yield_per": 1}):
        yield row.url, row.kind, _response(row)


def crawled_heads(connection: Connection) -> Iterator[tuple[str, bool, str, HttpResponse]]:
    """(URL, whether this run visited it, kind, answer without body), less robots.txt files."""
    visited = exists().where(
        urls.c.url == responses.c.url, urls.c.state.not_in([State.WAITING, State.PASSED])
    )
    was_read = exists().where(readings.c.url == responses.c.url, is_published(readings))
    query = select(*_HEAD, null().label("body"), visited.label("visited")).where(visited | was_read)
    in_order = query.where(_SERVED).order_by(responses.c.url)
    for row in connection.execute(in_order, execution_options={"yield_per": 200}):
        yield row.url, row.visited, row.kind, _response(row)


def find(connection: Connection, url: str, kind: str) -> HttpResponse:
    query = select(responses).where(responses.c.url == url, responses.c.kind == kind)
    return _response(connection.execute(query.where(is_published(responses))).one())


def last_response(connection: Connection, url: str) -> HttpResponse | None:
    """The newest answer that a server gave, also in a run that is not published."""
    query = select(responses).where(responses.c.url == url, responses.c.kind != "made")
    row = connection.execute(query.order_by(responses.c.fetched_at.desc()).limit(1)).first()
    return _response(row) if row else None


def last_page(connection: Connection, url: str) -> Page | None:
    query = select(readings.c.reading).where(readings.c.url == url).order_by(readings.c.run.desc())
    blob = connection.execute(query.limit(1)).scalar()
    return _unpack_page(blob) if blob else None


def robots_urls(connection: Connection) -> Iterable[str]:
    query = select(responses.c.url).where(responses.c.url.endswith("/robots.txt"))
    return connection.execute(query).scalars()


def as_read(connection: Connection, url: str) -> HttpResponse | None:
    """The answer or rendering that the URL's document was made of, unless that is withheld."""
    row = connection.execute(_AS_READ, {"url": url}).first()
    return _response(row) if row else None


def is_any_withheld(connection: Connection) -> bool:
    return bool(connection.scalar(select(exists().where(readings.c.withheld))))


def links_of(connection: Connection, url: str) -> list[str]:
    query = select(readings.c.links).where(readings.c.url == url, is_published(readings))
    blob = connection.execute(query).scalar()
    return list(unpack(blob)) if blob else []
