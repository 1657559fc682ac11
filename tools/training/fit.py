"""Fit the whole model: the vocabulary, then the trees."""

import zlib

import numpy as np

from hivecrawl.extraction.html.select.features import Vocabulary, word_features
from hivecrawl.extraction.html.select.model import Model
from training.boosting import train_forest
from training.fingerprint import fingerprint
from training.vocabulary import learn_vocabulary

PARTS = 6
TREES = 320
WORDLESS = 5  # one page in so many is shown as if its language were unknown


def fit(examples):
    """The trees learn from what the vocabulary says about hosts that it has not seen."""
    features = [None] * len(examples)
    for held, rest in _splits(examples):
        vocabulary = learn_vocabulary([examples[i] for i in rest])
        for i in held:
            example = examples[i]
            known = vocabulary if i % WORDLESS else Vocabulary(vocabulary.names, {})
            words = word_features(example.outline, example.layout, known)
            features[i] = np.vstack([example.features, words])
    return Model(learn_vocabulary(examples), train_forest(features, examples, TREES), fingerprint())


def _splits(examples):
    parts = np.array([zlib.crc32(example.host.encode()) % PARTS for example in examples])
    for part in range(PARTS):
        yield np.flatnonzero(parts == part).tolist(), np.flatnonzero(parts != part).tolist()
