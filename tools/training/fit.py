"""Fit the whole model: the vocabulary, a committee of networks, then one that imitates them.

That one is nearly as good as the committee, in a fraction of its time.
"""

from dataclasses import replace

import numpy as np

from hivecrawl.extraction.html.select.model import Model
from hivecrawl.extraction.html.select.network import Scale, compressed
from training.descent import train
from training.fingerprint import fingerprint
from training.vocabulary import Votes

MEMBERS = 6
VIEWS = 2  # of each page, on which the committee is imitated
PARTS = 6
WORDLESS = 0.2  # of the pages are shown as if their language were unknown
LEAST_DEVIATION = 0.15  # so that a rare flag does not shout


def fit(examples):
    votes, random = Votes(examples), np.random.default_rng(0)
    scale = _scale_of(_as_if_unseen(examples, votes, random))

    def view():
        inputs = _as_if_unseen(examples, votes, random)
        return [one._replace(features=scale.applied(one.features)) for one in inputs]

    committee = [train(view(), examples, random) for _ in range(MEMBERS)]
    inputs = [one for _ in range(VIEWS) for one in view()]
    imitated = [
        replace(example, labels=np.mean([member.chances(one) for member in committee], axis=0))
        for one, example in zip(inputs, VIEWS * examples, strict=True)
    ]
    vocabulary = votes.vocabulary(np.ones(len(votes.hosts), bool))
    return Model(vocabulary, scale, train(inputs, imitated, random), fingerprint())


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
