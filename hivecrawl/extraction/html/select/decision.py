"""From a score for each block to the blocks that are kept."""

from collections import Counter, defaultdict
from itertools import compress
from operator import mul

from hivecrawl.extraction.html.declared import Declared
from hivecrawl.extraction.html.select import rescues
from hivecrawl.extraction.html.select.outline import Box
from hivecrawl.extraction.html.select.posts import keep_thread
from hivecrawl.extraction.html.select.regions import Regions, mark
from hivecrawl.extraction.html.select.structure import LAYOUT, is_column, keep_structure, kept_sizes
from hivecrawl.extraction.html.select.threads import find_thread
from hivecrawl.extraction.html.select.words import KIND_BIT, name_words
from hivecrawl.extraction.html.tags import HEADINGS, names

_SURE, _LIKELY, _POSSIBLE = 0.85, 0.5, 0.2
_LEAST_STORY, _SHORTEST_STORY = 500, 200  # characters
_ENTRIES = names("li dt dd td th pre")
_REFERENCE = names("dl pre")
_PEOPLE = names("author user username avatar poster postprofile")
_THREAD_BYLINES = 4
_LEAST_MENU = 5  # blocks
_MENU_SHARE = 0.7  # of its text is links
_REVIEW_DOUBT = 0.2
_LEAST_COPY = 60  # characters
_MAY_REPEAT = names("td th pre dt dd")
_INDEX_SHARE = 0.6  # of the text outside the chrome is linked entries
_CORE_SHARE = 0.95  # of the kept text is in the container
_CLEAN_SHARE = 0.6  # of a container is already kept
_HEADLINE_REACH = 15  # blocks between a headline and its text


def by_landmarks(regions: Regions, declared: Declared) -> list[bool]:
    """Everything in the main region, or in the page if it has none, that is not chrome."""
    main = regions.main or regions.outline.boxes[0]
    kept = [main.start <= place < main.end and not c for place, c in enumerate(regions.is_chrome)]
    if regions.headline is not None:
        kept[regions.headline] = True
        rescues.keep_standfirst(regions, kept)
        _drop_links_beside_article(regions, kept)
    if thread := find_thread(regions, declared):
        keep_thread(regions, thread, kept)
    return kept


def without_chrome(regions: Regions) -> list[bool]:
    """Everything from the headline on that is not chrome, in the main region or not."""
    boxes = regions.outline.boxes
    headlines = (box.start for box in boxes if box.tag == "h1" and box.start < box.end)
    top = next(headlines, 0)
    return [place >= top and not chrome for place, chrome in enumerate(regions.is_chrome)]


def _drop_links_beside_article(regions: Regions, kept: list[bool]) -> None:
    """Lists of links that stand outside the page's one article lead to other stories."""
    article = regions.article
    if article and 2 * regions.size(article) > kept_sizes(regions, kept)[-1]:
        for box in regions.outline.boxes:
            is_beside = box.parent == article.parent and box is not article
            if is_beside and regions.link_share(box) > 0.5:
                mark(kept, box, False)
        keep_structure(regions, kept)


def by_scores(regions: Regions, scores: list[float], declared: Declared) -> list[bool]:
    simple, is_story = regions.is_simple, declared.is_story
    is_product = "product" in declared.types
    thread = find_thread(regions, declared)
    scores = _doubting_menus(regions, scores)
    if simple:
        scores = [0 if chrome else s for s, chrome in zip(scores, regions.is_chrome, strict=True)]
    elif is_story and not thread:
        scores = _doubting_teasers(regions, _without_comments(regions, scores))
    elif is_product:
        scores = _doubting_reviews(regions, scores)
    elif regions.article and not thread:
        scores = _without_comments(regions, scores)
    least = _best_threshold(scores, regions.sizes)
    kept = [score >= least and score > 0 for score in scores]
    _fill_flow(regions, kept, scores)
    rescues.recover_prose(regions, kept)
    is_document = simple or (not thread and _is_manual(regions, kept))
    if is_document and any(kept):
        _fill_container(regions, kept)
        rescues.keep_reference(regions, kept)
    _drop_menu_columns(regions, kept)
    _drop_menus_above(regions, kept)
    _keep_index(regions, kept)
    _drop_header_menus(regions, kept, scores)
    rescues.keep_standfirst(regions, kept)
    rescues.keep_misnamed(regions, kept)
    rescues.keep_set_off(regions, kept)
    rescues.keep_endings(regions, kept)
    if not is_story:  # between a story's paragraphs stand adverts and other stories
        rescues.keep_between(regions, kept)
        rescues.keep_lists_in_text(regions, kept)
    keep_structure(regions, kept)
    if is_product:
        rescues.keep_price(regions, kept)
    if thread:
        keep_thread(regions, thread, kept)
    elif not (is_document or is_story):
        _drop_repeats(regions, kept)
    if (headline := regions.headline) is not None:
        kept[headline] = bool(thread) or any(kept[headline : headline + _HEADLINE_REACH])
    return kept


