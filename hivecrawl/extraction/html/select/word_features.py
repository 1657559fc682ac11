"""Features from the words in and around each block: its text, and the names of its boxes."""

from collections.abc import Collection
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from hivecrawl.extraction.html.select.arrays import Floats, Integers, Layout
from hivecrawl.extraction.html.select.class_names import name_words, text_words, topic_words
from hivecrawl.extraction.html.select.outline import Outline


class Vocabulary(NamedTuple):
    """Learned weights of words; above zero speaks for content.

    They are multiples of 1/64, so that a sum is the same in whatever order a set gives its words.
    """

    names: dict[str, float]
    text: dict[str, float]


class Bags:
    """The words of many blocks or groups in one row, so that measures of them take no loops."""

    def __init__(self, bags: list[Collection[str]], owners: Integers, count: int) -> None:
        self.words = list(chain.from_iterable(bags))
        self.owner = np.repeat(owners, list(map(len, bags)))
        self.count = count  # of owners

    def sums(self, values: Floats | None = None) -> Floats:
        return np.bincount(self.owner, values, self.count)

    def among(self, words: set[str]) -> Floats:
        return self.sums(np.fromiter(map(words.__contains__, self.words), bool, len(self.words)))

    def leanings(self, weights: dict[str, float]) -> Floats:
        """The mean weight of the known words, and the strongest weight against and for."""
        values = np.fromiter(map(weights.get, self.words, repeat(0.0)), float, len(self.words))
        found = np.zeros((3, self.count))
        found[0] = self.sums(values) / np.maximum(self.sums(values != 0), 1)
        np.minimum.at(found[1], self.owner, values)
        np.maximum.at(found[2], self.owner, values)
        return found


class Wording:
    def __init__(self, outline: Outline, layout: Layout) -> None:
        self._layout, blocks = layout, outline.blocks
        names: list[Collection[str]] = [box.name.words for box in layout.boxes]
        self.groups = Bags(names, layout.group_of_box, len(layout.parent))
        self.inline = Bags([name_words(block.label) for block in blocks], layout.here, len(blocks))
        self.text = Bags([text_words(block.text) for block in blocks], layout.here, len(blocks))

    def topic_rows(self, about: str, summary: str) -> list[Floats]:
        """Whether a block and its surroundings speak of what the page says it is about."""
        layout, topic = self._layout, topic_words(about)
        shared, count = self.text.among(topic), self.text.sums() + 1
        summed = self.text.among(topic_words(summary)) if summary else 0 * shared
        own = np.array([shared / count, summed / count, shared / (len(topic) + 1)])
        means = layout.group_means(own[:2])
        means -= means[:, :1]
        return [own, *(means.take(group, 1) for group in layout.around[:3])]

    def learnt_rows(self, vocabulary: Vocabulary) -> list[Floats]:
        layout = self._layout
        names, text = self.groups.leanings(vocabulary.names), self.text.leanings(vocabulary.text)
        means = layout.handed_down(names[:1], np.add, 0.7)
        against = np.array([-names[1], -names[0], names[0]])
        inherited = np.vstack([names, means, layout.handed_down(against, np.maximum)])
        by_group = np.array([*names[:2], layout.group_means(text[0]), text[0][layout.start]])
        heading = np.maximum.accumulate(layout.here * layout.is_heading)
        rows = [inherited.take(layout.group, 1), self.inline.leanings(vocabulary.names)[:2]]
        rows += [text, text[:2, heading], *(by_group.take(group, 1) for group in layout.around[:3])]
        return rows
