"""An MCP server: a host for sources, with tools to read and search what they gave."""
