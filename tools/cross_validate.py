"""Word F1 of the whole extractor on hosts that its model never saw, beside trafilatura.

Each fold-*.jsonl.xz file of the data folder is scored by a model trained on the others.
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from unittest.mock import patch

import trafilatura
from markdown_it import MarkdownIt
from training.examples import examples_of, read_folds
from training.fit import fit
from training.labels import words_of
from training.manuals import manual_examples

import hivecrawl
from hivecrawl.extraction.html.select.model import Model

READER = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])


def by_hivecrawl(body, url):
    return hivecrawl.extract(body, url=url, content_type="text/html; charset=utf-8").markdown


def by_trafilatura(body, url):
    options = {"output_format": "markdown", "include_links": True, "include_formatting": True}
    return trafilatura.extract(body, url=url, **options) or ""


def text_of(markdown):
    """What a reader sees: no markup, link targets or image descriptions."""
    pieces = []
    for token in READER.parse(markdown):
        if token.type in ("fence", "code_block"):
            pieces.append(token.content)
        for child in token.children or []:
            if child.type in ("text", "code_inline"):
                pieces.append(child.content)
            elif child.type.endswith("break") or child.content.startswith("<br"):
                pieces.append(" ")
        pieces.append(" ")
    return "".join(pieces)


def word_f1(found, wanted):
    ours, theirs = Counter(words_of(found)), Counter(words_of(wanted))
    total = ours.total() + theirs.total()
    return 2 * (ours & theirs).total() / total if total else 1.0


def fold_models(folds, folder):
    """For each fold, a model that never saw it. Those in `folder` are used, and new ones kept."""
    paths = [folder / f"without-fold-{number}.npz" for number in range(len(folds))]
    if not all(path.exists() for path in paths):
        folder.mkdir(parents=True, exist_ok=True)
        manuals, examples = manual_examples(), [examples_of(pages) for pages in folds]
        for held, path in enumerate(paths):
            others = [one for fold, some in enumerate(examples) if fold != held for one in some]
            path.write_bytes(fit(manuals + others).to_bytes())
    return [Model.from_bytes(path.read_bytes()) for path in paths]


def held_out_pages(folds, models):
    """Yield each page while the model that never saw its fold replaces the shipped one."""
    for pages, model in zip(folds, models, strict=True):
        with patch("hivecrawl.extraction.html.select.model.shipped_model", return_value=model):
            yield from pages


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--models", type=Path, help="a folder that keeps the folds' models")
    args = parser.parse_args()
    folds, scores = read_folds(args.data), defaultdict(list)
    with TemporaryDirectory() as scratch:
        models = fold_models(folds, args.models or Path(scratch))
    for page in held_out_pages(folds, models):
        body, url = page["html"].encode(), page["url"] or "https://example.org/"
        found = (extract(body, url) for extract in (by_hivecrawl, by_trafilatura))
        scores[page["type"]].append([word_f1(text_of(one), page["text"]) for one in found])
    everything = [pair for pairs in scores.values() for pair in pairs]
    print(f"{'type':15}{'pages':>6}{'hivecrawl':>11}{'trafilatura':>13}")
    for kind, pairs in [*sorted(scores.items()), ("all", everything)]:
        ours, theirs = map(mean, zip(*pairs, strict=True))
        print(f"{kind:15}{len(pairs):6}{ours:11.3f}{theirs:13.3f}")


if __name__ == "__main__":
    main()
