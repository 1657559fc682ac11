"""Serve the tools over MCP on standard input and output."""

import asyncio
import json
import signal
from contextlib import closing, suppress
from pathlib import Path
from tempfile import gettempdir
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from pydantic import ValidationError

from hivecrawl.core.errors import HivecrawlError, OptionError
from hivecrawl.core.version import VERSION
from hivecrawl.exports.atomic import sweep
from hivecrawl.search.index import Index
from hivecrawl.server.tools import Ingest, Read, Result, Search, Tools
from hivecrawl.source import Policy, Registry, Source, WebCrawlAddon

Context = ServerRequestContext[Any, Any]


def make_server(tools: Tools) -> Server[Any]:
    reads_only = types.ToolAnnotations(read_only_hint=True, open_world_hint=False)
    listed = [
        types.Tool(name="ingest", description=Ingest.__doc__, input_schema=tools.ingest_schema()),
        *(
            types.Tool(
                name=model.__name__.lower(),
                description=model.__doc__,
                input_schema=model.model_json_schema(),
                annotations=reads_only,
            )
            for model in (Read, Search)
        ),
    ]

    async def list_tools(_context: Context, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listed)

    async def call_tool(
        context: Context, call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            result = await _dispatch(tools, context, call.name, call.arguments or {})
        except ValidationError as error:
            return _error("; ".join(f"{e['loc'][0]}: {e['msg']}" for e in error.errors()))
        except HivecrawlError as error:
            return _error(str(error))
        text = json.dumps(result, ensure_ascii=False)
        return types.CallToolResult(
            content=[types.TextContent(text=text)], structured_content=result
        )

    return Server("hivecrawl", version=VERSION, on_list_tools=list_tools, on_call_tool=call_tool)


async def _dispatch(tools: Tools, context: Context, name: str, arguments: dict[str, Any]) -> Result:
    match name:
        case "ingest":
            progress = context.session.report_progress
            return await tools.ingest(Ingest.model_validate(arguments), progress)
        case "read":
            return await tools.read(Read.model_validate(arguments))
        case "search":
            return await tools.search(Search.model_validate(arguments))
    raise OptionError(f"there is no tool {name!r}")


def _error(message: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=message)], is_error=True)


def _die(addon: WebCrawlAddon, number: signal.Signals) -> None:
    """Unwinding would wait for a line of input. Crawls stop by themselves when we are gone."""
    addon.close()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


async def serve(policy: Policy) -> None:
    sources, addon = Registry[Source]("source"), WebCrawlAddon(policy)
    addon.mount(sources)
    with suppress(OSError):  # the source's health tells of a missing temporary folder
        sweep(Path(gettempdir()))
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, _die, addon, number)
    try:
        with closing(Index()) as index:
            server = make_server(Tools(sources, index))
            async with stdio_server() as (inward, outward):
                await server.run(inward, outward, server.create_initialization_options())
    finally:
        addon.unmount(sources)
        addon.close()
