"""The commands, and how their errors reach the user."""

import gc
import io
import logging
import os
import sys
from typing import Annotated

import typer

from hivecrawl.cli import (
    crawl,
    export,
    export_index,
    extract,
    mirror,
    report,
    search,
    servers,
    status,
    sync,
)
from hivecrawl.cli.flags import respell
from hivecrawl.core.errors import TRACEBACKS, HivecrawlError, OptionError
from hivecrawl.core.text import safe_line
from hivecrawl.core.version import VERSION

app = typer.Typer(
    name="hivecrawl",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command(rich_help_panel="Crawl", epilog=crawl.EXAMPLES)(crawl.crawl)
app.command(rich_help_panel="Crawl", epilog=extract.EXAMPLES)(extract.extract)
app.command(rich_help_panel="Crawl", epilog=mirror.EXAMPLES)(mirror.mirror)
app.command(rich_help_panel="Crawl")(sync.sync)
app.command(rich_help_panel="Serve")(servers.mcp)
app.command(rich_help_panel="Serve")(servers.serve)
export.app.command()(export_index.chunks)
export.app.command()(export_index.llms)
app.add_typer(export.app, name="export", rich_help_panel="Use a project")
app.command(rich_help_panel="Use a project")(search.search)
app.command(rich_help_panel="Use a project")(status.prune)
app.command(rich_help_panel="Explain a project")(status.status)
app.command(rich_help_panel="Explain a project")(status.why)
app.command(rich_help_panel="Explain a project")(status.changes)
app.command(rich_help_panel="Explain a project")(report.report)


def _show_version(is_wanted: bool) -> None:
    if is_wanted:
        print(f"hivecrawl {VERSION}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", "-V", callback=_show_version, help="Show the version and exit."),
    ] = False,
    debug: Annotated[bool, typer.Option("--debug", help="Show tracebacks (any position).")] = False,
) -> None:
    """Turn a URL into that page and what it cites, as clean Markdown, one JSON line a page."""


def main() -> None:
    gc.set_threshold(50_000)  # imports make much to walk, and no garbage
    if isinstance(sys.stdout, io.TextIOWrapper):  # Windows would give a pipe cp1252 and CRLF
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors, newline="\n")
    arguments = sys.argv[1:]
    if "--debug" in arguments:
        logger = logging.getLogger(TRACEBACKS)
        logger.setLevel(logging.DEBUG)
        logger.addHandler(logging.StreamHandler())
        logger.propagate = False
    try:
        app(respell([word for word in arguments if word != "--debug"]), prog_name="hivecrawl")
    except BrokenPipeError:  # the reader, such as head, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except Exception as error:
        if "--debug" in arguments:
            raise
        is_expected = isinstance(error, HivecrawlError | OSError)
        message = str(error) if is_expected else f"{error!r} (--debug shows the traceback)"
        print(f"error: {safe_line(message)}", file=sys.stderr)
        sys.exit(2 if isinstance(error, OptionError) else 1)