def _doubting_menus(regions: Regions, scores: list[float]) -> list[float]:
    """A link that the markup calls chrome would send the crawl through the site's menus."""
    rows = zip(scores, regions.is_chrome, regions.outline.blocks, strict=True)
    return [s / 2 if chrome and b.linked >= _MENU_SHARE * b.size else s for s, chrome, b in rows]


def _doubting_reviews(regions: Regions, scores: list[float]) -> list[float]:
    """What buyers say of a product is to its page what comments are to a story."""
    scores, done = scores.copy(), 0
    for box in regions.outline.boxes:
        is_named = done <= box.start and box.name.kinds & KIND_BIT["review"]
        if is_named and not regions.holds_headline(box):
            scores[box.start : box.end] = [s * _REVIEW_DOUBT for s in scores[box.start : box.end]]
            done = box.end
    return scores


def _drop_repeats(regions: Regions, kept: list[bool]) -> None:
    """Shops print a description once for each layout. Cells and code repeat for good reason.

    So does a like line under like headings, such as a warning in each procedure.
    """
    boxes = regions.outline.boxes
    title = level = ""
    titles: dict[tuple[str, bool], set[str]] = {}  # under which each text has stood
    places: set[tuple[str, ...]] = set()
    for at, block in enumerate(regions.outline.blocks):
        box = boxes[block.box]
        if is_heading := box.tag in HEADINGS:  # its entry in the contents is no copy of it
            title, level = block.text, box.tag
        may_repeat = box.tag in _MAY_REPEAT or boxes[box.parent].tag in _MAY_REPEAT
        if kept[at] and block.size >= _LEAST_COPY and not may_repeat:
            place = (block.text, level, box.tag, box.classes)
            seen = titles.setdefault((block.text, is_heading), set())
            kept[at] = not seen or (title not in seen and place in places)
            seen.add(title)
            places.add(place)


def _without_comments(regions: Regions, scores: list[float]) -> list[float]:
    """Under a story, readers' comments are not content, however much they look like a forum."""
    if True not in regions.is_comment:
        return scores
    rest = [0 if comment else s for s, comment in zip(scores, regions.is_comment, strict=True)]
    story = kept_sizes(regions, [score > _LIKELY for score in rest])[-1]
    return rest if story >= _SHORTEST_STORY else scores


def _doubting_teasers(regions: Regions, scores: list[float]) -> list[float]:
    """Outside the box that holds a story's sure prose, text tends to be about other stories."""
    blocks = regions.outline.blocks
    sure = [s > _SURE and 2 * b.linked <= b.size for b, s in zip(blocks, scores, strict=True)]
    running = kept_sizes(regions, sure)
    if running[-1] < _LEAST_STORY:
        return scores
    story = _smallest_box(regions, running, 1)
    return [s if story.start <= place < story.end else s / 2 for place, s in enumerate(scores)]


def _smallest_box(regions: Regions, running: list[int], share: float) -> Box:
    """The innermost box that holds this share of the text whose running sizes are given."""
    boxes, enough = regions.outline.boxes, share * running[-1]
    return next(box for box in reversed(boxes) if running[box.end] - running[box.start] >= enough)


def _best_threshold(scores: list[float], sizes: list[int]) -> float:
    """The cut with the best expected F1: on a page where nothing is sure, it takes more."""
    order = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)
    expected = sum(map(mul, scores, sizes))
    hits = taken = best = 0.0
    cut = scores[order[0]]
    for place in order:
        score = scores[place]
        if score < best:  # from here on each block lowers it
            break
        hits, taken = hits + score * sizes[place], taken + sizes[place]
        best, cut = hits / (taken + expected), score
    return cut


def _fill_flow(regions: Regions, kept: list[bool], scores: list[float]) -> None:
    """Keep the short lines and link lists that stand in one flow with the main text."""
    boxes, blocks = regions.outline.boxes, regions.outline.blocks
    least = 0 if regions.is_simple else _POSSIBLE
    doubtful = [
        at
        for at in range(regions.headline or 0, len(kept))
        if scores[at] >= least and not (kept[at] or regions.is_chrome[at])
    ]
    if not doubtful:
        return
    rows = {box.parent for box in regions.tagged(["td"]) if is_column(regions, box)}

    def flow_of(number: int) -> int:
        while number:
            box = boxes[number]
            is_wrapper = box.tag in ("div", "section") and not box.label and box.parent > 0
            if box.parent in rows or (box.tag in LAYOUT and not is_wrapper):
                break
            number = box.parent
        return number

    held: dict[int, int] = defaultdict(int)
    for holder, places in regions.flow.paragraphs.items():
        if size := sum(regions.sizes[at] for at in places if kept[at]):
            held[flow_of(holder)] += size
    if not held:  # a page of short lines
        for block in compress(blocks, kept):
            held[flow_of(block.box)] += block.size
    third = sum(held.values()) / 3
    for place in doubtful:
        kept[place] = held.get(flow_of(blocks[place].box), 0) > third


