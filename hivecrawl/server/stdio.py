"""Serve the tools over MCP on standard input and output."""

import signal
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import gettempdir

from mcp.server.stdio import stdio_server

from hivecrawl.exports.atomic import scratch_folder
from hivecrawl.library.folder import Library
from hivecrawl.server.protocol import make_server
from hivecrawl.server.tools import Tools
from hivecrawl.source import Policy
from hivecrawl.store.opening import StoredCrawl


async def serve(policy: Policy, folder: Path | None, projects: Sequence[StoredCrawl]) -> None:
    """With no folder, the library is a temporary one."""
    with ExitStack() as cleanup:

        def die(number: int, _frame: object) -> None:
            """Unwinding would wait for a line of input. Crawls stop when we are gone."""
            cleanup.close()
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)

        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, die)
        library = Library(folder or cleanup.enter_context(scratch_folder(Path(gettempdir()))))
        tools = Tools(library, projects, policy)
        server = make_server(tools)
        try:
            async with stdio_server() as (inward, outward):
                await server.run(inward, outward, server.create_initialization_options())
        finally:
            await tools.jobs.end_all()
