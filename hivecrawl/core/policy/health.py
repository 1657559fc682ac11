"""Whether a finished run is to be believed."""

from collections import Counter
from collections.abc import Callable, Container
from dataclasses import dataclass, field
from typing import NamedTuple

from hivecrawl.core.advice import Advice, Note
from hivecrawl.core.policy.attachments import is_named_as_attachment
from hivecrawl.core.policy.fixes import SIGN_IN
from hivecrawl.core.policy.removal import Destination
from hivecrawl.core.reasons import Cause, Reason

LEAST_HARM = 5  # fewer pages than this fail no run
_MOSTLY = 9  # to one
_ACCEPT = Advice("accepts the run, if that is as it should be", "max_loss", 1)


class Problem(NamedTuple):
    """A URL that failed or was lost, and why."""

    url: str
    reason: Reason


Advise = Callable[[Problem], tuple[Advice, ...]]


@dataclass
class Outcome:
    fresh: int = 0  # documents and files that the site gave in this run
    failed: list[Problem] = field(default_factory=list)  # stale copies too
    earlier: int = 0  # documents that the last good run left
    harmed: list[Problem] = field(default_factory=list)  # those that this run failed on or lost


def problem_with(destination: Destination, sharing: int, has_credentials: bool) -> Reason | None:
    """What went wrong with a link, if anything.

    `sharing` is how many links redirect temporarily to the same place as this one.
    """
    reason = destination.reason
    if reason and (reason.is_failure or reason.cause == Cause.EMPTY):
        return reason
    if sharing < LEAST_HARM:
        return None
    is_login = has_credentials and destination.holder is None  # such as on a host of its own
    detail = f"{sharing:,} URLs lead to {destination.url.partition('?')[0]} for now"
    return Reason(Cause.SIGN_IN if is_login else Cause.REPEATED, detail)


def counts_against(reason: Reason, url: str, has_credentials: bool, is_elsewhere: bool) -> bool:
    """Whether a link that fails, and never was a document, is more than a dead link."""
    if reason.cause in (Cause.SIGN_IN, Cause.CONSENT):
        return has_credentials  # a stranger is meant to meet these
    if reason.cause in (Cause.NETWORK, Cause.NO_ROBOTS):
        return not is_elsewhere  # a cited site may be long gone
    if reason.cause == Cause.TOO_LARGE:
        return not is_named_as_attachment(url)
    # A scan or a locked file is as the site means it to be.
    return reason.cause not in (Cause.GONE, Cause.SAYS_GONE, Cause.BAD_FILE)


def failure(
    outcome: Outcome, max_loss: float, accepted: Container[str], advise: Advise
) -> Note | None:
    """Why the run fails, or None. The user has `accepted` that some documents fail."""
    harmed = [problem for problem in outcome.harmed if problem.url not in accepted]
    failed = [p for p in outcome.failed if p.url not in accepted or not outcome.fresh]
    others = [p for p in failed if p.reason.cause not in (Cause.REPEATED, Cause.EMPTY)]
    # Those two may only mean dead links, unless there is hardly anything else.
    failed = failed if len(failed) - len(others) > _MOSTLY * max(outcome.fresh, 1) else others
    tried, is_all = len(failed) + outcome.fresh, not outcome.fresh
    if _is_too_many(len(harmed), outcome.earlier, max_loss):
        what = f"fails on or would lose {len(harmed):,} of {outcome.earlier:,} documents"
        return _failure_note(what, harmed, max_loss, advise)
    if _is_too_many(len(failed), tried, max_loss) or (failed and is_all and max_loss < 1):
        what = f"failed on {len(failed):,} of {tried:,} pages"
        return _failure_note(what, failed, max_loss, advise)
    return None


def expired(evidence: str) -> Note:
    return Note(f"the session has expired: {evidence}", (SIGN_IN, _ACCEPT))


def _is_too_many(number: int, total: int, max_loss: float) -> bool:
    return number >= LEAST_HARM and min(number, total) > max_loss * total


def _failure_note(what: str, problems: list[Problem], max_loss: float, advise: Advise) -> Note:
    [(cause, number)] = Counter(problem.reason.cause for problem in problems).most_common(1)
    url, reason = example = next(p for p in problems if p.reason.cause == cause)
    fact = f"the run {what}, which is over max_loss={max_loss:g}: {number:,} like {url} ({reason})"
    return Note(fact, (*advise(example), _ACCEPT))
