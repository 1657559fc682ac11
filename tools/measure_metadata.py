"""How often titles, authors and dates match the labels of fold-*.jsonl.xz, beside trafilatura.

Texts match if their letters and digits do, whatever the case; authors, in any order.
"""

import argparse
import re
from collections import Counter
from pathlib import Path

import trafilatura
from training.examples import read_folds

import hivecrawl

FIELDS = ("title", "author", "published")
OUTCOMES = ("right", "wrong", "missing", "unlabelled")  # the last: a value where the label has none


def by_hivecrawl(html, url):
    found = hivecrawl.extract(html.encode(), url=url, content_type="text/html; charset=utf-8")
    return found.title, found.metadata["author"], found.metadata["published"]


def by_trafilatura(html, url):
    found = trafilatura.extract_metadata(html, default_url=url)
    return found.title, found.author, found.date


def comparable(field, value):
    if field == "published":
        return value[:10]
    words = re.findall(r"[^\W_]+", value.casefold())
    return sorted(set(words) - {"and"}) if field == "author" else "".join(words)


def outcome(field, found, label):
    if not label:
        return "unlabelled" if found else None
    if not found:
        return "missing"
    return "right" if comparable(field, found) == comparable(field, label) else "wrong"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folds", type=int, nargs="*", help="their numbers; all if none is given")
    arguments = parser.parse_args()
    folds = read_folds(arguments.data)
    readers = {"hivecrawl": by_hivecrawl, "trafilatura": by_trafilatura}
    counts = Counter()
    for number in arguments.folds or range(len(folds)):
        for page in folds[number]:
            for name, read in readers.items():
                values = read(page["html"], page["url"] or "https://example.org/")
                for field, found in zip(FIELDS, values, strict=True):
                    counts[field, name, outcome(field, found, page[field])] += 1
    print(f"{'':23}" + "".join(f"{kind:>12}" for kind in OUTCOMES))
    for field in FIELDS:
        for name in readers:
            row = "".join(f"{counts[field, name, kind]:12}" for kind in OUTCOMES)
            print(f"{field:11}{name:12}{row}")


if __name__ == "__main__":
    main()
