"""How often search finds the right section.

    measure_search.py questions FOLDER    FOLDER has a project named after each manual
    measure_search.py names PROJECT objects.inv

The questions in search_questions.jsonl are model-labelled. Those of the sets `tuning` and
`held out` are in a programmer's own words. Choose weights without looking at `held out`.
The names are a seeded sample of a Sphinx inventory, which says where each is defined.
"""

import argparse
import json
import math
import random
import re
import zlib
from pathlib import Path

from hivecrawl.search.project import search_crawls
from hivecrawl.store.opening import StoredCrawl

QUESTIONS = Path(__file__).with_name("search_questions.jsonl")
ENTRY = re.compile(r"^(\S+) (?:py:(?!module)\w+|c:(?!functionParam)\w+|std:envvar) \S+ (\S+)", re.M)

Case = tuple[Path, str, list[str]]  # a project, the words, and how each right URL ends


def questions(folder: Path) -> dict[str, list[Case]]:
    sets: dict[str, list[Case]] = {}
    for row in map(json.loads, QUESTIONS.read_text().splitlines()):
        case = folder / row["manual"], row["question"], row["answers"]
        sets.setdefault(row.get("set", "general"), []).append(case)
    return sets


def names(project: Path, inventory: Path, seed: int) -> list[Case]:
    entries = ENTRY.findall(zlib.decompress(inventory.read_bytes().split(b"\n", 4)[4]).decode())
    sample = random.Random(seed).sample(entries, 300)
    return [(project, name, [place.replace("$", name)]) for name, place in sample]


def report(name: str, cases: list[Case], show_misses: bool) -> None:
    ranks = []
    for project, words, answers in cases:
        urls = [hit.url for hit in search_crawls([StoredCrawl(str(project))], words, 10)]
        endings = tuple(f"/{answer}" for answer in answers)
        rank = next((n for n, url in enumerate(urls, 1) if url.endswith(endings)), math.inf)
        ranks.append(rank)
        if show_misses and rank > 1:
            print(f"rank {rank}:", words, [url.split("/", 3)[-1][-60:] for url in urls[:3]])
    counts = ", ".join(f"top {top}: {sum(rank <= top for rank in ranks)}" for top in (1, 3, 10))
    mean = sum(1 / rank for rank in ranks) / len(ranks)
    print(f"{name}, of {len(ranks)}: {counts}; mean reciprocal rank {mean:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("kind", choices=["questions", "names"])
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--misses", action="store_true", help="list those that are not first")
    args = parser.parse_args()
    if args.kind == "questions":
        for name, cases in questions(*args.paths).items():
            report(name, cases, args.misses and name != "held out")
    else:
        report("names", names(*args.paths, args.seed), args.misses)


if __name__ == "__main__":
    main()
