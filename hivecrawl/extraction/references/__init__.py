"""Where HTML, SVG and CSS name URLs, so that they can be fetched and replaced in place."""
