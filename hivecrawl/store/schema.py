"""The tables. A change here needs a new FORMAT and a step in migrations.py."""

import json
import secrets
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

from hivecrawl.core.pages import GUESSED_LIST, Hop
from hivecrawl.core.reasons import Cause

FORMAT = 3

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


# One row. Each batch that commits locks it last, which puts the batches in one order.
crawl = Table(
    "crawl",
    tables,
    Column("format", Integer, nullable=False),
    Column("run", Integer, nullable=False, default=0),  # each refresh and each extension is one
    Column("first_run", Integer, nullable=False, default=0),  # the one that began this frontier
    Column("published", Integer, nullable=False, default=0),  # see publishing.py
    Column("good_run", Integer, nullable=False, default=0),  # the last that succeeded
    Column("base_run", Integer, nullable=False, default=0),  # the same, before `first_run`
    Column("failure", Text),  # why the run, once finished, was not believed
    Column("salt", Text, nullable=False, default=lambda: secrets.token_hex(16)),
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
    # By origin, a page that offered to sign out in the last good run.
    Column("sign_out_pages", JSON, nullable=False, default={}),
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
    Column("cause", Text),
    Column("detail", Text),  # words for the user, or the target of a redirect
    Column("source", Text),
    Column("status", Integer),
    Column("retries", Integer, nullable=False, server_default="0"),  # times it was queued again
    Column("login", Text),  # what its answer showed of the session; see core/policy/logins.py
    Column("duplicate_of", Text),  # the document that it repeats
    Column("duplicate_match", Text),  # how; a Match of core/policy/duplicates.py
    Index("urls_in_order", "state", "queue", "level", "rank"),
    Index("urls_by_via", "via"),
)

# A sitemap or llms.txt that was only guessed at, and not read. It counts as no URL of the site.
is_unused_guess = urls.c.cause.is_not_distinct_from(Cause.NO_LIST) | (
    urls.c.hops.in_([GUESSED_LIST, GUESSED_LIST + Hop.REDIRECT]) & (urls.c.state != State.WRITTEN)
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

# What this run's pages are compared by. See core/policy/duplicates.py. A row is added when a short
# page is read, and when any page is written. None is updated, so no node waits for another's.
fingerprints = Table(
    "fingerprints",
    tables,
    Column("url", Text, nullable=False, index=True),
    # Of a short page
    Column("short_hash", Text, index=True),  # its content hash
    Column("is_seed", Boolean),
    # Of a written page: its Fingerprint
    Column("lines", LargeBinary),
    Column("words", LargeBinary),
    Column("original", Text, index=True),
)

# What each pattern of URL, list and tool has given in this run. See frontier/url_patterns.py.
url_patterns = Table(
    "url_patterns",
    tables,
    Column("pattern", Text, primary_key=True),
    Column("stats", JSON, nullable=False),
)

# Duplicates of an earlier run's document on another host, kept in case this run finds it gone.
deferred_duplicates = Table(
    "deferred_duplicates",
    tables,
    Column("url", Text, primary_key=True),
    Column("hash", Text, nullable=False),
    Column("holder", Text, nullable=False),
    Column("record", LargeBinary, nullable=False),
)

# What each origin's pages have shown of its editions in this run. See core/policy/editions.py.
editions = Table(
    "editions",
    tables,
    Column("origin", Text, primary_key=True),
    Column("known", JSON, nullable=False),
)

# The URLs that are asked for at the end of a run. See store/frontier/rechecks.py.
rechecks = Table(
    "rechecks",
    tables,
    Column("url", Text, primary_key=True),
    Column("entry", LargeBinary),  # its row in `urls` before that, if it had one
    Column("record", LargeBinary),  # the document that it gave
)

# With revalidate=sitemap, the dates in this run's sitemaps. See core/policy/lastmod.py.
lastmods = Table(
    "lastmods",
    tables,
    Column("url", Text, nullable=False, index=True),
    Column("lastmod", Double, nullable=False),
)

# The URLs that led nowhere in the last good run, and so are no sign of a bad one.
dead_ends = Table(
    "dead_ends",
    tables,
    Column("url", Text, primary_key=True),
    Column("accepted", Boolean, nullable=False),  # by max_loss=1, though it was a document
)

# What each site's pages share. See core/site_template.py.
templates = Table(
    "templates",
    tables,
    Column("origin", Text, primary_key=True),
    Column("run", Integer, primary_key=True),
    Column("template", JSON, nullable=False),
)

documents = Table(
    "documents",
    tables,
    Column("url", Text, primary_key=True),
    Column("run", Integer, primary_key=True),  # the last that wrote it
    Column("first_run", Integer, nullable=False),  # that run, or the one that it extended
    Column("hash", Text, nullable=False),
    Column("place", BigInteger, nullable=False),  # in their output
    Column("record", LargeBinary),  # left out of a temporary store
    Index("documents_by_hash", "hash", "first_run", unique=True),
    Index("documents_in_order", "first_run", "place"),
)

changes = Table(
    "changes",
    tables,
    Column("id", Integer, primary_key=True),
    Column("run", Integer, nullable=False, index=True),
    Column("url", Text, nullable=False, index=True),
    Column("is_new", Boolean, nullable=False),
    Column("before", LargeBinary),  # the version that this change replaced, until it is pruned
    Column("reason", Text),  # of a removal
    Column("moved_to", Text),
)

# A URL keeps its last answer of each kind, so that a bad one never replaces a good one.
responses = Table(
    "responses",
    tables,
    Column("url", Text, primary_key=True),
    Column("kind", Text, primary_key=True),  # good, other, failure, absent, or made by us
    Column("run", Integer, primary_key=True),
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
    Column("run", Integer, primary_key=True),
    Column("credentials", Text, nullable=False),  # a salted hash; empty if none were sent
    Column("kind", Text, nullable=False),  # names its row in responses
    Column("checked_at", Double, nullable=False),
    Column("stale", Boolean, nullable=False),
    Column("withheld", Boolean, nullable=False),  # a pipeline took text out, so no export has it
    Column("is_file", Boolean, nullable=False),  # a binary that a page links to
    Column("root", Boolean, nullable=False),  # no page led to it
    Column("reader", Text, nullable=False),  # the version and options that made `reading`
    Column("links", LargeBinary, nullable=False),  # as of the last time that it had content
    Column("reading", LargeBinary),
    Column("lastmod", Double),  # its date in a sitemap at `checked_at`, or earlier
)


def pack(data: Any) -> bytes:
    return zlib.compress(json.dumps(data).encode(), 1)


def repack(data: Any, earlier: bytes | None) -> bytes:
    """Like `pack`, but it gives `earlier` itself if that holds the same, which is far quicker."""
    encoded = json.dumps(data).encode()
    return earlier if earlier and zlib.decompress(earlier) == encoded else zlib.compress(encoded, 1)


def unpack(blob: bytes) -> Any:
    return json.loads(zlib.decompress(blob))
