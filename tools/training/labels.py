"""Find which blocks of a page its true text came from."""

import re
from collections import defaultdict

import numpy as np

SEED_WORDS = 3  # a shorter match must be a whole block
MOST_PLACES = 40
LEAST_COPY = 30  # characters


def words_of(text):
    return re.findall(r"\w+", text.lower())


def label_blocks(texts, true_text):
    """The share of each block's words that the true text holds.

    The longest common runs are matched first and each true word is used once, so a headline
    that the page repeats in a menu counts only where it stands beside the rest.
    """
    blocks = [words_of(text) for text in texts]
    page = [word for block in blocks for word in block]
    true = words_of(true_text)
    starts = np.cumsum([0, *map(len, blocks)])
    matched, used = np.zeros(len(page), bool), np.zeros(len(true), bool)
    for length, here, there in sorted(_common_runs(page, true), key=lambda run: -run[0]):
        free = ~(matched[here : here + length] | used[there : there + length])
        if free.sum() >= SEED_WORDS and (length >= 6 or _fills_a_block(starts, here, length)):
            matched[here : here + length] |= free
            used[there : there + length] |= free
    _match_short_blocks(blocks, starts, true, matched, used)
    found = np.diff(np.concatenate([[0], np.cumsum(matched)])[starts])
    return found / np.maximum(np.diff(starts), 1)


def move_to_first_copies(labels, texts, is_heading):
    """Which copy of a paragraph was matched is chance, and a reader meets the first."""
    copies = defaultdict(list)
    for place, text in enumerate(texts):
        if len(text) > LEAST_COPY and not is_heading[place]:
            copies[text].append(place)
    for places in copies.values():
        labels[places] = np.sort(labels[places])[::-1]


def _common_runs(page, true):
    places = defaultdict(list)
    for there in range(len(true) - SEED_WORDS + 1):
        places[tuple(true[there : there + SEED_WORDS])].append(there)
    for here in range(len(page) - SEED_WORDS + 1):
        for there in places.get(tuple(page[here : here + SEED_WORDS]), ())[:MOST_PLACES]:
            if here and there and page[here - 1] == true[there - 1]:
                continue
            length, most = SEED_WORDS, min(len(page) - here, len(true) - there)
            while length < most and page[here + length] == true[there + length]:
                length += 1
            yield length, here, there


def _fills_a_block(starts, here, length):
    block = np.searchsorted(starts, here + length // 2, "right") - 1
    return 2 * length >= starts[block + 1] - starts[block]


def _match_short_blocks(blocks, starts, true, matched, used):
    """Give the true words that are left to the whole blocks nearest to matched text."""
    anchors = np.flatnonzero(matched)
    if not len(anchors):
        return
    places = defaultdict(list)
    for there in np.flatnonzero(~used):
        places[true[there]].append(there)
    short = [i for i, block in enumerate(blocks) if 0 < len(block) <= SEED_WORDS]
    for i in sorted(short, key=lambda i: np.abs(anchors - starts[i]).min()):
        block, span = blocks[i], slice(starts[i], starts[i + 1])
        if matched[span].all() or np.abs(anchors - starts[i]).min() > 60:
            continue
        for there in places[block[0]]:
            there_span = slice(there, there + len(block))
            if true[there_span] == block and not used[there_span].any():
                matched[span] = used[there_span] = True
                break
