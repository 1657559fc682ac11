"""Write nodes of a page as Markdown."""
