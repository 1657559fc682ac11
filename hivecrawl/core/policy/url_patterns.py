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

DOUBTED_AFTER = 10  # pages in vain
_TRIED_UNTIL = 40
_ONE_TRIED_IN = 8
# Their values choose what a script does, where other values choose what it does that to.
_SWITCH = re.compile(
    r"a|act|action|do|mode|op|cmd|task|view|type|format|tab|route|r|controller|module|option"
    r"|page|section|lang|language|locale|hl|[a-z]+_type",
    re.IGNORECASE,
)
_DIGIT = re.compile(r"\d")
_LONGEST = 300


@dataclass(slots=True)
class PatternStats:
    """What the pages of one pattern have turned out to be, so far."""

    in_vain: int = 0
    is_real: bool = False
    was_doubted: bool = False
    canonicals: list[int] = field(default_factory=list)  # checksums of those that they named

    @property
    def is_doubted(self) -> bool:
        return self.was_doubted and not self.is_real

    def note_in_vain(self) -> None:
        self.in_vain += 1
        self.was_doubted |= self.in_vain >= DOUBTED_AFTER

    def note_canonical(self, url: str) -> None:
        """Views each name their own page. A careless template names the same one everywhere."""
        if (checksum := _checksum(url)) in self.canonicals:
            self.is_real = True
        else:
            self.canonicals = [*self.canonicals[-_TRIED_UNTIL:], checksum]
            self.note_in_vain()

    def holds_back(self, url: str, is_last: bool) -> bool:
        """Whether the URL is not to be read now. `is_last`: the rest of its host has been."""
        if is_last:
            return self.is_doubted
        is_tried = self.in_vain < _TRIED_UNTIL and _checksum(url) % _ONE_TRIED_IN == 0
        return self.was_doubted and not is_tried


def pattern_of(url: str, referrer: str | None) -> str | None:
    """Such as /wiki/*?action=info, /item/*/share or */print. None if it has no likes."""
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


def may_be_held_back(hops: str) -> bool:
    """Not a seed, nor what a sitemap, a redirect or a pager vouches for."""
    return hops.endswith((Hop.LINK, Hop.CALENDAR))


def refusal(pattern: str) -> Reason:
    detail = f"pages like {pattern} were all noindex, duplicates or canonical elsewhere"
    return Reason(Cause.SHAPE, detail)


def _masked(text: str) -> str:
    return "*" if _DIGIT.search(text) else text


def _masked_pair(pair: str) -> str:
    name, _, value = pair.partition("=")
    return f"{name}={_masked(value) if _SWITCH.fullmatch(name) else '*'}"


def _checksum(url: str) -> int:
    """Of what stays the same when a site is served from another address."""
    return zlib.crc32("?".join(split(url)[3:]).encode(errors="replace"))
