"""Find the posts of a discussion: boxes that repeat, each with a person's name and a text."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, islice, pairwise, takewhile
from typing import NamedTuple

from hivecrawl.extraction.html.declared import Declared
from hivecrawl.extraction.html.select.class_names import KIND_BIT, kinds_of, name_words
from hivecrawl.extraction.html.select.outline import Block, Box, Outline
from hivecrawl.extraction.html.select.regions import Regions
from hivecrawl.extraction.html.tags import HEADINGS, names

_PERSON = re.compile(r"author(?!i)|user(?![-_]?(?:content|text|sel))|poster|creator|profile|member")
_PERSON_WORDS = ("author", "user", "poster", "creator", "profile", "member")
_THREAD_TYPES = re.compile("forum|qapage")
_FORUM_ADDRESS = re.compile(r"[/.]forums?[/.]")
_THREAD_ADDRESS = re.compile(
    r"/(?:threads?|topic|discussion|questions)/[^/]*\d|viewtopic|showthread|/forums?/topic/"
    r"|/r/\w+/comments/|/item\?id=\d|[?&]topic=\d|/thread-\d|/list/[^/]+/thread/"
)
_THREAD_WORDS = names("thread question")
_DIGITS = re.compile(r"\d+")
_LONGEST_BYLINE = 120  # characters
_LEAST_STORY = 200
_STYLES_TRIED = 6
_CLEARLY_MORE = 1.25  # times the text, for a less likely set of bylines to win
_LONGEST_CARD = 12  # blocks
_MOST_BODIES = 2.5  # to a post
_FEW_POSTS = 3
_LONGEST_DATE = 40  # characters
_BODY_SHARE = 0.7  # of what the posts say is in their bodies

Style = tuple[str, str]


class Thread(NamedTuple):
    bylines: list[int]  # blocks
    bodies: list[Box]


def find_thread(regions: Regions, declared: Declared) -> Thread | None:
    """The posts, if they are what the page is for, rather than comments on something else."""
    outline, is_claimed = regions.outline, _claims_a_thread(regions, declared)
    if not is_claimed and ("product" in declared.types or _opens_unsigned(regions)):
        return None
    candidates = _bylines(outline, is_claimed)
    if not (candidates or is_claimed):
        return None
    said = _said(outline)
    running = list(accumulate(said, initial=0))
    best, most = None, 0.0
    for bylines in candidates:
        firsts = _one_to_a_post(outline, bylines)
        bodies = _bodies(outline, _posts(outline, firsts), firsts, running)
        size = sum(running[body.end] - running[body.start] for body in bodies)
        if len(bodies) > len(firsts) and bodies[0].tag != "p":  # some of the names are missing
            size = size * len(firsts) // len(bodies)
        thread = Thread(bylines, bodies)
        if size > _CLEARLY_MORE * most and _is_the_page(regions, declared, thread, is_claimed):
            best, most = thread, size
    if best is None:
        return _few_posts(regions, said) if is_claimed else None
    return _with_opening(regions, best)


def _opens_unsigned(regions: Regions) -> bool:
    """Whether a story's worth of prose comes before any person, and none follows it closely."""
    if regions.headline is None:
        return False
    story, top = 0, regions.headline + 1
    for place in range(top, len(regions.is_boilerplate)):
        story += 0 if regions.is_boilerplate[place] else regions.flow.prose[place]
        if story >= _LEAST_STORY:
            near = range(
                max(top - _LONGEST_CARD, 0), min(place + _LONGEST_CARD, len(regions.sizes))
            )
            return not _people(regions.outline, near)
    return False


def _said(outline: Outline) -> list[int]:
    """The size of each block's own words. Lines that differ only in their digits say nothing."""
    said, seen = [], set()
    for block in outline.blocks:
        wording = _DIGITS.sub("", block.text) if block.size < _LONGEST_DATE else block.text
        said.append(0 if wording in seen else max(block.size - block.linked, 0))
        seen.add(wording)
    return said


def _signer(regions: Regions, end: int) -> int | None:
    """The line near the headline that leads to the profile of whoever opened the page."""
    blocks, top = regions.outline.blocks, regions.headline
    start = max(end - _LONGEST_CARD, 0) if top is None else max(top - 1, 0)
    for place in range(start, min(end, start + _LONGEST_CARD)):
        block = blocks[place]
        if block.profile_links and 1 < block.size <= _LONGEST_BYLINE:
            return None if regions.is_boilerplate[place] else place
    return None


def _with_opening(regions: Regions, thread: Thread) -> Thread:
    """Add the author of the first post, which is often marked up unlike the replies."""
    first = min(thread.bylines[0], thread.bodies[0].start)
    signer = _signer(regions, first)
    if signer is None or not regions.flow.between(signer + 1, first):
        return thread
    return Thread([signer, *thread.bylines], thread.bodies)


