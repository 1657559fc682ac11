"""Read a page that is already Markdown, changing as little of it as is safe."""
