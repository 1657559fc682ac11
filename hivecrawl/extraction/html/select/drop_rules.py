"""Rules that drop menus which were kept with the text. rules.py has their order."""

from hivecrawl.extraction.html.select.regions import mark
from hivecrawl.extraction.html.select.score_penalties import MENU_SHARE
from hivecrawl.extraction.html.select.structure_rules import is_column, match_headings, match_parts
from hivecrawl.extraction.html.select.verdicts import Evidence, Verdicts, kept_sizes

_LEAST_MENU = 5  # blocks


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
