"""Gradient-boosted trees, evaluated for all of a page's blocks at once.

Each split that sends a block to the right rules out the leaves on its left. The leftmost leaf
that no split rules out is the one that the block reaches, so no tree is ever walked.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hivecrawl.extraction.html.select.layout import Floats, Integers

MOST_LEAVES = 32  # one bit each
_BLOCKS_AT_ONCE = 256  # keeps the working arrays in the processor's cache


class Forest(NamedTuple):
    feature: Integers  # of each distinct test
    threshold: Floats
    test: Integers  # by split, then by tree
    left_leaves: NDArray[np.uint32]  # likewise
    value: Floats  # by tree, then by leaf

    def scores(self, features: Floats) -> Floats:
        """The probability that each block is content."""
        starts = range(0, features.shape[1], _BLOCKS_AT_ONCE)
        odds = [self._log_odds(features[:, at : at + _BLOCKS_AT_ONCE]) for at in starts]
        probabilities: Floats = 1 / (1 + np.exp(-np.concatenate(odds)))
        return probabilities

    def _log_odds(self, features: Floats) -> Floats:
        goes_right = features[self.feature] > self.threshold[:, None]
        ruled_out = np.zeros((len(self.value), features.shape[1]), np.uint32)
        for tests, leaves in zip(self.test, self.left_leaves, strict=True):
            ruled_out |= goes_right[tests] * leaves[:, None]
        leaf = np.bitwise_count(ruled_out & ~(ruled_out + np.uint32(1)))
        first_leaf = MOST_LEAVES * np.arange(len(self.value))[:, None]
        total: Floats = self.value.take(first_leaf + leaf).sum(axis=0, dtype=float)
        return total
