"""Rules that lower the model's scores, and then choose the best blocks anew.

Each such choice replaces all verdicts, so these rules come first in rules.py.
"""

from hivecrawl.extraction.html.select.class_names import KIND_BIT
from hivecrawl.extraction.html.select.verdicts import (
    Evidence,
    Verdicts,
    best_blocks,
    kept_sizes,
    smallest_box,
)

_SURE, _LIKELY = 0.85, 0.5  # as scores
_LEAST_STORY, _SHORTEST_STORY = 500, 200  # characters
MENU_SHARE = 0.7  # of its text is links
_REVIEW_FACTOR = 0.2


def penalise_menus(page: Evidence, verdicts: Verdicts) -> None:
    """Halve the scores of links in boilerplate, which would send a crawl through the menus."""
    rows = zip(
        verdicts.scores, page.regions.is_boilerplate, page.regions.outline.blocks, strict=True
    )
    lowered = [s / 2 if marked and b.linked >= MENU_SHARE * b.size else s for s, marked, b in rows]
    _choose_anew(verdicts, lowered)


def penalise_boilerplate(page: Evidence, verdicts: Verdicts) -> None:
    """On a plain page, give no score to what the markup calls boilerplate."""
    if page.regions.is_simple:
        rows = zip(verdicts.scores, page.regions.is_boilerplate, strict=True)
        _choose_anew(verdicts, [0 if marked else score for score, marked in rows])


def penalise_comments(page: Evidence, verdicts: Verdicts) -> None:
    """Give no score to readers' comments under an article, however like a forum they look."""
    regions, declared = page.regions, page.declared
    if regions.is_simple or page.thread or True not in regions.is_comment:
        return
    if declared.is_story or (regions.article and "product" not in declared.types):
        rows = zip(verdicts.scores, regions.is_comment, strict=True)
        rest = [0 if is_comment else score for score, is_comment in rows]
        if kept_sizes(regions, [score > _LIKELY for score in rest])[-1] >= _SHORTEST_STORY:
            _choose_anew(verdicts, rest)


def penalise_teasers(page: Evidence, verdicts: Verdicts) -> None:
    """Lower the scores outside the box of a story's prose, where other stories are offered."""
    if not _is_story(page):
        return
    regions, scores = page.regions, verdicts.scores
    rows = list(zip(regions.outline.blocks, scores, strict=True))
    running = kept_sizes(regions, [s > _SURE and 2 * b.linked <= b.size for b, s in rows])
    if running[-1] >= _LEAST_STORY:
        story = smallest_box(regions, running, 1)
        lowered = [s / (4 if 2 * b.linked > b.size else 2) for b, s in rows]
        lowered[story.start : story.end] = scores[story.start : story.end]
        _choose_anew(verdicts, lowered)


def penalise_reviews(page: Evidence, verdicts: Verdicts) -> None:
    """Lower the scores of buyers' reviews on a product's page."""
    if page.regions.is_simple or "product" not in page.declared.types or _is_story(page):
        return
    scores, done = list(verdicts.scores), 0
    for box in page.regions.outline.boxes:
        is_named = done <= box.start and box.name.kinds & KIND_BIT["review"]
        if is_named and not page.regions.holds_headline(box):
            scores[box.start : box.end] = [s * _REVIEW_FACTOR for s in scores[box.start : box.end]]
            done = box.end
    _choose_anew(verdicts, scores)


def _is_story(page: Evidence) -> bool:
    return page.declared.is_story and not (page.regions.is_simple or page.thread)


def _choose_anew(verdicts: Verdicts, scores: list[float]) -> None:
    if scores != verdicts.scores:
        verdicts.scores, verdicts.kept = scores, best_blocks(scores, verdicts.page.regions.sizes)
