"""A row of the frontier, and the pure rules by which links and visits change it."""

from dataclasses import dataclass
from functools import lru_cache

from hivecrawl.core.options.model import Options
from hivecrawl.core.pages import GUESSED_LIST, Hop
from hivecrawl.core.policy.duplicates import Duplicate
from hivecrawl.core.policy.languages import is_in_other_language
from hivecrawl.core.policy.lastmod import is_sitemap
from hivecrawl.core.policy.links import costs_depth
from hivecrawl.core.policy.traps import waits_until_last
from hivecrawl.core.policy.url_patterns import may_be_held_back
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.text import safe_line
from hivecrawl.core.urls.parts import host_key
from hivecrawl.core.visits import Outlink, Visit
from hivecrawl.store.schema import State

_LAST = 2**40  # added to the level of a URL that waits for the rest of its host
_LATER = 2**30  # added to that of a mirror's URL in another language; it is not yet last
FIRST = -(2**38)  # the level of what a saved page needs to be whole; max_pages never stops it


@dataclass(slots=True)
class Entry:
    url: str
    state: str
    queue: str
    level: int
    rank: int
    depth: int
    hops: str
    via: str | None = None
    referrer: str | None = None
    taken_by: str | None = None
    returned: bool = False
    cause: str | None = None
    detail: str | None = None
    source: str | None = None
    status: int | None = None
    retries: int = 0
    login: str | None = None
    duplicate_of: str | None = None
    duplicate_match: str | None = None

    @property
    def reason(self) -> Reason | None:
        """Why it is no document, once the run is over."""
        if self.state == State.WAITING:
            return Reason(Cause.MAX_PAGES)
        return Reason(Cause(self.cause), self.detail or "") if self.cause else None

    @property
    def holder(self) -> str | None:
        """The URL of the document that has its content."""
        if self.cause == Cause.DUPLICATE:
            return self.duplicate_of
        return self.url if self.state == State.WRITTEN else None

    @property
    def redirects_to(self) -> str | None:
        return self.detail if self.state == State.REDIRECTED else None

    def wait_until_last(self) -> None:
        """Set it aside. One that its hops had already made late waits for the other late ones."""
        self.level += _LAST

    def mark_duplicate(self, duplicate: Duplicate) -> None:
        self.mark(State.SKIPPED, duplicate.reason)
        self.duplicate_of, self.duplicate_match = duplicate.of, duplicate.match

    def mark(self, state: State, reason: Reason | None = None) -> None:
        self.state, self.duplicate_of, self.duplicate_match = state, None, None
        self.cause, self.detail = (
            (reason.cause, safe_line(reason.detail)) if reason else (None, None)
        )


def is_last(level: int) -> bool:
    """Whether the level is that of a URL that waits for the rest of its host."""
    return level >= _LAST // 2


def is_set_aside(level: int, hops: str) -> bool:
    """Whether `wait_until_last` has moved it from the level that its hops gave it."""
    return is_last(level - _LAST * waits_until_last(hops))


@lru_cache(maxsize=256)
def is_part(hops: str) -> bool:
    """Whether a saved page needs the URL to be whole, as it does an image or a frame."""
    return hops.rstrip(Hop.REDIRECT).endswith((Hop.EMBED, Hop.FRAME))


def is_recheck(hops: str) -> bool:
    """Whether it is asked for at the end of the run, or is where such a request was redirected."""
    return hops.rstrip(Hop.REDIRECT) in (Hop.RECHECK, Hop.SESSION_CHECK)


def level_of(url: str, depth: int, hops: str, options: Options) -> int:
    """A URL's level. A queue hands out its lowest first, so levels make each traversal's order."""
    if options.assets != "none" and is_part(hops):
        return FIRST
    if options.revalidate == "sitemap" and is_sitemap(hops):
        return FIRST + 1  # before the pages that its dates may excuse
    level = -depth if options.traversal.startswith("DEPTH_FIRST") else depth
    if options.assets != "none" and is_in_other_language(url, options.url):
        level += _LATER
    return level + _LAST if waits_until_last(hops) else level


def entry_for(outlink: Outlink, parent: Entry | None, rank: int, options: Options) -> Entry:
    depth = parent.depth + costs_depth(outlink.hops) if parent else 0
    queue = host_key(outlink.url) if options.traversal == "PARALLEL_BREADTH_FIRST" else ""
    level = level_of(outlink.url, depth, outlink.hops, options)
    entry = Entry(outlink.url, State.WAITING, queue, level, rank, depth, outlink.hops)
    entry.taken_by = outlink.taken_by
    if parent:
        entry.via = entry.referrer = parent.url
        if outlink.hop == Hop.REDIRECT:  # its target takes its place in the order
            entry.rank, entry.referrer = parent.rank, parent.referrer
            entry.level = FIRST if parent.level == FIRST else level
    if outlink.refusal:
        entry.mark(State.PASSED, outlink.refusal)
    elif options.max_depth is not None and depth > options.max_depth:
        entry.mark(State.PASSED, Reason(Cause.MAX_DEPTH))
    return entry


def _nearness(entry: Entry) -> tuple[int, int]:
    """Lower for a link that came nearer to being followed."""
    if entry.state != State.PASSED:
        return 0, 0
    if entry.cause == Cause.MAX_DEPTH:
        return 1, entry.depth
    return (3 if entry.cause == Cause.NOT_IN_CONTENT else 2), 0


def replaces(new: Entry, old: Entry) -> bool:
    """Whether a second way to a URL that is still unvisited is the better one."""
    if is_recheck(old.hops):  # a seed was added late, and has led here after all
        return new.state == State.WAITING
    if State.PASSED in (new.state, old.state):
        return _nearness(new) < _nearness(old)
    if old.state != State.WAITING or old.returned or old.retries:
        return False
    is_late = (is_last(new.level), is_last(old.level))
    if is_set_aside(old.level, old.hops) and may_be_held_back(new.hops):
        return False  # its URL pattern is in doubt, whichever page links to it
    if is_late == (False, True) and old.hops.startswith(GUESSED_LIST):
        return True  # a guessed list only adds the pages that no link leads to
    if new.depth != old.depth:
        return new.depth < old.depth and is_late != (True, False)
    return (is_late[0], new.rank) < (is_late[1], old.rank)


def state_after(visit: Visit) -> State:
    if visit.reason:
        return State.FAILED if visit.reason.is_failure else State.SKIPPED
    if visit.document:
        return State.WRITTEN
    if visit.redirect:
        return State.REDIRECTED
    return State.LISTED if visit.page and visit.page.kind == "list" else State.SAVED
