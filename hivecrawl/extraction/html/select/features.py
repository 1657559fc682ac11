"""What the model knows about each block: one row a feature, one column a block.

Any change here needs a new model; see tools/train.py.
"""

import re
from collections.abc import Iterable
from itertools import chain
from operator import attrgetter

import numpy as np

from hivecrawl.extraction.html.declared import Declared
from hivecrawl.extraction.html.select.arrays import Floats, Layout
from hivecrawl.extraction.html.select.class_names import KIND_BIT, KINDS
from hivecrawl.extraction.html.select.network import Inputs
from hivecrawl.extraction.html.select.outline import Block
from hivecrawl.extraction.html.select.regions import Regions
from hivecrawl.extraction.html.select.word_features import Vocabulary, Wording

_TAGS = ["h1", "h2", "h3", "h4 h5 h6", "summary dt", "p", "pre blockquote dd", "td th", "li"]
_TAG_NUMBER = {tag: number for number, tags in enumerate(_TAGS, 1) for tag in tags.split()}
_PAGE_TYPES = ("article|posting", "product", "collection|itemlist", "forum|qapage|discussion")
_SENTENCE_ENDS = tuple('.!?。！？।؟"”')
_COUNTED = "linked links media local_links outward_links strong controls"
_COUNTS = attrgetter(*_COUNTED.split())
_PARAGRAPH = 100  # a block this long, outside links, is prose


class Features:
    def __init__(self, regions: Regions, declared: Declared) -> None:
        self.layout = Layout(regions.outline)
        self.wording = Wording(regions.outline, self.layout)
        self._rows = _measured_rows(regions, declared, self.layout, self.wording)

    def inputs(self, vocabulary: Vocabulary) -> Inputs:
        rows = [*self._rows, *self.wording.learnt_rows(vocabulary)]
        rows = [row if row.ndim > 1 else row[None] for row in rows]
        mass = np.sqrt(self.layout.size, dtype=np.float32)
        return Inputs(np.concat(rows, dtype=np.float32).T, mass, *self.layout.neighbourhoods())


def _measured_rows(
    regions: Regions, declared: Declared, layout: Layout, wording: Wording
) -> list[Floats]:
    """Measures of the block, the groups around it and the page."""
    blocks, size = regions.outline.blocks, layout.size
    counts = np.fromiter(chain.from_iterable(map(_COUNTS, blocks)), float).reshape(len(size), -1).T
    linked, links, media = counts[:3]
    own = _text_measures(blocks, declared)
    ends, repeats, in_title = own[:3]
    tags = np.array([_TAG_NUMBER.get(tag, 0) for tag in layout.tags])
    plain = np.maximum(size - linked, 0)
    prose = np.where(plain >= _PARAGRAPH, plain, 0)
    is_h1 = tags == 1
    headline = int(np.argmax(in_title * (1 + is_h1 + layout.is_heading) + is_h1))
    kinds = (layout.kinds[layout.group] >> np.arange(len(KINDS))[:, None]) & 1
    rows = [size, counts[1:5], counts[[0, 5, 6]] / size, own, kinds]
    rows.append(tags == np.arange(1, len(_TAGS) + 1)[:, None])
    rows.append(np.array([regions.is_boilerplate, regions.is_comment]))
    pictures = [picture.position for picture in regions.outline.pictures if picture.media]
    rows.append(np.bincount(np.array(pictures, int), minlength=len(size) + 1)[:-1])
    counted = [size, linked, prose, np.ones_like(size), layout.is_heading, media, repeats > 1, ends]
    rows += _group_rows(layout, np.array(counted), headline)
    rows += _position_rows(layout, prose, is_h1, headline)
    about = f"{declared.title} {declared.description or ''} {blocks[headline].text}"
    rows += wording.topic_rows(about, declared.summary)
    rows += _article_rows(layout, prose, headline)
    shape = layout.shape[layout.group]
    rows += [np.bincount(shape)[shape], np.bincount(shape, size)[shape] / size.sum()]
    rows += [layout.mean_within(shape, linked / size), np.bincount(shape, prose)[shape]]
    rows += [np.bincount(layout.section, size)[layout.section]]
    page = [len(size), prose.sum(), prose.sum() / size.sum(), links.sum() / len(size), is_h1.sum()]
    for kind in ("main", "article", "comments"):
        page.append(size[kinds[list(KINDS).index(kind)] > 0].sum() / size.sum())
    types = declared.types
    page += [bool(re.search(pattern, types)) for pattern in _PAGE_TYPES]
    return [*rows, np.broadcast_to(np.array(page, float)[:, None], (len(page), len(size)))]


