"""Learn which words in class names and in text go with content."""

import numpy as np

from hivecrawl.extraction.html.select.word_features import Vocabulary

LEAST_HOSTS = 4  # a rarer word would teach one site's habits
PRIOR = 3  # hosts' worth of evidence that a word means nothing


class Votes:
    """Each host has one vote on each word: the share of its uses that are in content."""

    def __init__(self, examples):
        self.hosts = sorted({example.host for example in examples})
        self._ballots = [_Ballot(examples, self.hosts, uses) for uses in (_named, _written)]

    def vocabulary(self, is_counted):
        """`is_counted` has a flag for each host."""
        return Vocabulary(*(ballot.weights(is_counted) for ballot in self._ballots))


class _Ballot:
    def __init__(self, examples, hosts, uses_in):
        numbers, keys, labels = {}, [], []
        for example in examples:
            for bags, by_owner in uses_in(example):
                words = np.array([numbers.setdefault(w, len(numbers)) for w in bags.words], int)
                keys.append(words * len(hosts) + hosts.index(example.host))
                labels.append(by_owner[bags.owner])
        pairs, pair = np.unique(np.concatenate(keys), return_inverse=True)
        self._words = np.array(list(numbers), object)
        self._word, self._host = np.divmod(pairs, len(hosts))
        self._vote = np.bincount(pair, np.concatenate(labels)) / np.bincount(pair)

    def weights(self, is_counted):
        """The log odds that a word marks content."""
        counted = is_counted[self._host]
        hosts, votes = (np.bincount(self._word, v) for v in (counted, counted * self._vote))
        usual, known = votes.sum() / hosts.sum(), hosts >= LEAST_HOSTS
        odds = _log_odds((votes + PRIOR * usual) / (hosts + PRIOR)) - _log_odds(usual)
        weights = np.round(64 * odds[known]) / 64
        return dict(sorted(zip(self._words[known], weights.tolist(), strict=True)))


def _named(example):
    wording, layout = example.features.wording, example.features.layout
    return [(wording.groups, layout.group_means(example.labels)), (wording.inline, example.labels)]


def _written(example):
    return [(example.features.wording.text, example.labels)]


def _log_odds(share):
    return np.log(share / (1 - share))