def _few_posts(regions: Regions, said: list[int]) -> Thread | None:
    """Find the posts of a thread that is too short for a pattern, such as an open question."""
    outline = regions.outline
    boxes, blocks, top = outline.boxes, outline.blocks, regions.headline or 0
    signed = [
        place
        for place in range(top, len(blocks))
        if blocks[place].profile_links and blocks[place].size <= _LONGEST_BYLINE
        if regions.is_comment[place] or not regions.is_boilerplate[place] or said[place] == 0
    ]
    bylines = _without_doubles(outline, signed)
    if not 0 < len(bylines) <= _FEW_POSTS:
        return None
    bodies = []
    for start, end in _posts(outline, bylines):
        own = (at for at in range(max(start, top), end) if at not in signed and at != top)
        place = max(
            (at for at in own if regions.is_boilerplate[at] == regions.is_comment[at]),
            key=said.__getitem__,
            default=None,
        )
        if place is None or not said[place]:
            return None
        box = boxes[blocks[place].box]
        body = boxes[box.parent] if box.tag == "p" else box
        if body.start < top or any(body.start <= at < body.end for at in bylines):
            body = replace(box, node_id=0, start=place, end=place + 1)  # it has no box of its own
        bodies.append(body)
    return Thread(bylines, bodies)


@lru_cache(maxsize=8192)
def _person_in(label: str) -> str:
    """The first of these classes that names a person."""
    label = label.lower()
    for word in _PERSON_WORDS:  # far quicker than the pattern
        if word in label:
            return next((_DIGITS.sub("", n) for n in label.split() if _PERSON.search(n)), "")
    return ""


@lru_cache(maxsize=8192)
def _style(tag: str, classes: str) -> Style:
    return tag, _DIGITS.sub("", next(iter(classes.split()), ""))


def _people(outline: Outline, places: range) -> dict[Style, list[int]]:
    """The lines that are marked up as people, by their markup."""
    boxes, blocks = outline.boxes, outline.blocks
    found = defaultdict(list)
    for place in places:
        block = blocks[place]
        if block.size <= _LONGEST_BYLINE:
            box = boxes[block.box]
            person = (block.label and _person_in(block.label)) or _person_in(box.label)
            if not person and (parent := boxes[box.parent]).start == place:
                person = _person_in(parent.label)
            if person:
                found[person, box.tag].append(place)
            if block.profile_links:
                found[_style(box.tag, box.classes)].append(place)
    return found


def _bylines(outline: Outline, is_claimed: bool) -> list[list[int]]:
    """Sets of lines that are marked up alike as people, the likeliest first."""
    blocks = outline.blocks
    found = _people(outline, range(len(blocks)))

    def rank(places: list[int]) -> tuple[bool, int]:
        """A name leads to a profile. A count of posts may too, and so may an initial."""
        texts = (blocks[at].text for at in places if blocks[at].profile_links)
        names = sum(len(text) > 1 and not text[0].isdigit() for text in texts)
        return 2 * names <= len(places), -len(places)

    once = (_without_doubles(outline, places) for places in found.values() if len(places) > 1)
    # Outside a forum, one name over every text is a blog's front page.
    varied = (
        places
        for places in once
        if len({blocks[at].text for at in places}) > 1
        or (is_claimed and len(places) > 1 and blocks[places[0]].profile_links)
    )
    distinct = {tuple(places): places for places in varied}
    return sorted(distinct.values(), key=rank)[:_STYLES_TRIED]


def _without_doubles(outline: Outline, places: list[int]) -> list[int]:
    """Count once a name that a post gives twice before its text, as on a card for phones."""
    blocks = outline.blocks
    return places[:1] + [
        place
        for before, place in pairwise(places)
        if not _is_same_person(blocks[before].text, blocks[place].text)
        or place - before > _LONGEST_CARD
        or _says_something(blocks[before:place])
    ]


def _is_same_person(first: str, second: str) -> bool:
    return f"{first} ".startswith(f"{second} ") or second.startswith(f"{first} ")


def _says_something(blocks: list[Block]) -> bool:
    return any(block.size > _LONGEST_BYLINE or block.text[-1] in ".?!" for block in blocks)


