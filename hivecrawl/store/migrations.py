"""Steps from each earlier format to the next, for SQLite and PostgreSQL alike.

All run in the caller's one transaction, so a kill leaves the old format whole. A step names its
tables and columns itself, because schema.py moves on.
"""

import secrets
from collections.abc import Callable

from alembic.migration import MigrationContext
from alembic.operations import Operations
from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Connection,
    Double,
    Integer,
    LargeBinary,
    Text,
    column,
    table,
    text,
)
from sqlalchemy.types import TypeEngine

from hivecrawl.core.pages import Link
from hivecrawl.core.policy.logins import offers_sign_out
from hivecrawl.core.urls.parts import split
from hivecrawl.store.database import STREAMED
from hivecrawl.store.schema import unpack


def migrate(connection: Connection, found: int, wanted: int) -> None:
    operations = Operations(MigrationContext.configure(connection))
    for number in range(found + 1, wanted + 1):
        _STEPS[number](operations)
        connection.execute(text("UPDATE crawl SET format = :number"), {"number": number})


def _required(name: str, kind: type[TypeEngine], default: str | None = None) -> Column:  # type: ignore[type-arg]
    return Column(name, kind, nullable=False, server_default=default)


def _to_format_2(op: Operations) -> None:
    for name in ("first_run", "published", "good_run", "base_run"):
        op.add_column("crawl", _required(name, Integer, "0"))
    op.add_column("crawl", Column("failure", Text))
    op.add_column("crawl", _required("salt", Text, secrets.token_hex(16)))
    op.add_column("urls", Column("status", Integer))
    op.add_column("urls", _required("holds", Integer, "0"))
    op.add_column("changes", _required("is_new", Boolean, "0"))
    op.add_column("changes", Column("reason", Text))
    op.add_column("changes", Column("moved_to", Text))
    op.add_column("documents", _required("first_run", Integer, "0"))
    op.add_column("responses", _required("run", Integer, "0"))
    op.add_column("readings", _required("run", Integer, "0"))
    op.add_column("readings", _required("credentials", Text, ""))
    op.add_column("readings", _required("withheld", Boolean, "0"))
    op.add_column("readings", _required("is_file", Boolean, "0"))
    op.alter_column("urls", "rule", new_column_name="cause")
    for statement in _FORMAT_2_ROWS:
        op.execute(statement)
    op.drop_index("documents_by_hash")
    op.drop_index("documents_in_order")
    keys = {"documents": ["url"], "responses": ["url", "kind"], "readings": ["url"]}
    for name, key in keys.items():
        # SQLite's keys have no name, so they are given PostgreSQL's.
        with op.batch_alter_table(name, naming_convention={"pk": f"{name}_pkey"}) as altered:
            altered.drop_constraint(f"{name}_pkey")
            altered.create_primary_key(f"{name}_pkey", [*key, "run"])
            for dropped in ("removed", "left_out") if name == "documents" else ():
                altered.drop_column(dropped)
    op.create_index("documents_by_hash", "documents", ["hash", "first_run"], unique=True)
    op.create_index("documents_in_order", "documents", ["first_run", "place"])
    op.create_table(
        "dead_ends", Column("url", Text, primary_key=True), _required("accepted", Boolean)
    )
    op.create_table(
        "sightings", _required("hash", Text), _required("url", Text), _required("is_seed", Boolean)
    )
    op.create_index("ix_sightings_hash", "sightings", ["hash"])
    op.create_table("shapes", Column("shape", Text, primary_key=True), _required("standing", JSON))
    op.create_table(
        "templates",
        Column("origin", Text, primary_key=True),
        Column("run", Integer, primary_key=True),
        _required("template", JSON),
    )
    op.create_table("editions", Column("origin", Text, primary_key=True), _required("known", JSON))
    op.create_table(
        "sketches",
        _required("url", Text),
        Column("original", Text),
        _required("lines", LargeBinary),
    )
    for name in ("url", "original"):
        op.create_index(f"ix_sketches_{name}", "sketches", [name])
    op.create_table(
        "reserves",
        Column("url", Text, primary_key=True),
        _required("hash", Text),
        _required("holder", Text),
        _required("record", LargeBinary),
    )


