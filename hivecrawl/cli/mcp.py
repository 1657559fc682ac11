"""`hivecrawl mcp`."""

import asyncio
import os
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import typer

from hivecrawl.cli.flags import DatabaseUrl
from hivecrawl.core.errors import OptionError

_PAGES, _PAGES_IN_A_LIBRARY = 200, 5000


def _allow(name: str, what: str) -> Any:
    return typer.Option(f"--allow-{name}", help=f"Let callers {what}.")


def mcp(
    library: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep what is ingested in this folder.")
    ] = None,
    projects: Annotated[
        list[str] | None,
        typer.Option("--project", "-p", metavar="DIR", help="Also serve this project. Repeatable."),
    ] = None,
    database: DatabaseUrl = None,
    private: Annotated[bool, _allow("private", "name hosts with private addresses")] = False,
    files: Annotated[bool, _allow("files", "read any local file that you can")] = False,
    no_robots: Annotated[bool, _allow("no-robots", "turn robots off")] = False,
    short_delay: Annotated[bool, _allow("short-delay", "go under the default delay")] = False,
    page_ceiling: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=2**31 - 1,
            metavar="N",
            help=f"The most pages of one crawl: {_PAGES}, or {_PAGES_IN_A_LIBRARY} with --library.",
        ),
    ] = None,
) -> None:
    """Let an MCP client ingest, search and read sites and manuals, over stdio."""
    if find_spec("mcp") is None:
        raise OptionError("this command needs the extra `mcp`: pip install '.[mcp]'")
    from hivecrawl.server.stdio import serve
    from hivecrawl.source import Policy
    from hivecrawl.store.opening import DATABASE_VARIABLE, StoredCrawl

    if database and not projects and database != os.environ.get(DATABASE_VARIABLE):
        raise OptionError("--database needs -p, to name a crawl in it; a library is a folder")
    # Left in the environment, it would turn the library's folders into names in that database.
    from_environment = os.environ.pop(DATABASE_VARIABLE, None)
    crawls = [StoredCrawl(project, database or from_environment) for project in projects or []]
    ceiling = page_ceiling or (_PAGES_IN_A_LIBRARY if library else _PAGES)
    asyncio.run(serve(Policy(private, files, no_robots, short_delay, ceiling), library, crawls))
