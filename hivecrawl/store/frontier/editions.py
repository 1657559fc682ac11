"""Keep a crawl to one edition of each manual. Visits arrive in order, so every run agrees."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import asdict

from sqlalchemy import Connection, delete, insert, select, tuple_

from hivecrawl.core.options.model import Options
from hivecrawl.core.policy.editions import Editions
from hivecrawl.core.policy.link_rules import LinkContext, LinkRules, Stage, rules_in
from hivecrawl.core.policy.links import stored_link
from hivecrawl.core.policy.scope import is_seed
from hivecrawl.core.reasons import Cause, Reason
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
    """The names of the editions that were skipped or only seen, such as "version 1.0"."""
    skipped = select(urls.c.detail).where(urls.c.cause == Cause.EDITION).distinct()
    found = set(connection.execute(skipped).scalars())
    for known in connection.execute(select(editions.c.known)).scalars():
        found.update(known["others"].values(), known["unprefixed"].values())
    return sorted(found)


def judge(connection: Connection, unit: UnitOfWork, visits: list[Visit], options: Options) -> None:
    """Learn from the visits, and skip the pages, links and waiting URLs of other editions."""
    rules = LinkRules(options, rules_in(Stage.EDITIONS))
    sites = load(connection, {split(visit.url).origin for visit in visits})
    before = deepcopy(sites)
    for visit in visits:
        origin = split(visit.url).origin
        site = sites.setdefault(origin, Editions())
        known = set(site.others)
        _learn_and_refuse(visit, site, rules, options)
        for folder in site.others.keys() - known:
            context = LinkContext(options, other_edition=site.refusal)
            _skip_waiting(connection, unit, visit, origin + folder, rules, context)
    for origin, site in sites.items():
        if site != before.get(origin, Editions()):
            connection.execute(delete(editions).where(editions.c.origin == origin))
            connection.execute(insert(editions).values(origin=origin, known=asdict(site)))


def _learn_and_refuse(visit: Visit, site: Editions, rules: LinkRules, options: Options) -> None:
    page, root = visit.page, f"{split(visit.url).origin}/"
    translations: dict[str, Reason] = {}
    if page and page.kind == "page" and not visit.redirect:
        if found := site.learn_from(page, is_seed(visit.hops)):
            link = stored_link(visit.url, visit.hops)
            rules.apply([link], LinkContext(options, other_edition=lambda url: found))
            visit.reason = link.refusal or visit.reason
        translations = site.translations(page)

    def other_edition(url: str) -> Reason | None:
        return (site.refusal(url) if url.startswith(root) else None) or translations.get(url)

    if site.others or translations:
        rules.apply(visit.outlinks, LinkContext(options, visit, other_edition=other_edition))


def _skip_waiting(
    connection: Connection,
    unit: UnitOfWork,
    after: Visit,
    folder: str,
    rules: LinkRules,
    context: LinkContext,
) -> None:
    """Skip the URLs that were queued before their folder was known to be another edition."""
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
        if refusal := next(rules.refusals(stored_link(entry.url, entry.hops), context), None):
            entry.mark(State.PASSED, refusal)
            unit.put(entry)
