"""HTML: parse it, select its content, and write that as Markdown."""