_MOVED_TO = """(
    SELECT min(newer.url) FROM documents newer, crawl
    WHERE newer.run = crawl.run AND newer.hash = documents.hash AND newer.run > documents.run
)"""
_FORMAT_2_ROWS = (
    "UPDATE changes SET is_new = (before IS NULL), reason = 'not found or no longer linked'",
    # Format 1 left these out of its exports, and told no reader of its changes.
    f"""INSERT INTO changes (run, url, is_new, before, reason, moved_to)
        SELECT (SELECT run FROM crawl), url, false, record, 'left out', {_MOVED_TO} FROM documents
        WHERE NOT removed AND (left_out OR {_MOVED_TO} IS NOT NULL) ORDER BY url""",
    f"DELETE FROM documents WHERE removed OR left_out OR {_MOVED_TO} IS NOT NULL",
    "UPDATE documents SET first_run = run",
    """UPDATE urls SET status = (
        SELECT status FROM responses JOIN readings USING (url, kind) WHERE url = urls.url
    ) WHERE state = 'redirected'""",
    """UPDATE crawl SET first_run = run, published = run, base_run = run - 1,
        good_run = CASE WHEN finished_at IS NULL THEN run - 1 ELSE run END""",
    # The rest of a refresh that was cut short must prove healthy, like any other.
    "UPDATE crawl SET run = run + 1 WHERE finished_at IS NULL AND run > 1",
)


def _to_format_3(op: Operations) -> None:
    op.add_column("urls", Column("login", Text))
    op.alter_column("urls", "holds", new_column_name="retries")
    op.add_column("crawl", _required("sign_out_pages", JSON, "{}"))
    op.create_table(
        "rechecks",
        Column("url", Text, primary_key=True),
        Column("entry", LargeBinary),
        Column("record", LargeBinary),
    )
    crawl = table("crawl", column("sign_out_pages", JSON))
    op.get_bind().execute(crawl.update().values(sign_out_pages=_sign_out_pages(op.get_bind())))
    _merge_fingerprints(op)
    _add_duplicate_columns(op)
    op.add_column("readings", Column("lastmod", Double))
    op.create_table("lastmods", _required("url", Text), _required("lastmod", Double))
    op.create_index("ix_lastmods_url", "lastmods", ["url"])
    op.rename_table("reserves", "deferred_duplicates")
    op.rename_table("shapes", "url_patterns")
    op.alter_column("url_patterns", "shape", new_column_name="pattern")
    op.alter_column("url_patterns", "standing", new_column_name="stats")


def _merge_fingerprints(op: Operations) -> None:
    """Move two tables into one, with their rows, which a run that was cut short still needs."""
    op.create_table(
        "fingerprints",
        _required("url", Text),
        Column("short_hash", Text),
        Column("is_seed", Boolean),
        Column("lines", LargeBinary),
        Column("words", LargeBinary),
        Column("original", Text),
    )
    for old, new_columns, old_columns in (
        ("sightings", "url, short_hash, is_seed", "url, hash, is_seed"),
        ("sketches", "url, lines, original", "url, lines, original"),
    ):
        op.execute(f"INSERT INTO fingerprints ({new_columns}) SELECT {old_columns} FROM {old}")
        op.drop_table(old)
    for name in ("url", "short_hash", "original"):
        op.create_index(f"ix_fingerprints_{name}", "fingerprints", [name])


def _add_duplicate_columns(op: Operations) -> None:
    """Fill them from each duplicate's message, which is all that earlier formats kept."""
    op.add_column("urls", Column("duplicate_of", Text))
    op.add_column("urls", Column("duplicate_match", Text))
    for match, words in (
        ("content", "the same content as "),
        ("canonical", "by its canonical link, the same text as "),
    ):
        op.execute(
            f"""UPDATE urls
            SET duplicate_of = substr(detail, {len(words) + 1}), duplicate_match = '{match}'
            WHERE cause = 'duplicate' AND substr(detail, 1, {len(words)}) = '{words}'"""
        )


def _sign_out_pages(connection: Connection) -> dict[str, str]:
    """By origin, a page that offered to sign out, for the next refresh to check its session by."""
    query = text(
        """SELECT url, reading FROM readings JOIN documents USING (url), crawl
        WHERE credentials <> '' AND reading IS NOT NULL
        AND readings.run <= published AND documents.run <= published
        ORDER BY documents.first_run DESC, place"""
    )
    found: dict[str, str] = {}
    for url, reading in connection.execute(query, execution_options=STREAMED):
        if (origin := split(url).origin) not in found and offers_sign_out(
            url, (Link(*link) for link in unpack(reading)["links"])
        ):
            found[origin] = url
    return found


_STEPS: dict[int, Callable[[Operations], None]] = {2: _to_format_2, 3: _to_format_3}