def _is_manual(regions: Regions, kept: list[bool]) -> bool:
    """Whether there is code, or a kept definition, outside the chrome and not in a thread."""
    has_code = any(not regions.is_chrome[box.start] for box in regions.tagged(["pre"]))
    if not (has_code or any(kept[box.start] for box in regions.tagged(["dt"]))):
        return False
    classes = Counter([box.classes for box in regions.outline.boxes])
    people = (count for name, count in classes.items() if not _PEOPLE.isdisjoint(name_words(name)))
    return sum(people) < _THREAD_BYLINES


def _fill_container(regions: Regions, kept: list[bool]) -> None:
    """Take the box that holds the text without pruning it, if there is little else in it."""
    running = kept_sizes(regions, kept)
    core = _smallest_box(regions, running, _CORE_SHARE)
    box = _whole_text(regions, core)
    start, end, headline = box.start, box.end, regions.headline
    places = [place for place in range(start, end) if kept[place]]
    if (start, end) == (0, len(kept)) and not regions.main:  # the site's own lines are in it too
        start, end = places[0], places[-1] + 1
    if headline is not None and box.start - _HEADLINE_REACH < headline < places[0]:
        start = headline
    own = [place for place in range(start, end) if not regions.is_chrome[place]]
    if box is not core:  # menus may stand between the headline and the sections
        blocks = regions.outline.blocks
        own = [at for at in own if at >= core.start or 2 * blocks[at].linked < blocks[at].size]
    clean = running[-1] + _dropped_reference(regions, kept, own)
    if clean >= _CLEAN_SHARE * sum(regions.outline.blocks[place].size for place in own):
        for place in own:
            kept[place] = True


def _dropped_reference(regions: Regions, kept: list[bool], places: list[int]) -> int:
    """The size of the dropped code and definitions. A long run of them looks like cards."""
    boxes, blocks = regions.outline.boxes, regions.outline.blocks
    inside = [False]
    for box in boxes[1:]:
        inside.append(inside[box.parent] or box.tag in _REFERENCE)
    return sum(blocks[at].size for at in places if inside[blocks[at].box] and not kept[at])


def _whole_text(regions: Regions, part: Box) -> Box:
    """The box that opens with the headline, if `part` is only one of its sections."""
    boxes, box, is_section = regions.outline.boxes, part, False
    while box.parent > 0 and not regions.holds_headline(box):
        is_section |= regions.flow.is_section(box)
        box = boxes[box.parent]
    if box.start != regions.headline:
        return part
    around = boxes[max(box.parent, 0)]
    if box.end < around.end and around.start == box.start:  # a second h1 opens a second section
        following = boxes[boxes[regions.outline.blocks[box.end].box].parent]
        if (
            box.classes
            and following.classes == box.classes
            and regions.flow.opens_with_heading(following)
        ):
            return around
    return box if is_section else part


def _drop_menu_columns(regions: Regions, kept: list[bool]) -> None:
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


def _drop_menus_above(regions: Regions, kept: list[bool]) -> None:
    """A long list of links that ends before the headline is the site's table of contents."""
    if not (regions.headline and any(kept[: regions.headline]) and any(kept[regions.headline :])):
        return
    after, done = regions.flow.between(regions.headline, len(kept)), 0
    for box in regions.outline.boxes if after > regions.flow.between(0, regions.headline) else ():
        if box.start >= regions.headline:
            break
        is_above = done <= box.start and box.start + _LEAST_MENU <= box.end <= regions.headline
        if is_above and regions.link_share(box) > _MENU_SHARE:
            mark(kept, box, False)
            done = box.end


def _drop_header_menus(regions: Regions, kept: list[bool], scores: list[float]) -> None:
    """A header is no chrome if it holds the headline, but its menus are still not the text."""
    for box in regions.tagged(["header"]):
        if box.end - box.start > _LEAST_MENU and regions.link_share(box) > _MENU_SHARE:
            for place in range(box.start, box.end):
                kept[place] &= scores[place] >= _LIKELY


def _keep_index(regions: Regions, kept: list[bool]) -> None:
    """A page that is little but a list of links, outside its chrome, is an index."""
    boxes, blocks = regions.outline.boxes, regions.outline.blocks
    region = regions.main or boxes[0]
    start = region.start if regions.headline is None else regions.headline
    places = [place for place in range(start, region.end) if not regions.is_chrome[place]]
    own = [blocks[place] for place in places]
    listed = sum(block.size for block in own if block.links and boxes[block.box].tag in _ENTRIES)
    if listed > _INDEX_SHARE * sum(block.size for block in own):
        for place in places:
            kept[place] = True
