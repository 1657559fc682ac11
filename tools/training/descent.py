"""Train one network with JAX, for the word F1 of whole pages."""

from functools import cache
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from hivecrawl.extraction.html.select.network import Inputs, Network

WIDTH, MESSAGE, ROUNDS = 32, 6, 2
PASSES = 8
RATE, DECAY = 4e-3, 0.1
UNITS_ASLEEP, FEATURES_HIDDEN = 0.15, 0.1
BLOCKS, PAGES = 2048, 24  # in a batch; JAX wants one shape for all


class Batch(NamedTuple):
    inputs: Inputs
    page: np.ndarray  # of each block; the padding is on page PAGES
    labels: np.ndarray
    words: np.ndarray


def train(inputs, examples, random):
    batches = [some for _ in range(PASSES) for some in _one_pass(examples, random)]
    network = _untrained(inputs[0], random)
    optimiser, step = _trainer()
    state = optimiser.init(network)
    rates = np.interp(range(len(batches)), [0, 0.15 * len(batches), len(batches)], [0.04, 1, 0])
    for places, rate in zip(batches, rates, strict=True):
        batch = _batch([inputs[at] for at in places], [examples[at] for at in places])
        hidden = _mask(random, len(network.reading) - 1, FEATURES_HIDDEN)
        awake = _mask(random, WIDTH, UNITS_ASLEEP)
        network, state = step(network, state, batch, hidden, awake, rate)
    return Network(*map(np.asarray, network))


def _untrained(inputs, random):
    def layer(rows, columns, *rounds):
        return random.uniform(-1, 1, (*rounds, rows + 1, columns)).astype("f4") / rows**0.5

    messages = MESSAGE * inputs.starts.shape[1]
    reading, judging = layer(inputs.features.shape[1], WIDTH), layer(WIDTH, 1)
    telling, hearing = layer(WIDTH, messages, ROUNDS), layer(WIDTH + messages, WIDTH, ROUNDS)
    return Network(reading, telling, hearing, judging)


def _one_pass(examples, random):
    """The places of the examples in each batch."""
    places, room = [], BLOCKS
    for at in random.permutation(len(examples)):
        size = len(examples[at].labels)
        if size > BLOCKS:
            continue
        if size > room or len(places) == PAGES:
            yield places
            places, room = [], BLOCKS
        places.append(at)
        room -= size
    yield places


def _batch(inputs, examples):
    def joined(arrays, padding=0):
        whole = np.concatenate(arrays)
        shape = (BLOCKS - len(whole), *whole.shape[1:])
        return np.concatenate([whole, np.full(shape, padding, whole.dtype)])

    sizes = [len(example.labels) for example in examples]
    moved = [
        one._replace(starts=one.starts + offset, ends=one.ends + offset)
        for one, offset in zip(inputs, np.cumsum(sizes) - sizes, strict=True)
    ]
    return Batch(
        Inputs(*map(joined, zip(*moved, strict=True))),
        joined([np.repeat(np.arange(len(sizes)), sizes)], PAGES),
        joined([example.labels for example in examples]),
        joined([example.words for example in examples]),
    )


def _mask(random, size, share):
    """One for each page: its blocks are too alike for a mask each to teach anything."""
    return (random.random((PAGES + 1, size)) > share).astype("f4") / (1 - share)


@cache
def _trainer():
    optimiser = optax.chain(optax.clip_by_global_norm(10), optax.adamw(RATE, weight_decay=DECAY))

    @jax.jit
    def step(network, state, batch, hidden, awake, rate):
        slopes = jax.grad(_loss)(network, batch, hidden, awake)
        changes, state = optimiser.update(slopes, state, network)
        return jax.tree.map(lambda old, change: old + rate * change, network, changes), state

    return optimiser, step


def _loss(network, batch, hidden, awake):
    def by_page(values):
        return jax.ops.segment_sum(values, batch.page, PAGES + 1)

    inputs, page, labels, words = batch
    shown = inputs._replace(features=inputs.features * hidden[page])
    odds = network.log_odds(shown, awake[page])
    taken, wanted = jax.nn.sigmoid(odds) * words, by_page(labels * words)
    f1 = 2 * by_page(taken * labels) / (by_page(taken) + wanted + 20)
    # A block matters as much as it can move its page's F1, and short ones a little more.
    weights = jnp.minimum((words + 2) / (wanted[page] + 100), 0.15)
    error = by_page(weights * optax.sigmoid_binary_cross_entropy(odds, labels))
    # The logarithm keeps a wrongly labelled page from outweighing the others.
    return (jnp.log1p(error) - f1)[:PAGES].sum()