def _text_measures(blocks: list[Block], declared: Declared) -> Floats:
    texts = [block.text for block in blocks]
    openings = [text[:60].lower() for text in texts]
    title, description = declared.title.lower(), (declared.description or "").lower()

    def row(values: Iterable[float]) -> Floats:
        return np.fromiter(values, float, len(texts))

    def ending(*ends: str) -> Floats:
        return row([text.endswith(ends) for text in texts])

    length = row(map(len, texts))
    seen: dict[str, int] = {}
    first_copy = np.array([seen.setdefault(text, at) for at, text in enumerate(texts)])
    encoded = list(map(str.encode, openings))
    not_digits = row([len(one.translate(None, b"0123456789")) for one in encoded])
    rows = [
        ending(*_SENTENCE_ENDS),
        np.bincount(first_copy)[first_copy],
        np.minimum(length / (len(title) or 1), 1) * row(map(title.__contains__, openings)),
        (length > 20) * row([opening[:40] in description for opening in openings]),
        first_copy != np.arange(len(texts)),
        1 - not_digits / row(map(len, encoded)),
        ending("...", "…", "…]"),
        ending(":", "："),
        row(map(str.isupper, texts)),
        row(map(str.istitle, texts)),
        length / (row([text.count(" ") for text in texts]) + 1),
    ]
    return np.array(rows, float)


def _group_rows(layout: Layout, counted: Floats, headline: int) -> list[Floats]:
    sums = layout.group_sums(counted)
    size, linked, prose, blocks = sums[:4]
    twins = layout.parent * len(size) + layout.shape  # siblings that look alike, such as cards
    ordered = np.sort(twins)
    twin_count = ordered.searchsorted(twins, "right") - ordered.searchsorted(twins)
    measures = np.vstack(
        [
            size / size[0],
            linked / size,
            prose / (prose[0] + 1),
            size / blocks,
            blocks,
            twin_count,
            (layout.start <= headline) & (headline < layout.end),
            sums[4:] / blocks,
        ]
    )
    rows = [measures.take(group, 1) for group in layout.around[:2]]
    rows += [measures[:7].take(group, 1) for group in layout.around[2:]]
    inner, here = layout.around[0], layout.here
    rows += [twin_count[layout.group], here - layout.start[inner]]
    rows.append(layout.end[inner] - here)
    return rows + _place_in_best_group(layout, prose)


def _place_in_best_group(layout: Layout, mass: Floats) -> list[Floats]:
    """How far each block is outside the smallest groups that hold most of `mass`."""
    here, rows = layout.here, []
    for share in (0.55, 0.9):
        best = np.flatnonzero(mass >= share * mass[0])[-1]
        rows.append(np.clip(here, layout.start[best], layout.end[best] - 1) - here)
    return rows


def _position_rows(layout: Layout, prose: Floats, is_h1: Floats, headline: int) -> list[Floats]:
    here, kinds = layout.here, layout.kinds[layout.group]
    prose_before = np.cumsum(prose) - prose
    holds_headline = np.flatnonzero((layout.start <= headline) & (headline < layout.end))
    apart = np.zeros(len(here))  # groups that hold the headline but not the block
    shared_prose, group_prose = np.zeros(len(here)), layout.group_sums(prose)
    for inward, group in enumerate(holds_headline[-30:]):
        inside = slice(layout.start[group], layout.end[group])
        apart[inside] = len(holds_headline[-30:]) - inward
        shared_prose[inside] = group_prose[group] / (group_prose[0] + 1)
    rows = [here / len(here), here - headline, apart, shared_prose]
    rows += [prose_before / (prose.sum() + 1), prose_before - prose_before[headline]]
    rows.append(here - np.maximum.accumulate(np.where(prose > 0, here, -1000)))
    rows.append(
        np.minimum.accumulate(np.where(prose > 0, here, len(here) + 1000)[::-1])[::-1] - here
    )
    rows.append(here - np.maximum.accumulate(np.where(layout.is_heading, here, 0)))
    for kind in ("comments", "related", "footer", "promotion"):  # signs that the story is over
        signs = (kinds & KIND_BIT[kind] > 0) & (prose_before > prose_before[headline] + 500)
        rows.append(np.cumsum(signs))
    rows.append(np.cumsum(is_h1))
    return rows


def _article_rows(layout: Layout, prose: Floats, headline: int) -> list[Floats]:
    """How a block stands to the story that opens under the headline."""
    here = layout.here
    order, share, marked = np.zeros((3, len(prose)))
    running = np.concatenate([[0], np.cumsum(prose)])
    for box in layout.boxes:
        if box.tag == "article":
            order[box.start : box.end] = 1 + (box.start <= headline < box.end)
            share[box.start : box.end] = (running[box.end] - running[box.start]) / (running[-1] + 1)
        if "articleBody" in box.label:
            marked[box.start : box.end] = 1
    # The story's first run: the first group after the headline with paragraphs of its own.
    inner = layout.around[0]
    own_prose = np.bincount(inner, prose)[inner]
    opening = int(np.argmax((own_prose >= 4 * _PARAGRAPH) & (prose > 0) & (here >= headline)))
    rows = [order, share, marked - marked.max() / 2, own_prose, own_prose / (own_prose.max() + 1)]
    rows.append(layout.shape[inner] == layout.shape[inner[opening]])
    for groups in layout.around[:3]:
        group = groups[opening]
        rows.append(np.clip(here, layout.start[group], layout.end[group] - 1) - here)
    return rows
