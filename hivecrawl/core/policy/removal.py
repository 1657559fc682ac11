"""What a finished run shows about an earlier document that it did not write."""

from typing import NamedTuple

from hivecrawl.core.reasons import Cause, Reason

LIMITS = (Cause.MAX_DEPTH, Cause.MAX_PAGES, Cause.MAX_PAGINATION, Cause.NOT_STORED)
BLANKS = (Cause.EMPTY, Cause.NEEDS_SCRIPTS)
_SURPLUS = (Cause.EDITION, Cause.MANUAL_VIEW, Cause.FOLLOWED, Cause.VIEW)


class Removal(NamedTuple):
    reason: str
    moved_to: str | None = None


class Destination(NamedTuple):
    """Where a URL led in this run, past any redirects."""

    url: str
    reason: Reason | None = None  # None: to a document
    is_redirected: bool = False
    is_temporary: bool = False  # one of the redirects says so
    holder: str | None = None  # the document that has its content
    asks_to_sign_in: bool = False
    is_canonical_copy: bool = False  # of `holder`


class Disposition(NamedTuple):
    """Whether an earlier document stays or is removed, and why."""

    reason: Reason
    is_removed: bool = False
    moved_to: str | None = None
    is_stale: bool = False  # it stays, though its own URL failed
    is_canonical_copy: bool = False  # of `moved_to`

    @property
    def is_surplus(self) -> bool:
        """Whether the site still has it, as another form of what the crawl takes."""
        return self.reason.cause in _SURPLUS or self.is_canonical_copy

    @property
    def is_harm(self) -> bool:
        """Whether it counts against max_loss."""
        return self.reason.cause not in LIMITS and not self.is_surplus


def is_inconclusive(reason: Reason) -> bool:
    """Whether the reason says nothing of the page or its links. A blank page may be an outage."""
    return reason.leaves_doubt or reason.cause in LIMITS + BLANKS


def disposition_of(destination: Destination, is_likely_move: bool, has_lasted: bool) -> Disposition:
    """Judge an earlier document that a link led to.

    A temporary redirect may lead to a login or an error, and one page for many URLs may be an
    outage. Both are believed once they have lasted since the good run before.
    """
    reason = destination.reason
    if reason and is_inconclusive(reason) and not (has_lasted and reason.cause == Cause.REPEATED):
        return Disposition(reason, is_stale=reason.cause not in LIMITS)
    if not destination.is_redirected or (reason and reason.is_failure):
        reason, is_copy = reason or Reason(Cause.TYPE), destination.is_canonical_copy
        return Disposition(reason, True, destination.holder, is_canonical_copy=is_copy)
    target = destination.holder or destination.url
    if destination.is_temporary and not (has_lasted or (destination.holder and is_likely_move)):
        return Disposition(Reason(Cause.REDIRECTS, f"it leads to {target} for now"), is_stale=True)
    return Disposition(Reason(Cause.MOVED, f"to {target}"), True, target)


def disposition_of_unreached(
    destination: Destination | None, hidden_by: Reason | None
) -> Disposition:
    """Judge an earlier document that no link led to.

    `destination` is what asking for it gave, if that was allowed. A live page stays only if a limit
    or a failure may have hidden the link to it.
    """
    reason = destination.reason if destination else None
    is_live = destination is None or (reason is not None and reason.cause == Cause.UNLINKED)
    if destination and destination.asks_to_sign_in:
        return Disposition(Reason(Cause.SIGN_IN), is_removed=True)
    if destination and destination.is_redirected and not (reason and reason.is_failure):
        target = destination.holder or destination.url
        return Disposition(Reason(Cause.MOVED, f"to {target}"), True, target)
    if reason and not (is_live or is_inconclusive(reason)):
        return Disposition(reason, is_removed=True)
    if hidden_by:
        return Disposition(hidden_by, is_stale=not is_live)
    return Disposition(Reason(Cause.UNLINKED), is_removed=True)
