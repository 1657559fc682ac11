"""URLs, templates and seeds."""
