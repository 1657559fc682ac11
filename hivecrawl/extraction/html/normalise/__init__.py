"""Turn what a browser would show into plain HTML, before the content is chosen."""
