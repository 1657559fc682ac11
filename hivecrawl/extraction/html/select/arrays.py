"""The outline as arrays, so that sums over boxes and neighbours take no loops."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hivecrawl.extraction.html.select.class_names import kinds_of
from hivecrawl.extraction.html.select.outline import Outline
from hivecrawl.extraction.html.tags import HEADINGS

Floats = NDArray[Any]  # counts and flags mix freely with real numbers
Integers = NDArray[np.integer]

LEVELS = 4  # groups around a block that the model looks at
_NEAR = 8  # blocks
_DOUBLINGS = 5  # what is handed down reaches 32 groups deep


class Layout:
    """Boxes that hold the same blocks are one group, however many wrappers a site uses."""

    def __init__(self, outline: Outline) -> None:
        boxes, blocks = outline.boxes, outline.blocks
        self.boxes = [box for box in boxes[1:] if box.start < box.end]
        groups, parents, kinds, shapes = [boxes[0]], [0], [0], [0]
        group_of, owners = [0] * len(boxes), []
        shape_numbers: dict[tuple[int, str, str], int] = {}
        nearly_all = 0.85 * len(blocks)
        for place, box in enumerate(boxes):
            if not place or box.start == box.end:
                continue
            group = group_of[box.parent]
            if (above := groups[group]).start != box.start or above.end != box.end:
                shape = (shapes[group], box.tag, box.label.partition(" ")[0])
                shapes.append(shape_numbers.setdefault(shape, len(shape_numbers) + 1))
                kinds.append(kinds[group])
                parents.append(group)
                group = len(groups)
                groups.append(box)
            # A wrapper of nearly everything names the page's layout: "has-sidebar".
            is_part = box.end - box.start < nearly_all
            kinds[group] |= box.name.kinds if is_part else kinds_of(box.tag, "")
            group_of[place] = group
            owners.append(group)
        self.start = np.array([box.start for box in groups])
        self.end = np.array([box.end for box in groups])
        self.parent, self.kinds, self.shape = np.array([parents, kinds, shapes])
        self.group_of_box = np.array(owners, int)
        self.group = np.array([group_of[block.box] for block in blocks])
        self.here = np.arange(len(blocks))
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
        return running.take(self.end, -1) - running.take(self.start, -1)

    def group_means(self, values: Floats) -> Floats:
        """Likewise, the mean by size."""
        means: Floats = self.group_sums(values * self.size) / self.group_sums(self.size)
        return means

    def handed_down(self, values: Floats, join: np.ufunc, fading: float = 1) -> Floats:
        """Join each group's values with those of the groups around it."""
        values, above = values.copy(), self.parent
        values[:, 0] = 0  # the root is its own parent
        for _ in range(_DOUBLINGS):
            values = join(values, fading * values.take(above, 1))
            above, fading = above[above], fading * fading
        return values

    def neighbourhoods(self) -> tuple[Integers, Integers]:
        """For each block, the starts and the ends of the runs of blocks that it hears from."""
        here, section = self.here, self.section
        runs = [(self.start[group], self.end[group]) for group in self.around[:3]]
        runs += [(here - 1, here), (here + 1, here + 2)]
        runs += [(here - _NEAR, here), (here + 1, here + 1 + _NEAR)]
        runs.append((np.searchsorted(section, section), np.searchsorted(section, section, "right")))
        runs.append((here - len(here), here + len(here)))
        starts, ends = np.array(runs).clip(0, len(here)).transpose(1, 2, 0)
        return starts, ends

    def mean_within(self, classes: Integers, values: Floats) -> Floats:
        """For each block, the mean by size over the blocks of its class."""
        totals = np.bincount(classes, values * self.size)[classes]
        return totals / np.bincount(classes, self.size)[classes]


def _running(values: Floats) -> Floats:
    running = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    values.cumsum(axis=-1, out=running[..., 1:])
    return running
