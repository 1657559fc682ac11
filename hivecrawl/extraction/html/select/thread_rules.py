"""Rules for a thread: keep each post with its author, and little of what stands around them."""

import re
from collections.abc import Iterator
from itertools import accumulate, chain

from hivecrawl.extraction.html.patterns import lazy_pattern
from hivecrawl.extraction.html.select.outline import Box
from hivecrawl.extraction.html.select.regions import Regions, mark
from hivecrawl.extraction.html.select.threads import Thread
from hivecrawl.extraction.html.select.verdicts import Evidence, Verdicts
from hivecrawl.extraction.html.tags import names

_SIGNATURE = re.compile(r"(?<!has-)signature(?!\S)")
_QUOTE = re.compile(r"(?<!to)quote")  # "selectToQuote" is on every post
_PREVIEW = re.compile("onebox|unfurl|link-?preview")
_DATE = re.compile(r"\d:\d\d|\b(?:19|20)\d\d\b|\bago\b")
_MEMBERSHIP = re.compile(r"join|regist|since|posts", re.IGNORECASE)
_HOLDERS = names("div aside blockquote section footer p td table")
# A quotation may open with "Ada wrote:" and end with "Click to expand...".
_ATTRIBUTION = lazy_pattern(
    r"^.{0,80}?\b(?:said|wrote|schrieb|écrit|escribió|escreveu|scritto|писал\S*) ?:\W*|^\W+"
    r"|\s*Click to \w+\W*$|(?<=\w)\W+$"
)
_QUOTE_REACH = 50_000  # characters above a quotation
_MOST_NEW = 0.3  # of a quotation, such as a line that says whose it is
_LONGEST_EXTRA = 8  # blocks in a signature or a preview
_LONGEST_CARD = 20  # blocks
_FAR_MORE = 3  # times the posts' text; then they may not be the page after all


def drop_repeats_around_posts(page: Evidence, verdicts: Verdicts) -> None:
    """Drop repeated lines outside the posts, such as buttons or a copy for search engines."""
    if (thread := page.thread) is None:
        return
    regions, kept = page.regions, verdicts.kept
    in_body = _in_body(regions, thread)
    blocks = regions.outline.blocks
    seen = {block.text for block, is_said in zip(blocks, in_body, strict=True) if is_said}
    for place, block in enumerate(blocks):
        if kept[place] and not in_body[place] and place != regions.headline:
            kept[place] = block.text not in seen
            seen.add(block.text)


def drop_profile_cards(page: Evidence, verdicts: Verdicts) -> None:
    """Drop the rank, count of posts and home town beside a name. The post's date stays."""
    if (thread := page.thread) is None:
        return
    regions, kept = page.regions, verdicts.kept
    in_body = _in_body(regions, thread)
    boxes, blocks = regions.outline.boxes, regions.outline.blocks
    said = list(accumulate(in_body, initial=0))
    for byline in thread.bylines:
        card = boxes[blocks[byline].box]
        while (
            card.parent > 0
            and said[(up := boxes[card.parent]).start] == said[up.end]
            and up.end - up.start <= _LONGEST_CARD
            and not regions.flow.within(up)
        ):
            card = up
        for place in range(card.start, min(card.end, card.start + _LONGEST_CARD)):
            text = blocks[place].text
            is_said = regions.flow.prose[place] or text[-1] in ".?!"
            if kept[place] and place != regions.headline and not is_said:
                kept[place] = bool(_DATE.search(text) and not _MEMBERSHIP.search(text))


def drop_around_thread(page: Evidence, verdicts: Verdicts) -> None:
    """Drop what stands above the main landmark or after all posts, such as similar threads."""
    if (thread := page.thread) is None or len(thread.bodies) < 2:
        return
    regions, kept = page.regions, verdicts.kept
    boxes, bodies = regions.outline.boxes, thread.bodies
    box, last = boxes[max(bodies[-1].parent, 0)], max(thread.bylines[-1] + 1, bodies[-1].end)
    while box.parent >= 0 and (box.start > bodies[0].start or box.end < last):
        box = boxes[box.parent]
    top = min(regions.main.start if regions.main else 0, bodies[0].start)
    above = range(top if regions.headline is None else min(top, regions.headline))
    around = [at for at in chain(above, range(box.end, len(kept))) if kept[at]]
    if sum(regions.sizes[at] for at in around) < _FAR_MORE * sum(map(regions.size, bodies)):
        for place in around:
            kept[place] = regions.is_comment[place]


def keep_posts(page: Evidence, verdicts: Verdicts) -> None:
    """Keep the body of every post, since a short reply is as much a part as a long one."""
    for body in page.thread.bodies if page.thread else ():
        mark(verdicts.kept, body, True)


def drop_signatures_and_quotes(page: Evidence, verdicts: Verdicts) -> None:
    """Drop signatures, and quotations that only repeat words from further up the page."""
    if page.thread:
        for box in _signatures_and_quotes(page.regions, page.thread.bodies):
            mark(verdicts.kept, box, False)


def _signatures_and_quotes(regions: Regions, bodies: list[Box]) -> Iterator[Box]:
    texts = [block.text for block in regions.outline.blocks]
    page, offsets = "".join(texts), list(accumulate(map(len, texts), initial=0))
    whole_posts = {(body.start, body.end) for body in bodies}

    def is_repeated(quote: Box) -> bool:
        start, end = offsets[quote.start], offsets[quote.end]
        above = page[max(start - _QUOTE_REACH, 0) : start]
        places = range(quote.start, quote.end)
        new = [at for at in places if _ATTRIBUTION.sub("", texts[at]) not in above]
        if any(regions.flow.prose[at] for at in new):  # such as a reply written within it
            return False
        return sum(len(texts[at]) for at in new) < _MOST_NEW * (end - start)

    done = bodies[0].start + 1
    for box in regions.tagged(_HOLDERS):
        if box.start >= done and (box.start, box.end) not in whole_posts:
            classes = box.classes.lower()
            is_signature = box.end - box.start <= _LONGEST_EXTRA and _SIGNATURE.search(classes)
            is_quote = box.tag == "blockquote" or _QUOTE.search(classes)
            if is_signature or (is_quote and is_repeated(box)):
                done = box.end
                yield box


def drop_link_previews(page: Evidence, verdicts: Verdicts) -> None:
    """Of a card that previews another page, keep only the link, which is what the author wrote."""
    if page.thread is None:
        return
    regions, kept = page.regions, verdicts.kept
    blocks, done = regions.outline.blocks, 0
    for box in regions.tagged(["aside", "div"]):
        is_small = done <= box.start and box.end - box.start <= _LONGEST_EXTRA
        if is_small and kept[box.start] and _PREVIEW.search(box.classes.lower()):
            link = max(range(box.start, box.end), key=lambda at: blocks[at].linked)
            if blocks[link].linked:
                mark(kept, box, False)
                kept[link], done = True, box.end


def keep_authors(page: Evidence, verdicts: Verdicts) -> None:
    """Keep the line that names each post's author."""
    for place in page.thread.bylines if page.thread else ():
        verdicts.kept[place] = True


def _in_body(regions: Regions, thread: Thread) -> list[bool]:
    """For each block, whether it is in the body of a post."""
    flags = [False] * len(regions.sizes)
    for body in thread.bodies:
        mark(flags, body, True)
    return flags
