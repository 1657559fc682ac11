"""Serve the tools over MCP on standard input and output."""

import inspect
import json
import signal
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import gettempdir
from typing import Any

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from pydantic import ValidationError

from hivecrawl.core.errors import HivecrawlError
from hivecrawl.core.version import VERSION
from hivecrawl.exports.atomic import scratch_folder
from hivecrawl.server.jobs import tell_operator
from hivecrawl.server.library import Library
from hivecrawl.server.tools import Tools
from hivecrawl.source import Policy
from hivecrawl.store.opening import StoredCrawl

Context = ServerRequestContext[Any, Any]


def make_server(tools: Tools) -> Server[Any]:
    listed = [
        types.Tool(
            name=name,
            description=" ".join((inspect.getdoc(tool.takes) or "").split()),
            input_schema=tools.input_schema(tool),
            output_schema=tool.gives.model_json_schema(),
            annotations=types.ToolAnnotations(
                title=name.replace("_", " ").capitalize(),
                read_only_hint=tool.only_reads,
                destructive_hint=tool.may_delete,
                idempotent_hint=not tool.crawls,
                open_world_hint=tool.crawls,
            ),
        )
        for name, tool in tools.by_name.items()
    ]

    async def list_tools(_context: Context, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listed)

    async def call_tool(
        context: Context, call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if not (tool := tools.by_name.get(call.name)):
            known = ", ".join(tools.by_name)
            raise MCPError(types.INVALID_PARAMS, f"Unknown tool: {call.name}; there is {known}")
        try:
            asked = tool.takes.model_validate(call.arguments or {})
        except ValidationError as error:
            return _error("; ".join(f"{e['loc'][0]}: {e['msg']}" for e in error.errors()))
        try:
            answer = await tool.run(asked, context.session.report_progress)
        except HivecrawlError as error:
            tell_operator(error)
            return _error(str(error))
        result = answer.model_dump(exclude_none=True)
        text = json.dumps(result, ensure_ascii=False)
        return types.CallToolResult(
            content=[types.TextContent(text=text)], structured_content=result
        )

    return Server("hivecrawl", version=VERSION, on_list_tools=list_tools, on_call_tool=call_tool)


def _error(message: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=message)], is_error=True)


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
