"""Which stored answers become files, and where each wants to lie."""

from collections.abc import Iterator
from typing import NamedTuple

from hivecrawl.core.policy.captures import PERMANENT_REDIRECTS, is_redirect, redirect_target
from hivecrawl.core.visits import Capture
from hivecrawl.exports.mirror.extensions import extension_for
from hivecrawl.exports.names import wanted_path

STATUS_FOLDER = "_status"


class Planned(NamedTuple):
    url: str
    kind: str  # names the stored answer
    wanted: str
    is_copy: bool  # a whole 200
    is_due: bool  # to be written even if its file is there
    redirect: str | None = None


def plan_files(url: str, captures: dict[str, Capture], was_visited: bool) -> Iterator[Planned]:
    """A URL's good copy, and apart from it the last answer, if that was anything else."""
    last_kind = max(captures, key=lambda kind: captures[kind].fetched_at)
    last, good = captures[last_kind], captures.get("good")
    if good and good.status == 200:
        wanted = wanted_path(url, extension_for(url, good))
        yield Planned(url, "good", wanted, True, was_visited and last_kind != "other")
    if last.status != 200:
        wanted = f"{STATUS_FOLDER}/{last.status}/{wanted_path(url, extension_for(url, last))}"
        yield Planned(url, last_kind, wanted, False, was_visited, _redirect(url, captures))


def _redirect(url: str, captures: dict[str, Capture]) -> str | None:
    """A good copy wins over an older redirect, and over a temporary one, as to a login."""
    other, good = captures.get("other"), captures.get("good")
    if not (other and is_redirect(other)):
        return None
    if good and (good.fetched_at > other.fetched_at or other.status not in PERMANENT_REDIRECTS):
        return None
    target = redirect_target(url, other)
    return target if isinstance(target, str) else None
