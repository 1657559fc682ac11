"""Labelled pages, ready for training."""

import json
import lzma
from dataclasses import dataclass
from urllib.parse import urlsplit

import numpy as np

from hivecrawl.extraction.html.declared import read_declared
from hivecrawl.extraction.html.normalise.steps import normalise
from hivecrawl.extraction.html.parse import parse
from hivecrawl.extraction.html.select.features import Features
from hivecrawl.extraction.html.select.noise import find_noise
from hivecrawl.extraction.html.select.outline import outline_of
from hivecrawl.extraction.html.select.regions import Regions
from hivecrawl.extraction.html.select.site_frame import site_frame
from training.labels import label_blocks, move_to_first_copies, words_of


@dataclass
class Example:
    host: str
    features: Features
    labels: np.ndarray
    words: np.ndarray  # how many each block has


def read_pages(path):
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def read_folds(folder):
    paths = sorted(folder.glob("fold-*.jsonl.xz"))
    if not paths:
        raise SystemExit(f"no fold-*.jsonl.xz files in {folder}")
    return [read_pages(path) for path in paths]


def regions_of(html):
    """What the model is given for a page."""
    tree = parse(html)
    declared = read_declared(tree)
    classes = normalise(tree, declared)
    return regions_in(tree, classes, declared), declared


def regions_in(tree, classes, declared):
    """The regions of a normalised page, as if its platform were unknown."""
    unread = site_frame(tree).union(find_noise(tree, classes))
    return Regions(outline_of(tree.body or tree.root, unread), declared.title)


def example_of(page):
    regions, declared = regions_of(page["html"])
    texts = [block.text for block in regions.outline.blocks]
    labels = label_blocks(texts, page["text"])
    if not labels.any():
        return None
    features = Features(regions, declared)
    move_to_first_copies(labels, texts, features.layout.is_heading)
    words = np.array([len(words_of(text)) for text in texts])
    host = urlsplit(page["url"] or "").hostname or str(page["id"])
    return Example(host, features, labels, words)


def examples_of(pages):
    return [example for example in map(example_of, pages) if example]
