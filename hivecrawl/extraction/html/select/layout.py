"""The outline as arrays, so that sums over boxes and neighbours take no loops."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hivecrawl.extraction.html.select.outline import Outline
from hivecrawl.extraction.html.select.words import box_words, kinds_of
from hivecrawl.extraction.html.tags import HEADINGS

Floats = NDArray[Any]  # counts and flags mix freely with real numbers
Integers = NDArray[np.integer]

LEVELS = 5  # groups around a block that the model looks at


class Layout:
    """Boxes that hold the same blocks are one group, however many wrappers a site uses."""

    def __init__(self, outline: Outline) -> None:
        boxes, blocks = outline.boxes, outline.blocks
        self.words: list[frozenset[str]] = [frozenset()]
        self.parents = [0]
        spans, kinds, shapes = [(0, len(blocks))], [0], [0]
        group_of = [0] * len(boxes)
        shape_numbers: dict[tuple[int, str, str], int] = {}
        for place, box in enumerate(boxes):
            if not place or box.start == box.end:
                continue
            group = group_of[box.parent]
            if spans[group] != (box.start, box.end):
                shape = (shapes[group], box.tag, box.label.partition(" ")[0])
                shapes.append(shape_numbers.setdefault(shape, len(shape_numbers) + 1))
                spans.append((box.start, box.end))
                kinds.append(kinds[group])
                self.parents.append(group)
                self.words.append(box_words(box.tag, box.label))
                group = len(spans) - 1
            elif group:
                self.words[group] |= box_words(box.tag, box.label)
            # A wrapper of nearly everything names the page's layout: "has-sidebar".
            if box.end - box.start < 0.85 * len(blocks) or not box.label:
                kinds[group] |= kinds_of(box.tag, box.label)
            else:
                kinds[group] |= kinds_of(box.tag, "")
            group_of[place] = group
        self.start, self.end = np.array(spans).T
        self.parent, self.kinds, self.shape = np.array([self.parents, kinds, shapes])
        self.group = np.array([group_of[block.box] for block in blocks])
        self.tags = [boxes[block.box].tag for block in blocks]
        self.size = np.array([block.size for block in blocks], float)
        self.is_heading = np.array([tag in HEADINGS for tag in self.tags])
        self.section = np.cumsum(self.is_heading)
        # The groups of more than one block around each block, from the inside out.
        alone = (self.end - self.start)[self.group] == 1
        self.around = [np.where(alone, self.parent[self.group], self.group)]
        for _ in range(LEVELS - 1):
            self.around.append(self.parent[self.around[-1]])

    def group_sums(self, values: Floats) -> Floats:
        """Sum each row of per-block values over every group."""
        running = _running(values)
        return running[..., self.end] - running[..., self.start]

    def sums_before_and_after(self, values: Floats, reach: int) -> tuple[Floats, Floats]:
        running, here = _running(values), np.arange(len(self.size))
        before = running[..., here] - running[..., np.maximum(here - reach, 0)]
        after = running[..., np.minimum(here + 1 + reach, len(here))] - running[..., here + 1]
        return before, after

    def shifted(self, values: Floats, by: int) -> Floats:
        """The values of the block `by` places on, or -1 past either end."""
        places = np.arange(len(self.size)) + by
        inside = (places >= 0) & (places < len(places))
        return np.where(inside, values.take(places, axis=-1, mode="clip"), -1)

    def mean_within(self, classes: Integers, values: Floats) -> Floats:
        """For each block, the mean by size over the blocks of its class."""
        totals = np.bincount(classes, values * self.size)[classes]
        return totals / np.bincount(classes, self.size)[classes]


def _running(values: Floats) -> Floats:
    running = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    np.cumsum(values, axis=-1, out=running[..., 1:])
    return running
