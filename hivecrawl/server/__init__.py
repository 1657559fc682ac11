"""An MCP server, with tools to fill, search and read a library."""
