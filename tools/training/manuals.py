"""Manuals, model-labelled from their generator's container, to stand for unknown generators."""

import random
from itertools import islice
from pathlib import Path

import numpy as np

from hivecrawl.core.pages import ExtractOptions
from hivecrawl.extraction.html.read import Reading
from hivecrawl.extraction.html.select.features import Features
from hivecrawl.extraction.html.select.noise import find_noise
from hivecrawl.extraction.html.select.outline import outline_of
from hivecrawl.extraction.html.select.regions import Regions
from hivecrawl.extraction.html.select.site_frame import site_frame
from training.examples import Example
from training.labels import words_of

DOC = Path("/usr/share/doc")
MANUALS = {  # by folder, its Debian package
    "ghc-doc/html/libraries": "ghc-doc",
    "ghc-doc/html/users_guide": "ghc-doc",
    "git-doc": "git-doc",
    "gnuplot/htmldocs": "gnuplot-doc",
    "libeigen3-dev/html": "libeigen3-doc",
    "libglib2.0-doc/gio": "libglib2.0-doc",
    "libgtk-4-doc/gtk4": "libgtk-4-doc",
    "octave/octave.html": "octave-doc",
    "postgresql-doc-15/html": "postgresql-doc-15",
    "python3.11/html": "python3.11-doc",
}
PAGES = 20  # of each manual
MOST_BLOCKS = 600


def manual_examples():
    missing = {package for folder, package in MANUALS.items() if not (DOC / folder).is_dir()}
    if missing:
        raise SystemExit(f"manuals are missing: apt-get install {' '.join(sorted(missing))}")
    return [example for folder in MANUALS for example in _sample_of(folder)]


def _sample_of(folder):
    paths = sorted(path for path in (DOC / folder).rglob("*.html") if path.is_file())
    random.Random(0).shuffle(paths)
    return islice(filter(None, (_example_of(path, host=folder) for path in paths)), PAGES)


def _example_of(path, host):
    page = Reading(path.read_bytes(), "https://example.org/", None, ExtractOptions())
    tree, (roots, skipped, guess) = page.tree, page.selection
    if guess or tree.body is None:
        return None
    own = (block for root in roots for block in outline_of(root, skipped).blocks)
    own_ids = {node_id for block in own for node_id in block.node_ids}
    outline = outline_of(tree.body, find_noise(tree, page.classes) | site_frame(tree))
    labels = np.array([not own_ids.isdisjoint(block.node_ids) for block in outline.blocks], float)
    if not labels.any() or len(labels) > MOST_BLOCKS:
        return None
    features = Features(Regions(outline, page.declared.title), page.declared)
    words = np.array([len(words_of(block.text)) for block in outline.blocks])
    return Example(host, features, labels, words)
