"""What the model knows about each block: one row a feature, one column a block.

Any change here needs a new model; see tools/train.py.
"""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from hivecrawl.extraction.html.declared import Declared
from hivecrawl.extraction.html.select.layout import Floats, Layout
from hivecrawl.extraction.html.select.outline import Block, Outline
from hivecrawl.extraction.html.select.words import (
    KIND_BIT,
    KINDS,
    leaning,
    name_words,
    text_words,
    topic_words,
)

_TAG_NUMBER = {
    tag: number
    for number, tags in enumerate(
        ["h1", "h2", "h3", "h4 h5 h6", "summary dt", "p", "pre blockquote dd", "td th", "li"], 1
    )
    for tag in tags.split()
}
_PAGE_TYPES = ("article|posting", "product", "collection|itemlist", "forum|qapage|discussion")
_SENTENCE_ENDS = tuple('.!?。！？।؟"”')
_DIGITS = re.compile(r"\d")
_PARAGRAPH = 100  # a block this long, outside links, is prose


class Vocabulary(NamedTuple):
    """Learned weights of the words in class names and in text."""

    names: dict[str, float]
    text: dict[str, float]


def block_features(outline: Outline, layout: Layout, declared: Declared) -> Floats:
    """Measures of the block, its neighbours, the groups around it and the page."""
    own = _own_measures(outline.blocks, declared)
    size, linked, links, media, ends, repeats, in_title = own[:7]
    tags = np.array([_TAG_NUMBER.get(tag, 0) for tag in layout.tags], float)
    plain = np.maximum(size - linked, 0)
    prose = np.where(plain >= _PARAGRAPH, plain, 0)
    is_h1 = tags == 1
    headline = int(np.argmax(in_title * (1 + is_h1 + layout.is_heading) + is_h1))
    kinds = (layout.kinds[layout.group] >> np.arange(len(KINDS))[:, None]) & 1
    near = np.array([size, linked / size, tags, ends])
    rows = [own, tags, linked / size, kinds]
    rows += [layout.shifted(near, by) for by in (-1, 1)]
    rows += [layout.shifted(near[:2], by) for by in (-2, 2)]
    for reach in (4, 15):
        for total, in_links in layout.sums_before_and_after(np.array([size, linked]), reach):
            rows += [total, in_links / (total + 1)]
    counted = [size, linked, prose, np.ones_like(size), layout.is_heading, media, repeats > 1, ends]
    rows += _group_rows(layout, np.array(counted), headline)
    rows += _position_rows(layout, prose, headline)
    rows += _topic_rows(outline, layout, declared, headline)
    rows += _article_rows(outline, layout, prose, headline)
    shape = layout.shape[layout.group]
    rows += [np.bincount(shape)[shape], np.bincount(shape, size)[shape] / size.sum()]
    rows += [layout.mean_within(shape, linked / size), np.bincount(shape, prose)[shape]]
    rows += [np.bincount(layout.section, size)[layout.section]]
    rows += [layout.mean_within(layout.section, linked / size)]
    page = [len(size), prose.sum(), prose.sum() / size.sum(), links.sum() / len(size), is_h1.sum()]
    for kind in ("main", "article", "comments"):
        page.append(size @ (layout.kinds[layout.group] & KIND_BIT[kind] > 0) / size.sum())
    page += [bool(re.search(pattern, declared.types)) for pattern in _PAGE_TYPES]
    rows.append(np.repeat(np.array(page, float)[:, None], len(size), axis=1))
    return np.vstack(rows, dtype=np.float32)


def _own_measures(blocks: list[Block], declared: Declared) -> Floats:
    counts = Counter(block.text for block in blocks)
    seen: set[str] = set()
    title, description = declared.title.lower(), (declared.description or "").lower()
    columns = []
    for block in blocks:
        text, size = block.text, block.size
        opening = text[:60].lower()
        columns.append(
            (
                size,
                block.linked,
                block.links,
                block.media,
                text.endswith(_SENTENCE_ENDS),
                counts[text],
                min(len(text) / len(title), 1) if opening in title else 0,
                size > 20 and opening[:40] in description,
                text in seen,
                block.local_links,
                block.outward_links,
                block.strong / size,
                block.controls / size,
                len(_DIGITS.findall(opening)) / len(opening),
                text.endswith(("...", "…", "…]")),
                text.endswith((":", "：")),
                text.isupper(),
            )
        )
        seen.add(text)
    return np.array(columns, float).T


