"""A summary of the features of one fixed page, which ties a model to the code it was made with."""

from pathlib import Path

import numpy as np

from hivecrawl.extraction.html.select.features import Features
from hivecrawl.extraction.html.select.word_features import Vocabulary
from training.examples import regions_of

VOCABULARY = Vocabulary(
    names={"nav": -2.0, "entry": 1.0, "p": 0.5, "comment": -1.0, "byline": -0.5, "li": -0.2},
    text={"the": 0.5, "privacy": -2.0, "©": -3.0, "weir": 1.0, "$": 0.2},
)


def fingerprint():
    """One number for each feature."""
    html = Path(__file__).with_name("probe.html").read_text(encoding="utf-8")
    inputs = Features(*regions_of(html)).inputs(VOCABULARY)
    columns = np.hstack([inputs.features, inputs.mass[:, None], inputs.starts, inputs.ends])
    return np.linspace(1, 2, len(columns)) @ columns
