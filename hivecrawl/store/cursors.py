"""Where a reader of the change feed stands."""

import hashlib
import re
from typing import Any, NamedTuple

from sqlalchemy import Row

from hivecrawl.core.errors import OptionError

Since = int | str | None  # a run's number, a cursor, or None for the good run before the last

_SINCE = re.compile(r"([0-9]{1,18})(?:-([0-9a-f]{8}))?")


class Start(NamedTuple):
    run: int
    is_exact: bool  # otherwise the reader may also have seen any later state


def cursor_of(crawl: Row[Any]) -> str:
    """Names the last run that can show no more changes. A first crawl shows them as it goes."""
    is_open = crawl.published == crawl.run and crawl.finished_at is None
    return f"{max(crawl.published - is_open, 0)}-{_identity(crawl)}"


def start_of(crawl: Row[Any], since: Since) -> Start:
    """A run may end between reading a cursor and reading the changes, so no cursor is exact."""
    if since is None:
        return Start(crawl.base_run, is_exact=False)
    if not (found := _SINCE.fullmatch(str(since).strip())):
        raise OptionError(f"since must be a run's number or the cursor from status, not {since!r}")
    run, identity = int(found[1]), found[2]
    advice = "empty your index, and fill it with the changes since 0"
    if identity and identity != _identity(crawl):
        raise OptionError(f"the cursor is from another project, or one that was deleted; {advice}")
    if run > crawl.run:
        raise OptionError(f"the project has no run {run}, as its last is {crawl.run}; {advice}")
    return Start(run, is_exact=not identity)


def _identity(crawl: Row[Any]) -> str:
    return hashlib.sha256(f"cursor {crawl.salt}".encode()).hexdigest()[:8]
