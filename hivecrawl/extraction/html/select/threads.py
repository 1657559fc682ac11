"""Find the posts of a discussion: boxes that repeat, each with a person's name and a text."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from hivecrawl.extraction.html.declared import Declared
from hivecrawl.extraction.html.select.outline import Box, Outline
from hivecrawl.extraction.html.select.regions import Regions
from hivecrawl.extraction.html.select.words import name_words
from hivecrawl.extraction.html.tags import HEADINGS, names

_PERSON = re.compile(r"author(?!i)|user(?![-_]?(?:content|text|sel))|poster|creator|profile|member")
_SIGNATURES = names("signature sig")
_THREAD_TYPES = re.compile("forum|qapage")
_DIGITS = re.compile(r"\d+")
_LONGEST_BYLINE = 120  # characters
_LEAST_STORY = 200
_STYLES_TRIED = 4
_BODY_SHARE = 0.7  # of what the posts say is in their bodies

Style = tuple[str, str]


class Thread(NamedTuple):
    bylines: list[int]  # blocks
    bodies: list[Box]


def keep_thread(regions: Regions, thread: Thread, kept: list[bool]) -> None:
    """A short reply is as much a part of the thread as a long one."""
    boxes, blocks = regions.outline.boxes, regions.outline.blocks
    for body in thread.bodies:
        for place in range(body.start, body.end):
            kept[place] |= _SIGNATURES.isdisjoint(name_words(boxes[blocks[place].box].label))
    for place in thread.bylines:
        kept[place] = True


def find_thread(regions: Regions, declared: Declared) -> Thread | None:
    """The posts, if they are what the page is for, rather than comments on something else."""
    outline = regions.outline
    candidates = _bylines(regions)
    if not candidates:
        return None
    counts = Counter(block.text for block in outline.blocks)
    said = (max(b.size - b.linked, 0) * (counts[b.text] == 1) for b in outline.blocks)
    running = list(accumulate(said, initial=0))
    best, most = None, 0.0
    for bylines in candidates:
        bodies = _bodies(outline, _posts(outline, bylines), bylines, running)
        size = sum(running[body.end] - running[body.start] for body in bodies)
        if size > 1.1 * most and _is_the_page(regions, declared, bodies):
            best, most = Thread(bylines, bodies), size
    return best


@lru_cache(maxsize=8192)
def _person_in(label: str) -> str:
    """The first of these classes that names a person."""
    return next((_DIGITS.sub("", n) for n in label.lower().split() if _PERSON.search(n)), "")


@lru_cache(maxsize=8192)
def _style(tag: str, classes: str) -> Style:
    return tag, _DIGITS.sub("", next(iter(classes.split()), ""))


def _bylines(regions: Regions) -> list[list[int]]:
    """Sets of lines that are marked up alike as people, the likeliest first."""
    boxes, blocks = regions.outline.boxes, regions.outline.blocks
    found = defaultdict(list)
    for place, block in enumerate(blocks):
        if block.size <= _LONGEST_BYLINE:
            box = boxes[block.box]
            parent = boxes[box.parent]
            person = _person_in(block.label) or _person_in(box.label)
            if person or (parent.start == place and (person := _person_in(parent.label))):
                found[person, box.tag].append(place)

    def rank(places: list[int]) -> tuple[bool, int]:
        is_a_number = blocks[places[0]].text[0].isdigit()
        return is_a_number or not blocks[places[-1]].links, -len(places)

    varied = (places for places in found.values() if len({blocks[at].text for at in places}) > 1)
    return sorted(varied, key=rank)[:_STYLES_TRIED]


def _posts(outline: Outline, bylines: list[int]) -> list[tuple[int, int]]:
    """The blocks of each post: from the widest box that has its byline alone, up to the next."""
    boxes, spans = outline.boxes, []
    for before, place, after in zip(
        [-1, *bylines], bylines, [*bylines[1:], len(outline.blocks)], strict=False
    ):
        box = boxes[outline.blocks[place].box]
        while box.parent > 0 and before < (up := boxes[box.parent]).start and up.end <= after:
            box = up
        spans.append((box.start, box.end, boxes[max(box.parent, 0)].end))
    # A post that holds its replies, or that is two rows of a table, has no box to itself.
    nexts = [start for start, _, _ in spans[1:]] + [len(outline.blocks)]
    return [
        (start, max(end, min(limit, following)))
        for (start, end, limit), following in zip(spans, nexts, strict=True)
    ]


def _bodies(
    outline: Outline, posts: list[tuple[int, int]], bylines: list[int], running: list[int]
) -> list[Box]:
    """The innermost boxes, one style for all, that hold most of what the posts say."""
    starts = [start for start, _ in posts]
    styled: dict[Style, list[Box]] = defaultdict(list)
    holders: dict[Style, set[int]] = defaultdict(set)
    for box in outline.boxes[1:]:
        post = bisect_left(starts, box.start + 1) - 1
        if post >= 0 and box.start < box.end <= posts[post][1] and box.tag not in HEADINGS:
            alike = styled[style := _style(box.tag, box.classes)]
            is_nested = alike and box.start < alike[-1].end
            if not is_nested and not box.start <= bylines[post] < box.end:
                alike.append(box)
                holders[style].add(post)
    sizes = {
        style: sum(running[box.end] - running[box.start] for box in styled[style])
        for style, found in holders.items()
        if len(found) >= max(2, 0.6 * len(posts))
    }
    enough = _BODY_SHARE * max(sizes.values(), default=0)
    fit = [style for style, size in sizes.items() if size >= enough]
    if not fit:
        return []
    # A <p> is one part of a body, beside lists and code, so a box with a class is preferred.
    return styled[
        min(
            fit,
            key=lambda s: (
                s[0] == "p" or not s[1],
                len(styled[s]) > len(posts),
                sum(b.end - b.start for b in styled[s]),
            ),
        )
    ]


def _is_the_page(regions: Regions, declared: Declared, bodies: list[Box]) -> bool:
    flow, first = regions.flow, bodies[0].start
    top = regions.headline if regions.headline is not None else (regions.main or bodies[0]).start
    if top > bodies[-1].start or all(
        regions.is_chrome[b.start] > regions.is_comment[b.start] for b in bodies
    ):
        return False
    if _THREAD_TYPES.search(declared.types):
        return True
    start = 0 if regions.headline is None and not regions.main else top + 1
    story = sum(flow.prose[at] for at in range(start, first) if not regions.is_chrome[at])
    if regions.is_comment[first] and (story or declared.is_story):
        return False
    rest = range(first, len(flow.prose))
    inside = sum(map(flow.within, bodies))
    prose = sum(
        flow.prose[at] for at in rest if not regions.is_chrome[at] or regions.is_comment[at]
    )
    return story < _LEAST_STORY and 2 * inside >= prose
