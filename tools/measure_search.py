"""How often search finds the right section.

    measure_search.py questions FOLDER    FOLDER has a project named after each manual
    measure_search.py names PROJECT objects.inv

The questions in search_questions.jsonl are model-labelled. The names are a seeded sample of a
Sphinx inventory, which says where each is defined.
"""

import argparse
import json
import random
import re
import zlib
from pathlib import Path

from hivecrawl.search.project import search_crawls
from hivecrawl.store.opening import StoredCrawl

QUESTIONS = Path(__file__).with_name("search_questions.jsonl")
ENTRY = re.compile(r"^(\S+) (?:py:(?!module)\w+|c:(?!functionParam)\w+|std:envvar) \S+ (\S+)", re.M)

Case = tuple[Path, str, list[str]]  # a project, the words, and how each right URL ends


def questions(folder: Path) -> list[Case]:
    rows = map(json.loads, QUESTIONS.read_text().splitlines())
    return [(folder / row["manual"], row["question"], row["answers"]) for row in rows]


def names(project: Path, inventory: Path, seed: int) -> list[Case]:
    entries = ENTRY.findall(zlib.decompress(inventory.read_bytes().split(b"\n", 4)[4]).decode())
    sample = random.Random(seed).sample(entries, 300)
    return [(project, name, [place.replace("$", name)]) for name, place in sample]


def report(cases: list[Case], top: int) -> None:
    sections = pages = 0
    for project, words, answers in cases:
        urls = [hit.url for hit in search_crawls([StoredCrawl(str(project))], words, top)]
        pairs = [(url, f"/{answer}") for url in urls for answer in answers]
        is_right = any(url.endswith(answer) for url, answer in pairs)
        sections += is_right
        pages += any(url.split("#")[0].endswith(answer.split("#")[0]) for url, answer in pairs)
        if not is_right:
            print("missed:", words, [url.rstrip("/").split("/", 3)[-1][-60:] for url in urls])
    print(f"Of {len(cases)}, in the top {top}: the right section {sections}, its page {pages}")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("kind", choices=["questions", "names"])
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    if args.kind == "questions":
        report(questions(*args.paths), 3)
    else:
        report(names(*args.paths, args.seed), 1)


if __name__ == "__main__":
    main()
