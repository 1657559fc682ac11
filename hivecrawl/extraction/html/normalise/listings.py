"""Placeholder."""

from selectolax.lexbor import LexborHTMLParser


def plain_listings(tree: LexborHTMLParser) -> None:
    pass
