"""`hivecrawl mcp`."""

import asyncio
from importlib.util import find_spec
from typing import Annotated, Any

import typer

from hivecrawl.core.errors import OptionError


def _allow(name: str, what: str) -> Any:
    return typer.Option(f"--allow-{name}", help=f"Let callers {what}.")


def mcp(
    private: Annotated[bool, _allow("private", "name hosts with private addresses")] = False,
    files: Annotated[bool, _allow("files", "read any local file that you can")] = False,
    no_robots: Annotated[bool, _allow("no-robots", "turn robots off")] = False,
    short_delay: Annotated[bool, _allow("short-delay", "go under the default delay")] = False,
    page_ceiling: Annotated[int, typer.Option(min=1, help="The most pages of one call.")] = 200,
) -> None:
    """Serve the tools ingest, read and search to an MCP client, over stdio."""
    if find_spec("mcp") is None:
        raise OptionError("this command needs the extra `mcp`: pip install '.[mcp]'")
    from hivecrawl.server.stdio import serve
    from hivecrawl.source import Policy

    asyncio.run(serve(Policy(private, files, no_robots, short_delay, page_ceiling)))
