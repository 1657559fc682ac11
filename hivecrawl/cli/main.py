"""The command's entry point, and how errors reach the user."""

import gc
import io
import logging
import os
import sys
from typing import Annotated

import typer

from hivecrawl.cli.commands import Commands
from hivecrawl.core.errors import TRACEBACKS, HivecrawlError, OptionError
from hivecrawl.core.text import safe_line
from hivecrawl.core.version import VERSION

app = typer.Typer(
    name="hivecrawl",
    cls=Commands,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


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


def _for_typer(words: list[str]) -> list[str]:
    """`-V` and `--debug` may stand anywhere."""
    flags = words[: words.index("--")] if "--" in words else words
    return ["-V"] if "-V" in flags else [word for word in words if word != "--debug"]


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
        app(_for_typer(arguments), prog_name="hivecrawl")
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
