"""A library of sources and jobs, with the operator's policy. MCP, HTTP and `sync` share it."""
