"""The verdict on each block of a page, and the evidence that the rules go by."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import accumulate
from operator import mul
from typing import NamedTuple

from hivecrawl.core.omissions import Why
from hivecrawl.extraction.html.declared import Declared
from hivecrawl.extraction.html.select.outline import Box
from hivecrawl.extraction.html.select.regions import Regions
from hivecrawl.extraction.html.select.threads import Thread


class Method(Enum):
    """What gives each block its first verdict. The value is the cause for what that leaves out."""

    MODEL = Why.MODEL
    LANDMARK = Why.OUTSIDE_MAIN
    FRONT_PAGE = Why.OUTSIDE_CONTAINER
    TRAFILATURA = Why.TRAFILATURA


class Evidence(NamedTuple):
    """All that is known of a page before any rule runs. No rule changes it."""

    method: Method
    regions: Regions
    declared: Declared
    thread: Thread | None = None
    scores: Sequence[float] = ()  # how likely each block is content, by the model or trafilatura


@dataclass(slots=True)
class Verdicts:
    """Each list has one entry for each block of the page."""

    page: Evidence
    kept: list[bool]
    rules: list[str | None]  # the rule that changed the verdict last; None if the method's stands
    scores: Sequence[float]  # the page's, less any penalties

    def cause(self, place: int) -> str:
        """Why a block that is not kept was left out."""
        method, regions = self.page.method, self.page.regions
        if regions.is_boilerplate[place] and method is not Method.TRAFILATURA:
            return Why.COMMENTS if regions.is_comment[place] else Why.BOILERPLATE
        rule = self.rules[place]
        return f"{Why.RULE} {rule}" if rule else method.value


def best_blocks(scores: Sequence[float], sizes: list[int]) -> list[bool]:
    """Keep the blocks that give the best expected F1. Where nothing is sure, that takes more."""
    expected = sum(map(mul, scores, sizes))
    hits = taken = best = 0.0
    least = 1.0
    for place in sorted(range(len(scores)), key=scores.__getitem__, reverse=True):
        score = scores[place]
        if score < best:  # from here on each block lowers it
            break
        hits, taken = hits + score * sizes[place], taken + sizes[place]
        best, least = hits / (taken + expected), score
    return [score >= least and score > 0 for score in scores]


def kept_sizes(regions: Regions, kept: list[bool]) -> list[int]:
    """The size of the kept text before each block, and in all."""
    return list(accumulate(map(mul, regions.sizes, kept), initial=0))


def smallest_box(regions: Regions, running: list[int], share: float) -> Box:
    """The innermost box that holds this share of the text whose running sizes are given."""
    boxes, enough = regions.outline.boxes, share * running[-1]
    return next(box for box in reversed(boxes) if running[box.end] - running[box.start] >= enough)
