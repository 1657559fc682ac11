"""`hivecrawl search`."""

import json
import sys
from typing import Annotated

import typer

from hivecrawl.cli.flags import DatabaseUrl
from hivecrawl.core.text import safe_line


def search(
    words: Annotated[
        list[str], typer.Argument(metavar="WORDS", help="'\"Double quotes\"' mark a phrase.")
    ],
    projects: Annotated[
        list[str],
        typer.Option(
            "--project", "-p", metavar="DIR", help="A project's folder or name. Repeatable."
        ),
    ],
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="The most sections shown.")] = 10,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON line a hit.")] = False,
    database: DatabaseUrl = None,
) -> None:
    """Find the sections of stored pages that best match some words."""
    from hivecrawl.search.project import search_crawls
    from hivecrawl.store.opening import StoredCrawl

    crawls = [StoredCrawl(project, database) for project in projects]
    hits = search_crawls(crawls, " ".join(words), limit)
    if not hits:
        print("No page has any of these words.", file=sys.stderr)
        raise typer.Exit(1)
    for hit in hits:
        trail = " > ".join(hit.headings) or hit.title
        source = f"{hit.project}, version {hit.version}" if hit.version else hit.project
        lines = (hit.url, f"  {trail}", f"  {hit.snippet}", f"  score {hit.score:.3f} in {source}")
        text = "\n".join(map(safe_line, lines)) + "\n\n"
        sys.stdout.buffer.write(
            (json.dumps(hit._asdict(), ensure_ascii=False) + "\n" if as_json else text).encode()
        )
    sys.stdout.flush()
