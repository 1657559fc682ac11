"""`hivecrawl status`, `why`, `changes` and `prune`."""

import difflib
import json
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any

import typer

import hivecrawl
from hivecrawl.cli.stored_crawls import (
    DatabaseUrl,
    LibraryFolder,
    MinSize,
    OneProject,
    Project,
    Size,
    SourceName,
    TokenizerName,
    check_place,
    projects_named,
    tag,
)
from hivecrawl.core.advice import COMMAND
from hivecrawl.core.errors import OptionError
from hivecrawl.core.summary import counted
from hivecrawl.core.text import safe_line

if TYPE_CHECKING:
    from hivecrawl.store.changes import Change


def status(
    project: OneProject = None,
    library: LibraryFolder = None,
    source: SourceName = None,
    database: DatabaseUrl = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON, with the cursor for `changes --since`.")
    ] = False,
) -> None:
    from hivecrawl.cli.status_text import status_lines

    check_place(project, library, source, database)
    if library:
        from hivecrawl.cli.library_status import print_status

        print_status(library, source, as_json)
        return
    found = hivecrawl.Project(project or "", database).status()
    if as_json:
        print(json.dumps(found.record(COMMAND)))
    else:
        print(*map(safe_line, status_lines(found)), sep="\n")


def why(
    url: Annotated[str, typer.Argument(metavar="URL")],
    project: Project,
    database: DatabaseUrl = None,
) -> None:
    from hivecrawl.cli.status_text import why_lines

    lines = why_lines(hivecrawl.Project(project, database).why(url), project, bool(database))
    print(*map(safe_line, lines), sep="\n")


def changes(
    project: OneProject = None,
    library: LibraryFolder = None,
    source: SourceName = None,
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
    if chunks and diff:
        raise OptionError("give --chunks or --diff, not both")
    if not chunks and (size is not None or tokenizer or min_size):
        raise OptionError("--size, --tokenizer and --min-size need --chunks")
    projects = projects_named(project, library, source, database)
    starts: dict[str, str | None] = dict.fromkeys(projects, since)
    if library and since is not None:
        from hivecrawl.library.cursors import FROM_THE_START, parted

        read = parted(since)
        starts = {name: read.get(name, FROM_THE_START) for name in projects}
        for name in () if source or diff else read.keys() - projects.keys():
            gone = {"change": "removed", "url": None, "reason": "its source left the library"}
            _print([_json(gone | tag(name))])
    for name, each in projects.items():
        stored, start = hivecrawl.Project(each, database), starts[name]
        if chunks:
            found = stored.chunk_changes(start, size=size, tokenizer=tokenizer, min_size=min_size)
            _print(_json(change.record() | tag(name)) for change in found)
        else:
            pages = stored.changes(start)
            _print(_diff(c) if diff else _json(c.record() | tag(name)) for c in pages)


def _print(texts: Iterable[str]) -> None:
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
    project: OneProject = None,
    library: LibraryFolder = None,
    source: SourceName = None,
    database: DatabaseUrl = None,
    keep: Annotated[
        int, typer.Option(min=0, metavar="RUNS", help="Keep what the last RUNS runs replaced.")
    ] = 1,
) -> None:
    from hivecrawl.store import pruning
    from hivecrawl.store.opening import database_for, open_store

    versions = responses = 0
    for each in projects_named(project, library, source, database).values():
        with open_store(each, database_for(each, database), write=True) as store:
            with store.transaction() as connection:
                pruned = pruning.prune(connection, keep)
            store.shrink()
        versions, responses = versions + pruned.versions, responses + pruned.responses
    deleted = f"{counted(versions, 'older version')} and {counted(responses, 'response')}"
    print(f"Deleted {deleted}.", file=sys.stderr)
