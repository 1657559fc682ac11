"""`hivecrawl status`, `why` and `changes`."""

import difflib
import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from hivecrawl.cli.flags import DatabaseUrl, Project
from hivecrawl.cli.reading import stored_crawl
from hivecrawl.core.reasons import printable


def status(project: Project, database: DatabaseUrl = None) -> None:
    """Show how far a crawl has come, also while it runs."""
    from hivecrawl.store.status import status_lines

    with stored_crawl(project, database) as connection:
        print(*map(printable, status_lines(connection)), sep="\n")


def why(
    url: Annotated[str, typer.Argument(metavar="URL")],
    project: Project,
    database: DatabaseUrl = None,
) -> None:
    """Show the way from a seed to a URL, and the rule that took or skipped it."""
    from hivecrawl.core.seeds import locate, make_seed
    from hivecrawl.store.why import explain, explain_unseen, find_entry

    with stored_crawl(project, database) as connection:
        entry = find_entry(connection, url)
        if entry is None:
            url = make_seed(locate(url, Path.cwd())).url
            entry = find_entry(connection, url)
        lines = explain(connection, entry) if entry else explain_unseen(connection, url)
        print(*map(printable, lines), sep="\n")


def changes(
    project: Project,
    database: DatabaseUrl = None,
    since: Annotated[
        int | None,
        typer.Option(
            min=0, metavar="RUN", help="Compare with this run.", show_default="the last but one"
        ),
    ] = None,
    diff: Annotated[bool, typer.Option("--diff", help="Print diffs of the Markdown.")] = False,
) -> None:
    """Print the pages that were added, changed or removed, as JSONL."""
    from hivecrawl.store.database import crawl_row
    from hivecrawl.store.documents import changes_since

    with stored_crawl(project, database) as connection:
        run = crawl_row(connection).run - 1 if since is None else since
        for change in changes_since(connection, run):
            if diff:
                old, new = (
                    [f"title: {r['title']}", *r["markdown"].splitlines()] if r else []
                    for r in (change.before, change.after)
                )
                lines = difflib.unified_diff(
                    old, new, change.url, change.url, "", change.kind, lineterm=""
                )
                text = "\n".join(lines)
            else:
                record = change.after or {"url": change.url}
                text = json.dumps({"change": change.kind, **record}, ensure_ascii=False)
            sys.stdout.buffer.write(f"{text}\n".encode())
        sys.stdout.flush()
