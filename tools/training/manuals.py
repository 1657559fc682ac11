"""Manuals, model-labelled from their generator's container, to stand for unknown generators."""

import random
from itertools import islice
from pathlib import Path

import numpy as np

from hivecrawl.core.pages import ExtractOptions
from hivecrawl.extraction.html.read import Reading
from hivecrawl.extraction.html.select.features import Features
from hivecrawl.extraction.html.select.outline import outline_of
from training.examples import Example, regions_in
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


def shuffled_paths(folder):
    paths = sorted(path for path in folder.rglob("*.html") if path.is_file())
    random.Random(0).shuffle(paths)
    return paths


def labels_by_container(page):
    """The regions of a Reading as if its platform were unknown, and which blocks are content."""
    roots, skipped = page.selection.roots, page.selection.skipped
    own = (block for root in roots for block in outline_of(root, skipped).blocks)
    own_ids = {node_id for block in own for node_id in block.node_ids}
    regions = regions_in(page.tree, page.classes, page.declared)
    return regions, [not own_ids.isdisjoint(block.node_ids) for block in regions.outline.blocks]


def _sample_of(folder):
    examples = (_example_of(path, host=folder) for path in shuffled_paths(DOC / folder))
    return islice(filter(None, examples), PAGES)


def _example_of(path, host):
    page = Reading(path.read_bytes(), "https://example.org/", None, ExtractOptions())
    if page.selection.is_guessed or page.tree.body is None:
        return None
    regions, labels = labels_by_container(page)
    if not any(labels) or len(labels) > MOST_BLOCKS:
        return None
    words = np.array([len(words_of(block.text)) for block in regions.outline.blocks])
    return Example(host, Features(regions, page.declared), np.array(labels, float), words)
