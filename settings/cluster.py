"""For Scrapyd nodes that share one PostgreSQL. Give each node HIVECRAWL_DATABASE."""

from settings.scrapyd import *  # noqa: F403

# A crawl is kept in the database, and `hivecrawl export` reads it from there.
HIVECRAWL_NEEDS_DATABASE = True

# How long a dead node's hosts wait for another. A node that is busy for longer loses its hosts.
HIVECRAWL_LEASE_SECONDS = 30

# Requests in flight on one node, and so the most hosts that it holds.
CONCURRENT_REQUESTS = 512
