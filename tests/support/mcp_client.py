"""The MCP server, driven by the SDK's own client."""

import asyncio
import sys
from importlib.util import find_spec

import psutil

from tests.support.runs import is_alive, need

OPEN = ("--allow-private", "--allow-short-delay")


def with_server(flags, conversation, env=None):
    need(find_spec("mcp"), "the extra `mcp`")
    from mcp import Client, StdioServerParameters

    async def run():
        arguments = ["-m", "hivecrawl", "mcp", *flags]
        server = StdioServerParameters(command=sys.executable, args=arguments, env=env)
        async with Client(server) as client:
            return await conversation(client)

    return asyncio.run(run())


def server_process():
    """Fixtures of other tests may have processes of their own, such as the HTTP server's engine."""
    (server,) = [p for p in psutil.Process().children() if is_alive(p) and "mcp" in p.cmdline()]
    return server


async def call(client, tool, **arguments):
    """The answer, or the text of an error. An underscore in a name stands for a hyphen."""
    named = {name.replace("_", "-"): value for name, value in arguments.items()}
    result = await client.call_tool(tool, named)
    return result.content[0].text if result.is_error else result.structured_content
