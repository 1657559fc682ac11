"""`hivecrawl status`, `why`, `changes` and `prune`."""

import difflib
import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from hivecrawl.cli.flags import DatabaseUrl, Project
from hivecrawl.cli.reading import stored_crawl
from hivecrawl.core.summary import counted
from hivecrawl.core.text import safe_line


def status(project: Project, database: DatabaseUrl = None) -> None:
    """Show how far a crawl has come, also while it runs."""
    from hivecrawl.cli.wording import status_lines
    from hivecrawl.store import queries

    with stored_crawl(project, database) as connection:
        lines = status_lines(queries.status(connection), queries.count(connection))
    print(*map(safe_line, lines), sep="\n")


def why(
    url: Annotated[str, typer.Argument(metavar="URL")],
    project: Project,
    database: DatabaseUrl = None,
) -> None:
    """Show the way from a seed to a URL, and the rule that took or skipped it."""
    from hivecrawl.cli.wording import unseen_lines, way_lines
    from hivecrawl.core.urls.seeds import locate, make_seed
    from hivecrawl.store import queries

    with stored_crawl(project, database) as connection:
        if not (way := queries.way_to(connection, url)):
            url = make_seed(locate(url, Path.cwd())).url
            way = queries.way_to(connection, url)
        state, history = queries.status(connection), queries.history(connection, url)
    lines = way_lines(way, state) if way else unseen_lines(url, history, state)
    print(*map(safe_line, lines), sep="\n")


def changes(
    project: Project,
    database: DatabaseUrl = None,
    since: Annotated[
        int | None,
        typer.Option(
            min=0, metavar="RUN", help="Compare with this run.", show_default="the good run before"
        ),
    ] = None,
    diff: Annotated[bool, typer.Option("--diff", help="Print diffs of the Markdown.")] = False,
) -> None:
    """Print the pages that were added, changed or removed, as JSONL."""
    from hivecrawl.store.changes import changes_since

    with stored_crawl(project, database) as connection:
        for change in changes_since(connection, since):
            if diff:
                old, new = (
                    _compared_lines(record) if record else []
                    for record in (change.before, change.after)
                )
                lines = difflib.unified_diff(
                    old, new, change.url, change.url, "", change.kind, lineterm=""
                )
                text = "\n".join(lines)
            else:
                text = json.dumps(change.record(), ensure_ascii=False)
            sys.stdout.buffer.write(f"{text}\n".encode())
        sys.stdout.flush()


def _compared_lines(record: dict[str, Any]) -> list[str]:
    fields = {"title": record["title"], **record["metadata"], "stale": None}
    data = fields.pop("data", None)  # a line a value, so that a diff shows the one that changed
    head = [f"{name}: {value}" for name, value in fields.items() if value]
    if data:
        head += f"data: {json.dumps(data, ensure_ascii=False, indent=1)}".splitlines()
    return [*head, *record["markdown"].splitlines()]


def prune(
    project: Project,
    database: DatabaseUrl = None,
    keep: Annotated[
        int, typer.Option(min=0, metavar="RUNS", help="Keep what the last RUNS runs replaced.")
    ] = 1,
) -> None:
    """Delete older versions of pages. The documents and the list of changes stay."""
    from hivecrawl.store import changes
    from hivecrawl.store.opening import database_for, open_store

    address = database_for(project, database)
    open_store(project, address, write=False).close()  # a mistyped name must not make a project
    with open_store(project, address, write=True) as store:
        with store.transaction() as connection:
            pruned = changes.prune(connection, keep)
        store.shrink()
    print(f"Deleted {counted(pruned, 'older version')}.", file=sys.stderr)
