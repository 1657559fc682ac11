"""`hivecrawl search`."""

import json
import sys
from typing import Annotated

import typer

from hivecrawl.cli.stored_crawls import (
    DatabaseUrl,
    LibraryFolder,
    SourceName,
    check_place,
    projects_named,
    tag,
)
from hivecrawl.core.text import safe_line


def search(
    words: Annotated[
        list[str], typer.Argument(metavar="WORDS", help="'\"Double quotes\"' mark a phrase.")
    ],
    projects: Annotated[
        list[str] | None,
        typer.Option(
            "--project", "-p", metavar="DIR", help="A project's folder or name. Repeatable."
        ),
    ] = None,
    library: LibraryFolder = None,
    source: SourceName = None,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="The most sections shown.")] = 10,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON line a hit.")] = False,
    database: DatabaseUrl = None,
) -> None:
    from hivecrawl.search.project import search_crawls
    from hivecrawl.store.opening import StoredCrawl

    check_place(projects, library, source, database)
    named = projects_named(None, library, source, database) if library else {}
    names = {project: name for name, project in named.items()}
    crawls = [StoredCrawl(project, database) for project in projects or names]
    hits = search_crawls(crawls, " ".join(words), limit) if crawls else []
    if not hits:
        print("No page has any of these words.", file=sys.stderr)
        raise typer.Exit(1)
    for hit in hits:
        trail = " > ".join(hit.headings) or hit.title
        name = names.get(hit.project, "")
        place = (name or hit.project) + (f", version {hit.version}" if hit.version else "")
        lines = (hit.url, f"  {trail}", f"  {hit.snippet}", f"  score {hit.score:.3f} in {place}")
        text = "\n".join(map(safe_line, lines)) + "\n\n"
        sys.stdout.buffer.write(
            (
                json.dumps(hit._asdict() | tag(name), ensure_ascii=False) + "\n"
                if as_json
                else text
            ).encode()
        )
    sys.stdout.flush()
