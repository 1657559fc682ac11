"""Labelled pages, ready for training."""

import json
import lzma
from dataclasses import dataclass
from urllib.parse import urlsplit

import numpy as np

from hivecrawl.extraction.html.declared import read_declared
from hivecrawl.extraction.html.normalise.steps import normalise
from hivecrawl.extraction.html.parse import parse
from hivecrawl.extraction.html.select.features import block_features
from hivecrawl.extraction.html.select.frame import site_frame
from hivecrawl.extraction.html.select.layout import Layout
from hivecrawl.extraction.html.select.noise import find_noise
from hivecrawl.extraction.html.select.outline import Outline, outline_of
from training.labels import label_blocks, move_to_first_copies, words_of


@dataclass
class Example:
    host: str
    outline: Outline
    layout: Layout
    features: np.ndarray
    labels: np.ndarray
    weights: np.ndarray


def read_pages(path):
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def read_folds(folder):
    paths = sorted(folder.glob("fold-*.jsonl.xz"))
    if not paths:
        raise SystemExit(f"no fold-*.jsonl.xz files in {folder}")
    return [read_pages(path) for path in paths]


def example_of(page):
    tree = parse(page["html"])
    declared = read_declared(tree)
    classes = normalise(tree, declared)
    outline = outline_of(tree.body or tree.root, find_noise(tree, classes) | site_frame(tree))
    texts = [block.text for block in outline.blocks]
    labels = label_blocks(texts, page["text"])
    if not labels.any():
        return None
    layout = Layout(outline)
    move_to_first_copies(labels, texts, layout.is_heading)
    # A block matters as much as it can move its page's F1, and short ones a little more.
    words = np.array([len(words_of(text)) for text in texts])
    weights = np.minimum((words + 2) / (words @ labels + 100), 0.15) * 100
    features = block_features(outline, layout, declared)
    host = urlsplit(page["url"] or "").hostname or str(page["id"])
    return Example(host, outline, layout, features, labels, weights)


def examples_of(pages):
    return [example for example in map(example_of, pages) if example]
