"""Gradient-boosted trees, evaluated for all of a page's blocks at once, one bit to a block.

Each split that sends a block to the right rules out the leaves on its left. The leftmost leaf
that no split rules out is the one that the block reaches, so no tree is ever walked.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hivecrawl.extraction.html.select.layout import Floats, Integers

MOST_LEAVES = 32
_LEAF_BITS = 5
_BLOCKS_AT_ONCE = 512  # keeps the working arrays in the processor's cache


@dataclass(frozen=True, eq=False)
class Forest:
    feature: Integers  # of each distinct test
    threshold: Floats
    test: Integers  # by split, then by tree
    left_leaves: NDArray[np.uint32]  # likewise, one bit to a leaf
    value: Floats  # by tree, then by leaf

    def scores(self, features: Floats) -> Floats:
        """The probability that each block is content."""
        starts = range(0, features.shape[1], _BLOCKS_AT_ONCE)
        odds = [self._log_odds(features[:, at : at + _BLOCKS_AT_ONCE]) for at in starts]
        probabilities: Floats = 1 / (1 + np.exp(-np.concatenate(odds)))
        return probabilities

    @cached_property
    def _schedule(self) -> tuple[list[Integers], Integers]:
        """Rounds of tests that each rule out a leaf, and the row of each leaf in those rounds.

        Leaves with more tests come first, so a round covers some number of rows from the top.
        """
        bits = np.arange(MOST_LEAVES, dtype=np.uint32)[:, None, None]
        place, tree, split = np.nonzero(self.left_leaves.T >> bits & 1)
        leaf = place * len(self.value) + tree
        row = np.argsort(np.argsort(-np.bincount(leaf, minlength=self.value.size)))
        turn = np.arange(len(leaf)) - np.searchsorted(leaf, leaf)
        tests = self.test[split, tree][np.lexsort((row[leaf], turn))].astype(np.intp)
        return np.split(tests, np.cumsum(np.bincount(turn))[:-1]), row

    def _log_odds(self, features: Floats) -> Floats:
        trees, blocks = len(self.value), features.shape[1]
        words = -(-blocks // 64)
        answers = np.zeros((len(self.feature), 64 * words), bool)
        np.greater(features.take(self.feature, 0), self.threshold[:, None], out=answers[:, :blocks])
        goes_right = np.packbits(answers).view(np.uint64).reshape(-1, words)
        ruled_out = np.zeros((MOST_LEAVES * trees, words), np.uint64)
        rounds, rows = self._schedule
        for tests in rounds:
            ruled_out[: len(tests)] |= goes_right.take(tests, 0)
        passed = ruled_out.take(rows, 0).reshape(MOST_LEAVES, -1)
        for place in range(1, MOST_LEAVES):
            passed[place] &= passed[place - 1]
        # The count of leaves passed, in binary: a bit flips at each multiple of its value.
        leaf = np.zeros(trees * 64 * words, np.uint8)
        for step in 2 ** np.arange(_LEAF_BITS, dtype=np.uint8):
            flips = np.bitwise_xor.reduce(passed[step - 1 :: step])
            leaf += np.unpackbits(flips.view(np.uint8)) * step
        first_leaf = MOST_LEAVES * np.arange(trees)[:, None]
        reached = first_leaf + leaf.reshape(trees, -1)[:, :blocks]
        total: Floats = self.value.take(reached, mode="clip").sum(axis=0).astype(float)
        return total