def _group_rows(layout: Layout, counted: Floats, headline: int) -> list[Floats]:
    sums = layout.group_sums(counted)
    size, linked, prose, blocks = sums[:4]
    twins = layout.parent * len(size) + layout.shape  # siblings that look alike, such as cards
    _, twin_class, twin_count = np.unique(twins, return_inverse=True, return_counts=True)
    measures = np.vstack(
        [
            size / size[0],
            linked / size,
            prose / (prose[0] + 1),
            size / blocks,
            blocks,
            twin_count[twin_class],
            (layout.start <= headline) & (headline < layout.end),
            sums[4:] / blocks,
        ]
    )
    rows = [measures[: 11 if level < 2 else 7, group] for level, group in enumerate(layout.around)]
    inner, here = layout.around[0], np.arange(len(layout.size))
    rows += [twin_count[twin_class][layout.group], here - layout.start[inner]]
    rows.append(layout.end[inner] - here)
    return rows + _place_in_best_group(layout, prose)


def _place_in_best_group(layout: Layout, mass: Floats) -> list[Floats]:
    """How far each block is outside the smallest groups that hold most of `mass`."""
    here, rows = np.arange(len(layout.size)), []
    for share in (0.55, 0.9):
        best = np.flatnonzero(mass >= share * mass[0])[-1]
        rows.append(np.clip(here, layout.start[best], layout.end[best] - 1) - here)
    return rows


def _position_rows(layout: Layout, prose: Floats, headline: int) -> list[Floats]:
    here, kinds = np.arange(len(prose)), layout.kinds[layout.group]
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
    rows.append(np.cumsum([tag == "h1" for tag in layout.tags]))
    return rows


def _topic_rows(
    outline: Outline, layout: Layout, declared: Declared, headline: int
) -> list[Floats]:
    """Whether a block and its surroundings speak of what the page says it is about."""
    about = f"{declared.title} {declared.description or ''} {outline.blocks[headline].text}"
    topic, summary = topic_words(about), topic_words(declared.summary[:10_000])
    by_text = {}
    for text in {block.text for block in outline.blocks}:
        words = topic_words(text[:200])
        shared, count = len(words & topic), len(words) + 1
        by_text[text] = (shared / count, len(words & summary) / count, shared / (len(topic) + 1))
    own = np.array([by_text[block.text] for block in outline.blocks]).T
    sums = layout.group_sums(np.vstack([own[:2] * layout.size, layout.size]))
    means = sums[:2] / sums[2]
    means -= means[:, :1]
    return [own, *(means[:, group] for group in layout.around[:3])]


def _article_rows(outline: Outline, layout: Layout, prose: Floats, headline: int) -> list[Floats]:
    """How a block stands to the story that opens under the headline."""
    here = np.arange(len(prose))
    order, share, marked = np.zeros((3, len(prose)))
    running = np.concatenate([[0], np.cumsum(prose)])
    for box in outline.boxes:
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


def word_features(outline: Outline, layout: Layout, vocabulary: Vocabulary) -> Floats:
    """What the words in and around each block say."""
    leanings = {words: leaning(words, vocabulary.names) for words in set(layout.words)}
    groups = [(*leanings[layout.words[0]], 0.0, 0.0, 0.0, 0.0)]
    for words, parent in zip(layout.words[1:], layout.parents[1:], strict=True):
        mean, least, most = leanings[words]
        above = groups[parent]
        inherited = (mean + 0.7 * above[3], min(least, above[4]), min(mean, above[5]))
        groups.append((mean, least, most, *inherited, max(mean, above[6])))
    names = np.array(groups).T
    labels = {block.label for block in outline.blocks}
    by_label = {label: leaning(name_words(label), vocabulary.names) for label in labels}
    inline = np.array([by_label[block.label] for block in outline.blocks]).T
    texts = {block.text for block in outline.blocks}
    by_text = {text: leaning(text_words(text), vocabulary.text) for text in texts}
    text = np.array([by_text[block.text] for block in outline.blocks]).T
    text_sum, size = layout.group_sums(np.array([text[0] * layout.size, layout.size]))
    by_group = np.array([names[0], names[1], text_sum / size, text[0][layout.start]])
    heading = np.maximum.accumulate(np.where(layout.is_heading, np.arange(len(text[0])), 0))
    rows = [names[:, layout.group], inline[:2], text, text[:2, heading]]
    rows += [by_group[:, group] for group in layout.around[:3]]
    rows += [layout.shifted(text[0], by) for by in (-1, 1)]
    rows.append(layout.mean_within(layout.section, text[0]))
    return np.vstack(rows, dtype=np.float32)
