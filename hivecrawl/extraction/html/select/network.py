"""A small network, in which each block hears from the blocks around it.

The arithmetic is written once: it runs on NumPy's arrays here, and on JAX's in training.
"""

from typing import NamedTuple

import numpy as np

from hivecrawl.extraction.html.select.layout import Floats, Integers

_FARTHEST = 5  # deviations from the mean; past it, a feature is unlike all that was learnt from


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

    def log_odds(self, inputs: Inputs, awake: Floats | int = 1) -> Floats:
        """For each block. In training, `awake` silences some units."""
        xp = inputs.features.__array_namespace__()
        blocks, kinds = inputs.starts.shape
        starts, ends = (places * kinds + xp.arange(kinds) for places in inputs[2:])
        running = xp.cumulative_sum(inputs.mass, include_initial=True)
        masses = (running[inputs.ends] - running[inputs.starts] + 1)[:, :, None]
        state = xp.maximum(_layer(inputs.features, self.reading), 0) * awake
        for telling, hearing in zip(self.telling, self.hearing, strict=True):
            told = _layer(state, telling) * inputs.mass[:, None]
            sums = xp.cumulative_sum(told, axis=0, include_initial=True)
            sums = sums.reshape((blocks + 1) * kinds, -1)
            heard = (sums.take(ends, axis=0) - sums.take(starts, axis=0)) / masses
            both = xp.concat([state, heard.reshape(blocks, -1)], axis=1)
            state += xp.maximum(_layer(both, hearing), 0) * awake
        return _layer(state, self.judging)[:, 0]

    def chances(self, inputs: Inputs) -> Floats:
        chances: Floats = 0.5 + np.tanh(self.log_odds(inputs).astype(float) / 2) / 2
        return chances


def _layer(values: Floats, weights: Floats) -> Floats:
    sums: Floats = values @ weights[:-1] + weights[-1]
    return sums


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
