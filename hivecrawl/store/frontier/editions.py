"""Keep a crawl to one edition of each manual. Visits arrive in order, so every run agrees."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import asdict

from sqlalchemy import Connection, delete, insert, select, tuple_

from hivecrawl.core.options.model import Options
from hivecrawl.core.pages import Hop
from hivecrawl.core.policy.editions import Editions
from hivecrawl.core.policy.scope import is_seed
from hivecrawl.core.reasons import Cause
from hivecrawl.core.urls.parts import split
from hivecrawl.core.visits import Visit
from hivecrawl.store.database import batches
from hivecrawl.store.frontier.unit_of_work import UnitOfWork
from hivecrawl.store.schema import State, editions, urls


def load(connection: Connection, origins: Iterable[str]) -> dict[str, Editions]:
    found: dict[str, Editions] = {}
    for batch in batches(origins):
        rows = connection.execute(select(editions).where(editions.c.origin.in_(batch)))
        found |= {row.origin: Editions(**row.known) for row in rows}
    return found


def names_of_others(connection: Connection) -> list[str]:
    """Such as "version 1.0", also for those that a page only named."""
    skipped = select(urls.c.detail).where(urls.c.cause == Cause.EDITION).distinct()
    found = set(connection.execute(skipped).scalars())
    for known in connection.execute(select(editions.c.known)).scalars():
        found.update(known["others"].values(), known["unprefixed"].values())
    return sorted(found)


def judge(connection: Connection, unit: UnitOfWork, visits: list[Visit], options: Options) -> None:
    """Give a reason to the pages and links of other editions."""
    sites = load(connection, {split(visit.url).origin for visit in visits})
    before = deepcopy(sites)
    for visit in visits:
        origin = split(visit.url).origin
        site = sites.setdefault(origin, Editions())
        known = set(site.others)
        _judge_visit(visit, site, options)
        for folder in site.others.keys() - known:
            _pass_over(connection, unit, visit, origin + folder, site, options)
    for origin, site in sites.items():
        if site != before.get(origin, Editions()):
            connection.execute(delete(editions).where(editions.c.origin == origin))
            connection.execute(insert(editions).values(origin=origin, known=asdict(site)))


def _judge_visit(visit: Visit, site: Editions, options: Options) -> None:
    page, origin, translations = visit.page, split(visit.url).origin, {}
    if page and page.kind == "page" and not visit.redirect:
        refusal = site.judge(page, is_seed(visit.hops))
        if refusal and not _is_wanted(visit.url, visit.hops, options):
            visit.reason = refusal
        translations = site.translations(page)
    for link in visit.outlinks if site.others or translations else ():
        if not link.refusal:
            is_here = link.url.startswith(f"{origin}/")
            refusal = (site.refusal(link.url) if is_here else None) or translations.get(link.url)
            if refusal and not _is_wanted(link.url, link.hops, options):
                link.refusal = refusal


def _is_wanted(url: str, hops: str, options: Options) -> bool:
    return is_seed(hops) or Hop.EMBED in hops or options.is_in_focus(url)


def _pass_over(
    connection: Connection,
    unit: UnitOfWork,
    after: Visit,
    folder: str,
    site: Editions,
    options: Options,
) -> None:
    """Save the requests for what was queued before the folder was known as another edition."""
    is_later = tuple_(urls.c.level, urls.c.rank) > (after.level, after.rank)
    query = select(urls.c.url).where(
        urls.c.state == State.WAITING,
        urls.c.queue == after.queue,
        is_later,
        urls.c.url.startswith(folder, autoescape=True),
    )
    waiting = connection.execute(query).scalars().all()
    unit.load(waiting)
    for entry in filter(None, map(unit.get, waiting)):
        refusal = site.refusal(entry.url)
        if refusal and not _is_wanted(entry.url, entry.hops, options):
            entry.mark(State.PASSED, refusal)
            unit.put(entry)
