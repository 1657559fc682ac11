"""Chunks, and the index that searches them."""
