"""Learn which words in class names and in text go with content."""

import math
from collections import Counter, defaultdict

import numpy as np

from hivecrawl.extraction.html.select.features import Vocabulary
from hivecrawl.extraction.html.select.words import name_words, text_words

LEAST_HOSTS = 4  # a rarer word would teach one site's habits
DOUBT = 3  # hosts' worth of evidence that a word means nothing


def learn_vocabulary(examples):
    return Vocabulary(_weights(examples, _named), _weights(examples, _written))


def _named(example):
    layout = example.layout
    kept, size = layout.group_sums(np.array([example.labels * layout.size, layout.size]))
    yield from zip(layout.words, (kept / size).tolist(), strict=True)
    for block, label in zip(example.outline.blocks, example.labels.tolist(), strict=True):
        yield name_words(block.label), label


def _written(example):
    for block, label in zip(example.outline.blocks, example.labels.tolist(), strict=True):
        yield text_words(block.text), label


def _weights(examples, observations):
    """The log odds that a word marks content, where each host has one vote."""
    seen, kept = defaultdict(Counter), defaultdict(Counter)
    for example in examples:
        host_seen, host_kept = seen[example.host], kept[example.host]
        for words, label in observations(example):
            host_seen.update(words)
            if label:
                for word in words:
                    host_kept[word] += label
    hosts, votes = Counter(), Counter()
    for host, counts in seen.items():
        for word, count in counts.items():
            hosts[word] += 1
            votes[word] += kept[host][word] / count
    usual = votes.total() / hosts.total()
    return {
        word: round(
            _log_odds((votes[word] + DOUBT * usual) / (count + DOUBT)) - _log_odds(usual), 2
        )
        for word, count in sorted(hosts.items())
        if count >= LEAST_HOSTS
    }


def _log_odds(share):
    return math.log(share / (1 - share))
