"""`hivecrawl export`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from hivecrawl.cli import export_index
from hivecrawl.cli.commands import Command, Group
from hivecrawl.cli.stored_crawls import (
    DatabaseUrl,
    LibraryFolder,
    OneProject,
    SourceName,
    projects_named,
    stored_crawl,
    tag,
)
from hivecrawl.core.summary import counted
from hivecrawl.core.text import safe_line
from hivecrawl.exports.atomic import STANDARD_OUTPUT, whole_file, whole_folder

app = typer.Typer(cls=Group, no_args_is_help=True, add_completion=False)

OutputFile = Annotated[
    str, typer.Option("--output", "-o", metavar="FILE", help="The file, or - for standard output.")
]
OutputFolder = Annotated[
    str,
    typer.Option("--output", "-o", metavar="DIR", help="A new folder, or an earlier export."),
]


@app.command(cls=Command)
def jsonl(
    output: OutputFile,
    project: OneProject = None,
    library: LibraryFolder = None,
    source: SourceName = None,
    database: DatabaseUrl = None,
    older: Annotated[
        bool, typer.Option("--older", help="The versions that changes replaced.")
    ] = False,
) -> None:
    """The documents, one JSON line each."""
    from hivecrawl.exports.jsonl import write_jsonl

    projects, written = projects_named(project, library, source, database), 0
    with whole_file(output) as file:
        for name, each in projects.items():
            with stored_crawl(each, database) as connection:
                written += write_jsonl(connection, file, older, tag(name))
    _tell(written, "document", output)


@app.command(cls=Command)
def markdown(
    output: OutputFolder,
    project: OneProject = None,
    library: LibraryFolder = None,
    source: SourceName = None,
    database: DatabaseUrl = None,
) -> None:
    """The documents, as a folder of Markdown files with front matter."""
    from hivecrawl.exports.markdown import write_markdown

    projects, written = projects_named(project, library, source, database), 0
    with whole_folder(output) as folder:
        for name, each in projects.items():
            with stored_crawl(each, database) as connection:
                # A source's name may be no file's, but that of its project is.
                written += write_markdown(connection, folder / Path(each).name if name else folder)
    _tell(written, "document", output)


@app.command(cls=Command)
def warc(
    output: OutputFile,
    project: OneProject = None,
    library: LibraryFolder = None,
    source: SourceName = None,
    database: DatabaseUrl = None,
) -> None:
    """Every stored response, as WARC; compressed if the name ends in .gz."""
    from hivecrawl.exports.warc import write_warc

    projects, written = projects_named(project, library, source, database), 0
    with whole_file(output) as file:
        for each in projects.values():
            with stored_crawl(each, database) as connection:
                written += write_warc(connection, file, gzip=output.endswith(".gz"))
    _tell(written, "response", output)


def _tell(number: int, noun: str, output: str) -> None:
    place = "standard output" if output == STANDARD_OUTPUT else safe_line(output)
    print(f"Wrote {counted(number, noun)} to {place}.", file=sys.stderr)


app.command(cls=Command)(export_index.chunks)
app.command(cls=Command)(export_index.llms)
