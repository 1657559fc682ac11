"""Check URL resolution and robots.txt against public test suites, kept as JSON lines."""

import argparse
import base64
import json
import sys
from pathlib import Path

from hivecrawl.core.policy.robots import parse_robots, product_token
from hivecrawl.core.urls.parts import is_web, resolve, without_fragment

# These expect a URL to be compared without encoding it, against RFC 9309, section 2.2.2.
AGAINST_THE_RFC = {"non-ascii-paths-2.2", "non-ascii-paths-3.2", "non-ascii-paths-4.1"}


def url_retries(case: dict) -> bool:
    url = resolve(case["base"], case["href"])
    return (without_fragment(url) if url and is_web(url) else None) == case["url"]


def robots_retries(case: dict) -> bool:
    robots = parse_robots(base64.b64decode(case["robots_base64"]), product_token(case["agent"]))
    return (robots.refusal(case["url"]) is None) == case["allowed"]


def read_cases(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds url-cases.jsonl and robots-cases.jsonl")
    data = parser.parse_args().data
    robots_cases = [
        case
        for case in read_cases(data / "robots-cases.jsonl")
        if case["kind"] == "standard" and case["id"] not in AGAINST_THE_RFC
    ]
    suites = {
        "URLs": (read_cases(data / "url-cases.jsonl"), url_retries),
        "robots.txt": (robots_cases, robots_retries),
    }
    failed = 0
    for name, (cases, holds) in suites.items():
        misses = [case for case in cases if not holds(case)]
        failed += len(misses)
        print(*misses, f"{name}: {len(cases) - len(misses)} of {len(cases)}", sep="\n")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
