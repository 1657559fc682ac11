"""Text, Markdown, and files that only list URLs."""
