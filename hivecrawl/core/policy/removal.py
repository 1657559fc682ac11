"""What a finished run shows about an earlier document that it did not write."""

from typing import NamedTuple

from hivecrawl.core.reasons import Cause, Reason

LIMITS = (Cause.MAX_DEPTH, Cause.MAX_PAGES, Cause.MAX_PAGINATION, Cause.NOT_STORED)
BLANKS = (Cause.EMPTY, Cause.NEEDS_SCRIPTS)
_SURPLUS = (Cause.EDITION, Cause.MANUAL_VIEW, Cause.FOLLOWED, Cause.VIEW)
COPY_OF = "by its canonical link, the same text as "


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


class Disposition(NamedTuple):
    reason: Reason
    is_removed: bool = False
    moved_to: str | None = None
    is_stale: bool = False  # it stays, though its own URL failed

    @property
    def is_surplus(self) -> bool:
        """The site still has it, as another form of what the crawl takes."""
        cause, detail = self.reason
        return cause in _SURPLUS or detail.startswith(COPY_OF)

    @property
    def is_harm(self) -> bool:
        return self.reason.cause not in LIMITS and not self.is_surplus


def hinders(reason: Reason) -> bool:
    """It says nothing of the page or its links. A blank page may be how a site fails."""
    return reason.leaves_doubt or reason.cause in LIMITS + BLANKS


def disposition_of(ending: Destination, is_likely_move: bool, has_lasted: bool) -> Disposition:
    """Of a page that a link led to.

    A temporary redirect may lead to a login or an error, and one page for many URLs may be an
    outage. Both are believed once they have lasted since the good run before.
    """
    reason = ending.reason
    if reason and hinders(reason) and not (has_lasted and reason.cause == Cause.REPEATED):
        return Disposition(reason, is_stale=reason.cause not in LIMITS)
    if not ending.is_redirected or (reason and reason.is_failure):
        return Disposition(reason or Reason(Cause.TYPE), True, ending.holder)
    target = ending.holder or ending.url
    if ending.is_temporary and not (has_lasted or (ending.holder and is_likely_move)):
        return Disposition(Reason(Cause.REDIRECTS, f"it leads to {target} for now"), is_stale=True)
    return Disposition(Reason(Cause.MOVED, f"to {target}"), True, target)


def disposition_of_unreached(ending: Destination | None, hidden_by: Reason | None) -> Disposition:
    """Of a page that no link led to. `ending` is what asking for it gave, if that was allowed.

    A live page stays only if a limit or a failure may have hidden the link to it.
    """
    reason = ending.reason if ending else None
    is_live = ending is None or (reason is not None and reason.cause == Cause.UNLINKED)
    if ending and ending.asks_to_sign_in:
        return Disposition(Reason(Cause.SIGN_IN), is_removed=True)
    if ending and ending.is_redirected and not (reason and reason.is_failure):
        target = ending.holder or ending.url
        return Disposition(Reason(Cause.MOVED, f"to {target}"), True, target)
    if reason and not (is_live or hinders(reason)):
        return Disposition(reason, is_removed=True)
    if hidden_by:
        return Disposition(hidden_by, is_stale=not is_live)
    return Disposition(Reason(Cause.UNLINKED), is_removed=True)
