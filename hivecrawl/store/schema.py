"""The tables. A change here needs a new FORMAT and a migration from the old one."""

import json
import zlib
from enum import StrEnum
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

FORMAT = 1

tables = MetaData()


class State(StrEnum):
    WAITING = "waiting"
    PASSED = "passed"  # a link that was not followed; another link may yet let it in
    WRITTEN = "written"
    REDIRECTED = "redirected"
    LISTED = "listed"  # a sitemap, feed or folder
    SAVED = "saved"  # an asset
    SKIPPED = "skipped"
    FAILED = "failed"


# One row. Locking it puts the settling of all nodes in one order.
crawl = Table(
    "crawl",
    tables,
    Column("format", Integer, nullable=False),
    Column("run", Integer, nullable=False, default=0),  # one pass from the seeds to the end
    Column("given", JSON, nullable=False, default={}),  # the options as the user gave them
    Column("terms", JSON, nullable=False, default={}),  # the options in force, by role
    Column("job", Text),  # on Scrapyd
    Column("started_at", Double),
    Column("finished_at", Double),
    Column("taken", BigInteger, nullable=False, default=0),  # what max_pages counts
    Column("settled", BigInteger, nullable=False, default=0),
    Column("next_rank", BigInteger, nullable=False, default=0),
    Column("seeds_loaded", BigInteger, nullable=False, default=0),
    Column("seeds_done", Boolean, nullable=False, default=False),
)

# The frontier: every URL that this run has seen.
urls = Table(
    "urls",
    tables,
    Column("url", Text, primary_key=True),
    Column("state", Text, nullable=False),
    Column("queue", Text, nullable=False),
    Column("level", BigInteger, nullable=False),
    Column("rank", BigInteger, nullable=False),
    Column("depth", Integer, nullable=False),
    Column("hops", Text, nullable=False),
    Column("via", Text),  # the URL that led here
    Column("referrer", Text),  # the same, but past redirects
    Column("taken_by", Text),
    Column("returned", Boolean, nullable=False),
    Column("rule", Text),
    Column("detail", Text),
    Column("source", Text),
    Index("urls_in_order", "state", "queue", "level", "rank"),
    Index("urls_by_via", "via"),
)

queues = Table(
    "queues",
    tables,
    Column("name", Text, primary_key=True),  # a host, or empty in a one-at-a-time traversal
    Column("pending", Boolean, nullable=False),
    Column("level", BigInteger, nullable=False),
    Column("rank", BigInteger, nullable=False),
    Column("node", Text),
    Column("last_node", Text),
    Column("lease_until", Double, nullable=False, default=0),
    Column("rest", Double, nullable=False, default=0),  # seconds that a new holder must wait
    Index("queues_in_order", "pending", "level", "rank"),
    Index("queues_by_node", "node"),
)

nodes = Table(
    "nodes",
    tables,
    Column("name", Text, primary_key=True),
    Column("alive_until", Double, nullable=False),
    Column("left", Boolean, nullable=False, default=False),
    Column("in_flight", Integer, nullable=False, default=0),
    Column("settled", BigInteger, nullable=False, default=0),
)

added_seeds = Table(
    "added_seeds",
    tables,
    Column("id", Integer, primary_key=True),
    Column("url", Text, nullable=False),
    Column("moved_from", Text),
    Column("typed", Boolean, nullable=False),
)

documents = Table(
    "documents",
    tables,
    Column("url", Text, primary_key=True),
    Column("hash", Text, nullable=False),
    Column("run", Integer, nullable=False),  # the last that wrote it
    Column("place", BigInteger, nullable=False),  # in that run's output
    Column("removed", Boolean, nullable=False),
    Column("left_out", Boolean, nullable=False),  # see removal.py
    Column("record", LargeBinary),  # left out of a temporary store
    Index("documents_by_hash", "run", "hash"),
    Index("documents_in_order", "run", "place"),
)

changes = Table(
    "changes",
    tables,
    Column("id", Integer, primary_key=True),
    Column("run", Integer, nullable=False, index=True),
    Column("url", Text, nullable=False, index=True),
    Column("before", LargeBinary),  # the version that this change replaced; none for a new page
)

# A URL keeps its last answer of each kind, so that a bad one never replaces a good one.
responses = Table(
    "responses",
    tables,
    Column("url", Text, primary_key=True),
    Column("kind", Text, primary_key=True),  # good, other, failure, or made by us
    Column("status", Integer, nullable=False),
    Column("headers", JSON, nullable=False),
    Column("request_headers", JSON, nullable=False),
    Column("fetched_at", Double, nullable=False),
    Column("whole", Boolean, nullable=False),
    Column("body", LargeBinary, nullable=False),
)

# What was last known to be at a URL.
readings = Table(
    "readings",
    tables,
    Column("url", Text, primary_key=True),
    Column("kind", Text, nullable=False),  # names its row in responses
    Column("checked_at", Double, nullable=False),
    Column("stale", Boolean, nullable=False),
    Column("root", Boolean, nullable=False),  # no page led to it
    Column("reader", Text, nullable=False),  # the version and options that made `reading`
    Column("links", LargeBinary, nullable=False),  # as of the last time that it had content
    Column("reading", LargeBinary),
)


def pack(data: Any) -> bytes:
    return zlib.compress(json.dumps(data).encode(), 1)


def unpack(blob: bytes) -> Any:
    return json.loads(zlib.decompress(blob))
