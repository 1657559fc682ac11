"""`hivecrawl status`, `why`, `changes` and `prune`."""

import difflib
import json
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

import hivecrawl
from hivecrawl.cli.flags import DatabaseUrl, Project
from hivecrawl.cli.stored_crawls import MinSize, Size, TokenizerName
from hivecrawl.core.advice import COMMAND
from hivecrawl.core.errors import OptionError
from hivecrawl.core.summary import counted
from hivecrawl.core.text import safe_line

if TYPE_CHECKING:
    from hivecrawl.store.changes import Change


def status(
    project: Project,
    database: DatabaseUrl = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON, with the cursor for `changes --since`.")
    ] = False,
) -> None:
    """Show how far a crawl has come, also while it runs."""
    from hivecrawl.cli.status_text import status_lines

    found = hivecrawl.Project(project, database).status()
    if as_json:
        print(json.dumps(found.record(COMMAND)))
    else:
        print(*map(safe_line, status_lines(found)), sep="\n")


def why(
    url: Annotated[str, typer.Argument(metavar="URL")],
    project: Project,
    database: DatabaseUrl = None,
) -> None:
    """Show the way from a seed to a URL, and the rule that took or skipped it."""
    from hivecrawl.cli.status_text import why_lines

    lines = why_lines(hivecrawl.Project(project, database).why(url), project)
    print(*map(safe_line, lines), sep="\n")


def changes(
    project: Project,
    database: DatabaseUrl = None,
    since: Annotated[
        str | None,
        typer.Option(
            metavar="RUN",
            help="Compare with this run, or with a cursor from `status --json`.",
            show_default="the good run before",
        ),
    ] = None,
    diff: Annotated[bool, typer.Option("--diff", help="Print diffs of the Markdown.")] = False,
    chunks: Annotated[
        bool, typer.Option("--chunks", help="Print the chunks to add and the ids to remove.")
    ] = False,
    size: Size = None,
    tokenizer: TokenizerName = None,
    min_size: MinSize = 0,
) -> None:
    """Print the pages that were added, changed or removed, as JSONL."""
    if chunks and diff:
        raise OptionError("give --chunks or --diff, not both")
    if not chunks and (size is not None or tokenizer or min_size):
        raise OptionError("--size, --tokenizer and --min-size need --chunks")
    stored = hivecrawl.Project(project, database)
    if chunks:
        found = stored.chunk_changes(since, size=size, tokenizer=tokenizer, min_size=min_size)
        texts = (_json(change.record()) for change in found)
    else:
        texts = (_diff(c) if diff else _json(c.record()) for c in stored.changes(since))
    for text in texts:
        sys.stdout.buffer.write(f"{text}\n".encode())
    sys.stdout.flush()


def _json(record: dict[str, Any]) -> str:
    return json.dumps(record, ensure_ascii=False)


def _diff(change: "Change") -> str:
    old, new = (_compared_lines(each) if each else [] for each in (change.before, change.after))
    lines = difflib.unified_diff(old, new, change.url, change.url, "", change.kind, lineterm="")
    return "\n".join(lines)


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
    """Delete older versions, and the responses of pages that have left. The changes stay."""
    from hivecrawl.store import pruning
    from hivecrawl.store.opening import database_for, open_store

    address = database_for(project, database)
    open_store(project, address, write=False).close()  # a mistyped name must not make a project
    with open_store(project, address, write=True) as store:
        with store.transaction() as connection:
            pruned = pruning.prune(connection, keep)
        store.shrink()
    versions, responses = counted(pruned.versions, "older version"), pruned.responses
    print(f"Deleted {versions} and {counted(responses, 'response')}.", file=sys.stderr)
