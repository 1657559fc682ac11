"""A small network, in which each block hears from the blocks around it.

The arithmetic is written once: it runs on NumPy's arrays here, and on JAX's in training.
"""

from collections.abc import Callable
from operator import matmul
from typing import NamedTuple

import numpy as np

from hivecrawl.extraction.html.select.arrays import Floats, Integers

_FARTHEST = 5  # deviations from the mean; past it, a feature is unlike all that was learnt from
_ROWS = 32  # of one product; OpenBLAS starts threads from 262,144 multiplications on


class Inputs(NamedTuple):
    features: Floats  # by block, then by feature
    mass: Floats  # of each block: how much it counts among its neighbours
    starts: Integers  # by block, then by kind of neighbourhood
    ends: Integers


class Network(NamedTuple):
    """A layer's last row is its bias."""

    reading: Floats  # features to a block's state
    telling: Floats  # by round: a block's state to what it tells each neighbourhood
    hearing: Floats  # by round: its state and what it hears to a change of state
    judging: Floats  # its state to the log odds

    def log_odds(
        self,
        inputs: Inputs,
        awake: Floats | int = 1,
        product: Callable[[Floats, Floats], Floats] = matmul,
    ) -> Floats:
        """For each block. In training, `awake` silences some units."""

        def layer(values: Floats, weights: Floats) -> Floats:
            sums: Floats = product(values, weights[:-1]) + weights[-1]
            return sums

        xp = inputs.features.__array_namespace__()
        blocks, kinds = inputs.starts.shape
        starts, ends = (places * kinds + xp.arange(kinds) for places in inputs[2:])
        running = xp.cumulative_sum(inputs.mass, include_initial=True)
        masses = (running[inputs.ends] - running[inputs.starts] + 1)[:, :, None]
        state = xp.maximum(layer(inputs.features, self.reading), 0) * awake
        for telling, hearing in zip(self.telling, self.hearing, strict=True):
            told = layer(state, telling) * inputs.mass[:, None]
            sums = xp.cumulative_sum(told, axis=0, include_initial=True)
            sums = sums.reshape((blocks + 1) * kinds, -1)
            heard = (sums.take(ends, axis=0) - sums.take(starts, axis=0)) / masses
            both = xp.concat([state, heard.reshape(blocks, -1)], axis=1)
            state += xp.maximum(layer(both, hearing), 0) * awake
        return layer(state, self.judging)[:, 0]

    def chances(self, inputs: Inputs) -> Floats:
        log_odds = self.log_odds(inputs, product=_product_in_slices)
        chances: Floats = 0.5 + np.tanh(log_odds.astype(float) / 2) / 2
        return chances


def _product_in_slices(values: Floats, weights: Floats) -> Floats:
    """Each slice is too small for BLAS to share among threads, which would only spin.

    Limiting its threads instead would reach the whole of the caller's process.
    """
    return np.concat([values[at : at + _ROWS] @ weights for at in range(0, len(values), _ROWS)])


class Scale(NamedTuple):
    """Brings counts, shares and flags to one size."""

    mean: Floats
    deviation: Floats

    def applied(self, features: Floats) -> Floats:
        scaled: Floats = (compressed(features) - self.mean) / self.deviation
        return scaled.clip(-_FARTHEST, _FARTHEST)


def compressed(features: Floats) -> Floats:
    """Small values stay as they are, and large ones become their logarithm."""
    values: Floats = np.copysign(np.log(np.abs(features) + 1), features)
    return values
