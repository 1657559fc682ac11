"""A run in figures."""

from sqlalchemy import ColumnElement, Connection, func, select

from hivecrawl.core.pages import Hop
from hivecrawl.core.reasons import Rule, advice_for, describe
from hivecrawl.core.summary import Tally
from hivecrawl.core.urls.parts import split
from hivecrawl.store.database import crawl_row
from hivecrawl.store.schema import State, urls

_EXAMPLES = 5
_STILL_SAVED = (Rule.NOINDEX, Rule.EMPTY, Rule.NEEDS_SCRIPTS)


def count(connection: Connection) -> Tally:
    crawl = crawl_row(connection)
    tally = Tally(taken=crawl.taken, seeds_unread=not crawl.seeds_done, failure=crawl.failure)
    tally.is_unpublished = crawl.published < crawl.run
    has_assets = crawl.terms.get("shape", {}).get("assets", "none") != "none"
    kinds = (urls.c.state, urls.c.rule, urls.c.source)
    groups = select(*kinds, func.count()).group_by(*kinds).order_by(func.count().desc())
    for state, rule, source, number in connection.execute(groups):
        if source and state != State.FAILED:
            tally.sources[source] = tally.sources.get(source, 0) + number
        if has_assets and (state == State.SAVED or rule in _STILL_SAVED):
            tally.files += number
        if state == State.WRITTEN:
            tally.documents += number
        elif state == State.WAITING:
            tally.waiting += number
        elif rule == Rule.MAX_DEPTH:
            tally.too_deep += number
        elif rule:
            by_rule = tally.failures if state == State.FAILED else tally.skips
            by_rule[rule] = by_rule.get(rule, 0) + number
    if tally.failures:
        tally.failure_examples = _examples(connection, urls.c.state == State.FAILED)
    if "stale" in tally.sources:
        tally.stale_examples = _examples(connection, urls.c.source == "stale")
    if not tally.documents:
        tally.first_setback = _first_setback(connection)
    if Rule.SCOPE in tally.skips:
        embedded = (urls.c.rule == Rule.SCOPE) & urls.c.hops.endswith(Hop.EMBED)
        found = connection.execute(select(urls.c.url).where(embedded)).scalars()
        tally.asset_hosts = sorted({split(url).authority for url in found} - {""})
    return tally


def _first_setback(connection: Connection) -> str | None:
    query = select(urls).where(urls.c.rule.is_not(None)).order_by(urls.c.depth, urls.c.rank)
    row = connection.execute(query.limit(1)).first()
    if row is None:
        return None
    told = (f"{row.url}: {describe(row.rule, row.detail)}", advice_for(row.rule, row.url))
    return "; ".join(filter(None, told))


def _examples(connection: Connection, which: ColumnElement[bool]) -> list[str]:
    query = select(urls).where(which).order_by(urls.c.depth, urls.c.rank).limit(_EXAMPLES)
    return [
        f"{row.url}: {describe(row.rule, row.detail) if row.rule else row.detail}"
        for row in connection.execute(query)
    ]
