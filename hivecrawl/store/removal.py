"""Which pages a finished run has shown to be unlinked."""

from sqlalchemy import Connection, exists, select

from hivecrawl.core.reasons import Rule
from hivecrawl.store.database import batches
from hivecrawl.store.schema import State, documents, readings, unpack, urls


def unlinked_pages(connection: Connection) -> set[str]:
    """Earlier documents to which no page links, whether read in this run or only before."""
    unseen = ~exists().where(urls.c.url == documents.c.url)
    query = select(documents.c.url).where(~documents.c.removed, unseen)
    orphans = set(connection.execute(query).scalars())
    return orphans - _linked_from_unread(connection) if orphans else orphans


def _linked_from_unread(connection: Connection) -> set[str]:
    """A page that a limit or a failure kept the run from still vouches for its old links."""
    unread = urls.c.source.is_(None) | ((urls.c.state == State.FAILED) & (urls.c.rule != Rule.GONE))
    seen = exists().where(urls.c.url == readings.c.url)
    query = select(readings.c.url).where(seen.where(unread) | (readings.c.root & ~seen))
    reached = set(connection.execute(query).scalars())
    newly = set(reached)
    while newly:
        linked: set[str] = set()
        for batch in batches(newly):
            blobs = connection.execute(select(readings.c.links).where(readings.c.url.in_(batch)))
            linked.update(url for blob in blobs.scalars() for url in unpack(blob))
        newly = linked - reached
        for batch in batches(list(newly)):
            in_this_run = select(urls.c.url).where(urls.c.url.in_(batch))
            newly.difference_update(connection.execute(in_this_run).scalars())
        reached |= newly
    return reached
