"""Rules that drop menus and teasers which were kept with the text. rules.py has their order."""

import re
from bisect import bisect_left
from collections import defaultdict

from hivecrawl.extraction.html.select.outline import Box
from hivecrawl.extraction.html.select.regions import Regions, mark
from hivecrawl.extraction.html.select.score_penalties import MENU_SHARE
from hivecrawl.extraction.html.select.structure_rules import is_column, match_headings, match_parts
from hivecrawl.extraction.html.select.verdicts import Evidence, Verdicts, kept_sizes
from hivecrawl.extraction.html.tags import HEADINGS

_LEAST_MENU = 5  # blocks
_POST = re.compile(r"(?<![a-z])(?:single|type)-post(?![a-z-])")
_LONGEST_TEASER = 400  # characters
_LEAST_POST = 300


def drop_links_beside_article(page: Evidence, verdicts: Verdicts) -> None:
    """Drop the boxes of links beside the page's one article, which lead to other stories."""
    regions, kept = page.regions, verdicts.kept
    article = regions.article
    if article and 2 * regions.size(article) > kept_sizes(regions, kept)[-1]:
        for box in regions.outline.boxes:
            is_beside = box.parent == article.parent and box is not article
            if is_beside and regions.link_share(box) > 0.5:
                mark(kept, box, False)
        match_parts(page, verdicts)
        match_headings(page, verdicts)


def drop_menu_columns(page: Evidence, verdicts: Verdicts) -> None:
    """Where a table lays out the page, drop a cell of links beside the cell of the text."""
    regions, kept = page.regions, verdicts.kept
    boxes = regions.outline.boxes
    rows = {
        box.parent
        for box in regions.tagged(["td"])
        if is_column(regions, box) and 2 * regions.size(box) > regions.size(boxes[0])
    }
    for box in boxes if rows else ():
        if box.parent in rows and regions.link_share(box) > 0.8 and not is_column(regions, box):
            mark(kept, box, False)


def drop_menus_above(page: Evidence, verdicts: Verdicts) -> None:
    """Drop a long list of links that ends before the headline, such as the site's contents."""
    regions, kept = page.regions, verdicts.kept
    if not (regions.headline and any(kept[: regions.headline]) and any(kept[regions.headline :])):
        return
    after, done = regions.flow.between(regions.headline, len(kept)), 0
    for box in regions.outline.boxes if after > regions.flow.between(0, regions.headline) else ():
        if box.start >= regions.headline:
            break
        is_above = done <= box.start and box.start + _LEAST_MENU <= box.end <= regions.headline
        if is_above and regions.link_share(box) > MENU_SHARE:
            mark(kept, box, False)
            done = box.end


def drop_teasers(page: Evidence, verdicts: Verdicts) -> None:
    """Drop a row of other stories' linked titles and excerpts, outside the box of a longer post."""
    regions = page.regions
    if page.thread or not (rows := _rows_of_teasers(regions)) or not (post := _post(page)):
        return
    boxes = regions.outline.boxes
    for row in rows:
        is_outside = row[-1].end <= post.start or post.end <= row[0].start
        if is_outside and sum(map(regions.flow.within, row)) < regions.flow.within(post):
            for teaser in row:
                mark(verdicts.kept, teaser, False)
            above = regions.outline.blocks[row[0].start - 1]
            is_titled = row[0].start > post.end and boxes[above.box].tag in HEADINGS
            if is_titled and boxes[row[0].parent].end == row[-1].end:
                verdicts.kept[row[0].start - 1] = False


def _rows_of_teasers(regions: Regions) -> list[list[Box]]:
    """Groups of short sibling boxes, each with one heading, which is a link to another page."""
    boxes, blocks = regions.outline.boxes, regions.outline.blocks
    headings = regions.tagged(HEADINGS)
    starts = [heading.start for heading in headings]
    rows: defaultdict[int, list[Box]] = defaultdict(list)
    for heading in headings:
        title, box = blocks[heading.start], heading
        if title.links > title.local_links and regions.link_share(heading) > 0.9:
            while box.parent > 0 and _count_within(starts, boxes[box.parent]) == 1:
                box = boxes[box.parent]
            if box.end - box.start > 1 and regions.size(box) <= _LONGEST_TEASER:
                rows[box.parent].append(box)
    return [row for row in rows.values() if len(row) > 1]


def _count_within(places: list[int], box: Box) -> int:
    return bisect_left(places, box.end) - bisect_left(places, box.start)


def _post(page: Evidence) -> Box | None:
    """The innermost box with a post's headline and its longest run of paragraphs."""
    regions, flow = page.regions, page.regions.flow
    around = list(filter(regions.holds_headline, regions.outline.boxes))
    if not (page.declared.is_story or any(_POST.search(box.classes) for box in around)):
        return None
    sizes = ((sum(flow.prose[at] for at in run), run) for run in flow.paragraphs.values())
    size, run = max(sizes, default=(0, []))
    holders = (box for box in reversed(around) if box.start <= run[0] and run[-1] < box.end)
    return regions.article or next(holders, None) if size >= _LEAST_POST else None
