"""Learn which patterns of URL give no pages.

A pattern whose first pages are all noindex, duplicates or canonical elsewhere is in doubt. Its URLs
then wait for the rest of their host, while some are still tried. One real page clears it for good.
"""

import re
import zlib
from dataclasses import dataclass, field

from hivecrawl.core.pages import Hop
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import is_web, split

DOUBTED_AFTER = 10  # misses
_TRIED_UNTIL = 40
_ONE_TRIED_IN = 8
# Parameters that choose an action. A pattern keeps their values, and masks all others.
_ACTION_PARAMETER = re.compile(
    r"a|act|action|do|mode|op|cmd|task|view|type|format|tab|route|r|controller|module|option"
    r"|page|section|lang|language|locale|hl|[a-z]+_type",
    re.IGNORECASE,
)
_DIGIT = re.compile(r"\d")
_LONGEST = 300


@dataclass(slots=True)
class PatternStats:
    """What the pages of one pattern have turned out to be, so far."""

    misses: int = 0  # pages that were noindex, duplicates or canonical elsewhere
    is_real: bool = False
    was_doubted: bool = False
    canonicals: list[int] = field(default_factory=list)  # checksums of those that they named
    has_documents: bool = False  # a real page may also be a listing

    @property
    def is_doubted(self) -> bool:
        return self.was_doubted and not self.is_real

    @property
    def is_judged(self) -> bool:
        return self.is_real or self.was_doubted

    def note_miss(self) -> None:
        self.misses += 1
        self.was_doubted |= self.misses >= DOUBTED_AFTER

    def note_canonical(self, url: str) -> None:
        """Count a page that names `url` as canonical: as a miss, or as real if another did too.

        Views each name their own page. A careless template names the same one everywhere.
        """
        if (checksum := _checksum(url)) in self.canonicals:
            self.is_real = True
        else:
            self.canonicals = [*self.canonicals[-_TRIED_UNTIL:], checksum]
            self.note_miss()

    def holds_back(self, url: str, is_last: bool) -> bool:
        """Whether the URL is not to be read now. `is_last`: the rest of its host has been."""
        if is_last:
            return self.is_doubted
        is_tried = self.misses < _TRIED_UNTIL and _checksum(url) % _ONE_TRIED_IN == 0
        return self.was_doubted and not is_tried


def pattern_of(url: str, referrer: str | None) -> str | None:
    """The URL's pattern, such as /wiki/*?action=info or /item/*/share. A plain path has none."""
    if not is_web(url):
        return None
    parts = split(url)
    segments = parts.path.strip("/").split("/")
    if parts.query:
        path = _masked(segments[0]) + "/*" * (len(segments) > 1)
        pairs = sorted({_masked_pair(pair) for pair in re.split("[&;]", parts.query)})
        pattern = f"/{path}?{'&'.join(pairs)}"
    elif _DIGIT.search(parts.path):
        pattern = "/" + "/".join(map(_masked, segments))
    elif (
        len(segments) > 1
        and referrer
        and split(referrer).path.strip("/") == "/".join(segments[:-1])
    ):
        pattern = f"/*/{segments[-1]}"
    else:
        return None
    return parts.origin + pattern[:_LONGEST]


def chooses_action(name: str) -> bool:
    """Whether a parameter of this name says what kind of page the URL is."""
    return bool(_ACTION_PARAMETER.fullmatch(name))


def may_be_held_back(hops: str) -> bool:
    """Whether only a plain link led to the URL, and no sitemap, redirect or pager."""
    return hops.endswith((Hop.LINK, Hop.CALENDAR))


def refusal(pattern: str) -> Reason:
    detail = f"pages like {pattern} were all noindex, duplicates or canonical elsewhere"
    return Reason(Cause.SHAPE, detail)


def _masked(text: str) -> str:
    return "*" if _DIGIT.search(text) else text


def _masked_pair(pair: str) -> str:
    name, _, value = pair.partition("=")
    return f"{name}={_masked(value) if chooses_action(name) else '*'}"


def _checksum(url: str) -> int:
    """A checksum of the path and query, which stay the same when a site changes its address."""
    return zlib.crc32("?".join(split(url)[3:]).encode(errors="replace"))
