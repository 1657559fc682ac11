"""Decide which nodes of a page are its content."""
