"""Second looks at a choice of blocks, for menus that came with the text."""

from hivecrawl.extraction.html.select.keep_rules import is_column, keep_structure, kept_sizes
from hivecrawl.extraction.html.select.regions import Regions, mark
from hivecrawl.extraction.html.select.score_penalties import LIKELY, MENU_SHARE

_LEAST_MENU = 5  # blocks


def drop_links_beside_article(regions: Regions, kept: list[bool]) -> None:
    """Lists of links that stand outside the page's one article lead to other stories."""
    article = regions.article
    if article and 2 * regions.size(article) > kept_sizes(regions, kept)[-1]:
        for box in regions.outline.boxes:
            is_beside = box.parent == article.parent and box is not article
            if is_beside and regions.link_share(box) > 0.5:
                mark(kept, box, False)
        keep_structure(regions, kept)


def drop_menu_columns(regions: Regions, kept: list[bool]) -> None:
    """Where a table lays out the page, a cell of links beside the text is its menu."""
    boxes = regions.outline.boxes
    rows = {
        box.parent
        for box in regions.tagged(["td"])
        if is_column(regions, box) and 2 * regions.size(box) > regions.size(boxes[0])
    }
    for box in boxes if rows else ():
        if box.parent in rows and regions.link_share(box) > 0.8 and not is_column(regions, box):
            mark(kept, box, False)


def drop_menus_above(regions: Regions, kept: list[bool]) -> None:
    """A long list of links that ends before the headline is the site's table of contents."""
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


def drop_header_menus(regions: Regions, kept: list[bool], scores: list[float]) -> None:
    """A header is no boilerplate if it holds the headline, but its menus are still not the text."""
    for box in regions.tagged(["header"]):
        if box.end - box.start > _LEAST_MENU and regions.link_share(box) > MENU_SHARE:
            for place in range(box.start, box.end):
                kept[place] &= scores[place] >= LIKELY
