"""`hivecrawl export`."""

import sys
from typing import Annotated

import typer

from hivecrawl.cli.flags import DatabaseUrl, Project
from hivecrawl.cli.stored_crawls import stored_crawl
from hivecrawl.core.summary import counted
from hivecrawl.core.text import safe_line
from hivecrawl.exports.atomic import STANDARD_OUTPUT, whole_file, whole_folder

app = typer.Typer(no_args_is_help=True, help="Write a stored crawl in another form.")

OutputFile = Annotated[
    str, typer.Option("--output", "-o", metavar="FILE", help="The file, or - for standard output.")
]
OutputFolder = Annotated[
    str,
    typer.Option("--output", "-o", metavar="DIR", help="A new folder, or an earlier export."),
]


@app.command()
def jsonl(
    project: Project,
    output: OutputFile,
    database: DatabaseUrl = None,
    older: Annotated[
        bool, typer.Option("--older", help="The versions that changes replaced.")
    ] = False,
) -> None:
    """The documents, one JSON line each."""
    from hivecrawl.exports.jsonl import write_jsonl

    with stored_crawl(project, database) as connection, whole_file(output) as file:
        written = write_jsonl(connection, file, older)
    _tell(written, "document", output)


@app.command()
def markdown(project: Project, output: OutputFolder, database: DatabaseUrl = None) -> None:
    """The documents, as a folder of Markdown files with front matter."""
    from hivecrawl.exports.markdown import write_markdown

    with stored_crawl(project, database) as connection, whole_folder(output) as folder:
        written = write_markdown(connection, folder)
    _tell(written, "document", output)


@app.command()
def warc(project: Project, output: OutputFile, database: DatabaseUrl = None) -> None:
    """Every stored response, as WARC; compressed if the name ends in .gz."""
    from hivecrawl.exports.warc import write_warc

    with stored_crawl(project, database) as connection, whole_file(output) as file:
        written = write_warc(connection, file, gzip=output.endswith(".gz"))
    _tell(written, "response", output)


def _tell(number: int, noun: str, output: str) -> None:
    place = "standard output" if output == STANDARD_OUTPUT else safe_line(output)
    print(f"Wrote {counted(number, noun)} to {place}.", file=sys.stderr)
