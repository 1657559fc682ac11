"""An MCP server: a library of crawled sources, with tools to fill, search and read it."""
