"""Lower the scores of what a page's kind or markup speaks against."""

from hivecrawl.extraction.html.select.class_names import KIND_BIT
from hivecrawl.extraction.html.select.keep_rules import kept_sizes, smallest_box
from hivecrawl.extraction.html.select.regions import Regions

_SURE = 0.85
LIKELY = 0.5
_LEAST_STORY, _SHORTEST_STORY = 500, 200  # characters
MENU_SHARE = 0.7  # of its text is links
_REVIEW_DOUBT = 0.2


def of_menus(regions: Regions, scores: list[float]) -> list[float]:
    """A link that the markup calls boilerplate would send the crawl through the site's menus."""
    rows = zip(scores, regions.is_boilerplate, regions.outline.blocks, strict=True)
    return [
        s / 2 if boilerplate and b.linked >= MENU_SHARE * b.size else s
        for s, boilerplate, b in rows
    ]


def of_comments(regions: Regions, scores: list[float]) -> list[float]:
    """Under a story, readers' comments are not content, however much they look like a forum."""
    if True not in regions.is_comment:
        return scores
    rest = [0 if comment else s for s, comment in zip(scores, regions.is_comment, strict=True)]
    story = kept_sizes(regions, [score > LIKELY for score in rest])[-1]
    return rest if story >= _SHORTEST_STORY else scores


def of_teasers(regions: Regions, scores: list[float]) -> list[float]:
    """Outside the box with a story's sure prose, text and above all links are of other stories."""
    blocks = regions.outline.blocks
    sure = [s > _SURE and 2 * b.linked <= b.size for b, s in zip(blocks, scores, strict=True)]
    running = kept_sizes(regions, sure)
    if running[-1] < _LEAST_STORY:
        return scores
    story = smallest_box(regions, running, 1)
    doubted = [s / (4 if 2 * b.linked > b.size else 2) for b, s in zip(blocks, scores, strict=True)]
    doubted[story.start : story.end] = scores[story.start : story.end]
    return doubted


def of_reviews(regions: Regions, scores: list[float]) -> list[float]:
    """What buyers say of a product is to its page what comments are to a story."""
    scores, done = scores.copy(), 0
    for box in regions.outline.boxes:
        is_named = done <= box.start and box.name.kinds & KIND_BIT["review"]
        if is_named and not regions.holds_headline(box):
            scores[box.start : box.end] = [s * _REVIEW_DOUBT for s in scores[box.start : box.end]]
            done = box.end
    return scores
