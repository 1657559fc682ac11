"""Loaders for other frameworks, and their stores kept in step. Each needs the extra of its name."""
