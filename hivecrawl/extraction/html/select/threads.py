"""Find the posts of a discussion: boxes that repeat, each with a person's name and a text."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from hivecrawl.extraction.html.declared import Declared
from hivecrawl.extraction.html.select.outline import Box, Outline
from hivecrawl.extraction.html.select.regions import Regions
from hivecrawl.extraction.html.select.words import KIND_BIT, kinds_of
from hivecrawl.extraction.html.tags import HEADINGS

_PERSON = re.compile(r"author(?!i)|user(?![-_]?(?:content|text|sel))|poster|creator|profile|member")
_SIGNATURE = re.compile(r"(?<!has-)signature(?!\S)", re.IGNORECASE)
_THREAD_TYPES = re.compile("forum|qapage")
_THREAD_ADDRESS = re.compile(
    r"[/.]forums?[/.]|/(?:threads?|topic|discussion|questions)/[^/]*\d|viewtopic|showthread"
)
_DIGITS = re.compile(r"\d+")
_LONGEST_BYLINE = 120  # characters
_LEAST_STORY = 200
_STYLES_TRIED = 6
_CLEARLY_MORE = 1.25  # times the text, for a less likely set of bylines to win
_OPENING = 80  # characters that identify a paragraph
_LONGEST_CARD = 12  # blocks
_MOST_BODIES = 2.5  # to a post
_ECHO = 0.7  # of a quotation
_LONGEST_SIGNATURE = 8  # blocks
_BODY_SHARE = 0.7  # of what the posts say is in their bodies

Style = tuple[str, str]


class Thread(NamedTuple):
    bylines: list[int]  # blocks
    bodies: list[Box]


def keep_thread(regions: Regions, thread: Thread, kept: list[bool]) -> None:
    """A short reply is as much a part of the thread as a long one."""
    regions.posts = thread.bodies
    for body in thread.bodies:
        kept[body.start : body.end] = [True] * (body.end - body.start)
    for box in _extras(regions, thread.bodies[0].start):
        kept[box.start : box.end] = [False] * (box.end - box.start)
    for place in thread.bylines:
        kept[place] = True


def _extras(regions: Regions, start: int) -> Iterator[Box]:
    """Signatures, and quotations that only repeat paragraphs from further up the page."""
    blocks, seen, echoes = regions.outline.blocks, set(), [0]
    for block in blocks:
        opening = block.text[:_OPENING]
        echoes.append(echoes[-1] + block.size * (opening in seen))
        seen.add(opening)
    done = start + 1
    for box in regions.outline.boxes:
        if done <= box.start < box.end:
            is_quote = box.tag == "blockquote" or "quote" in box.classes.lower()
            is_echo = is_quote and echoes[box.end] - echoes[box.start] > _ECHO * regions.size(box)
            is_short = box.end - box.start <= _LONGEST_SIGNATURE
            if is_echo or (is_short and _SIGNATURE.search(box.classes)):
                done = box.end
                yield box


def find_thread(regions: Regions, declared: Declared) -> Thread | None:
    """The posts, if they are what the page is for, rather than comments on something else."""
    outline = regions.outline
    candidates = _bylines(outline)
    if not candidates:
        return None
    counts = Counter(block.text for block in outline.blocks)
    said = (max(b.size - b.linked, 0) * (counts[b.text] == 1) for b in outline.blocks)
    running = list(accumulate(said, initial=0))
    best, most = None, 0.0
    for bylines in candidates:
        bodies = _bodies(outline, _posts(outline, bylines), bylines, running)
        size = sum(running[body.end] - running[body.start] for body in bodies)
        thread = Thread(bylines, bodies)
        if size > _CLEARLY_MORE * most and _is_the_page(regions, declared, thread):
            best, most = thread, size
    return best


@lru_cache(maxsize=8192)
def _person_in(label: str) -> str:
    """The first of these classes that names a person."""
    label = label.lower()
    names = label.split() if _PERSON.search(label) else ()
    return next((_DIGITS.sub("", name) for name in names if _PERSON.search(name)), "")


@lru_cache(maxsize=8192)
def _style(tag: str, classes: str) -> Style:
    return tag, _DIGITS.sub("", next(iter(classes.split()), ""))


def _bylines(outline: Outline) -> list[list[int]]:
    """Sets of lines that are marked up alike as people, the likeliest first."""
    boxes, blocks = outline.boxes, outline.blocks
    found = defaultdict(list)
    for place, block in enumerate(blocks):
        if block.size <= _LONGEST_BYLINE:
            box = boxes[block.box]
            parent = boxes[box.parent]
            person = _person_in(block.label) or _person_in(box.label)
            if person or (parent.start == place and (person := _person_in(parent.label))):
                found[person, box.tag].append(place)
            if block.profile_links:
                found[_style(box.tag, box.classes)].append(place)

    def rank(places: list[int]) -> tuple[bool, int]:
        """A name leads to a profile. A count of posts may too, and so may an initial."""
        texts = (blocks[at].text for at in places if blocks[at].profile_links)
        names = sum(len(text) > 1 and not text[0].isdigit() for text in texts)
        return 2 * names <= len(places), -len(places)

    once = (_without_doubles(outline, places) for places in found.values())
    varied = (places for places in once if len({blocks[at].text for at in places}) > 1)
    return sorted(varied, key=rank)[:_STYLES_TRIED]


def _without_doubles(outline: Outline, places: list[int]) -> list[int]:
    """A post may name its author twice before it says anything, as on a card for phones."""
    blocks = outline.blocks
    return places[:1] + [
        place
        for before, place in pairwise(places)
        if blocks[before].text != blocks[place].text
        or place - before > _LONGEST_CARD
        or any(
            block.size > _LONGEST_BYLINE or block.text[-1] in ".?!"
            for block in blocks[before:place]
        )
    ]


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

    def rank(style: Style) -> tuple[bool, bool, int]:
        """A <p> is only one part of a body, beside its lists and code."""
        boxes, is_part = styled[style], style[0] == "p" or not style[1]
        return is_part, len(boxes) > len(posts), sum(box.end - box.start for box in boxes)

    return styled[min(fit, key=rank)] if fit else []


def _is_the_page(regions: Regions, declared: Declared, thread: Thread) -> bool:
    bodies, posts = thread.bodies, len(thread.bylines)
    flow, first = regions.flow, bodies[0].start
    is_aside = [c > m for c, m in zip(regions.is_chrome, regions.is_comment, strict=True)]
    if (regions.headline or 0) > bodies[-1].start or all(is_aside[b.start] for b in bodies):
        return False
    if _claims_a_thread(declared):
        return True
    if len(bodies) > _MOST_BODIES * posts:  # an article's paragraphs, between some names
        return False
    if "product" in declared.types or kinds_of("", bodies[0].label) & KIND_BIT["review"]:
        return False
    top = regions.main.start if regions.main else 0
    top = top if regions.headline is None else regions.headline + 1
    story = sum(flow.prose[at] for at in range(top, first) if not regions.is_chrome[at])
    if story >= _LEAST_STORY or (regions.is_comment[first] and (story or declared.is_story)):
        return False
    rest = sum(flow.prose[at] for at in range(first, len(is_aside)) if not is_aside[at])
    return 2 * sum(map(flow.within, bodies)) >= rest


def _claims_a_thread(declared: Declared) -> bool:
    """Many forums call a thread an article, but its address still tells."""
    canonical = (link.get("href") for link in declared.links if link.get("rel") == "canonical")
    address = next(canonical, None) or declared.first("og:url") or ""
    return bool(_THREAD_TYPES.search(declared.types) or _THREAD_ADDRESS.search(address[:500]))
