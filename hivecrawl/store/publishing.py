"""A run's rows lie beside those of the last good run, unseen, until it proves healthy.

Readers see the rows whose run is at most `crawl.published`. A crawl with no documents to harm is
published from its start.
"""

from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, Table, delete, exists, select, true, update

from hivecrawl.store.schema import changes, crawl, documents, readings, responses, templates

_PUBLISHED = select(crawl.c.published).scalar_subquery()


class Run(NamedTuple):
    number: int
    first: int  # differs once a raised limit has extended it
    is_published: bool

    @classmethod
    def of(cls, row: Row[Any]) -> "Run":
        return cls(row.run, row.first_run, row.published == row.run)

    def may_replace(self, table: Table) -> ColumnElement[bool]:
        return true() if self.is_published else table.c.run == self.number


def is_published(table: Table) -> ColumnElement[bool]:
    return table.c.run <= _PUBLISHED


def publish(connection: Connection, run: int) -> None:
    for table in (documents, responses, readings, templates):
        newer = table.alias()
        same_key = (newer.c[key.name] == key for key in table.primary_key if key.name != "run")
        is_replaced = exists().where(newer.c.run == run, *same_key)
        connection.execute(delete(table).where(table.c.run < run, is_replaced))
    connection.execute(update(crawl).values(published=run))


def discard_unpublished(connection: Connection) -> None:
    for table in (documents, changes, responses, readings, templates):
        connection.execute(delete(table).where(~is_published(table)))
