"""`hivecrawl search`."""

import json
import sys
from typing import Annotated

import typer

from hivecrawl.cli.flags import DatabaseUrl, Project
from hivecrawl.core.text import safe_line


def search(
    words: Annotated[
        list[str], typer.Argument(metavar="WORDS", help="'\"Double quotes\"' mark a phrase.")
    ],
    project: Project,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="The most sections shown.")] = 10,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON line a hit.")] = False,
    database: DatabaseUrl = None,
) -> None:
    """Find the sections of a project's pages that best match some words."""
    from hivecrawl.search.project import search_crawls
    from hivecrawl.store.stored import StoredCrawl

    hits = search_crawls([StoredCrawl(project, database)], " ".join(words), limit)
    if not hits:
        print("No page has any of these words.", file=sys.stderr)
        raise typer.Exit(1)
    for hit in hits:
        lines = (hit.url, f"  {' > '.join(hit.headings) or hit.title}", f"  {hit.snippet}")
        text = "\n".join(map(safe_line, lines)) + "\n\n"
        sys.stdout.buffer.write(
            (json.dumps(hit._asdict(), ensure_ascii=False) + "\n" if as_json else text).encode()
        )
    sys.stdout.flush()
