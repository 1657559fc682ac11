"""What one server takes from its callers. docs/serve.md lists them."""

from hivecrawl.core.limits import MIB

BODY_BYTES = MIB
UPLOAD_BYTES = 32 * MIB
BODY_SECONDS = 60  # for a request's body to arrive
PAGE_BYTES = 10 * MIB  # of a job's documents in one answer

CALLS_AT_ONCE = {"scrape": 64, "map": 8, "parse": 4, "mcp": 64, "other": 64}
WEBHOOKS_AT_ONCE = 256  # jobs that still have events to send

LIST_LENGTH = 100  # patterns, selectors or headers
PATTERN_LENGTH = 500
URL_LENGTH = 8192
TIMEOUT_MS = 300_000
MAP_URLS = 100_000
