"""`hivecrawl report`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from hivecrawl.cli.flags import DatabaseUrl, Project
from hivecrawl.cli.stored_crawls import stored_crawl


def report(
    project: Project,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="FILE", help="- is standard output.")
    ] = "report.html",
    database: DatabaseUrl = None,
) -> None:
    """Write one HTML page with the crawl's tree, failures, skips and text."""
    from hivecrawl.exports.atomic import whole_file
    from hivecrawl.exports.report import write_report

    with stored_crawl(project, database) as connection, whole_file(output) as out:
        write_report(connection, Path(project).resolve().name, out)
    if output != "-":
        print(f"Wrote {output}", file=sys.stderr)
