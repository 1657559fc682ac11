"""Fit the whole model: the vocabulary, then each member of the committee."""

import numpy as np

from hivecrawl.extraction.html.select.model import Model
from hivecrawl.extraction.html.select.network import Network, Scale, compressed
from training.descent import train_member
from training.fingerprint import fingerprint
from training.vocabulary import Votes

MEMBERS = 4
PARTS = 6
WORDLESS = 0.2  # of the pages are shown as if their language were unknown
LEAST_DEVIATION = 0.15  # so that a rare flag does not shout


def fit(examples):
    votes, scale, members = Votes(examples), None, []
    for seed in range(MEMBERS):
        random = np.random.default_rng(seed)
        inputs = _as_if_unseen(examples, votes, random)
        scale = scale or _scale_of(inputs)
        scaled = [one._replace(features=scale.applied(one.features)) for one in inputs]
        members.append(train_member(scaled, examples, random))
    network = Network(*map(np.concatenate, zip(*members, strict=True)))
    return Model(votes.vocabulary(np.ones(len(votes.hosts), bool)), scale, network, fingerprint())


def _as_if_unseen(examples, votes, random):
    """Each page's inputs, with a vocabulary that was learnt without its host."""
    parts = random.integers(PARTS, size=len(votes.hosts))
    without = [votes.vocabulary(parts != part) for part in range(PARTS)]
    inputs = []
    for example in examples:
        known = without[parts[votes.hosts.index(example.host)]]
        is_wordless = random.random() < WORDLESS
        inputs.append(example.features.inputs(known._replace(text={}) if is_wordless else known))
    return inputs


def _scale_of(inputs):
    values = compressed(np.vstack([one.features for one in inputs]))
    mean, deviation = values.mean(0, float), values.std(0, float).clip(LEAST_DEVIATION)
    return Scale(mean.astype(np.float32), deviation.astype(np.float32))