def _one_to_a_post(outline: Outline, bylines: list[int]) -> list[int]:
    """The first byline of each post. An answer's editor and author share one small box."""
    boxes, blocks, firsts = outline.boxes, outline.blocks, bylines[:1]
    for before, place in pairwise(bylines):
        box = boxes[blocks[before].box]
        while box.end <= place < before + _LONGEST_CARD:
            box = boxes[box.parent]
        is_small = place < box.end <= box.start + _LONGEST_CARD
        if not is_small or _says_something(blocks[box.start : box.end]):
            firsts.append(place)
    return firsts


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
    empty = []
    for box in outline.boxes[1:]:
        if box.start == box.end:
            empty.append(box)
            continue
        post = bisect_right(starts, box.start) - 1
        if post >= 0 and box.end <= posts[post][1] and not box.start <= bylines[post] < box.end:
            alike = styled[style := _style(box.tag, box.classes)]
            if box.tag not in HEADINGS and not (alike and box.start < alike[-1].end):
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

    if not fit:
        return []
    bodies = styled[best := min(fit, key=rank)]
    if best[1] and len(holders[best]) < len(posts):  # a post may be only a picture
        pictured = (box for box in empty if _style(box.tag, box.classes) == best)
        bodies += (box for box in pictured if starts[0] < box.start <= posts[-1][1])
    return sorted(bodies, key=lambda box: box.start)


def _is_the_page(regions: Regions, declared: Declared, thread: Thread, is_claimed: bool) -> bool:
    bodies, posts = thread.bodies, len(thread.bylines)
    flow, is_boilerplate, is_comment = regions.flow, regions.is_boilerplate, regions.is_comment
    if (regions.headline or 0) > bodies[-1].start:
        return False
    firsts = [body.start for body in bodies if body.start < body.end]
    signed = [*firsts, *thread.bylines] if is_claimed else firsts
    if all(is_boilerplate[at] and not is_comment[at] for at in signed):
        return False
    if is_claimed:
        return True
    if len(bodies) > _MOST_BODIES * posts:  # an article's paragraphs, between some names
        return False
    if kinds_of("", bodies[0].label) & KIND_BIT["review"]:
        return False
    first, top = firsts[0], regions.main.start if regions.main else 0
    top = top if regions.headline is None else regions.headline + 1
    story = sum(flow.prose[at] for at in range(top, first) if not is_boilerplate[at])
    said = sum(map(flow.within, bodies))
    is_told = story >= _LEAST_STORY or (is_comment[first] and (story or declared.is_story))
    if is_told:
        is_signed = _signer(regions, min(first, thread.bylines[0])) is not None
        if not is_signed or story > said or (declared.is_story and not _is_named_thread(regions)):
            return False
    rest = (
        at for at in range(first, len(is_boilerplate)) if is_comment[at] or not is_boilerplate[at]
    )
    return 2 * said >= sum(flow.prose[at] for at in rest)


def _is_named_thread(regions: Regions) -> bool:
    if regions.headline is None:
        return False
    heading = regions.outline.boxes[regions.outline.blocks[regions.headline].box]
    return not _THREAD_WORDS.isdisjoint(name_words(heading.label))


def _opens_like_its_replies(regions: Regions) -> bool:
    """Whether the signed text under the headline has the markup of a comment that follows it.

    A blog has one template for a story and another for its comments. A forum has one for all.
    """
    if regions.headline is None or not any(regions.is_comment):
        return False
    boxes, blocks = regions.outline.boxes, regions.outline.blocks
    if (signer := _signer(regions, len(blocks))) is None:
        return False
    post = boxes[number := blocks[signer].box]
    while post.parent > 0 and not regions.flow.between(signer + 1, post.end):
        post = boxes[number := post.parent]
    if not post.classes or any(regions.is_comment[post.start : post.end]):
        return False
    bodies = {
        _style(box.tag, box.classes)
        for box in _boxes_in(boxes, number)
        if box.classes and box.start > signer and regions.flow.within(box)
    }
    style = _style(post.tag, post.classes)
    replies = (
        at
        for at, box in enumerate(boxes)
        if post.end <= box.start < box.end and regions.is_comment[box.start]
        if _style(box.tag, box.classes) == style
    )
    parts = (part for at in islice(replies, _FEW_POSTS) for part in _boxes_in(boxes, at))
    return any(_style(part.tag, part.classes) in bodies for part in parts)


def _boxes_in(boxes: list[Box], number: int) -> Iterator[Box]:
    return takewhile(lambda box: box.parent >= number, islice(boxes, number + 1, None))


def _claims_a_thread(regions: Regions, declared: Declared) -> bool:
    """Whether its type, markup or address says so. Many forums call a thread an article."""
    canonical = (link.get("href") for link in declared.links if link.get("rel") == "canonical")
    address = (next(canonical, None) or declared.first("og:url") or "")[:500]
    if _THREAD_TYPES.search(declared.types) or _opens_like_its_replies(regions):
        return True
    if address:
        return bool(_FORUM_ADDRESS.search(address) or _THREAD_ADDRESS.search(address))
    has_members = (block.profile_links for block in regions.outline.blocks)
    return bool(_THREAD_ADDRESS.search(regions.url[:500])) and any(has_members)
