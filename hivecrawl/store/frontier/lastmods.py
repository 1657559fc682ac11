"""The dates that this run's sitemaps give. See core/policy/lastmod.py."""

from sqlalchemy import Connection, bindparam, func, insert, select

from hivecrawl.core.limits import URL_LENGTH
from hivecrawl.core.options.model import Options
from hivecrawl.core.policy.lastmod import sample_of
from hivecrawl.core.policy.links import without_query
from hivecrawl.core.urls.parts import clean, is_web, resolve, without_fragment
from hivecrawl.core.visits import Visit
from hivecrawl.store.database import batches, crawl_row
from hivecrawl.store.publishing import is_published
from hivecrawl.store.schema import State, lastmods, readings, urls

_LATEST = func.max(lastmods.c.lastmod)  # two sitemaps may name one page
_BY_URL = (
    select(lastmods.c.url, _LATEST)
    .where(lastmods.c.url.in_(bindparam("urls", expanding=True)))
    .group_by(lastmods.c.url)
)
_OF_THE_READING = select(_LATEST).where(lastmods.c.url == readings.c.url).scalar_subquery()
_UNMOVED = (
    select(urls.c.url)
    .join(readings, readings.c.url == urls.c.url)
    .where(urls.c.state.in_(set(State) - {State.PASSED}), urls.c.queue == bindparam("queue"))
    .where(is_published(readings), ~readings.c.stale, readings.c.kind.in_(["good", "made"]))
    .where(readings.c.lastmod == _OF_THE_READING, readings.c.checked_at >= readings.c.lastmod)
)


def save(connection: Connection, visits: list[Visit], options: Options) -> None:
    """Only a sitemap that the server has just sent or confirmed tells today's dates."""
    rows = (
        {"url": without_query(clean(without_fragment(url)), options.drop_query), "lastmod": date}
        for visit in visits
        if visit.page and visit.source in ("network", "revalidated")
        for written, date in visit.page.lastmods.items()
        if (url := resolve(visit.url, written)) and is_web(url) and len(url) <= URL_LENGTH
    )
    for batch in batches(rows):
        connection.execute(insert(lastmods), batch)


def add_to(connection: Connection, visits: list[Visit]) -> None:
    for batch in batches(visits):
        dates = dict(connection.execute(_BY_URL, {"urls": [visit.url for visit in batch]}).all())
        for visit in batch:
            visit.lastmod = dates.get(visit.url)


def sample(connection: Connection, queue: str) -> list[str]:
    """Of the queue's pages whose date has not moved. It takes over the turns of failed runs."""
    crawl = crawl_row(connection)
    runs = range(min(crawl.published + 1, crawl.run), crawl.run + 1)
    return sample_of(connection.execute(_UNMOVED, {"queue": queue}).scalars(), runs)
