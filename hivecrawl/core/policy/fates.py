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


class Ending(NamedTuple):
    """Where a URL led in this run, past any redirects."""

    url: str
    reason: Reason | None = None  # None: to a document
    is_redirected: bool = False
    is_temporary: bool = False  # one of the redirects says so
    holder: str | None = None  # the document that has its content


class Fate(NamedTuple):
    reason: Reason
    is_removed: bool = False
    moved_to: str | None = None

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


def fate_of(ending: Ending, is_likely_move: bool) -> Fate:
    """A temporary redirect may lead to a login or an error, so it needs `is_likely_move`."""
    reason = ending.reason
    if reason and hinders(reason):
        return Fate(reason)
    if not ending.is_redirected or (reason and reason.is_failure):
        return Fate(reason or Reason(Cause.TYPE), True, ending.holder)
    target = ending.holder or ending.url
    if ending.is_temporary and not (ending.holder and is_likely_move):
        return Fate(Reason(Cause.REDIRECTS, f"it leads to {target} for now"))
    return Fate(Reason(Cause.MOVED, f"to {target}"), True, target)
