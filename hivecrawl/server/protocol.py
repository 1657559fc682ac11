"""The tools as an MCP server, for any transport."""

import inspect
import json
from typing import Any

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from pydantic import ValidationError

from hivecrawl.core.errors import HivecrawlError
from hivecrawl.core.version import VERSION
from hivecrawl.library.jobs import tell_operator
from hivecrawl.server.tools import Tools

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
