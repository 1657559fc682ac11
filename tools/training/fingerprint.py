"""A summary of the features of one fixed page, which ties a model to the code it was made with."""

from pathlib import Path

import numpy as np

from hivecrawl.extraction.html.declared import read_declared
from hivecrawl.extraction.html.normalise.steps import normalise
from hivecrawl.extraction.html.parse import parse
from hivecrawl.extraction.html.select.features import (
    Vocabulary,
    block_features,
    word_features,
)
from hivecrawl.extraction.html.select.frame import site_frame
from hivecrawl.extraction.html.select.layout import Layout
from hivecrawl.extraction.html.select.noise import find_noise
from hivecrawl.extraction.html.select.outline import outline_of

VOCABULARY = Vocabulary(
    names={"nav": -2.0, "entry": 1.0, "p": 0.5, "comment": -1.0, "byline": -0.5, "li": -0.2},
    text={"the": 0.5, "privacy": -2.0, "©": -3.0, "weir": 1.0, "$": 0.2},
)


def fingerprint():
    """One number for each feature."""
    tree = parse(Path(__file__).with_name("probe.html").read_text(encoding="utf-8"))
    declared = read_declared(tree)
    classes = normalise(tree, declared)
    outline = outline_of(tree.body, find_noise(tree, classes) | site_frame(tree))
    layout = Layout(outline)
    rows = np.vstack(
        [
            block_features(outline, layout, declared),
            word_features(outline, layout, VOCABULARY),
        ]
    )
    return rows @ np.linspace(1, 2, rows.shape[1])
