"""Each site's template. Like a document, it replaces the last only if its run proves healthy."""

from collections.abc import Iterable, Mapping

from sqlalchemy import Connection, bindparam, insert, select

from hivecrawl.core.site_template import Template
from hivecrawl.store.database import batches
from hivecrawl.store.publishing import Run, is_published
from hivecrawl.store.schema import templates

_SINCE = select(templates).where(
    templates.c.origin.in_(bindparam("origins", expanding=True)),
    templates.c.run >= bindparam("first"),
)
_PUBLISHED = select(templates).where(is_published(templates))


def of_run(connection: Connection, run: Run, origins: Iterable[str]) -> dict[str, Template]:
    return {
        row.origin: Template.from_data(row.template)
        for batch in batches(origins)
        for row in connection.execute(_SINCE, {"origins": batch, "first": run.first})
    }


def published(connection: Connection, origin: str) -> Template | None:
    query = _PUBLISHED.where(templates.c.origin == origin).order_by(templates.c.run.desc())
    row = connection.execute(query).first()
    return Template.from_data(row.template) if row else None


def save(connection: Connection, run: Run, learnt: Mapping[str, Template]) -> None:
    """The first that a run stores for a site holds for all of it."""
    for origin in learnt.keys() - of_run(connection, run, learnt).keys():
        values = {"origin": origin, "run": run.number, "template": learnt[origin]._asdict()}
        connection.execute(insert(templates).values(values))


def current(connection: Connection, most: int) -> dict[str, Template]:
    query = _PUBLISHED.order_by(templates.c.origin, templates.c.run).limit(most)
    return {row.origin: Template.from_data(row.template) for row in connection.execute(query)}
