"""Measure what each rule of content selection wins, by switching it off.

Each page is read and scored once, and only the rules run again. A cell has the mean score that the
rule adds, in thousandths, and the numbers of pages that it makes better and worse.

folds    word F1 against the labels, by a model that never saw the page's fold
manuals  word F1. A page of a known generator is read as if that were unknown, and its container
         is the label. On other pages, a paragraph is content if no other page has it, and a line
         is boilerplate if nearly all have it.
cases    the share of a page's `text_has` and `text_lacks` that hold
"""

import argparse
import json
from collections import Counter, defaultdict
from functools import partial
from itertools import chain, compress
from pathlib import Path
from tempfile import TemporaryDirectory

from cross_validate import fold_models, held_out_pages
from training.examples import read_folds
from training.labels import words_of
from training.manuals import DOC, MANUALS, labels_by_container, shuffled_paths

from hivecrawl.core.pages import ExtractOptions
from hivecrawl.extraction.html.read import Reading
from hivecrawl.extraction.html.select.rules import RULES, judge
from hivecrawl.extraction.html.select.selection import evidence_of

MANUAL_PAGES = 60  # of each manual
LARGEST_PAGE = 300_000  # bytes
PARAGRAPH, LINE = 80, 25  # characters
NEARLY_ALL = 0.9
NOTICEABLE = 0.001  # a smaller change makes a page neither better nor worse


def read(html, url=None):
    url = url or "https://example.org/"
    return Reading(html.encode(), url, "text/html; charset=utf-8", ExtractOptions())


def texts_of(evidence):
    return [block.text for block in evidence.regions.outline.blocks]


def word_f1(texts, true_text):
    """A function that scores the verdicts on blocks with these texts."""
    words, wanted = list(map(words_of, texts)), Counter(words_of(true_text))

    def score(kept):
        found = Counter(chain.from_iterable(compress(words, kept)))
        total = found.total() + wanted.total()
        return 2 * (found & wanted).total() / total if total else 1.0

    return score


def fold_samples(folds, models):
    """Yield each page's name, its evidence and a function that scores its verdicts."""
    for page in held_out_pages(folds, models):
        if verdicts := read(page["html"], page["url"]).selection.verdicts:
            yield page["id"], verdicts.page, word_f1(texts_of(verdicts.page), page["text"])


def manual_samples(folder):
    # Training takes its pages from the start of this order.
    paths = [path for path in shuffled_paths(folder) if path.stat().st_size <= LARGEST_PAGE]
    unlabelled = {}
    for path in paths[-MANUAL_PAGES:]:
        page = read(path.read_text("utf-8", "replace"))
        if page.selection.verdicts:
            unlabelled[path] = page.selection.verdicts.page
        elif page.tree.body:
            regions, labels = labels_by_container(page)
            texts = texts_of(evidence := evidence_of(regions, page.declared))
            yield path, evidence, word_f1(texts, " ".join(compress(texts, labels)))
    counts = Counter(text for evidence in unlabelled.values() for text in set(texts_of(evidence)))
    for path, evidence in unlabelled.items():
        own, shared = set(), set()
        for block in evidence.regions.outline.blocks:
            if counts[block.text] == 1 and block.size - block.linked >= PARAGRAPH:
                own.add(block.text)
            elif counts[block.text] >= NEARLY_ALL * len(unlabelled):
                shared.update([block.text] if block.linked or block.size >= LINE else [])
        texts = [text if text in own or text in shared else "" for text in texts_of(evidence)]
        if own:
            yield path, evidence, word_f1(texts, " ".join(filter(own.__contains__, texts)))


def case_samples(path):
    """A case is a line of JSON: bodies by path in `site`, and their texts in `expect.pages`."""
    for case in map(json.loads, path.read_bytes().splitlines()):
        for name, expected in case["expect"].get("pages", {}).items():
            body = case["site"].get(name, {}).get("body", "")
            if body.lstrip().startswith("<") and (verdicts := read(body).selection.verdicts):
                score = partial(share_met, texts_of(verdicts.page), expected)
                yield f"{case['id']} {name}", verdicts.page, score


def share_met(texts, expected, kept):
    found = "".join(words_of(" ".join(compress(texts, kept))))
    met = [
        ("".join(words_of(text)) in found) == is_wanted
        for key, is_wanted in (("text_has", True), ("text_lacks", False))
        for text in expected.get(key, [])
    ]
    return sum(met) / len(met) if met else 1.0


def gains(samples):
    """The number of pages, and for each rule what it adds to the score of each that it changes."""
    without = {rule.name: [other for other in RULES if other is not rule] for rule in RULES}
    pages, found = 0, defaultdict(dict)
    for name, evidence, score in samples:
        pages += 1
        kept = judge(evidence).kept
        with_all = score(kept)
        for rule, others in without.items():
            if (changed := judge(evidence, others).kept) != kept:
                found[rule][name] = with_all - score(changed)
    return pages, found


def cell(pages, changes):
    better = sum(gain >= NOTICEABLE for gain in changes)
    worse = sum(gain <= -NOTICEABLE for gain in changes)
    return f"{1000 * sum(changes) / pages:+.2f} {better:4} {worse:4}" if changes else "-"


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the folder of fold-*.jsonl.xz")
    parser.add_argument("--models", type=Path, help="a folder that keeps the folds' models")
    parser.add_argument("--manuals", type=Path, nargs="+", default=[], help="more folders of HTML")
    parser.add_argument("--cases", type=Path, nargs="+", default=[], help="files of cases")
    parser.add_argument("--show", nargs="+", default=[], help="list the pages these rules change")
    args = parser.parse_args()
    folds, manuals = read_folds(args.data), [*(DOC / name for name in MANUALS), *args.manuals]
    with TemporaryDirectory() as scratch:
        models = fold_models(folds, args.models or Path(scratch))
    columns = {
        "folds": gains(fold_samples(folds, models)),
        "manuals": gains(chain.from_iterable(map(manual_samples, manuals))),
        "cases": gains(chain.from_iterable(map(case_samples, args.cases))),
    }
    print(f"{'rule':28}", *(f"{f'{n} {name}':>18}" for name, (n, _) in columns.items()))
    for rule in RULES:
        cells = (cell(pages, found[rule.name].values()) for pages, found in columns.values())
        print(f"{rule.name:28}", *(f"{text:>18}" for text in cells))
    for rule in args.show:
        for _, found in columns.values():
            for name, gain in found[rule].items():
                print(f"{rule} {gain:+.3f} {name}")


if __name__ == "__main__":
    main()
