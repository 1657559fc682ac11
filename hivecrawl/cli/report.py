"""`hivecrawl report`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from hivecrawl.cli.stored_crawls import DatabaseUrl, Project, stored_crawl


def report(
    project: Project,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="FILE", help="- is standard output.")
    ] = "report.html",
    database: DatabaseUrl = None,
) -> None:
    from hivecrawl.exports.atomic import whole_file
    from hivecrawl.exports.report import write_report

    # The database's address may hold a password, and a report is made to be shared.
    flags = f"-p {shlex.quote(str(project))}" + (" --database URL" if database else "")
    with stored_crawl(project, database) as connection, whole_file(output) as out:
        write_report(connection, Path(project).resolve().name, out, flags)
    if output != "-":
        print(f"Wrote {output}", file=sys.stderr)
