"""What a finished run shows about the earlier documents that it did not write.

One that a limit or a failure kept the run from stays. One to which no page links any more is
removed. Any other is left out: it is still there, but no longer a document of this crawl.
"""

from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, FromClause, exists, false, select

from hivecrawl.core.reasons import Rule
from hivecrawl.store.database import batches
from hivecrawl.store.schema import State, documents, readings, responses, unpack, urls

_HINDRANCES = (Rule.MAX_DEPTH, Rule.MAX_PAGINATION, Rule.NOT_STORED, Rule.EMPTY, Rule.NEEDS_SCRIPTS)
_TEMPORARY_REDIRECTS = (302, 303, 307)
_IS_SEEN = exists().where(urls.c.url == readings.c.url)


class Fates(NamedTuple):
    removed: list[str]
    left_out: list[str]


def fates(connection: Connection, run: int, has_read_all_seeds: bool) -> Fates:
    seen = exists().where(urls.c.url == documents.c.url).label("seen")
    query = select(documents.c.url, seen).where(documents.c.run < run, ~documents.c.removed)
    earlier = {row.url: row.seen for row in connection.execute(query)}
    if not earlier:
        return Fates([], [])
    old_seed = readings.c.root & ~_IS_SEEN
    hindered = _IS_SEEN.where(_is_hindered()) | (false() if has_read_all_seeds else old_seed)
    stays = _reach(connection, hindered)
    linked = stays | _reach(connection, _IS_SEEN.where(urls.c.source.is_(None)) | old_seed)
    removed = {url for url, is_seen in earlier.items() if not is_seen and url not in linked}
    return Fates(sorted(removed), sorted(earlier.keys() - stays - removed))


def _is_hindered() -> ColumnElement[bool]:
    """A blank page, or a redirect to a login or an error, may be how a site fails."""
    target = urls.alias()
    leads_nowhere = exists().where(target.c.url == urls.c.detail, _is_unread(target))
    is_temporary = exists().where(
        responses.c.url == urls.c.url,
        responses.c.kind.in_(("other", "made")),
        responses.c.status.in_(_TEMPORARY_REDIRECTS),
    )
    in_doubt = leads_nowhere.correlate(urls) | is_temporary.correlate(urls)
    return _is_unread(urls) | ((urls.c.state == State.REDIRECTED) & in_doubt)


def _is_unread(rows: FromClause) -> ColumnElement[bool]:
    has_failed = (rows.c.state == State.FAILED) & (rows.c.rule != Rule.GONE)
    return (rows.c.state == State.WAITING) | has_failed | rows.c.rule.in_(_HINDRANCES)


def _reach(connection: Connection, start: ColumnElement[bool]) -> set[str]:
    """These URLs, and those outside this run to which their stored links lead."""
    reached = set(connection.execute(select(readings.c.url).where(start)).scalars())
    newly = set(reached)
    while newly:
        linked: set[str] = set()
        for batch in batches(newly):
            blobs = connection.execute(select(readings.c.links).where(readings.c.url.in_(batch)))
            linked.update(url for blob in blobs.scalars() for url in unpack(blob))
        newly = linked - reached
        for batch in batches(list(newly)):
            # Another page's menu says nothing against a link in this one's content.
            in_menu = urls.c.rule.is_not_distinct_from(Rule.NOT_IN_CONTENT)
            judged = select(urls.c.url).where(urls.c.url.in_(batch), ~in_menu)
            newly.difference_update(connection.execute(judged).scalars())
        reached |= newly
    return reached
